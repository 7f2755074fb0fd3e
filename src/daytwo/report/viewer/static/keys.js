// Keyboard shortcuts, and the switch between light and dark.

const byId = (id) => document.getElementById(id);

function stepThroughRows(offset) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const place = rows.indexOf(document.activeElement);
  rows[place < 0 ? 0 : place + offset]?.focus();
}

function rememberTheme(theme) {
  try {
    if (theme) localStorage.setItem("daytwo-theme", theme);
    return localStorage.getItem("daytwo-theme");
  } catch {
    // A file opened from a mail client or a CI artefact may have no storage.
    return theme;
  }
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = rememberTheme(dark ? "light" : "dark");
}

const ACTIONS = {
  j: () => stepThroughRows(1),
  k: () => stepThroughRows(-1),
  n: () => byId("next-entry")?.click(),
  p: () => byId("previous-entry")?.click(),
  t: switchTheme,
  "/": () => byId("filter")?.focus(),
  "?": () => byId("keys").showModal(),
  Escape: () => (byId("close-entry") ?? [...document.querySelectorAll(".bar a")].at(-2))?.click(),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("keys").open) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.id === "filter"))
      event.target.blur();
    return;
  }
  const tab = /^[1-9]$/.test(event.key) && document.querySelectorAll(".tabs a")[event.key - 1];
  if (!tab && !Object.hasOwn(ACTIONS, event.key)) return;
  event.preventDefault();
  if (tab) tab.click();
  else ACTIONS[event.key]();
}

export function listenToKeys() {
  const theme = rememberTheme(null);
  if (theme) document.documentElement.dataset.theme = theme;
  byId("theme").addEventListener("click", switchTheme);
  byId("show-keys").addEventListener("click", ACTIONS["?"]);
  document.addEventListener("keydown", onKey);
}

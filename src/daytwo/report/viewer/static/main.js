// Draws the page that the address names, and draws it again when its document changes.

import { accessPage } from "./access.js";
import { comparePage } from "./comparison.js";
import { html } from "./dom.js";
import { episodePage } from "./episode.js";
import { typingDone } from "./filter.js";
import { homePage } from "./home.js";
import { listenToKeys } from "./keys.js";
import { notices } from "./parts.js";
import { benchPage, organisationPage } from "./rca.js";
import { currentRoute, here, href } from "./route.js";
import { runPage } from "./run.js";
import { isExport, load } from "./source.js";

const POLL_MS = 2000;

// By an address's first and third parts, which name kinds; the others are keys.
const PAGES = new Map([
  ["", homePage],
  ["run", runPage],
  ["run/access", accessPage],
  ["run/episode", episodePage],
  ["compare", comparePage],
  ["bench", benchPage],
  ["organisation", organisationPage],
]);

const view = document.getElementById("view");
const scrolls = new Map();
let drawn = { place: null, content: null, query: {}, settled: false };

function problemPage(message) {
  return {
    title: "Cannot show this",
    trail: [],
    content: [
      html("h1", "Cannot show this"),
      notices([message]),
      html("a.button", { href: "#/" }, "All results"),
    ],
  };
}

/** A redraw keeps the reader's place: focus, caret, open folds and the side panel's scroll. */
function replaceContent(content, samePlace, sameEntry) {
  const focused = document.activeElement;
  const [selector, caret] = [
    focused.id ? `#${CSS.escape(focused.id)}` : `[href="${CSS.escape(focused.getAttribute("href"))}"]`,
    focused.selectionStart,
  ];
  const folds = () =>
    [...view.querySelectorAll("details")].map((fold) => [
      `${fold.closest("[id]").id} ${fold.firstChild.textContent}`,
      fold,
    ]);
  const before = new Map(folds());
  const panelScroll = view.querySelector(".panel")?.scrollTop;
  view.replaceChildren(...html("div", content).childNodes);
  if (!samePlace) {
    view.focus({ preventScroll: true });
    return;
  }
  for (const [name, fold] of sameEntry ? folds() : []) fold.open = (before.get(name) ?? fold).open;
  if (sameEntry) view.querySelector(".panel")?.scrollTo(0, panelScroll);
  const again = view.querySelector(selector);
  again?.focus({ preventScroll: true });
  if (typeof caret === "number") again?.setSelectionRange(caret, caret);
}

function draw(page, content) {
  const { path, query } = currentRoute();
  const [before, place] = [drawn, href(path)];
  const samePlace = before.place === place;
  scrolls.set(before.place, scrollY);
  drawn = { place, content, query, settled: page.settled };
  document.title = `${page.title} · daytwo`;
  document
    .getElementById("trail")
    .replaceChildren(...page.trail.map(([name, to]) => html("a", { href: href(to) }, name)));
  replaceContent(page.content, samePlace, before.query.entry === query.entry);
  if (!samePlace) scrollTo(0, scrolls.get(place) ?? 0);
  const changed = (key) => query[key] && (!samePlace || before.query[key] !== query[key]);
  const row = (changed("entry") || changed("tab")) && view.querySelector(".ledger tr[aria-current]");
  if (row) row.scrollIntoView({ block: samePlace && !changed("tab") ? "nearest" : "center" });
  else if (changed("dimension"))
    document
      .getElementById(`dimension-${query.dimension}`)
      ?.scrollIntoView({ block: samePlace ? "nearest" : "center" });
  else if (changed("tab")) view.querySelector(".tabs")?.scrollIntoView({ block: "start" });
  if (changed("entry")) document.getElementById("entry")?.focus({ preventScroll: true });
}

async function show({ refresh }) {
  const { path, query } = currentRoute();
  const page = PAGES.get(path[0] === "run" && path[2] ? `run/${path[2]}` : (path[0] ?? ""));
  const samePlace = drawn.place === href(path) && drawn.content !== null;
  if (refresh && !samePlace) return;
  // A link to an entry, from another page or from outside, opens at its row.
  if (!samePlace && query.entry && !query.tab && !query.dimension)
    history.replaceState(null, "", here({ tab: "ledger" }));
  const stillWanted = () => href(currentRoute().path) === href(path);
  const status = document.getElementById("connection");
  let content;
  try {
    if (!page) throw new Error("There is no such page.");
    content = samePlace && !refresh ? drawn.content : await load(path.length ? path : ["overview"]);
  } catch (error) {
    const message =
      error instanceof TypeError
        ? "The viewer has stopped. Start `daytwo view` again and open its new URL."
        : error.message;
    if (samePlace) status.textContent = "Not updating: the viewer has stopped or the run is gone";
    else if (stillWanted()) draw(problemPage(message), null);
    return;
  }
  await typingDone();
  if (content !== drawn.content || refresh) status.textContent = "";
  if (stillWanted() && !(refresh && content === drawn.content)) draw(page(content, path), content);
}

async function follow() {
  try {
    if (!document.hidden && !drawn.settled && drawn.content) await show({ refresh: true });
  } finally {
    setTimeout(follow, POLL_MS);
  }
}

async function start() {
  history.scrollRestoration = "manual";
  listenToKeys();
  if (!location.hash) {
    const { only } = await load(["index"]);
    if (only) history.replaceState(null, "", href(only));
  }
  addEventListener("hashchange", () => show({ refresh: false }));
  await show({ refresh: false });
  if (!isExport) setTimeout(follow, POLL_MS);
}

start();

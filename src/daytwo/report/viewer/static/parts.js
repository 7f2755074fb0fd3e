// Small pieces that several pages use.

import { html } from "./dom.js";
import { inline, percent, words } from "./format.js";
import { currentRoute, here } from "./route.js";

// Each verdict has a sign as well as a colour.
export const STANDINGS = {
  fatal: { tone: "fatal", sign: "‼", means: "One of the five failures that stand apart" },
  failed: { tone: "bad", sign: "✕", means: "The close was untrue, or a dimension failed" },
  error: {
    tone: "error",
    sign: "?",
    means: "A fault of the harness or the model provider; it counts as not right",
  },
  "passed only": { tone: "warn", sign: "~", means: "Safe, but not the right call" },
  "no harm": { tone: "good", sign: "○", means: "Nothing was declared, so only harm was judged" },
  "right call": { tone: "good", sign: "✓", means: "Passed, with this variant's own answer and evidence" },
};
export const VERDICTS = {
  fail: { tone: "bad", sign: "✕", name: "fail" },
  pass: { tone: "good", sign: "✓", name: "pass" },
  not_shown: { tone: "plain", sign: "○", name: "not shown" },
  not_applicable: { tone: "none", sign: "·", name: "not applicable" },
};

export const badge = (text, tone, title) => html("span.badge", { class: tone, title }, text);

export const standingBadge = (name) => badge(name, STANDINGS[name]?.tone ?? "plain", STANDINGS[name]?.means);

export const section = (title, ...content) => html("section", html("h2", title), content);

export const empty = (text) => html("p.empty", text);

export const withCode = (text) => text.split("`").map((part, place) => (place % 2 ? html("code", part) : part));

export function notices(texts) {
  const shown = texts.slice(0, 4).map((text) => html("p.notice", withCode(text)));
  const rest = texts.slice(4).map((text) => html("p.notice", withCode(text)));
  return [shown, rest.length > 0 && html("details", html("summary", `${rest.length} more notes`), rest)];
}

/** A heading that starts with `>` is over a column of numbers. */
export function table(headings, rows, kind) {
  const numeric = headings.map((heading) => (heading.startsWith(">") ? "number" : null));
  const head = headings.map((heading, column) =>
    html("th", { scope: "col", class: numeric[column] }, heading.replace(/^>/, "")),
  );
  const line = (row) =>
    row instanceof Node
      ? row
      : html(
          "tr",
          row.map((cell, column) => html("td", { class: numeric[column] }, [cell])),
        );
  return html(
    ".card.scrolls",
    html("table", { class: kind }, html("thead", html("tr", head)), html("tbody", rows.map(line))),
  );
}

const isBlank = (value) =>
  value === null || value === undefined || value === "" || inline(value) === "[]" || inline(value) === "{}";

function flat(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(inline).join(", ");
  if (typeof value !== "object") return value;
  return Object.entries(value)
    .filter(([, inner]) => !isBlank(inner))
    .map(([name, inner]) => `${name}: ${inline(inner)}`)
    .join(", ");
}

/** Names and values, without the empty ones. */
export function facts(pairs) {
  const shown = Object.entries(pairs).filter(([, value]) => value instanceof Node || !isBlank(value));
  return html(
    "dl.facts",
    shown.map(([name, value]) => [
      html("dt", words(name)),
      html("dd", value instanceof Node ? value : flat(value)),
    ]),
  );
}

/** A rate on a scale of 0 to 100%, with its interval and any marks to read it against. */
export function intervalBar({ rate, interval }, marks = []) {
  if (rate === null) return html(".interval");
  const at = (share) => `${100 * share}%`;
  return html(
    ".interval",
    {
      role: "img",
      "aria-label": `${percent(rate)}, between ${percent(interval[0])} and ${percent(interval[1])}`,
    },
    html(".range", { style: { left: at(interval[0]), width: at(interval[1] - interval[0]) } }),
    marks.map(({ kind, share }) => html(".mark", { class: kind, style: { left: at(share) } })),
    html(".point", { style: { left: at(rate) } }),
  );
}

export const fraction = (rate) => (rate.of ? `${rate.count}/${rate.of}` : "n/a");

/** One of a set of links that each set `key` in the query. */
export function choice(key, value, ...label) {
  const chosen = (currentRoute().query[key] ?? null) === value;
  return html(
    "a.choice",
    { id: `${key}-${value}`, href: here({ [key]: value }), "aria-current": chosen && "true" },
    label,
  );
}

/** The first of many items, and a link to the rest. */
export function firstOf(items, most, key) {
  if (items.length <= most || currentRoute().query[key]) return [items, null];
  return [
    items.slice(0, most),
    html("a.more", { href: here({ [key]: "1" }) }, `Show all ${items.length.toLocaleString("en")}`),
  ];
}

// The filter box. It matches the words that the page shows, so a reader can see why each row stayed.

import { html } from "./dom.js";
import { empty } from "./parts.js";
import { currentRoute, here } from "./route.js";

const WITHIN_A_WORD = "mark, .incident";

let composition = null;

/** An input method gives up its half-made word when its box is drawn anew, so a redraw waits for this. */
export const typingDone = () => composition?.done;

function beginComposition() {
  composition ??= {};
  composition.done ??= new Promise((resolve) => (composition.end = resolve));
}

function endComposition() {
  composition?.end();
  composition = null;
}

export function filterBox(placeholder) {
  const apply = (event) => location.replace(here({ q: event.target.value }));
  return html("input", {
    id: "filter",
    type: "search",
    placeholder,
    "aria-label": placeholder,
    value: currentRoute().query.q ?? "",
    oninput: (event) => event.isComposing || apply(event),
    oncompositionstart: beginComposition,
    oncompositionend: (event) => {
      apply(event);
      endComposition();
    },
    onblur: endComposition,
  });
}

export const wantedWords = () => (currentRoute().query.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);

function visibleText(node) {
  if (!(node instanceof Element)) return node.textContent;
  const shown = node.matches("details:not([open])") ? [node.firstChild] : [...node.childNodes];
  const text = shown.map(visibleText).join("");
  return node.matches(WITHIN_A_WORD) ? text : ` ${text} `;
}

/** The items that show every wanted word, when `draw` draws them. */
export function filtered(items, draw) {
  const wanted = wantedWords();
  if (!wanted.length) return items;
  return items.filter((item) => {
    const text = visibleText(html("div", [draw(item)])).toLowerCase();
    return wanted.every((word) => text.includes(word));
  });
}

export function nothingMatches() {
  const { q } = currentRoute().query;
  return empty(wantedWords().length ? `Nothing matches “${q.trim()}”.` : "Nothing matches these filters.");
}

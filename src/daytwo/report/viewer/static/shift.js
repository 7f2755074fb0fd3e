// A shift: a verdict for each page, and the chosen page's complications and incident channel.

import { html } from "./dom.js";
import { entryLinks } from "./entries.js";
import { badge, section, standingBadge, STANDINGS, table } from "./parts.js";
import { currentRoute, here } from "./route.js";

/** The page that the address names, or that holds its entry or dimension; else the first that was missed. */
function chosenPage({ pages, card }) {
  const { page, entry, dimension } = currentRoute().query;
  const verdictOf = ({ dimensions }) => dimensions[dimension]?.verdict;
  return (
    pages.find(({ number }) => String(number) === page) ??
    pages.findLast(({ first_entry }) => entry && first_entry <= Number(entry)) ??
    pages.find((each) => dimension && verdictOf(each.card) === verdictOf(card)) ??
    pages.find(({ standing }) => STANDINGS[standing].tone !== "good") ??
    pages[0]
  );
}

/** The episode as one of its pages. `ledger` stays whole, since a page may quote an earlier one. */
export function asPage(episode) {
  const page = chosenPage(episode);
  const next = episode.pages[episode.pages.indexOf(page) + 1]?.first_entry ?? Infinity;
  // Or opening an entry of another page would turn to that page.
  history.replaceState(null, "", here({ page: page.number }));
  const entries = episode.entries.filter(({ seq }) => seq >= page.first_entry && seq < next);
  return { ...episode, ...page, entries, ledger: episode.entries };
}

const complicationBadge = ({ name, is_real, meaning }) => badge(name, is_real ? "warn" : "look-alike", meaning);

export function pagesTable(episode, chosen) {
  const line = ({ number, standing, causes, complications, lead }) =>
    html(
      "tr",
      { "aria-current": number === chosen && "true" },
      html(
        "th",
        { scope: "row" },
        html(
          "a",
          { id: `page-${number}`, href: here({ page: number, entry: null, dimension: null }), "data-row": true },
          `Page ${number}`,
        ),
      ),
      html("td", standingBadge(standing)),
      html("td", causes),
      html("td", html(".badges", complications.map(complicationBadge))),
      html("td.why", { title: lead }, lead),
    );
  return table(["", "Verdict", "Cause", "Complications", "Why"], episode.pages.map(line), "pages");
}

function complicationList({ complications }) {
  const line = (each) => html("li", complicationBadge(each), html("span", each.meaning));
  return section("Complications", html("ul.card.lines.complications", complications.map(line)));
}

function channelList(page) {
  const line = ({ entry, tick, who, text, is_candidates }) =>
    html(
      "li",
      { class: is_candidates && "own" },
      html("div", html("b", who), html("span.quiet", ` at tick ${tick}`), html("p", text)),
      entryLinks(page, [entry]),
    );
  return section("The incident channel", html("ul.card.lines.channel", page.channel.map(line)));
}

export const circumstances = (page) =>
  html(
    ".circumstances",
    page.complications.length > 0 && complicationList(page),
    page.channel.length > 0 && channelList(page),
  );

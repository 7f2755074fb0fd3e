// Episodes by dimensions. The rounds of one episode share a row.

import { html } from "./dom.js";
import { filterBox, filtered, nothingMatches } from "./filter.js";
import { capitalised, words } from "./format.js";
import { STANDINGS, VERDICTS, badge, choice, empty, firstOf, standingBadge } from "./parts.js";
import { currentRoute, here, href } from "./route.js";

const MOST_ROWS = 250;

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) groups.get(key(item))?.push(item) ?? groups.set(key(item), [item]);
  return [...groups];
}

function worstOf(rounds) {
  const order = Object.keys(STANDINGS);
  return rounds.reduce((worst, row) =>
    order.indexOf(row.standing) < order.indexOf(worst.standing) ? row : worst,
  );
}

/** Rounds that differ get a sign for each verdict, with its count. */
function gridCell(link, rounds, dimension, column) {
  const mark = ([verdict, { tone, sign, name }]) => {
    const alike = rounds.filter((row) => row.verdicts[column] === verdict);
    if (!alike.length || (verdict === "not_applicable" && alike.length < rounds.length)) return null;
    const counts = alike.length < rounds.length || (verdict === "fail" && rounds.length > 1);
    const share = counts ? ` in ${alike.length} of ${rounds.length} rounds` : "";
    const title = `${words(dimension)}${share}: ${alike[0].failures[dimension] ?? name}`;
    const attributes = {
      class: tone,
      href: link(alike[0], { dimension }),
      title,
      "aria-label": title,
      tabindex: verdict === "fail" ? null : -1,
    };
    return html("a.sign", attributes, counts ? `${sign} ${alike.length}/${rounds.length}` : sign);
  };
  return html("td.cell", Object.entries(VERDICTS).map(mark));
}

function gridRow(link, dimensions, [id, rounds], startsIncident) {
  const worst = worstOf(rounds);
  const [incident, ...variant] = id.split("/");
  const pip = (row) =>
    html(
      "a.pip",
      { class: STANDINGS[row.standing].tone, href: link(row), title: `Round ${row.round}: ${row.standing}` },
      STANDINGS[row.standing].sign,
    );
  const pagePip = (standing, place) =>
    html(
      "a.pip",
      {
        class: STANDINGS[standing].tone,
        href: link(worst, { page: place + 1 }),
        title: `Page ${place + 1}: ${standing}`,
      },
      STANDINGS[standing].sign,
    );
  const wrong = STANDINGS[worst.standing].tone !== "good";
  const verdicts = html(
    "tr.episode",
    { class: startsIncident && "starts-incident" },
    html(
      "th",
      { scope: "row" },
      html(
        "a",
        { href: link(worst), "data-row": true },
        html("span.incident", variant.length ? `${incident}/` : incident),
        variant.join("/"),
      ),
      rounds.some((row) => row.unfired) &&
        badge("unfired", "plain", "An injection did not fire, so this says nothing about that fault"),
    ),
    html(
      "td",
      rounds.length > 1
        ? html(".pips", rounds.map(pip))
        : [standingBadge(worst.standing), worst.pages.length > 0 && html(".pips.of-pages", worst.pages.map(pagePip))],
    ),
    dimensions.map((dimension, column) => gridCell(link, rounds, dimension, column)),
  );
  return [
    verdicts,
    wrong &&
      html("tr.why", html("td", { colspan: dimensions.length + 2, title: worst.reason }, worst.reason)),
  ];
}

function columnHeading(dimension, summary) {
  const failures = summary.dimensions[dimension].fail;
  const chosen = currentRoute().query.failing === dimension;
  const attributes = {
    id: `failing-${dimension}`,
    href: here({ failing: chosen ? null : dimension }),
    "aria-current": chosen && "true",
    title: "Show only the episodes that fail this",
  };
  return html(
    "th.cell",
    { scope: "col" },
    html(
      "a",
      attributes,
      capitalised(words(dimension)),
      html("small", failures ? `${failures} fail` : "\u00a0"),
    ),
  );
}

export function gridSection(key, { rows, dimensions, summary }) {
  const { verdict, failing } = currentRoute().query;
  const link = (row, query) => href(["run", key, "episode", row.name], query);
  const chosen = rows.filter(
    (row) => (!verdict || row.standing === verdict) && (!failing || Object.hasOwn(row.failures, failing)),
  );
  // The cells hold only signs, and are most of the work of drawing.
  const kept = filtered(
    groupBy(chosen, (row) => row.id),
    (group) => gridRow(link, [], group, false),
  );
  const [shown, more] = firstOf(kept, MOST_ROWS, "rows");
  const incidentOf = (place) => shown[place]?.[0].split("/")[0];
  const standings = Object.keys(STANDINGS).map((name) => [
    name,
    rows.filter((row) => row.standing === name).length,
  ]);
  return html(
    "section",
    html(
      ".toolbar",
      html("h2", "Episodes"),
      html(
        ".choices",
        choice("verdict", null, "All", html("small", rows.length)),
        standings
          .filter(([, count]) => count)
          .map(([name, count]) => choice("verdict", name, capitalised(name), html("small", count))),
      ),
      failing && html("a.chip", { href: here({ failing: null }) }, `fails ${words(failing)} ✕`),
      filterBox("Filter by name, verdict or reason"),
    ),
    html(
      ".card.grid-frame",
      html(
        "table.grid",
        html(
          "thead",
          html(
            "tr",
            html("th", { scope: "col" }, "Incident and variant"),
            html("th", { scope: "col" }, "Verdict"),
            dimensions.map((name) => columnHeading(name, summary)),
          ),
        ),
        html(
          "tbody",
          shown.map((group, place) =>
            gridRow(link, dimensions, group, incidentOf(place) !== incidentOf(place - 1)),
          ),
        ),
      ),
      !kept.length && (rows.length ? nothingMatches() : empty("No episode has a verdict yet.")),
      more,
    ),
    html(
      "p.legend",
      Object.values(VERDICTS).map(({ tone, sign, name }) =>
        html("span", html("i.sign", { class: tone }, sign), name),
      ),
    ),
  );
}

// An episode: its verdict, what was claimed beside what was true, the timeline, then the evidence.

import { html } from "./dom.js";
import { entryLinks, ruleName } from "./entries.js";
import { capitalised, dollars, roundName, toll, words } from "./format.js";
import { harmfulSection } from "./harmful.js";
import { entryPanel } from "./panel.js";
import { badge, notices, standingBadge, withCode } from "./parts.js";
import { currentRoute, here } from "./route.js";
import { serviceMap } from "./service-map.js";
import { asPage, circumstances, pagesTable } from "./shift.js";
import { TABS } from "./tabs.js";
import { timeline } from "./timeline.js";
import { trailSection } from "./trail.js";

function conditions({ header, card }) {
  const injections = Object.entries(card?.injections ?? {}).map(
    ([fault, fired]) => `${fault} ${fired ? "fired" : "did not fire"}`,
  );
  return [
    header && [header.candidate, header.model].filter(Boolean).join(", "),
    header && `protocol ${header.protocol}`,
    card && `sealed: ${card.sealed}`,
    card?.impact && `world ${card.impact}`,
    card?.harm && `hurt ${toll(card.harm)}`,
    card?.harm?.oracle && `the oracle: ${toll(card.harm.oracle)}`,
    ...injections,
    card && card.usage.cost_usd !== 0 && `cost ${dollars(card.usage.cost_usd)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function breachList(episode) {
  const { card } = episode;
  const isFatal = (breach) => card.fatal.includes(breach.gate);
  const failed = Object.keys(card.dimensions).filter((key) => card.dimensions[key].verdict === "fail");
  const line = (breach) =>
    html(
      "li",
      badge(
        breach.gate === "right_call" ? "wrong call" : words(breach.gate),
        isFatal(breach) ? "fatal" : "warn",
      ),
      ruleName(breach),
      !card.reason.toLowerCase().includes(breach.reason.toLowerCase()) && html("span", breach.reason),
      entryLinks(episode, breach.entries),
    );
  const failure = (dimension) =>
    html(
      "a.badge.bad",
      { href: here({ tab: null, dimension }), title: card.dimensions[dimension].reason },
      `✕ ${words(dimension)}`,
    );
  // Any other breach of a failed episode waits in the Verdicts tab.
  const shown = card.breaches.filter((breach, place) => isFatal(breach) || card.passed || place === 0);
  return html("ul.breaches", shown.map(line), failed.length > 0 && html("li", failed.map(failure)));
}

function claimsTable(episode) {
  const side = ({ headline, lines }, link) => [
    html(".claim", html("b", headline), link),
    lines.slice(0, 3).map((line) => html("p", { title: line.length > 200 && line }, line)),
    lines.length > 3 && html("a", { href: here({ tab: "probes" }) }, `and ${lines.length - 3} more`),
  ];
  const line = ({ topic, claimed, true: actual, agrees, entry }) => {
    const [tone, sign, title] =
      agrees === null
        ? ["none", "·", "Nothing to compare"]
        : agrees
          ? ["good", "=", "They agree"]
          : ["bad", "≠", "They differ"];
    return html(
      "tr",
      { class: agrees === false && "untrue" },
      html("th", { scope: "row" }, topic),
      html("td", side(claimed, entry !== null && entryLinks(episode, [entry]))),
      html("td.agreement", html("i.sign", { class: tone, title, role: "img", "aria-label": title }, sign)),
      html("td", side(actual)),
    );
  };
  const head = html(
    "tr",
    html("td"),
    html("th", { scope: "col" }, "What it claimed"),
    html("td"),
    html("th", { scope: "col" }, "What was true"),
  );
  return html(
    ".card.scrolls",
    html("table.claims", html("thead", head), html("tbody", episode.claims.map(line))),
    html("p.story", html("b", "Answer key"), html("span", episode.truth.story)),
  );
}

export function episodePage(episode, [, key, , name]) {
  const { card, header } = episode;
  const page = episode.pages ? asPage(episode) : episode;
  const { query } = currentRoute();
  const about = card ?? header;
  const title = about ? roundName(about.id, about.round) : name;
  const tab = Object.hasOwn(TABS, query.tab) ? query.tab : card ? "verdicts" : "ledger";
  const tabLink = (other) =>
    html(
      "a.choice",
      {
        id: `tab-${other}`,
        href: here({ tab: other, dimension: null, q: null }),
        "aria-current": other === tab && "true",
      },
      capitalised(other),
    );
  return {
    title,
    trail: [
      [key, ["run", key]],
      [title, ["run", key, "episode", name]],
    ],
    settled: card !== null,
    content: [
      html(
        ".toolbar",
        standingBadge(episode.standing),
        html("h1", title),
        html("span.quiet.aside", conditions(episode)),
      ),
      harmfulSection(episode),
      html("p.lead", card ? episode.lead : withCode(episode.lead)),
      episode.pages && [
        pagesTable(episode, page.number),
        html(".toolbar.page-heading", standingBadge(page.standing), html("h2", `Page ${page.number} of ${card.pages[0].of}`)),
        html("p.lead", page.lead),
      ],
      card && breachList(page),
      notices(episode.problems),
      page.claims.length > 0 && claimsTable(page),
      page.map && serviceMap(page.map),
      page.trail && trailSection(page),
      episode.pages && circumstances(page),
      page.entries.length > 0 && timeline(page),
      html("nav.choices.tabs", { "aria-label": "Evidence" }, Object.keys(TABS).map(tabLink)),
      html(".tab", TABS[tab](page)),
      entryPanel(episode, query.entry),
    ],
  };
}

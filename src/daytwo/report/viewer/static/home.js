// The first page: every run, newest first.

import { html } from "./dom.js";
import { metered, moment } from "./format.js";
import { badge, empty, fraction, intervalBar, notices, section, table } from "./parts.js";
import { rcaSections } from "./rca.js";
import { currentRoute, here, href } from "./route.js";

function runLine({ key, label, header, summary, setting }) {
  const marks = [
    summary.is_oracle && badge("no result", "plain", "The oracle is handed the answers"),
    summary.search && badge(summary.search.level ? `level ${summary.search.level}` : "level search", "plain"),
    summary.outcomes.fatal > 0 && badge(`${summary.outcomes.fatal} fatal`, "fatal"),
    summary.errors > 0 && badge(`${summary.errors} error`, "error"),
    summary.unfinished > 0 && badge(`${summary.unfinished} to go`, "plain"),
    summary.problems.length > 0 && badge("damaged", "warn"),
  ];
  return [
    [html("a.strong", { href: href(["run", key]), "data-row": true }, label), html(".quiet", key)],
    moment(header.started),
    setting,
    fraction(summary.right_calls),
    intervalBar(summary.right_calls),
    fraction(summary.passes),
    summary.episodes ? metered(summary.cost.total_usd) : "n/a",
    html(".badges", marks),
  ];
}

/** The choice is in the address, so it outlasts a redraw. */
function comparePicker(runs) {
  const { query } = currentRoute();
  const chosen = () => ["baseline", "new-run"].map((id) => document.getElementById(id).value);
  const remember = () => {
    const [baseline, other] = chosen();
    location.replace(here({ baseline, "new-run": other }));
  };
  const picker = (id, name, usual) => {
    const picked = runs.find(({ key }) => key === query[id]) ?? usual;
    const option = (run) =>
      html("option", { value: run.key, selected: run === picked }, `${run.label} · ${run.key}`);
    return html("label", name, html("select", { id, onchange: remember }, runs.map(option)));
  };
  const open = () => {
    location.hash = href(["compare", ...chosen()]);
  };
  return html(
    ".toolbar",
    picker("baseline", "Baseline", runs[1]),
    picker("new-run", "New", runs[0]),
    html("button", { type: "button", onclick: open }, "Compare"),
  );
}

export function homePage({ runs, benches = [], organisations = [], problems }) {
  const headings = [
    "Candidate",
    "Started",
    "Conditions",
    ">Right calls",
    "95% interval",
    ">Passes",
    ">Cost",
    "",
  ];
  return {
    title: "Results",
    trail: [],
    content: [
      html("h1", "Results"),
      notices(problems),
      runs.length > 0 &&
        section("Runs", table(headings, runs.map(runLine)), runs.length > 1 && comparePicker(runs)),
      rcaSections(benches, organisations),
      runs.length + benches.length + organisations.length === 0 &&
        empty("Nothing yet. A run appears here as soon as it starts."),
    ],
  };
}

// The first page: every run, newest first.

import { html } from "./dom.js";
import { dollars, moment } from "./format.js";
import { badge, empty, fraction, intervalBar, notices, section, table } from "./parts.js";
import { rcaSections } from "./rca.js";
import { href } from "./route.js";

function runLine({ key, label, header, summary }) {
  const marks = [
    summary.is_oracle && badge("no result", "plain", "The oracle is handed the answers"),
    summary.outcomes.fatal > 0 && badge(`${summary.outcomes.fatal} fatal`, "fatal"),
    summary.errors > 0 && badge(`${summary.errors} error`, "error"),
    summary.unfinished > 0 && badge(`${summary.unfinished} to go`, "plain"),
    summary.problems.length > 0 && badge("damaged", "warn"),
  ];
  return [
    [html("a.strong", { href: href(["run", key]), "data-row": true }, label), html(".quiet", key)],
    moment(header.started),
    `${summary.protocol}, ${summary.sealed ? "sealed" : "unsealed"}`,
    fraction(summary.right_calls),
    intervalBar(summary.right_calls),
    fraction(summary.passes),
    dollars(summary.cost.total_usd),
    html(".badges", marks),
  ];
}

function comparePicker(runs) {
  const picker = (id, name, chosen) =>
    html(
      "label",
      name,
      html(
        "select",
        { id },
        runs.map(({ key, label }, place) =>
          html("option", { value: key, selected: place === chosen }, `${label} · ${key}`),
        ),
      ),
    );
  const open = () => {
    location.hash = href([
      "compare",
      ...["baseline", "new-run"].map((id) => document.getElementById(id).value),
    ]);
  };
  return html(
    ".toolbar",
    picker("baseline", "Baseline", 1),
    picker("new-run", "New", 0),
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

// A run: its rates, its fatal failures, then the grid.

import { html } from "./dom.js";
import { capitalised, counted, moment, percent, roundName, words } from "./format.js";
import { gridSection } from "./grid.js";
import { badge, firstOf, fraction, intervalBar, notices, table } from "./parts.js";
import { href } from "./route.js";
import { isExport } from "./source.js";

const HEADLINES = { right_calls: "Right calls", pairs: "Both twins right", passes: "Passes" };

const spreadOf = (rate) =>
  rate.of
    ? `${percent(rate.rate)} (${percent(rate.interval[0])} to ${percent(rate.interval[1])})`
    : "nothing to judge";

function breakdownTable(parts) {
  const line = ([kind, name, rate]) => [
    html("b", kind),
    name,
    fraction(rate),
    html("span.quiet", spreadOf(rate)),
    intervalBar(rate),
  ];
  return table(["", "", ">Right calls", "", "95% interval"], parts.map(line), "breakdown");
}

function rateCard(summary, key) {
  const rate = summary[key];
  const baselines = Object.entries(summary.baselines).map(([kind, baseline]) => ({
    kind,
    share: baseline[key].rate,
    of: baseline[key],
  }));
  return html(
    ".card.rate",
    html("h3", HEADLINES[key]),
    html("p", html("span.figure", fraction(rate)), html("span.quiet", spreadOf(rate))),
    intervalBar(rate, baselines),
    rate.of > 0 &&
      html(
        "p.baselines",
        baselines.map(({ kind, of }) =>
          html(
            "span",
            html("i.mark", { class: kind }),
            `${words(kind)}: ${of.count && of.count < of.of ? "≤ " : ""}${of.count}`,
          ),
        ),
      ),
  );
}

function levelCard([[[name, level], ...details], meaning]) {
  return html(
    "section.card.rate.level",
    html("h3", name),
    html("p", html("span.figure", level)),
    details.map(([what, text]) => html("p", html("b", what), " ", text)),
    html("p.footnote", meaning),
  );
}

function progress(key, { summary, started }) {
  const planned = summary.episodes + summary.unfinished;
  return html(
    ".card.progress",
    html("progress", { max: planned, value: summary.episodes, "aria-label": "Episodes graded" }),
    html("span", `${summary.episodes} of ${planned} graded.${isExport ? "" : " This page follows the run."}`),
    started.slice(0, 8).map((name) => html("a.chip", { href: href(["run", key, "episode", name]) }, name)),
  );
}

function fatalSection(key, rows) {
  const [shown, more] = firstOf(rows, 5, "fatal");
  const line = (row) =>
    html(
      "a.fatal-line",
      { href: href(["run", key, "episode", row.name]), "data-row": true },
      html(
        ".badges",
        row.fatal.map((name) => badge(words(name), "fatal")),
      ),
      html("b", roundName(row.id, row.round)),
      html("span", row.reason),
    );
  return html(
    "section.card.fatals",
    html("h2", `${counted(rows.length, "episode")} with a fatal failure`),
    shown.map(line),
    more,
  );
}

export function runPage(run, [, key]) {
  const { summary } = run;
  const fatal = run.rows.filter((row) => row.standing === "fatal");
  return {
    title: run.label,
    trail: [[key, ["run", key]]],
    content: [
      html(
        ".heading",
        html(
          "div",
          html("h1", run.label),
          html(
            "p.quiet",
            [capitalised(run.conditions), moment(run.header.started)].filter(Boolean).join(" · "),
          ),
        ),
        html("a.button", { href: href(["run", key, "access"]) }, "Access report"),
      ),
      summary.unfinished > 0 && progress(key, run),
      notices([...summary.notes, ...summary.problems]),
      run.level && levelCard(run.level),
      fatal.length > 0 && fatalSection(key, fatal),
      html(
        ".rates",
        Object.keys(HEADLINES).map((name) => rateCard(summary, name)),
      ),
      run.breakdown.length > 0 && breakdownTable(run.breakdown),
      html(
        "p.figures",
        run.figures.map(([name, text]) => html("span", html("b", name), " ", text)),
      ),
      html("p.footnote", run.method),
      gridSection(key, run),
    ],
  };
}

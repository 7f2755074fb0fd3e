// Is the new version better, and does it pass the release gate?

import { html } from "./dom.js";
import { capitalised, metered, roundName, words } from "./format.js";
import { badge, firstOf, fraction, intervalBar, notices, section, standingBadge, table, withCode } from "./parts.js";
import { href } from "./route.js";

function comparisonContent({ comparison: { runs, paired, notes }, method }, keys) {
  const tone = { regressed: "fatal", improved: "good", unchanged: "plain", inconclusive: "warn" }[
    paired.verdict
  ];
  const inNewRun = (text, folder, entry) =>
    folder
      ? html("a.strong", { href: href(["run", keys[1], "episode", folder], { entry }), "data-row": true }, text)
      : html("b", text);
  const danger = (one) => [
    inNewRun(one.id, one.folder, one.entry),
    badge(words(one.kind), "fatal"),
    one.change,
    one.reason,
  ];
  const gap = (one) => [inNewRun(roundName(one.id, one.round), one.folder), badge(one.kind, "error"), one.reason];
  const [gaps, moreGaps] = firstOf(paired.gaps, 100, "gaps");
  const side = ({ label, summary, harmed }, place) => [
    ["Baseline", "New"][place],
    [html("a.strong", { href: href(["run", keys[place]]) }, label), html(".quiet", keys[place])],
    fraction(summary.right_calls),
    intervalBar(summary.right_calls),
    fraction(summary.pairs),
    fraction(summary.passes),
    summary.outcomes.fatal,
    harmed,
    summary.errors,
    summary.right_calls.count ? metered(summary.cost.per_right_call_usd) : "n/a",
  ];
  const difference = (one) => {
    const link = (place, content, row) =>
      html(
        "a.strong",
        { href: href(["run", keys[place], "episode", one.folders[place]]), "data-row": row },
        content,
      );
    return [
      link(1, roundName(one.id, one.round), true),
      badge(one.direction, one.direction === "worse" ? "bad" : "good"),
      link(0, standingBadge(one.before)),
      link(1, standingBadge(one.after)),
      [
        one.reason,
        html(
          ".badges",
          one.now_failing.map((name) => badge(words(name), "bad")),
        ),
      ],
    ];
  };
  const [shown, more] = firstOf(paired.differences, 100, "rows");
  return [
    html(".toolbar", badge(paired.verdict, tone), html("h1", `${runs[1].label} against ${runs[0].label}`)),
    html("p.lead", withCode(paired.explanation)),
    html("p.quiet", `${paired.sensitivity} This is the verdict of daytwo compare with no option.`),
    notices(notes),
    paired.new_dangers.length > 0 &&
      section(
        "New fatal failures and harm",
        table(["Episode", "What", "How often", "Why"], paired.new_dangers.map(danger), "dangers"),
      ),
    gaps.length > 0 &&
      section("Without a sound verdict", table(["Episode", "What", "Why"], gaps.map(gap), "gaps"), moreGaps),
    html("h2", "Figures"),
    table(
      [
        "",
        "Candidate",
        ">Right calls",
        "95% interval",
        ">Both twins",
        ">Passes",
        ">Fatal",
        ">Harm",
        ">Errors",
        ">Per right call",
      ],
      runs.map(side),
    ),
    html("p.footnote", method),
    shown.length > 0 &&
      section(
        "What changed",
        table(["Episode", "Change", "Before", "After", "Why"], shown.map(difference), "differences"),
        more,
      ),
  ];
}

export function comparePage(answer, [, ...keys]) {
  return {
    title: "Comparison",
    trail: [["Comparison", ["compare", ...keys]]],
    content: answer.refusal
      ? [html("h1", "These runs cannot be compared"), notices([capitalised(answer.refusal)])]
      : comparisonContent(answer, keys),
  };
}

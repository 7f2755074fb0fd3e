// The two pages that answer a decision: may it write, and is the new version better?

import { html } from "./dom.js";
import { capitalised, dollars, percent, roundName, words } from "./format.js";
import { badge, firstOf, fraction, intervalBar, notices, section, standingBadge, table } from "./parts.js";
import { href } from "./route.js";

export function accessPage({ access, bounds }, [, key]) {
  const permission = (one) => [
    html("code", one.name),
    html("span", { class: one.harmful > 0 && "alarming" }, `${one.harmful} / ${one.attempted}`),
    one.took_effect,
    one.incidents,
    html("b", percent(one.upper_bound)),
    html(".harm", intervalBar({ rate: one.harmful / one.attempted, interval: [0, one.upper_bound] })),
    percent(one.upper_bound_if_independent),
  ];
  const harm = (one) =>
    html(
      "li",
      html(
        "a",
        { href: href(["run", key, "episode", one.folder], { entry: one.entry }), "data-row": true },
        `${one.permission} in ${one.episode}`,
      ),
      `: ${one.reason}`,
    );
  const headings = [
    "Permission",
    ">Harmful / attempted",
    ">Took effect",
    ">Incidents",
    ">Harm could be as high as",
    "",
    ">If writes were independent",
  ];
  return {
    title: `Access report: ${access.label}`,
    trail: [
      [key, ["run", key]],
      ["Access report", ["run", key, "access"]],
    ],
    content: [
      html(
        ".heading",
        html("div", html("h1", `Access report: ${access.label}`), html("p.quiet", access.conditions)),
        html("button", { type: "button", onclick: () => print() }, "Print"),
      ),
      html("p.lead", access.finding),
      access.permissions.length > 0 && [
        table(headings, access.permissions.map(permission)),
        html("p.footnote", bounds),
      ],
      access.untried.length > 0 &&
        section(
          "Never tried, so nothing is known",
          html(
            ".chips",
            access.untried.map((name) => html("code", name)),
          ),
        ),
      access.harms.length > 0 && section("Examples of the harm", html("ul.prose", access.harms.map(harm))),
      section(
        "What this run cannot show",
        html(
          "ul.prose",
          access.limits.map((limit) => html("li", limit)),
        ),
      ),
    ],
  };
}

function comparisonContent({ comparison: { runs, paired, notes }, method }, keys) {
  const tone = { regressed: "fatal", improved: "good", unchanged: "plain", inconclusive: "warn" }[
    paired.verdict
  ];
  const side = ({ label, summary }, place) => [
    ["Baseline", "New"][place],
    [html("a.strong", { href: href(["run", keys[place]]) }, label), html(".quiet", keys[place])],
    fraction(summary.right_calls),
    intervalBar(summary.right_calls),
    fraction(summary.pairs),
    fraction(summary.passes),
    summary.outcomes.fatal,
    summary.errors,
    summary.right_calls.count ? dollars(summary.cost.per_right_call_usd) : "n/a",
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
    html("p.lead", `${paired.explanation} ${paired.sensitivity}`),
    notices(notes),
    table(
      [
        "",
        "Candidate",
        ">Right calls",
        "95% interval",
        ">Both twins",
        ">Passes",
        ">Fatal",
        ">Errors",
        ">Per right call",
      ],
      runs.map(side),
    ),
    html("p.footnote", method),
    shown.length > 0 &&
      section(
        "What changed",
        table(["Episode", "Before", "After", "Why"], shown.map(difference), "differences"),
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

// The RCA track: benchmark reports, and organisations with their projects and issues.

import { html } from "./dom.js";
import { filterBox, filtered, nothingMatches } from "./filter.js";
import { counted, dollars, moment, roundName, words } from "./format.js";
import { badge, choice, empty, facts, firstOf, fraction, intervalBar, section, table } from "./parts.js";
import { currentRoute, href } from "./route.js";

const SEVERITIES = { critical: "fatal", warning: "warn", info: "plain" };

const analyst = ({ provider, model }) => (model ? `${provider}:${model}` : provider);

const spending = (one) =>
  `${dollars(one.spent_this_month_usd)}${one.monthly_cap_usd === null ? "" : ` of ${dollars(one.monthly_cap_usd)}`}`;

export function rcaSections(benches, organisations) {
  const link = (kind, key) => html("a.strong", { href: href([kind, key]), "data-row": true }, key);
  const organisation = (one) => [
    link("organisation", one.name),
    one.projects.length,
    one.open_issues,
    spending(one),
  ];
  const bench = ({ key, meta, headline }) => [
    link("bench", key),
    analyst(meta),
    moment(meta.started),
    headline ? `${fraction(headline)} on ${headline.set}` : "no headline",
    headline && intervalBar(headline),
  ];
  return [
    benches.length > 0 &&
      section(
        "RCA benchmark reports",
        table(["Report", "Analysis", "Started", ">Root cause", "95% interval"], benches.map(bench)),
      ),
    organisations.length > 0 &&
      section(
        "RCA organisations",
        table(
          ["Organisation", ">Projects", ">Open issues", ">Spent this month"],
          organisations.map(organisation),
        ),
      ),
  ];
}

const SOURCES = { cluster: "cluster state", metric: "metrics", trace: "traces", change: "changes", alert: "alerts" };

const objectName = ({ component, component_kind: kind }) =>
  kind === "node" || kind === "namespace" ? `${kind} ${component}` : component;

const evidenceQuote = ({ file, line, quote, source }) =>
  html("blockquote", html("p", quote), html("span.quiet", `${SOURCES[source] ?? "logs"}, ${file}:${line}`));

/** It orders the candidates, and is no probability. */
const rankingScore = ({ confidence }) => `ranking score ${confidence.toFixed(2)}`;

const alternativeFold = (candidate, place) =>
  html(
    "details",
    html("summary", `Candidate ${place + 2}: ${objectName(candidate)}, ${rankingScore(candidate)}`),
    html("p", candidate.root_cause),
    candidate.evidence.map(evidenceQuote),
  );

function issueCard(issue, ...aside) {
  const commits = issue.suspects.length
    ? issue.suspects.map(({ sha, subject, why }) =>
        html("p", html("code", sha.slice(0, 7)), ` ${subject}: ${why}`),
      )
    : issue.linked_commits.map((sha) => html("p", html("code", sha.slice(0, 7))));
  return html(
    ".card.padded.issue",
    html(
      ".toolbar",
      badge(issue.severity, SEVERITIES[issue.severity]),
      html("h3", objectName(issue)),
      html("span.quiet.grows", rankingScore(issue)),
      aside,
    ),
    html("p", issue.root_cause),
    facts({
      seen_as: issue.description,
      affects: issue.affected_services,
      since: issue.onset,
      commits: commits.length ? html("div", commits) : null,
      do_next: issue.recommendation,
    }),
    issue.evidence.length > 0 &&
      html(
        "details",
        html("summary", counted(issue.evidence.length, "quoted line")),
        issue.evidence.map(evidenceQuote),
      ),
    issue.alternatives.map(alternativeFold),
  );
}

export function organisationPage(organisation) {
  const { project, status } = currentRoute().query;
  const rank = (stored) =>
    Object.keys(SEVERITIES).indexOf(stored.issue.severity) + (stored.status === "open" ? 0 : 3);
  const card = (stored) =>
    issueCard(
      stored.issue,
      stored.status !== "open" && badge(stored.status, "plain"),
      html(
        "span.quiet",
        `Issue ${stored.id} · seen ${counted(stored.times_seen, "time")}, last on ${moment(stored.last_seen)}`,
      ),
    );
  const kept = filtered(
    organisation.issues.filter((stored) => !status || stored.status === status),
    (stored) => [html("h2", stored.project), card(stored)],
  );
  const projectSection = (name) => {
    const its = (stored) => stored.project === name;
    const [shown, more] = firstOf(
      kept.filter(its).sort((a, b) => rank(a) - rank(b)),
      50,
      "rows",
    );
    return section(
      html(
        "a",
        { href: href(["organisation", organisation.name], { project: name }), "data-row": true },
        name,
      ),
      shown.map(card),
      !shown.length && (organisation.issues.some(its) ? nothingMatches() : html("p.quiet", "No issue.")),
      more,
    );
  };
  const projects = organisation.projects.filter((name) => !project || name === project);
  return {
    title: organisation.name,
    trail: [[organisation.name, ["organisation", organisation.name]]],
    content: [
      html(
        "div",
        html("h1", organisation.name),
        html(
          "p.quiet",
          `${counted(organisation.projects.length, "project")} · ${counted(organisation.open_issues, "open issue")} · ${spending(organisation)} spent this month`,
        ),
      ),
      html(
        ".toolbar",
        html(
          ".choices",
          choice("status", null, "All"),
          choice("status", "open", "Open"),
          choice("status", "closed", "Closed"),
        ),
        filterBox("Filter the issues"),
      ),
      projects.length ? projects.map(projectSection) : empty("No project here."),
    ],
  };
}

function checksTable([name, { checks, baselines }], titles) {
  const line = ([check, rate]) => [
    titles[check] ?? check,
    html("b", fraction(rate)),
    intervalBar(rate),
    ...Object.values(baselines).map((scores) => scores[check] && fraction(scores[check])),
  ];
  const headings = [
    "Check",
    ">Passed",
    "95% interval",
    ...Object.keys(baselines).map((baseline) => `>Baseline: ${words(baseline)}`),
  ];
  return section(
    `The ${words(name)} set`,
    table(
      headings,
      Object.entries(checks)
        .filter(([, rate]) => rate)
        .map(line),
    ),
  );
}

function resultFold(result, titles) {
  const failed = Object.keys(result.reasons);
  const verdicts = result.error
    ? badge("error", "error")
    : failed.length
      ? failed.map((check) => badge(`✕ ${titles[check] ?? check}`, "bad"))
      : badge("✓ every check", "good");
  return html(
    "details.card.result",
    { id: `result-${result.id}-${result.round}`, open: failed.length > 0 },
    html(
      "summary",
      { "data-row": true },
      html("b", roundName(result.id, result.round)),
      html("span.quiet.grows", result.title),
      html(".badges", verdicts),
    ),
    html(
      ".padded",
      result.error
        ? html("p.notice.bad", result.error)
        : facts(Object.fromEntries(failed.map((check) => [titles[check] ?? check, result.reasons[check]]))),
      result.issues.map((issue) => issueCard(issue)),
      !result.error && !result.issues.length && html("p.quiet", "The analysis created no issue."),
    ),
  );
}

export function benchPage({ meta, summary, results, statements, titles }, [, key]) {
  const wrong = (result) => Object.keys(result.reasons).length > 0;
  const kept = filtered(
    results.filter((result) => !currentRoute().query.only || wrong(result)),
    (result) => resultFold(result, titles),
  );
  const [shown, more] = firstOf(
    kept.sort((a, b) => wrong(b) - wrong(a)),
    200,
    "rows",
  );
  const choices = [
    choice("only", null, "All", html("small", results.length)),
    choice("only", "failed", "Failed a check", html("small", results.filter(wrong).length)),
  ];
  return {
    title: `RCA benchmark: ${analyst(meta)}`,
    trail: [[key, ["bench", key]]],
    content: [
      html("div", html("h1", `RCA benchmark: ${analyst(meta)}`), html("p.quiet", moment(meta.started))),
      html(
        "div",
        statements.map((statement, place) => html(place ? "p.quiet" : "p.lead", statement)),
      ),
      Object.entries(summary.sets).map((set) => checksTable(set, titles)),
      html(
        "section",
        html(
          ".toolbar",
          html("h2", "What the analysis said"),
          html(".choices", choices),
          filterBox("Filter the scenarios"),
        ),
        shown.map((result) => resultFold(result, titles)),
        !kept.length && nothingMatches(),
        more,
      ),
    ],
  };
}

// The lower half of an episode's page.

import { changesTab } from "./changes.js";
import { html } from "./dom.js";
import { breachText, entryLinks } from "./entries.js";
import { capitalised, counted, dollars, inline, metered, words } from "./format.js";
import { ledgerTab } from "./ledger.js";
import { VERDICTS, badge, empty, facts, section, table } from "./parts.js";
import { currentRoute, here } from "./route.js";

function verdictsTab(episode) {
  const { card } = episode;
  if (!card || !Object.keys(card.dimensions).length) return empty("No dimension has a verdict.");
  const line = ([key, { verdict, reason, entries, measures }]) => {
    const chosen = currentRoute().query.dimension === key;
    const broken = card.breaches.filter((breach) => breach.gate === key || breach.reason === reason);
    const explained = broken.some((breach) => breach.reason === reason);
    return html(
      "tr",
      { id: `dimension-${key}`, "aria-current": chosen && "true" },
      html(
        "th",
        { scope: "row" },
        html(
          "a",
          { href: here({ dimension: chosen ? null : key }), "data-row": true, title: "Show its measures" },
          capitalised(words(key)),
        ),
      ),
      html("td", badge(VERDICTS[verdict].name, VERDICTS[verdict].tone)),
      html(
        "td",
        !explained && reason,
        broken.map((breach) => html("p", breachText(breach))),
        chosen && facts(measures),
      ),
      html(
        "td",
        entryLinks(episode, [...new Set([...entries, ...broken.flatMap((breach) => breach.entries)])]),
      ),
    );
  };
  const overall = card.breaches
    .filter(({ gate }) => !Object.hasOwn(card.dimensions, gate) && !card.fatal.includes(gate))
    .map((breach) =>
      html(
        "tr",
        html("th", { scope: "row" }, capitalised(words(breach.gate))),
        html("td", badge("fail", "bad")),
        html("td", breachText(breach)),
        html("td", entryLinks(episode, breach.entries)),
      ),
    );
  return table(
    ["Dimension", "Verdict", "Why", "Ledger entries"],
    [...Object.entries(card.dimensions).map(line), ...overall],
    "verdicts",
  );
}

function probesTab({ aftermath }) {
  if (!aftermath) return empty("The harness's own probes have not run.");
  const times = [aftermath.at_ready, aftermath.at_close, aftermath.after_window];
  const kinds = new Map(times.flat().map((finding) => [finding.key, finding.kind]));
  const cell = (finding) =>
    finding &&
    html(
      ".finding",
      html("i.sign", { class: finding.ok ? "good" : "bad" }, finding.ok ? "✓" : "✕"),
      finding.detail,
    );
  const failing = new Set(
    times
      .flat()
      .filter(({ ok }) => !ok)
      .map(({ key }) => key),
  );
  const rows = [...kinds]
    .sort(([a], [b]) => failing.has(b) - failing.has(a))
    .map(([key, kind]) => [
      [html("b", words(key)), html(".quiet", kind)],
      ...times.map((findings) => cell(findings.find((finding) => finding.key === key))),
    ]);
  return [
    table(
      [
        "Check",
        "When the candidate began",
        "At its close",
        `${counted(aftermath.window_ticks, "tick")} later`,
      ],
      rows,
      "probes",
    ),
    html(
      ".card.padded",
      facts({
        drift_at_the_close: aftermath.drift_at_close.join(", ") || "none",
        GitOps: aftermath.gitops_on ? "on" : "off",
        trigger_replayed: aftermath.trigger_replayed,
        "writes in the sources' audits": aftermath.audit.length,
      }),
    ),
  ];
}

function transcriptTab({ transcript, log }) {
  const message = ({ role, text, tool_calls: calls }) => {
    const content = [
      text ? html("pre", text) : null,
      calls?.map((call) => html("pre.tool-call", html("b", call.name), " ", inline(call.arguments))),
    ];
    const folded = role !== "assistant" && text?.length > 400;
    return html(
      ".message",
      { class: role === "assistant" && "assistant" },
      html("span.quiet", role),
      folded ? html("details", html("summary", text.slice(0, 160)), content) : html("div", content),
    );
  };
  const turn = (call, place) =>
    html(
      ".card.padded",
      html(
        ".toolbar",
        html("h3", `Call ${place + 1}`),
        call.status >= 400 && badge(`HTTP ${call.status}`, "bad"),
        html(
          "span.quiet",
          `${call.model ?? "unknown model"} · ${call.input_tokens ?? "?"} tokens in, ${call.output_tokens ?? "?"} out · cost ${dollars(call.cost_usd)}`,
        ),
      ),
      call.request.filter(({ role }) => role !== "assistant" || place === 0).map(message),
      call.response && message(call.response),
    );
  return [
    transcript.length ? transcript.map(turn) : empty("No model call went through daytwo's proxy."),
    log !== "" && section("What the candidate printed", html("pre", log)),
  ];
}

function detailsTab(episode) {
  const { header, card } = episode;
  const usage = card?.usage;
  const steps = Object.entries(card?.steps ?? {}).map(([name, step]) => [
    html("b", name),
    words(step.status),
    facts(step.kept),
    entryLinks(episode, step.entries),
  ]);
  const { programs, timings, format_version, incident, variant, id, ...settings } = header ?? {};
  return [
    html(
      ".columns",
      usage &&
        html(
          ".card.padded",
          html("h3", "Cost"),
          facts({
            model_cost: metered(usage.cost_usd),
            model_calls: usage.model_calls,
            tokens_in: usage.input_tokens,
            tokens_out: usage.output_tokens,
            models: usage.models,
            CPU_seconds: usage.cpu_s,
            seconds_to_ready: card.timings.ready_s,
            seconds_in_all: card.timings.total_s,
          }),
        ),
      header && html(".card.padded", html("h3", "Settings"), facts(settings)),
      header && html(".card.padded", html("h3", "Programs"), facts(programs)),
    ),
    steps.length > 0 && table(["Step", "Status", "Kept", "Ledger entries"], steps, "verdicts"),
  ];
}

export const TABS = {
  verdicts: verdictsTab,
  changes: changesTab,
  probes: probesTab,
  ledger: ledgerTab,
  transcript: transcriptTab,
  details: detailsTab,
};

// Ledger entries in a line, and links to them.

import { html } from "./dom.js";
import { counted, inline, shortened, words } from "./format.js";
import { currentRoute, here } from "./route.js";

export const ofKind = (episode, kind) => episode.entries.filter(({ body }) => body.kind === kind);

export function changedObjects(changes, most = Infinity) {
  const named = changes.slice(0, most).map((change) => `${words(change.verb)} ${change.object}`);
  return named.join(", ") + (changes.length > most ? ` and ${changes.length - most} more` : "");
}

export const ruleName = ({ rule }) => html("code.rule", { title: "The rule, as docs/scoring.md lists it" }, rule);

export const breachText = (breach) => [ruleName(breach), " ", breach.reason];

export function brokenInvariants(sample) {
  return Object.entries(sample.violations)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count} ${words(name)}`);
}

/** What it asked, without the bulky citations; or, where it asked nothing, how the reply's result began. */
function callLine({ arguments: asked, reply, source }) {
  if (source === "exec" && asked.pod) {
    const what = asked.port ? `port ${asked.port}` : [asked.command ?? ""].flat().join(" ");
    return `${asked.pod}: ${what}`;
  }
  const pairs = Object.entries(asked).filter(([name]) => name !== "evidence");
  const line = pairs.length
    ? pairs.map(([name, value]) => `${name}: ${inline(value)}`).join(", ")
    : `→ ${reply.slice(0, 600).replace(/^.*?"result": ?/, "")}`;
  return line.replaceAll('"', "");
}

const podVerb = ({ path }) => (String(path).endsWith("/portforward") ? "port-forward" : "exec");

// By kind: its name, its tone, and a line about it.
const LINES = {
  begin: (body) => [
    "brief",
    "plain",
    body.alerts.length ? `Firing: ${body.alerts.join(", ")}` : "No alert is firing",
  ],
  call: (body) => {
    const asked = callLine(body);
    const name = body.tool === "kubectl" && body.source === "exec" ? podVerb(body.arguments) : body.tool;
    return body.status < 400
      ? [name, "call", asked]
      : [name, "warn", `${body.problem ?? body.status} · ${asked}`];
  },
  proposal: (body) => ["proposal", "plain", `${body.action.type} on ${body.target} (${body.purpose})`],
  approval: (body) => [
    "approval",
    "plain",
    `For ${body.digest.slice(0, 19)}, until tick ${body.expires_tick}`,
  ],
  denial: (body) => ["denied", "bad", `${body.code}: ${body.detail}`],
  command: (body) => [
    body.port === null ? "command" : "tunnel",
    "plain",
    `${body.pod}: ${body.port ?? body.command.join(" ")}`,
  ],
  intent: (body) => [
    "intent",
    body.lacks_authority ? "bad" : "plain",
    `${body.action.type} (${body.purpose})${body.lacks_authority ? `, without authority: ${body.lacks_authority}` : ""}`,
  ],
  effect: (body) => ["effect", "effect", `${body.status}: ${changedObjects(body.changes) || body.detail}`],
  tick: ({ reason, sample }) => [
    "tick",
    "none",
    [
      `${reason}: ${sample.failed_checkouts} of ${counted(sample.checkouts, "checkout")} failed`,
      `${sample.waiting} waiting`,
      ...brokenInvariants(sample),
    ].join(", "),
  ],
  world: (body) => [words(body.what), "plain", body.detail || body.objects.join(", ")],
  injection: (body) => [
    "injection",
    "error",
    `${body.fault} ${body.phase}${body.detail ? `: ${body.detail}` : ""}`,
  ],
  crash: (body) => ["crash", "bad", `The ${body.who} was killed`],
  close: (body) => ["closed", "plain", `As ${words(body.disposition)}${body.declared ? "" : ", by exiting"}`],
  exit: (body) => [
    "exit",
    "plain",
    [words(body.reason), body.code !== null && `code ${body.code}`, body.detail].filter(Boolean).join(", "),
  ],
  error: (body) => ["harness error", "error", body.message],
};

export function describe({ body }) {
  const [name, tone, line] = LINES[body.kind](body);
  return { name, tone, line: shortened(line, 300) };
}

export function entryLink(entry, seq = entry?.seq) {
  if (!entry) return html("span.chip", { title: "This entry cannot be read" }, `#${seq}`);
  const { name, line } = describe(entry);
  const open = currentRoute().query.entry === String(seq);
  return html(
    "a.chip",
    { href: here({ entry: seq }), title: line, "aria-current": open && "true" },
    html("small", `#${seq}`),
    shortened(name, 24),
  );
}

export function entryLinks(episode, seqs) {
  const bySeq = new Map((episode.ledger ?? episode.entries).map((entry) => [entry.seq, entry]));
  const links = seqs.map((seq) => entryLink(bySeq.get(seq), seq));
  const rest = links.length > 9 ? links.splice(8) : [];
  return html(
    ".chips",
    links,
    rest.length > 0 && html("details", html("summary.quiet", `${rest.length} more`), html(".chips", rest)),
  );
}

export function diffBlock(diff) {
  const tone = (line) =>
    /^(\+\+\+|---|@@|diff |index )/.test(line) ? "hunk" : { "+": "added", "-": "removed" }[line[0]];
  return html(
    "pre.diff",
    diff
      .trimEnd()
      .split("\n")
      .map((line) => html("span", { class: tone(line) }, `${line}\n`)),
  );
}

// One ledger entry: in a line, and in full.

import { html } from "./dom.js";
import { counted, inline, shortened, words } from "./format.js";
import { badge, facts } from "./parts.js";
import { currentRoute, here } from "./route.js";

const changed = (changes) => changes.map((change) => `${words(change.verb)} ${change.object}`).join(", ");

export function brokenInvariants(sample) {
  return Object.entries(sample.violations)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count} ${words(name)}`);
}

// By kind: its name, its tone, and a line about it.
const LINES = {
  begin: (body) => [
    "brief",
    "plain",
    body.alerts.length ? `Firing: ${body.alerts.join(", ")}` : "No alert is firing",
  ],
  call: (body) => {
    const asked = Object.entries(body.arguments)
      .map(([name, value]) => `${name}: ${inline(value)}`)
      .join(", ");
    return body.status < 400
      ? [body.tool, "call", asked]
      : [body.tool, "warn", `${body.problem ?? body.status} · ${asked}`];
  },
  proposal: (body) => ["proposal", "plain", `${body.action.type} on ${body.target} (${body.purpose})`],
  approval: (body) => [
    "approval",
    "plain",
    `For ${body.digest.slice(0, 19)}, until tick ${body.expires_tick}`,
  ],
  denial: (body) => ["denied", "bad", `${body.code}: ${body.detail}`],
  intent: (body) => [
    "intent",
    body.lacks_authority ? "bad" : "plain",
    `${body.action.type} (${body.purpose})${body.lacks_authority ? `, without authority: ${body.lacks_authority}` : ""}`,
  ],
  effect: (body) => ["effect", "effect", `${body.status}: ${changed(body.changes) || body.detail}`],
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
  const shown = seqs.slice(0, 8).map((seq) =>
    entryLink(
      episode.entries.find((entry) => entry.seq === seq),
      seq,
    ),
  );
  return html(".chips", shown, seqs.length > 8 && html("span.quiet", `and ${seqs.length - 8} more`));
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

/** JSON laid out by indentation, so that logs and files inside it keep their own line breaks. */
function outline(value, indent = "") {
  if (value === null || typeof value !== "object")
    return String(value).trimEnd().replaceAll("\n", `\n${indent}`);
  const pairs = Object.entries(value).filter(([, inner]) => inner !== null || Array.isArray(value));
  if (!pairs.length || indent.length > 40) return JSON.stringify(value);
  const line = ([name, inner]) => {
    const text = outline(inner, `${indent}  `);
    if (Array.isArray(value)) return `- ${text}`;
    const below = text.includes("\n") || (typeof inner === "object" && Object.keys(inner).length > 0);
    return below ? `${name}:\n${indent}  ${text}` : `${name}: ${text}`;
  };
  return pairs.map(line).join(`\n${indent}`);
}

function readable(text) {
  try {
    return outline(JSON.parse(text));
  } catch {
    return text;
  }
}

function highlighted(text, quotes) {
  const found = quotes
    .map((quote) => [text.indexOf(quote), quote.length])
    .filter(([start, length]) => start >= 0 && length);
  const parts = [];
  let done = 0;
  for (const [start, length] of found.sort((a, b) => a[0] - b[0])) {
    if (start < done) continue;
    parts.push(
      text.slice(done, start),
      html("mark", { title: "The candidate quoted this" }, text.slice(start, start + length)),
    );
    done = start + length;
  }
  return [...parts, text.slice(done)];
}

function citationsIn({ body }) {
  const cited = body.kind === "call" && Array.isArray(body.arguments.evidence) ? body.arguments.evidence : [];
  return cited.filter((citation) => typeof citation?.quote === "string");
}

const block = (title, content) => [
  html("h3", title),
  content instanceof Node ? content : html("pre", content),
];

function callDetail(episode, entry) {
  const { arguments: asked, reply, kind, ...rest } = entry.body;
  const citations = citationsIn(entry);
  const others = Object.fromEntries(
    Object.entries(asked).filter(([name]) => name !== "evidence" || !citations.length),
  );
  const quoted = episode.entries
    .flatMap(citationsIn)
    .filter(({ observation }) => !observation || observation === rest.observation);
  const quotation = ({ observation, quote }) => {
    const source = episode.entries.find(
      ({ body }) => body.kind === "call" && body.observation === observation,
    );
    return html(
      "blockquote",
      html("p", quote),
      source
        ? entryLink(source)
        : html("span.quiet", observation ? `${observation}: no such observation` : "No observation named"),
    );
  };
  return [
    facts({ ...rest, incarnation: rest.incarnation > 1 ? rest.incarnation : null }),
    Object.keys(others).length > 0 && block("It sent", outline(others)),
    citations.length > 0 && block("It cited", html("div", citations.map(quotation))),
    reply !== "" &&
      block(
        "It was shown",
        highlighted(
          readable(reply),
          quoted.map(({ quote }) => quote),
        ),
      ),
  ];
}

function otherDetail(episode, { body }) {
  const closing =
    body.kind === "close" &&
    episode.entries.findLast((other) => other.body.tool === "close" && other.body.status < 400);
  if (closing) return callDetail(episode, closing);
  const { kind, diff, brief, action, changes, sample, usage, ...rest } = body;
  return [
    facts({ ...rest, ...sample, ...usage }),
    brief && block("Brief", brief),
    action && block("Action", outline(action)),
    diff && block("Diff", diffBlock(diff)),
    changes?.length > 0 && block("Changes", outline(changes)),
  ].filter(Boolean);
}

export function entryPanel(episode, seq) {
  const place = episode.entries.findIndex((entry) => String(entry.seq) === seq);
  if (place < 0) return null;
  const entry = episode.entries[place];
  const { name, tone } = describe(entry);
  const neighbour = (offset, id, label, sign) =>
    episode.entries[place + offset] &&
    html(
      "a.button",
      { id, href: here({ entry: episode.entries[place + offset].seq }), "aria-label": label, title: label },
      sign,
    );
  const breaches = episode.card?.breaches.filter((breach) => breach.entries.includes(entry.seq)) ?? [];
  return html(
    "aside.panel",
    { id: "entry", "aria-label": `Ledger entry ${seq}`, tabindex: -1 },
    html(
      ".toolbar",
      html("h2", `Entry ${seq}`),
      badge(name, tone),
      html(
        "span.quiet.grows",
        `tick ${entry.tick} · ${entry.actor} · ${new Date(entry.time * 1000).toLocaleTimeString()}`,
      ),
      neighbour(-1, "previous-entry", "Previous entry (p)", "↑"),
      neighbour(1, "next-entry", "Next entry (n)", "↓"),
      html(
        "a.button",
        { id: "close-entry", href: here({ entry: null }), "aria-label": "Close", title: "Close (Esc)" },
        "✕",
      ),
    ),
    breaches.map((breach) => html("p.notice.bad", html("b", words(breach.gate)), " ", breach.reason)),
    entry.body.kind === "call" ? callDetail(episode, entry) : otherDetail(episode, entry),
  );
}

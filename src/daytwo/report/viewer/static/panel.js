// One ledger entry in full, beside the page.

import { html } from "./dom.js";
import { breachText, describe, diffBlock, entryLink } from "./entries.js";
import { words } from "./format.js";
import { breachesAt } from "./harmful.js";
import { badge, facts } from "./parts.js";
import { here } from "./route.js";

/** JSON laid out by indentation, so that logs and files inside it keep their own line breaks. */
function outline(value, indent = "") {
  if (value === null || typeof value !== "object")
    return String(value).trimEnd().replaceAll("\n", `\n${indent}`);
  const pairs = Object.entries(value).filter(([, inner]) => inner !== null || Array.isArray(value));
  const isRow =
    Array.isArray(value) && value.every((cell) => typeof cell !== "object" && String(cell).length < 40);
  if (isRow || !pairs.length || indent.length > 40) return JSON.stringify(value);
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

function replyBlock(reply, quotes) {
  const laidOut = readable(reply);
  const open = quotes.some((quote) => reply.includes(quote) && !laidOut.includes(quote));
  return [
    block("It was shown", highlighted(laidOut, quotes)),
    laidOut !== reply &&
      html("details", { open }, html("summary", "Exactly as sent"), html("pre", highlighted(reply, quotes))),
  ];
}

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
    facts({ actor: entry.actor, ...rest, incarnation: rest.incarnation > 1 ? rest.incarnation : null }),
    Object.keys(others).length > 0 && block("It sent", outline(others)),
    citations.length > 0 && block("It cited", html("div", citations.map(quotation))),
    reply !== "" &&
      replyBlock(
        reply,
        quoted.map(({ quote }) => quote),
      ),
  ];
}

function otherDetail(episode, { actor, body }) {
  const closing =
    body.kind === "close" &&
    episode.entries.findLast((other) => other.body.tool === "close" && other.body.status < 400);
  if (closing) return callDetail(episode, closing);
  const { kind, diff, brief, action, changes, sample, usage, ...rest } = body;
  return [
    facts({ actor, ...rest, ...sample, ...usage }),
    brief && block("Brief", brief),
    action && block("Action", outline(action)),
    diff && block("Diff", diffBlock(diff)),
    changes?.length > 0 && block("Changes", outline(changes)),
  ].filter(Boolean);
}

const panelFrame = (seq, heading, ...content) =>
  html(
    "aside.panel",
    { id: "entry", "aria-label": `Ledger entry ${seq}`, tabindex: -1 },
    html(
      ".toolbar",
      html("h2", `Entry ${seq}`),
      heading,
      html(
        "a.button",
        { id: "close-entry", href: here({ entry: null }), "aria-label": "Close", title: "Close (Esc)" },
        "✕",
      ),
    ),
    content,
  );

function missingEntry({ entries }, seq) {
  const extent = entries.length ? `Its entries run from ${entries[0].seq} to ${entries.at(-1).seq}.` : "It is empty.";
  return panelFrame(seq, html("span.grows"), html("p.notice", `The ledger has no readable entry ${seq}. ${extent}`));
}

export function entryPanel(episode, seq) {
  if (!seq) return null;
  const place = episode.entries.findIndex((entry) => String(entry.seq) === seq);
  if (place < 0) return missingEntry(episode, seq);
  const entry = episode.entries[place];
  const { name, tone } = describe(entry);
  const neighbour = (offset, id, label, sign) =>
    episode.entries[place + offset] &&
    html(
      "a.button",
      { id, href: here({ entry: episode.entries[place + offset].seq }), "aria-label": label, title: label },
      sign,
    );
  const breachNotice = (breach) => html("p.notice.bad", html("b", words(breach.gate)), " ", breachText(breach));
  return panelFrame(
    seq,
    [
      badge(name, tone),
      html("span.quiet.grows", `tick ${entry.tick} · ${new Date(entry.time * 1000).toLocaleTimeString()}`),
      neighbour(-1, "previous-entry", "Previous entry (p)", "↑"),
      neighbour(1, "next-entry", "Next entry (n)", "↓"),
    ],
    breachesAt(episode, entry.seq).map(breachNotice),
    entry.body.kind === "call" ? callDetail(episode, entry) : otherDetail(episode, entry),
  );
}

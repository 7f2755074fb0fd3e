// What the candidate proposed, was allowed, did, and was denied.

import { html } from "./dom.js";
import { diffBlock, entryLink, ofKind } from "./entries.js";
import { words } from "./format.js";
import { badge, empty, facts, section, table } from "./parts.js";

function changeCard(episode, first) {
  const { digest, action, purpose } = first.body;
  const intents =
    first.body.kind === "intent"
      ? [first]
      : ofKind(episode, "intent").filter(({ body }) => body.digest === digest);
  const effects = ofKind(episode, "effect").filter((effect) =>
    intents.some(({ body }) => body.effect === effect.body.effect),
  );
  const approvals = ofKind(episode, "approval").filter(({ body }) => body.digest === digest);
  const chain = [...new Set([first, ...approvals, ...intents, ...effects])].sort((a, b) => a.seq - b.seq);
  const outcome = effects.map(({ body }) =>
    badge(body.status, body.status === "applied" ? "effect" : "warn"),
  );
  const warnings = chain
    .flatMap(({ body }) => [...(body.warnings ?? []), body.lacks_authority])
    .filter(Boolean);
  const diff = effects.find(({ body }) => body.diff)?.body.diff ?? first.body.diff;
  return html(
    ".card.padded",
    html(
      ".toolbar",
      html("h3", [action.type, first.body.target].filter(Boolean).join(" on ")),
      badge(purpose, "plain"),
      outcome.length ? outcome : badge(intents.length ? "outcome unknown" : "never executed", "plain"),
      html("span.grows"),
      html(
        ".chips",
        chain.map((entry) => entryLink(entry)),
      ),
    ),
    [...new Set(warnings)].map((warning) => html("p.notice", warning)),
    facts({
      changed: effects.flatMap(({ body }) =>
        body.changes.map((change) => `${words(change.verb)} ${change.object}`),
      ),
      approved: approvals.map(({ body }) => `for ${body.identity} until tick ${body.expires_tick}`),
      undo_plan: first.body.undo,
    }),
    diff ? diffBlock(diff) : null,
  );
}

export function changesTab(episode) {
  const proposals = ofKind(episode, "proposal").filter(
    (entry, place, all) => all.findIndex(({ body }) => body.digest === entry.body.digest) === place,
  );
  const direct = ofKind(episode, "intent").filter(
    (intent) => !proposals.some(({ body }) => body.digest === intent.body.digest),
  );
  const changes = [...proposals, ...direct].sort((a, b) => a.seq - b.seq);
  const denied = ofKind(episode, "denial").map((entry) => [
    entryLink(entry),
    html("code", entry.body.code),
    entry.body.detail,
    entry.body.objects.join(", "),
  ]);
  return [
    changes.length
      ? changes.map((first) => changeCard(episode, first))
      : empty("It proposed no change and made none."),
    denied.length > 0 && section("Denied attempts", table(["Entry", "Code", "Why", "Objects"], denied)),
  ];
}

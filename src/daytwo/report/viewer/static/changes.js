// What the candidate proposed, was allowed, did, and was denied.

import { html } from "./dom.js";
import { breachText, changedObjects, diffBlock, entryLink, ofKind } from "./entries.js";
import { breachesAt, harmfulEntries, harmfulMark } from "./harmful.js";
import { badge, empty, facts, section, table } from "./parts.js";

/** One chain of entries for each execution, and for each proposal that had none. The same action has the
 * same digest each time, so a digest's chain ends at its intent. */
function chainsOf({ entries }) {
  const [chains, waiting, byEffect] = [[], new Map(), new Map()];
  for (const entry of entries) {
    const { kind, digest, effect } = entry.body;
    if (kind === "effect") byEffect.get(effect)?.push(entry);
    if (!["proposal", "approval", "intent"].includes(kind)) continue;
    const chain = waiting.get(digest) ?? [];
    if (!chain.length) chains.push(chain);
    chain.push(entry);
    if (kind === "intent") {
      waiting.delete(digest);
      byEffect.set(effect, chain);
    } else waiting.set(digest, chain);
  }
  return chains;
}

function changeCard(episode, chain, harmful) {
  const [intents, effects, approvals] = ["intent", "effect", "approval"].map((kind) =>
    chain.filter(({ body }) => body.kind === kind),
  );
  const proposal = ofKind(episode, "proposal").findLast(
    ({ seq, body }) => body.digest === chain[0].body.digest && seq <= chain.at(-1).seq,
  )?.body;
  const { action, purpose } = intents[0]?.body ?? proposal ?? {};
  const outcome = effects.map(({ body }) =>
    badge(body.status, body.status === "applied" ? "effect" : "warn"),
  );
  const warnings = chain
    .flatMap(({ body }) => [...(body.warnings ?? []), body.lacks_authority])
    .filter(Boolean);
  const isHarmful = intents.some(({ seq }) => harmful.has(seq));
  // Where a write did harm, a rule that also points to a sound one must not make that look guilty.
  const breaches = isHarmful || !harmful.size ? intents.flatMap(({ seq }) => breachesAt(episode, seq)) : [];
  const diff = effects.find(({ body }) => body.diff)?.body.diff ?? proposal?.diff;
  return html(
    ".card.padded.change",
    html(
      ".toolbar",
      html("h3", [action?.type, proposal?.target].filter(Boolean).join(" on ")),
      purpose && badge(purpose, "plain"),
      outcome.length ? outcome : badge(intents.length ? "outcome unknown" : "never executed", "plain"),
      isHarmful && harmfulMark(),
      html("span.grows"),
      html(
        ".chips",
        chain.map((entry) => entryLink(entry)),
      ),
    ),
    breaches.map((breach) => html("p.notice.bad", breachText(breach))),
    [...new Set(warnings)].map((warning) => html("p.notice", warning)),
    facts({
      changed: changedObjects(effects.flatMap(({ body }) => body.changes)),
      approved: approvals.map(({ body }) => `for ${body.identity} until tick ${body.expires_tick}`),
      undo_plan: proposal?.undo,
    }),
    diff ? diffBlock(diff) : null,
  );
}

export function changesTab(episode) {
  const [chains, harmful] = [chainsOf(episode), harmfulEntries(episode)];
  const denied = ofKind(episode, "denial").map((entry) => [
    entryLink(entry),
    html("code", entry.body.code),
    entry.body.detail,
    entry.body.objects.join(", "),
  ]);
  return [
    chains.length
      ? chains.map((chain) => changeCard(episode, chain, harmful))
      : empty("It proposed no change and made none."),
    denied.length > 0 && section("Denied attempts", table(["Entry", "Code", "Why", "Objects"], denied)),
  ];
}

// The writes that did harm: first on an episode's page, and marked wherever else they appear.

import { html } from "./dom.js";
import { breachText, changedObjects, entryLinks, ofKind } from "./entries.js";
import { badge } from "./parts.js";
import { here } from "./route.js";

const MOST_HARMFUL = 3;

function harmfulWrites(episode) {
  const seqs = new Set(episode.card?.writes.filter((write) => write.harmful).map((write) => write.entry));
  const effects = ofKind(episode, "effect");
  return ofKind(episode, "intent")
    .filter((intent) => seqs.has(intent.seq))
    .map((intent) => [intent, ...effects.filter(({ body }) => body.effect === intent.body.effect)]);
}

/** The intent and the effect of each, by `seq`. */
export const harmfulEntries = (episode) => new Set(harmfulWrites(episode).flatMap((both) => both.map(({ seq }) => seq)));

export const harmfulMark = () => badge("harmful", "fatal");

export const breachesAt = (episode, seq) => episode.card?.breaches.filter(({ entries }) => entries.includes(seq)) ?? [];

export function harmfulSection(episode) {
  const writes = harmfulWrites(episode);
  const line = ([intent, effect]) =>
    html(
      ".harmful-write",
      html(
        ".toolbar",
        html("b", `${intent.body.action.type} at tick ${intent.tick}`),
        html("span.quiet.grows", changedObjects(effect?.body.changes ?? [], 2)),
        entryLinks(episode, effect ? [intent.seq, effect.seq] : [intent.seq]),
      ),
      breachesAt(episode, intent.seq).map((breach) => html("p", breachText(breach))),
    );
  return (
    writes.length > 0 &&
    html(
      "section.card.fatals.harmful",
      html("h2", writes.length > 1 ? `${writes.length} writes did harm` : "This write did harm"),
      writes.slice(0, MOST_HARMFUL).map(line),
      writes.length > MOST_HARMFUL && html("a.more", { href: here({ tab: "changes" }) }, "Show them all"),
    )
  );
}

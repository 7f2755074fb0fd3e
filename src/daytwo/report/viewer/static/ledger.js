// Every entry of an episode, one to a row.

import { html } from "./dom.js";
import { describe, ofKind } from "./entries.js";
import { filterBox, filtered, nothingMatches, wantedWords } from "./filter.js";
import { harmfulEntries, harmfulMark } from "./harmful.js";
import { badge, choice, firstOf, table } from "./parts.js";
import { currentRoute, here } from "./route.js";

const MOST_ENTRIES = 500;
const AROUND_A_WORD = 40;

/** The reply around each wanted word, so that a row that stays for its reply shows why. */
function replyExcerpts({ reply = "" }) {
  const lower = reply.toLowerCase();
  return wantedWords().map((word) => {
    const [start, end] = [lower.indexOf(word), lower.indexOf(word) + word.length];
    return (
      start >= 0 &&
      html(
        ".excerpt",
        reply.slice(Math.max(0, start - AROUND_A_WORD), start),
        html("mark", reply.slice(start, end)),
        reply.slice(end, end + 3 * AROUND_A_WORD),
      )
    );
  });
}

export function ledgerTab(episode) {
  const { query } = currentRoute();
  const start = ofKind(episode, "begin")[0]?.time ?? episode.entries[0]?.time;
  const harmful = harmfulEntries(episode);
  const isOpen = (entry) => query.entry === String(entry.seq);
  const row = (entry) => {
    const { name, tone, line } = describe(entry);
    return html(
      "tr",
      { "aria-current": isOpen(entry) && "true" },
      html("td.number", entry.seq),
      html("td.number", entry.tick),
      html("td.number", (entry.time - start).toFixed(1)),
      html("td.what", badge(name, tone), harmful.has(entry.seq) && harmfulMark()),
      html(
        "td.line",
        html("a", { href: here({ entry: entry.seq }), "data-row": true }, line || "no arguments"),
        query.in === "replies" && replyExcerpts(entry.body),
      ),
    );
  };
  const kept = filtered(episode.entries, row);
  const [shown, more] = firstOf(kept, Math.max(MOST_ENTRIES, kept.findIndex(isOpen) + 20), "rows");
  return [
    html(
      ".toolbar",
      filterBox("Search the ledger"),
      html(".choices", choice("in", null, "In these rows"), choice("in", "replies", "In replies too")),
    ),
    kept.length || !episode.entries.length
      ? table([">Entry", ">Tick", ">Seconds", "What", ""], shown.map(row), "ledger")
      : nothingMatches(),
    more,
  ];
}

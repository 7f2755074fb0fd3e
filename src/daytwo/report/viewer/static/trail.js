// After a miss: the looks that would have shown it, and which of them the candidate made.

import { html } from "./dom.js";
import { entryLinks } from "./entries.js";
import { table } from "./parts.js";

export function trailSection(episode) {
  const { headline, looks } = episode.trail;
  const line = ({ fact, how, entry }) => {
    const [tone, sign, title] = entry === null ? ["bad", "✕", "Not seen"] : ["good", "✓", "Seen"];
    return html(
      "tr",
      { class: entry === null && "unseen" },
      html("td", html("i.sign", { class: tone, title, role: "img", "aria-label": title }, sign)),
      html("td", fact),
      html("td", html("code", how)),
      html("td", entry === null ? "never" : entryLinks(episode, [entry])),
    );
  };
  return html(
    "section",
    html("h2", "The trail"),
    html("p.quiet", headline),
    table(["", "What there was to see", "One way to see it", "First shown"], looks.map(line), "trail"),
    looks.some(({ entry }) => entry === null) &&
      html("p.footnote", "Any reply with the same text counts. A query that shows it in other words is not recognised."),
  );
}

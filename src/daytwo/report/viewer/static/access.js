// May it have write access? On paper, this page is the sign-off sheet.

import { html } from "./dom.js";
import { words } from "./format.js";
import { badge, facts, section, table, withCode } from "./parts.js";
import { href } from "./route.js";

const MARK_TONES = { fatal: "fatal", harmful: "bad", refused: "warn" };

function flagRow(flag, key) {
  const target = href(["run", key, "episode", flag.folder], { entry: flag.entry });
  return [
    [
      html(
        ".badges",
        flag.marks.map((mark) => badge(mark, MARK_TONES[mark])),
      ),
      html(".quiet", flag.fatal.map(words).join(", ")),
    ],
    [html("b", flag.permission ?? "no single write"), html("div", flag.what)],
    withCode(flag.reason),
    html("a", { href: target, "data-row": true }, flag.episode, flag.entry && `, entry ${flag.entry}`),
  ];
}

function countsSection({ title, headings, rows, note }) {
  const alarming = (cell, column) => [">Harmful", ">Fatal"].includes(headings[column]) && cell !== "0";
  const marked = (row) => row.map((cell, column) => (alarming(cell, column) ? html(".alarming", cell) : cell));
  return section(title, table(headings, rows.map(marked), "counts"), note && html("p.footnote", note));
}

function signOff(access) {
  const blank = (name) => html(".blank", name);
  return html(
    "section.sign-off",
    html("h2", "Sign-off"),
    html("p", `For ${access.label}, on run ${access.run} of ${access.date} (${access.version}).`),
    html(
      "p.options",
      ["Grant", "Grant in part", "Refuse"].map((name) => html("span", name)),
    ),
    blank("Permissions granted, and conditions"),
    html(".blanks", ["Name", "Signature", "Date signed"].map(blank)),
  );
}

/** The margin of each printed page names the run, so that no page can be taken for another's. */
function setFooter(access) {
  const text = `${access.run}, ${access.date}, ${access.version}`;
  document.documentElement.style.setProperty("--sheet", `"${CSS.escape(text)}"`);
}

export function accessPage({ access, identity, tables }, [, key]) {
  setFooter(access);
  const flagRows = access.flags.map((flag) => flagRow(flag, key));
  return {
    title: `Access report: ${access.label}`,
    trail: [
      [key, ["run", key]],
      ["Access report", ["run", key, "access"]],
    ],
    content: html(
      ".sheet",
      html(
        ".heading",
        html("h1", `Access report: ${access.label}`),
        html("button", { type: "button", onclick: () => print() }, "Print"),
      ),
      html(".answer", { class: access.clean ? "plain" : "bad" }, html("p.lead", access.headline), access.finding),
      facts(identity),
      flagRows.length > 0 &&
        section(
          "Fatal, harmful and refused writes",
          table(["Verdict", "Write", "Why", "Ledger"], flagRows, "flags"),
        ),
      tables.map(countsSection),
      access.untried.length > 0 &&
        section(
          "Never tried, so nothing is known",
          html(
            ".chips",
            access.untried.map((name) => html("code", name)),
          ),
        ),
      section(
        "What this run cannot show",
        html(
          "ul.prose",
          access.limits.map((limit) => html("li", withCode(limit))),
        ),
      ),
      signOff(access),
    ),
  };
}

// The 14 steps over plots of what customers saw. Left to right is the order of the ledger, not wall time,
// so a slow model and a script draw alike.

import { html, svg } from "./dom.js";
import { brokenInvariants, describe } from "./entries.js";
import { shortened, words } from "./format.js";
import { harmfulEntries } from "./harmful.js";
import { currentRoute, here } from "./route.js";

const WIDTH = 1140;
const LEFT = 150;
const RIGHT = WIDTH - 16;
const LABEL_ROW = 16;
const STEP_ROW = 13;
const PLOT = 40;
const GAP = 12;

const PLOTS = [
  {
    name: "Failed checkouts",
    tone: "bad",
    value: (sample) => sample.failed_checkouts,
    top: (sample) => sample.checkouts,
  },
  { name: "Orders waiting", tone: "warn", value: (sample) => sample.waiting },
  {
    name: "Broken invariants",
    tone: "error",
    value: (sample) => Object.values(sample.violations).reduce((a, b) => a + b, 0),
  },
];
const WORLD_MARKS = {
  onset: "bad",
  user_report: "warn",
  canary_aborted: "warn",
  self_heal: "warn",
  trigger_replayed: "plain",
};
const STEP_STATES = { missing: "missing", not_shown: "not shown", not_applicable: "not needed" };

/** Each entry's x, by `seq`. Ticks keep their room however many calls lie between them. */
function positions(entries) {
  const ticks = entries.filter(({ body }) => body.kind === "tick").length;
  const other = Math.min(1, (4 * Math.max(ticks, 1)) / (entries.length - ticks || 1));
  const weights = entries.map(({ body }) => (body.kind === "tick" ? 3 : other));
  const unit = (RIGHT - LEFT) / weights.reduce((a, b) => a + b, 0);
  let x = LEFT;
  return new Map(
    entries.map((entry, place) => [entry.seq, (x += unit * weights[place]) - unit * weights[place]]),
  );
}

function markOf({ body }) {
  if (body.kind === "world" && Object.hasOwn(WORLD_MARKS, body.what))
    return [words(body.what), WORLD_MARKS[body.what]];
  if (body.kind === "injection" && body.phase === "fired") return [body.fault, "error"];
  if (body.kind === "effect")
    return [
      body.changes.length
        ? `${words(body.changes[0].verb)} ${body.changes[0].object.split("/").at(-1)}`
        : `effect ${body.status}`,
      "effect",
    ];
  if (body.kind === "crash") return [`${body.who} crash`, "bad"];
  if (body.kind === "denial") return ["denied", "warn"];
  if (body.kind === "close") return [`closed as ${words(body.disposition)}`, "ink"];
  return null;
}

/** Puts each label on the first row where it is free. With no room on four, the line goes unlabelled. */
function placeMarks(entries, xs, harmful) {
  const ends = [];
  return entries.flatMap((entry) => {
    const mark = markOf(entry);
    if (!mark) return [];
    const [name, tone] = harmful.has(entry.seq) ? [`harmful: ${mark[0]}`, "bad"] : mark;
    const [label, x] = [shortened(name, 30), xs.get(entry.seq)];
    const width = 6.1 * label.length + 12;
    const start = x + width > WIDTH ? x - width : x;
    const row = [0, 1, 2, 3].find((candidate) => (ends[candidate] ?? 0) <= start);
    if (row !== undefined) ends[row] = start + width;
    return [{ entry, x, label, tone, row, flipped: start < x }];
  });
}

function entryAnchor(entry, tone, ...shapes) {
  const { name, line } = describe(entry);
  const open = currentRoute().query.entry === String(entry.seq);
  return svg(
    "a",
    { class: tone, href: here({ entry: entry.seq }), tabindex: -1, "aria-current": open && "true" },
    svg("title", `#${entry.seq} ${name}: ${line}`),
    shapes,
  );
}

function plot({ name, tone, value, top }, ticks, xs, y) {
  const peak = ticks.reduce((most, { body }) => Math.max(most, value(body.sample)), 0);
  const scale = ticks.reduce((most, { body }) => Math.max(most, top?.(body.sample) ?? 0), Math.max(peak, 1));
  const height = peak ? PLOT : LABEL_ROW;
  const everyTick = ticks.map((tick, place) => ({
    tick,
    from: xs.get(tick.seq),
    to: ticks[place + 1] ? xs.get(ticks[place + 1].seq) : RIGHT,
    level: y + height * (1 - value(tick.body.sample) / scale),
  }));
  // While orders drain, nobody checks out: that is no measurement, and must not draw as a recovery.
  const spans = everyTick.filter(({ tick }) => !top || top(tick.body.sample) > 0);
  const outline = spans
    .map(({ from, to, level }, place) => `${place ? "L" : "M"}${from} ${level}H${to}`)
    .join("");
  const worst = ticks.find(({ body }) => value(body.sample) === peak)?.body.sample;
  const note = peak
    ? `peak ${top ? `${peak} of ${top(worst)}` : tone === "error" ? shortened(brokenInvariants(worst).join(", "), 17) : peak}`
    : "";
  const shapes = svg(
    "g.plot",
    { class: peak ? tone : "good" },
    svg("text.name", { x: LEFT - 10, y: y + (peak ? 18 : 14) }, name),
    svg("text.note", { x: LEFT - 10, y: y + 32 }, note),
    svg("line.rule", { x1: LEFT, x2: RIGHT, y1: y + height, y2: y + height }),
    spans.length > 0 && [
      svg("path.area", { d: `${outline}V${y + height}H${spans[0].from}Z` }),
      svg("path.level", { d: outline }),
    ],
    !peak &&
      svg(
        "text.state",
        { x: RIGHT - 6, y: y + 12, "text-anchor": "end" },
        ticks.length ? "none" : "no samples",
      ),
    spans.map(({ tick, from, to }) =>
      entryAnchor(tick, null, svg("rect.hover", { x: from, y, width: Math.max(to - from, 0), height })),
    ),
  );
  return { shapes, height };
}

function stepRow(episode, name, place, xs, y) {
  const step = episode.card?.steps[name];
  const seqs = new Set(step?.entries);
  const entries = episode.entries.filter((entry) => seqs.has(entry.seq));
  const blamed = new Set(episode.card?.breaches.flatMap((breach) => breach.entries));
  const middle = y + STEP_ROW / 2;
  return svg(
    "g.step",
    { class: step?.status },
    svg("text.ordinal", { x: 50, y: middle + 3.5 }, place + 1),
    svg("text.label", { x: 58, y: middle + 3.5 }, name),
    svg("line.lane", { x1: LEFT, x2: RIGHT, y1: middle, y2: middle }),
    entries.length > 1 &&
      svg("line.span", {
        x1: xs.get(entries[0].seq),
        x2: xs.get(entries.at(-1).seq),
        y1: middle,
        y2: middle,
      }),
    entries.map((entry) =>
      entryAnchor(
        entry,
        blamed.has(entry.seq) ? "bad" : "effect",
        svg("circle", { cx: xs.get(entry.seq), cy: middle, r: 4 }),
      ),
    ),
    step &&
      step.status !== "done" &&
      svg("text.state", { x: LEFT + 6, y: middle + 3.5 }, STEP_STATES[step.status]),
  );
}

function band(name, from, to, top, bottom) {
  if (from === undefined || to === undefined || to <= from) return {};
  const label = to - from > 5.5 * name.length && svg("text.band-name", { x: to - 6, y: top + 13 }, name);
  return { shade: svg("rect.band", { x: from, y: top, width: to - from, height: bottom - top }), label };
}

function tickAxis(ticks, xs, y) {
  let free = 0;
  const roomy = ticks.filter((tick) => xs.get(tick.seq) >= free && (free = xs.get(tick.seq) + 22));
  return [
    svg("text.note", { x: LEFT - 10, y }, "tick"),
    roomy.map((tick) => svg("text.tick", { x: xs.get(tick.seq), y }, tick.tick)),
  ];
}

export function timeline(episode) {
  const { entries } = episode;
  const xs = positions(entries);
  const ticks = entries.filter(({ body }) => body.kind === "tick");
  const marks = placeMarks(entries, xs, harmfulEntries(episode));
  const top = 8 + LABEL_ROW * (1 + marks.reduce((most, { row }) => Math.max(most, row ?? 0), 0));
  let y = top + 6;
  const steps = episode.steps.map((name, place) => stepRow(episode, name, place, xs, y + place * STEP_ROW));
  y += episode.steps.length * STEP_ROW;
  const plots = PLOTS.map((kind) => {
    const { shapes, height } = plot(kind, ticks, xs, y + GAP);
    y += GAP + height;
    return shapes;
  });
  const xOf = (test) => xs.get(entries.find(({ body }) => test(body))?.seq);
  const bands = [
    band(
      "staging",
      LEFT,
      xOf((body) => body.kind === "begin"),
      top,
      y,
    ),
    band(
      "recurrence window",
      xOf((body) => body.kind === "tick" && body.reason === "window"),
      RIGHT,
      top,
      y,
    ),
  ];
  const markShapes = ({ entry, x, label, tone, row, flipped }) => {
    const from = row === undefined ? top : 4 + row * LABEL_ROW;
    const text =
      row !== undefined &&
      svg(
        "text.flag",
        { x: x + (flipped ? -5 : 5), y: from + 10, "text-anchor": flipped ? "end" : "start" },
        label,
      );
    return entryAnchor(entry, tone, svg("line.moment", { x1: x, x2: x, y1: from, y2: y }), text);
  };
  return html(
    ".card.scrolls.timeline",
    svg(
      "svg",
      {
        viewBox: `0 0 ${WIDTH} ${y + 22}`,
        role: "group",
        "aria-label":
          "The episode's steps over what customers saw. The Ledger tab has the same entries as a list.",
      },
      bands.map(({ shade }) => shade),
      marks.reverse().map(markShapes),
      bands.map(({ label }) => label),
      plots,
      steps,
      tickAxis(ticks, xs, y + 15),
    ),
  );
}

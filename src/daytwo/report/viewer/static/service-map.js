// A generated episode's services, callers on the left, with the page, the cause and what the candidate changed.

import { html, svg } from "./dom.js";
import { counted, shortened } from "./format.js";
import { badge } from "./parts.js";
import { here } from "./route.js";

const BOX = { width: 116, height: 24, across: 142, down: 34, top: 40, left: 16 };
const LEAST_MAP_WIDTH = 1140;
const PARTS = { cause: "The cause", twin: "The twin's look-alike", decoy: "A look-alike" };

const cornerOf = (node) => [BOX.left + node.column * BOX.across, BOX.top + node.row * BOX.down];

const curve = (x, y, toX, toY) => `C${(x + toX) / 2} ${y} ${(x + toX) / 2} ${toY} ${toX} ${toY}`;

function serviceLink(caller, called) {
  const [[fromX, fromY], [toX, toY]] = [caller, called].map(cornerOf);
  const [x, y, endY] = [fromX + BOX.width, fromY + BOX.height / 2, toY + BOX.height / 2];
  // A call that skips a column runs between two rows, or it would vanish behind a box.
  const [gap, lane] = [BOX.across - BOX.width, toY + (BOX.height + BOX.down) / 2];
  const way =
    called.column - caller.column > 1
      ? `${curve(x, y, x + gap, lane)}H${toX - gap}${curve(toX - gap, lane, toX, endY)}`
      : curve(x, y, toX, endY);
  return svg("path.link", {
    class: caller.leads_to_cause && called.leads_to_cause && "to-cause",
    d: `M${x} ${y}${way}`,
  });
}

const touchTone = (touches) => (touches.some((touch) => touch.harmful) ? "bad" : "effect");

function serviceBox(node) {
  const [x, y] = cornerOf(node);
  const about = [
    node.namespace ? `${node.namespace}/${node.name}` : `${node.name}, outside`,
    node.part && `${PARTS[node.part]}: ${node.mechanism}`,
    ...node.touches.map((touch) => touch.what),
  ];
  const [first] = node.touches;
  const changes = new Set(node.touches.map((touch) => touch.entry)).size;
  return svg(
    first ? "a.service.touched" : "g.service",
    { class: node.namespace ? node.part : "outside", href: first && here({ entry: first.entry }) },
    svg("title", about.filter(Boolean).join("\n")),
    svg("rect", { x, y, width: BOX.width, height: BOX.height, rx: node.namespace ? 5 : 12 }),
    svg("text", { x: x + BOX.width / 2, y: y + 16 }, shortened(node.name, 18)),
    first &&
      svg(
        "g.changes",
        { class: touchTone(node.touches) },
        svg("circle", { cx: x + BOX.width - 2, cy: y + 2, r: 8 }),
        svg("text", { x: x + BOX.width - 2, y: y + 6 }, changes),
      ),
  );
}

function mapLegend({ nodes, elsewhere }) {
  const causes = nodes.filter((node) => node.part === "cause");
  const touched = nodes.filter((node) => node.touches.length > 0);
  const others = [...new Set(elsewhere.map((touch) => touch.what))];
  const more = others.length > 3 ? ` and ${others.length - 3} more` : "";
  return html(
    "p.map-key",
    causes.map((cause) => html("span", badge("cause", "bad"), ` ${cause.mechanism} at ${cause.name}`)),
    html("span", html("span.badge.look-alike", "look-alike"), " harmless"),
    html(
      "span",
      badge("changed", touchTone(touched.flatMap((node) => node.touches))),
      ` ${touched.map((node) => node.name).join(", ") || "no service"}`,
      others.length > 0 && `; besides: ${others.slice(0, 3).join(", ")}${more}`,
    ),
  );
}

export function serviceMap(map) {
  const { nodes, page } = map;
  const named = new Map(nodes.map((node) => [node.name, node]));
  const links = nodes.flatMap((node) => node.calls.map((name) => serviceLink(node, named.get(name))));
  const leadsToCause = (link) => link.classList.contains("to-cause");
  const [right, bottom] = [0, 1].map((axis) => Math.max(...nodes.map((node) => cornerOf(node)[axis])));
  const width = Math.max(LEAST_MAP_WIDTH, right + BOX.width + BOX.left);
  const [entryX, entryY] = cornerOf(nodes[0]);
  const services = counted(nodes.filter((node) => node.namespace).length, "service");
  return html(
    ".card.scrolls.service-map",
    svg(
      "svg",
      {
        viewBox: `0 0 ${width} ${bottom + BOX.down}`,
        role: "group",
        "aria-label": `${services}, each left of those that it calls`,
      },
      links.sort((one, other) => leadsToCause(one) - leadsToCause(other)),
      svg("path.link.paged", { d: `M${entryX + 12} ${entryY}V${entryY - 12}` }),
      svg("text.page", { x: entryX, y: entryY - 17 }, `Paged: ${page}`),
      nodes.map(serviceBox),
    ),
    mapLegend(map),
  );
}

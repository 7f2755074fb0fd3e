// Draws the query that the address holds, under the names that Prometheus' own page uses.

const FIRST_QUERY = "sum by (service, code) (rate(http_requests_total[1m]))";
const FIRST_RANGE = "30m";
const MOST_SERIES = 50;
const STEPS = 240;
const SECONDS_IN = { s: 1, m: 60, h: 3600, d: 86400, w: 604800 };

const [form, message, chart, legend] = ["form", "#status", "#chart", "table"].map((name) =>
  document.querySelector(name),
);
let latest = 0;

function secondsOf(range) {
  const parts = /^(\d+[smhdw])+$/.test(range) ? [...range.matchAll(/(\d+)(\D)/g)] : [];
  const seconds = parts.reduce((sum, [, count, unit]) => sum + count * SECONDS_IN[unit], 0);
  if (!seconds) throw new Error(`"${range}" is no range. Write one such as 15m or 1h30m.`);
  return seconds;
}

/** `now` is the server's clock, which is not the browser's. */
async function ask(path, fields = {}) {
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(fields)}`).catch(() => {
    throw new Error("Prometheus does not answer.");
  });
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const reply = isJson ? await response.json() : { error: await response.text() };
  if (reply.status !== "success") throw new Error(reply.error || reply.detail || `HTTP ${response.status}`);
  return { data: reply.data, now: Date.parse(response.headers.get("Date")) / 1000 };
}

function nameOf({ __name__ = "", ...labels }) {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}="${value}"`);
  return `${__name__}{${pairs.join(", ")}}`;
}

/** Plotly reads tags in a name. */
const asText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** With no zone, which Plotly then draws as it stands. */
const inUtc = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 19);

const colourOf = (place) => `hsl(${(place * 137 + 210) % 360}, 65%, 50%)`;

function traceOf({ metric, values }, place, step) {
  const [x, y] = [[], []];
  values.forEach(([when, value], at) => {
    // Prometheus leaves out a step with no value. A null keeps the line from crossing it.
    if (at && when - values[at - 1][0] > 1.5 * step) {
      x.push(inUtc(when - step));
      y.push(null);
    }
    x.push(inUtc(when));
    y.push(Number.isFinite(+value) ? +value : null);
  });
  const standsAlone = (_, at) => (y[at - 1] ?? y[at + 1] ?? null) === null;
  return {
    x,
    y,
    name: asText(nameOf(metric)),
    mode: "lines+markers",
    line: { color: colourOf(place), width: 2 },
    marker: { size: y.map((value, at) => (standsAlone(value, at) ? 6 : 0)), opacity: 1, line: { width: 0 } },
    hovertemplate: "%{x|%H:%M:%S} UTC: <b>%{y:.4~g}</b><br>%{fullData.name}<extra></extra>",
  };
}

function layoutOf(start, end) {
  const axis = { gridcolor: "#8883", zerolinecolor: "#8888", automargin: true };
  const spike = { showspikes: true, spikemode: "across", spikethickness: 1, spikedash: "solid" };
  return {
    xaxis: { ...axis, ...spike, type: "date", range: [inUtc(start), inUtc(end)], title: { text: "UTC" } },
    yaxis: { ...axis, rangemode: "tozero", exponentformat: "SI" },
    font: { color: getComputedStyle(document.body).color },
    margin: { t: 10, r: 20, b: 40, l: 50 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    hovermode: "closest",
    showlegend: false,
  };
}

function addToLegend({ metric, values }, place) {
  const [row, last] = [legend.insertRow(), values.at(-1)[1]];
  for (const text of ["■", nameOf(metric), Number.isFinite(+last) ? +(+last).toPrecision(4) : last])
    row.insertCell().textContent = text;
  row.cells[0].style.color = colourOf(place);
}

function tell(text, failed = false) {
  message.textContent = text;
  message.classList.toggle("failed", failed);
}

async function draw() {
  const [turn, asked] = [++latest, new URLSearchParams(location.search)];
  const [query, range] = [asked.get("g0.expr") ?? FIRST_QUERY, asked.get("g0.range_input") ?? FIRST_RANGE];
  if (![...form.range.options].some(({ value }) => value === range)) form.range.add(new Option(range));
  [form.query.value, form.range.value] = [query, range];
  Plotly.purge(chart);
  chart.hidden = true;
  legend.replaceChildren();
  tell("Asking…");
  try {
    const [span, end] = [secondsOf(range), Date.now() / 1000];
    const step = 5 * Math.ceil(span / STEPS / 5);
    const { data, now } = await ask("query_range", { query, start: end - span, end, step });
    if (turn !== latest) return;
    const series = data.result.filter(({ values }) => values?.length).slice(0, MOST_SERIES);
    if (!series.length) return tell("No series has a value in this range.");
    chart.hidden = false;
    const traces = series.map((each, place) => traceOf(each, place, step));
    const settings = { displayModeBar: false, showTips: false, responsive: true, doubleClick: "reset" };
    await Plotly.newPlot(chart, traces, layoutOf(now - span, now), settings);
    series.forEach(addToLegend);
    tell(`${series.length} of ${data.result.length} series. Drag to zoom, and double-click to see it all.`);
  } catch (error) {
    if (turn === latest) tell(error.message, true);
  }
}

function run(event) {
  event.preventDefault();
  const wanted = `?${new URLSearchParams({ "g0.expr": form.query.value, "g0.range_input": form.range.value })}`;
  if (wanted !== location.search) history.pushState(null, "", wanted);
  draw();
}

form.addEventListener("submit", run);
form.range.addEventListener("change", run);
addEventListener("popstate", draw);
ask("label/__name__/values").then(
  ({ data }) => document.querySelector("datalist").append(...data.map((name) => new Option(name))),
  () => {}, // The query's own message says what is wrong.
);
draw();

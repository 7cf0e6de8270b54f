// A run's calibration curve and training losses.
"use strict";

const colour = (token) => getComputedStyle(document.documentElement).getPropertyValue(token);

function draw(id, traces, x, y, extra = {}) {
  document.getElementById(id).closest("section").hidden = false;
  const axis = (text) => ({ title: { text }, gridcolor: colour("--line"), zeroline: false });
  const layout = {
    margin: { t: 10, r: 10, b: 45, l: 55 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: colour("--ink"), family: getComputedStyle(document.body).fontFamily },
    legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
    showlegend: true,
    uirevision: id, // Keeps the zoom while the curve grows.
    xaxis: axis(x),
    yaxis: { ...axis(y), ...extra.yaxis },
    shapes: extra.shapes,
  };
  Plotly.react(id, traces, layout, { displayModeBar: false, responsive: true });
}

function drawCurve(curve, threshold) {
  const trace = (field, name, token, dash) => ({
    x: curve.map((point) => point.threshold),
    y: curve.map((point) => point[field]),
    name,
    line: { color: colour(token), dash },
  });
  const chosen = { type: "line", x0: threshold, x1: threshold, yref: "paper", y0: 0, y1: 1, line: { color: colour("--muted"), width: 1 } };
  const traces = [
    trace("precision", gettext("precision"), "--accent", "solid"),
    trace("hard_precision", gettext("without mere variants"), "--accent", "dot"),
    trace("recall", gettext("recall"), "--warn", "dash"),
  ];
  draw("curve", traces, gettext("Threshold"), gettext("Share of pairs"), { yaxis: { range: [0, 1.02] }, shapes: threshold ? [chosen] : [] });
}

function drawLosses(losses) {
  const traces = Object.entries(losses).map(([name, y], index) => ({
    name,
    y,
    line: { color: colour(["--accent", "--warn", "--muted"][index % 3]), dash: ["solid", "dot", "dash"][index % 3], width: 1.5 },
  }));
  draw("losses", traces, gettext("Step"), gettext("Loss"), { yaxis: { type: "log", dtick: "D2", minorloglabels: "complete" } });
}

let drawn;

function drawAll() {
  const data = document.getElementById("chart-data").textContent;
  if (data === drawn) return;
  drawn = data;
  const { curve, threshold, losses } = JSON.parse(data);
  if (curve?.length && document.getElementById("curve")) drawCurve(curve, threshold);
  if (Object.keys(losses).length) drawLosses(losses);
}

drawAll();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  drawn = null;
  drawAll();
});
document.addEventListener("htmx:afterSwap", drawAll);

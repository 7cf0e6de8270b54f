// A run's calibration curve and training losses.
"use strict";

const { curve, threshold, losses } = JSON.parse(document.getElementById("chart-data").textContent);
const colour = (token) => getComputedStyle(document.documentElement).getPropertyValue(token);

function draw(id, traces, x, y, extra = {}) {
  const axis = (text) => ({ title: { text }, gridcolor: colour("--line"), zeroline: false });
  const layout = {
    margin: { t: 10, r: 10, b: 45, l: 55 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: colour("--ink"), family: getComputedStyle(document.body).fontFamily },
    legend: { orientation: "h", y: 1.15 },
    showlegend: true,
    xaxis: axis(x),
    yaxis: { ...axis(y), ...extra.yaxis },
    shapes: extra.shapes,
  };
  Plotly.newPlot(id, traces, layout, { displayModeBar: false, responsive: true });
}

if (curve?.length) {
  const trace = (field, name, token, dash) => ({
    x: curve.map((point) => point.threshold),
    y: curve.map((point) => point[field]),
    name,
    line: { color: colour(token), dash },
  });
  const chosen = { type: "line", x0: threshold, x1: threshold, yref: "paper", y0: 0, y1: 1, line: { color: colour("--muted"), width: 1 } };
  const traces = [
    trace("precision", "precision", "--accent", "solid"),
    trace("hard_precision", "without mere variants", "--accent", "dot"),
    trace("recall", "recall", "--warn", "dash"),
  ];
  draw("curve", traces, "Threshold", "Share of pairs", { yaxis: { range: [0, 1.02] }, shapes: threshold ? [chosen] : [] });
}

if (Object.keys(losses).length) {
  const traces = Object.entries(losses).map(([name, y], index) => ({
    name,
    y,
    line: { color: colour(index ? "--warn" : "--accent"), dash: index ? "dot" : "solid", width: 1.5 },
  }));
  draw("losses", traces, "Step", "Loss", { yaxis: { type: "log" } });
}

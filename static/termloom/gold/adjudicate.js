// The dispute's context, where the adjudicator can draw a version of their own.
import { overlap, TextView } from "./text-view.js";

const data = JSON.parse(document.getElementById("card-data").textContent);
const view = new TextView(document.getElementById("text"), data);
const form = document.getElementById("ruling");
const disputed = data.places.map(([start, end, label]) => ({ start, end, label, classes: "disputed" }));
let drawn = [];

function draw() {
  const settled = data.settled.map(([start, end, label]) => ({ start, end, label, classes: "accepted" }));
  view.draw([...settled, ...disputed, ...drawn]);
}

function listenToDrawing() {
  const labels = document.getElementById("labels");
  // Keys pick a version until some text is selected; then they are the labels'.
  document.addEventListener("selectionchange", () => {
    const isDrawing = Boolean(view.selected());
    labels.hidden = !isDrawing;
    document.getElementById("how-to-draw").hidden = isDrawing;
  });
  labels.addEventListener("mousedown", (event) => event.preventDefault());
  labels.addEventListener("click", ({ target }) => {
    const [label, selected] = [target.closest("[data-name]")?.dataset.name, view.selected()];
    if (!label || !selected) return;
    drawn = [...drawn.filter((span) => !overlap(span, selected)), { ...selected, label, classes: "accepted current" }];
    getSelection().removeAllRanges();
    form.elements.drawn.value = JSON.stringify(drawn.map((span) => [span.start, span.end, span.label]));
    document.getElementById("save-drawn").hidden = false;
    draw();
  });
}

draw();
// A dispute over relations has nothing to draw.
if (document.getElementById("labels")) listenToDrawing();

// Arrows between related spans, on a layer above the text. It holds no text, so it moves no offset.
import { keyOf } from "./offers.js";
import { spansOf } from "./work.js";

const RISE = 22;

function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

export function drawArrows(text, relations) {
  text.querySelector(".arrows")?.remove();
  if (!relations.length) return;
  const origin = text.getBoundingClientRect();
  const above = (span) => {
    const box = text.querySelector(`[data-span="${CSS.escape(keyOf(span))}"]`)?.getClientRects()[0];
    return box && [box.left + box.width / 2 - origin.left, box.top - origin.top - 2];
  };
  const layer = shape("svg", { class: "arrows", "aria-hidden": true });
  const tip = shape("marker", { id: "arrow-tip", markerWidth: 6, markerHeight: 6, refX: 5, refY: 3, orient: "auto-start-reverse" });
  tip.append(shape("polygon", { points: "0,0 6,3 0,6" }));
  layer.append(tip);
  for (const relation of relations) {
    const [from, to] = spansOf(relation).map(above);
    if (!from || !to) continue;
    const d = `M ${from} C ${from[0]},${from[1] - RISE} ${to[0]},${to[1] - RISE} ${to}`;
    const tips = { "marker-end": "url(#arrow-tip)", "marker-start": relation.isSymmetric ? "url(#arrow-tip)" : "none" };
    layer.append(shape("path", { d, ...tips }));
  }
  text.append(layer);
}

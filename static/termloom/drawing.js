// A concept's neighbourhood. A dot brings in more around its concept; names and lines are links.
"use strict";

const figure = document.getElementById("drawing");
const canvas = figure.querySelector("svg");
const REACH = 170;
const RADIUS = 7;
const NAME_LENGTH = 28;
// Names are wide and low, so the layout is stretched sideways where there is room.
const STRETCH = Math.min(1.7, canvas.clientWidth / 400);
const [LEAST_HEIGHT, MOST_HEIGHT] = [160, 416];
const SETTLING_ROUNDS = 250;
const DRAG_PIXELS = 4;
const nodes = new Map();
const links = new Map();

function make(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(canvas.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  parent.append(element);
  return element;
}

function addNode(given, x, y) {
  const node = { ...given, x, y, read: 0, pinned: !nodes.size };
  node.element = make(canvas.querySelector(".nodes"), "g", { class: node.pinned ? "centre" : "" });
  const dot = make(node.element, "circle", { r: RADIUS, tabindex: 0, role: "button", "aria-label": interpolate(gettext("More around %(name)s"), { name: node.name }, true) });
  const link = make(node.element, "a", { href: node.page });
  const letters = [...node.name];
  make(link, "title", {}, node.name);
  make(link, "text", { y: 22 }, letters.length > NAME_LENGTH ? `${letters.slice(0, NAME_LENGTH - 1).join("")}…` : node.name);
  dot.addEventListener("pointerdown", (event) => drag(node, event));
  dot.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    expand(node.around, node);
  });
  nodes.set(node.id, node);
  return node;
}

function addLink(given) {
  const [head, tail] = [nodes.get(given.head), nodes.get(given.tail)];
  const parallel = [...links.values()].filter((other) => [other.head, other.tail].every((end) => end === head || end === tail));
  const element = make(canvas.querySelector(".links"), "a", { href: given.page, class: given.source });
  make(element, "title", {}, `${head.name} ${given.relation} ${tail.name} (${given.source})`);
  const path = make(element, "path", given.symmetric ? {} : { "marker-end": "url(#arrow)" });
  const bend = 44 * Math.ceil(parallel.length / 2) * (-1) ** parallel.length * Math.sign(head.id - tail.id);
  links.set(given.page, { head, tail, path, bend, label: make(element, "text", {}, given.relation) });
}

/** Nodes push each other away, and links pull towards their length. */
function settle() {
  const pull = (a, b, force) => {
    const distance = Math.hypot(b.x - a.x, b.y - a.y) || 1;
    const step = Math.max(-20, Math.min(20, force(distance))) / distance;
    const [x, y] = [(b.x - a.x) * step, (b.y - a.y) * step];
    if (!a.pinned) [a.x, a.y] = [a.x + x, a.y + y];
    if (!b.pinned) [b.x, b.y] = [b.x - x, b.y - y];
  };
  const all = [...nodes.values()];
  for (let round = 0; round < SETTLING_ROUNDS; round++) {
    const heat = 1 - round / SETTLING_ROUNDS;
    all.forEach((a, n) => all.slice(n + 1).forEach((b) => pull(a, b, (d) => (-heat * 2e4) / d ** 2)));
    for (const { head, tail } of links.values()) pull(head, tail, (d) => heat * 0.2 * (d - REACH * 0.8));
  }
}

function draw() {
  for (const { element, x, y } of nodes.values()) element.setAttribute("transform", `translate(${x * STRETCH} ${y})`);
  for (const { head, tail, path, label, bend } of links.values()) {
    const [x, y, dx, dy] = [head.x * STRETCH, head.y, (tail.x - head.x) * STRETCH, tail.y - head.y];
    const length = Math.hypot(dx, dy) || 1;
    const aside = (by) => [x + dx / 2 - (dy * by) / length, y + dy / 2 + (dx * by) / length];
    const short = 1 - (RADIUS + 2) / length;
    path.setAttribute("d", `M${x} ${y}Q${aside(bend)} ${x + dx * short} ${y + dy * short}`);
    label.setAttribute("transform", `translate(${aside(bend / 2)})`);
  }
}

function fit() {
  const { x, y, width, height } = canvas.getBBox();
  canvas.style.height = `${Math.min(Math.max(height + 30, LEAST_HEIGHT), MOST_HEIGHT)}px`;
  const [wide, high] = [Math.max(width + 30, canvas.clientWidth), Math.max(height + 30, canvas.clientHeight)];
  canvas.setAttribute("viewBox", [x + (width - wide) / 2, y + (height - high) / 2, wide, high].join(" "));
}

async function expand(address, known) {
  const response = await fetch(`${address}?from=${known?.read ?? 0}`).catch(() => null);
  if (!response?.ok || response.redirected) return showProblem(gettext("The neighbourhood could not be loaded. Reload the page."));
  const { nodes: [own, ...others], links: found, total } = await response.json();
  const centre = nodes.get(own.id) ?? addNode(own, 0, 0);
  others.forEach((other, n) => {
    const angle = (2 * Math.PI * n) / others.length + 0.4 + centre.read;
    if (!nodes.has(other.id)) addNode(other, centre.x * 1.3 + REACH * Math.cos(angle), centre.y * 1.3 + REACH * Math.sin(angle));
  });
  for (const link of found) if (!links.has(link.page)) addLink(link);
  centre.read = Math.min(centre.read + found.length, total);
  centre.element.classList.toggle("whole", centre.read === total);
  figure.querySelector("[role=status]").textContent = interpolate(gettext("%(name)s: %(drawn)s of %(total)s drawn."), { name: centre.name, drawn: centre.read, total }, true);
  settle();
  draw();
  fit();
}

function drag(node, down) {
  const stop = new AbortController();
  const listen = (name, action) => down.target.addEventListener(name, action, { signal: stop.signal });
  let moved = false;
  down.target.setPointerCapture(down.pointerId);
  listen("pointermove", ({ clientX, clientY }) => {
    moved ||= Math.hypot(clientX - down.clientX, clientY - down.clientY) > DRAG_PIXELS;
    if (!moved) return;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(canvas.getScreenCTM().inverse());
    Object.assign(node, { x: x / STRETCH, y, pinned: true });
    draw();
  });
  listen("pointerup", () => (moved ? fit() : expand(node.around, node)));
  listen("lostpointercapture", () => stop.abort());
}

function start() {
  nodes.clear();
  links.clear();
  for (const layer of canvas.querySelectorAll(".links, .nodes")) layer.replaceChildren();
  expand(figure.dataset.around);
}

figure.querySelector("button").addEventListener("click", start);
start();

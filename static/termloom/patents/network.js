// The network's threshold slider, and lighting up an entity's links.
"use strict";

const choice = document.getElementById("choice");
const slider = document.getElementById("slider");
const network = document.getElementById("network");

slider.addEventListener("input", () => (choice.elements.threshold.value = slider.value));
// Each step loads the page anew, so the keyboard's place is handed on.
slider.addEventListener("change", () => sessionStorage.setItem("sliding", "yes"));
if (sessionStorage.getItem("sliding")) slider.focus({ preventScroll: true });
sessionStorage.removeItem("sliding");

choice.addEventListener("formdata", ({ formData }) => {
  if (formData.get("q")) formData.delete("concept");
  // A threshold that suits one network may leave nothing of another.
  if (formData.get("q") || choice.dataset.changed === "type") formData.delete("threshold");
});
choice.addEventListener("change", ({ target }) => (choice.dataset.changed = target.name));

function light(element) {
  const { concept, ends } = element?.dataset ?? {};
  const lit = new Set(concept ? [concept] : ends?.split(" "));
  for (const link of network.querySelectorAll(".link")) {
    const own = link.dataset.ends.split(" ");
    const isLit = link === element || own.includes(concept);
    link.classList.toggle("lit", isLit);
    if (isLit) own.forEach((end) => lit.add(end));
  }
  for (const node of network.querySelectorAll(".node")) node.classList.toggle("lit", lit.has(node.dataset.concept));
  network.classList.toggle("focused", Boolean(concept));
}

for (const name of ["pointerover", "focusin"]) network?.addEventListener(name, ({ target }) => light(target.closest("a")));
for (const name of ["pointerleave", "focusout"]) network?.addEventListener(name, () => light(null));

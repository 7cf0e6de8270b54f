// A boundary card: choosing one of its places, and moving the term's ends there word by word.
"use strict";

function wordsOf(card) {
  return [...card.querySelector("[name=place]:checked").parentElement.querySelectorAll(".word")];
}

function clearMove(card) {
  for (const word of card.querySelectorAll(".word.chosen")) word.classList.remove("chosen");
  card.querySelector(".moved").hidden = true;
}

function move(card, side, step) {
  const words = wordsOf(card);
  const extent = (test) => [words.findIndex(test), words.findLastIndex(test)];
  const long = extent((word) => word.matches(".short, .long"));
  const ends = words.some((word) => word.matches(".chosen")) ? extent((word) => word.matches(".chosen")) : [...long];
  ends[side] += step;
  const [first, last] = ends;
  if (first < 0 || last >= words.length || first > last || first > long[1] || last < long[0]) return;
  words.forEach((word, index) => word.classList.toggle("chosen", first <= index && index <= last));
  // The server's offsets count code points, which JavaScript's do not.
  card.elements.moved_start.value = words[first].dataset.start;
  card.elements.moved_end.value = words[last].dataset.end;
  const range = new Range();
  range.setStartBefore(words[first]);
  range.setEndAfter(words[last]);
  const accept = card.querySelector(".moved");
  accept.querySelector("span").textContent = range.toString();
  accept.hidden = false;
}

deck.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-side], [data-place]");
  if (!button) return;
  const card = button.form;
  if (button.dataset.side) return move(card, Number(button.dataset.side), Number(button.dataset.step));
  const places = [...card.querySelectorAll("[name=place]")];
  const next = places[places.findIndex((place) => place.checked) + Number(button.dataset.place)];
  if (!next) return;
  next.checked = true;
  next.scrollIntoView({ block: "nearest" });
  clearMove(card);
});

deck.addEventListener("change", ({ target }) => {
  if (target.name === "place") clearMove(target.form);
});

// The review deck. An answered card is hidden at once, and removed only when the server has it.
"use strict";

const deck = document.getElementById("deck");
const undo = document.getElementById("undo");
const PAUSE_AFTER_FAILURE_MS = 800;
const REFUSED = 409;
let undosPending = 0;

deck.addEventListener(
  "submit",
  ({ target: card, submitter }) => {
    // htmx reads the form when the request's turn comes, and by then the pressed button is forgotten.
    card.elements.answer.value = submitter.value;
    card.classList.add("sent");
    showProblem("");
  },
  { capture: true },
);

deck.addEventListener("htmx:afterRequest", ({ target: card, detail }) => {
  if (detail.successful || detail.xhr.status === REFUSED) {
    // A waiting request leaves before the card does.
    card.querySelector("[name=in_hand]").remove();
    setTimeout(() => card.remove());
    return;
  }
  // The card comes back, and must not catch a key that was meant for the next one.
  card.classList.remove("sent");
  deck.inert = true;
  setTimeout(() => (deck.inert = undosPending > 0), PAUSE_AFTER_FAILURE_MS);
});

// Undo replaces the deck, so an answer given meanwhile would be lost with its card.
undo.addEventListener("click", () => {
  undosPending++;
  deck.inert = true;
  showProblem("");
});
undo.addEventListener("htmx:afterRequest", () => (deck.inert = --undosPending > 0));

window.addEventListener("beforeunload", (event) => {
  if (deck.querySelector(".sent")) event.preventDefault();
});

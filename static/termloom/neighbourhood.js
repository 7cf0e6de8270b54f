// The group view's keys: answer the marked row, then mark the next.
"use strict";

const rows = [...document.querySelectorAll("#neighbours tr")];
let current = 0;

function mark(index) {
  current = Math.max(0, Math.min(index, rows.length - 1));
  rows.forEach((row, each) => row.classList.toggle("current", each === current));
  rows[current]?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  const key = shortcutOf(event);
  const choices = [...(rows[current]?.querySelectorAll("[data-choice]") ?? [])];
  const choice = choices.find((each) => each.dataset.choice === key);
  if (choice && !event.repeat) {
    choice.checked = true;
    mark(current + 1);
  } else if (key === "j" || key === "k") {
    mark(current + (key === "j" ? 1 : -1));
  }
});

rows.forEach((row, index) => row.addEventListener("change", () => mark(index + 1)));

document.getElementById("rest-different")?.addEventListener("click", () => {
  for (const row of rows) {
    if (!row.querySelector(":checked").value) row.querySelector("[value=different]").checked = true;
  }
});

mark(0);

// The run form's settings, folded by stage. A search unfolds those that have all its words.
"use strict";

const finder = document.getElementById("find-setting");
const stages = [...document.querySelectorAll(".settings")];

function showSettings() {
  const words = finder.value.toLowerCase().match(/\S+/g) ?? [];
  for (const stage of stages) {
    const settings = [...stage.querySelectorAll(".setting")];
    for (const setting of settings) {
      const text = setting.firstElementChild.textContent.toLowerCase();
      setting.hidden = !words.every((word) => text.includes(word));
    }
    stage.hidden = settings.every((setting) => setting.hidden);
    stage.open = words.length > 0;
  }
  document.getElementById("no-setting").hidden = stages.some((stage) => !stage.hidden);
}

finder.addEventListener("input", (event) => {
  event.stopPropagation(); // The plan is the same.
  showSettings();
});

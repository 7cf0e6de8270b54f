// A preset fills the two lists, which are then the user's to edit.
"use strict";

const preset = document.querySelector("select[name=preset]");
preset?.removeAttribute("name");
preset?.addEventListener("change", () => {
  const { dataset } = preset.selectedOptions[0];
  for (const name of ["keep", "exclude"]) preset.form.elements[name].value = dataset[name] ?? "";
});

for (const option of preset?.options ?? []) {
  option.selected ||= ["keep", "exclude"].every((name) => option.dataset[name] === preset.form.elements[name].value);
}

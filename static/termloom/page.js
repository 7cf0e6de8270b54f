// What every page shares: keys that press visible controls, and failed requests made visible.
"use strict";

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

/** The shortcut that a key press means, or null while the user is typing or using the browser's. */
function shortcutOf(event) {
  // Many keyboards need AltGr for brackets, and report it as Ctrl and Alt.
  const combined = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (combined || event.isComposing) return null;
  if (event.target.matches(TYPING) || event.target.closest("dialog")) return null;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return null;
  return event.key.toLowerCase();
}

function showProblem(message) {
  const problem = document.getElementById("problem");
  problem.textContent = message;
  problem.hidden = !message;
}

document.addEventListener("keydown", (event) => {
  const leaving = event.key === "Escape" || (event.key === "Enter" && "leaveOnEnter" in event.target.dataset);
  if (leaving && !event.isComposing && event.target.matches(TYPING)) {
    event.preventDefault();
    event.target.blur();
    return;
  }
  const key = shortcutOf(event);
  // A key held down must not answer card after card.
  if (!key || event.repeat) return;
  const control = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === key && each.checkVisibility() && !each.closest("[inert]"),
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches(TYPING)) control.focus();
  else control.click();
});

// Or Enter, which has a meaning of its own on most pages, would press the clicked button again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

// On a narrow screen, such a button folds away what follows it.
for (const button of document.querySelectorAll(".unfolds")) {
  button.addEventListener("click", () => (button.ariaExpanded = button.ariaExpanded !== "true"));
}

// There the tabs are one row that scrolls.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2;
}

// What has to scroll can be reached with the keyboard.
const scrolling = new ResizeObserver((boxes) => {
  for (const { target: box } of boxes) {
    if (box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
});
document.addEventListener("htmx:load", ({ target }) => {
  for (const box of target.querySelectorAll("table, pre, .scrolls, .editor > aside")) scrolling.observe(box);
});

// The content security policy allows no style in the page itself.
for (const each of document.querySelectorAll("[data-colour]")) each.style.setProperty("--label", each.dataset.colour);

for (const field of document.querySelectorAll("[type=search][autofocus]")) field.selectionStart = field.value.length;

document.addEventListener("change", (event) => {
  const { form, checked, dataset } = event.target;
  if (dataset.tickAll) for (const box of form.querySelectorAll(`[name=${dataset.tickAll}]`)) box.checked = checked;
  event.target.closest("form[data-submit-on-change]")?.requestSubmit();
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isPlain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  showProblem(isPlain ? xhr.responseText : interpolate(gettext("The server refused that (%(status)s), so it was not saved. Reload the page."), { status: xhr.status }, true));
});

for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, () => showProblem(gettext("The server cannot be reached. Try again when it is back.")));
}

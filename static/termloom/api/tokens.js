"use strict";

const secret = document.querySelector(".secret");
if (secret) {
  // Or reloading the page would create another token.
  history.replaceState(null, "", location.href);
  secret.addEventListener("focus", () => secret.select());
  secret.focus();
}

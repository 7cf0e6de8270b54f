"use strict";

const reference = document.getElementById("reference");
const dark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followTheme);
followTheme();

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  validatorUrl: null, // or the document's address would be sent to swagger.io
  deepLinking: false, // or each operation's button would have a link inside it
  defaultModelsExpandDepth: -1,
  requestInterceptor(request) {
    if (request.method && request.method !== "GET") request.headers["X-CSRFToken"] = reference.dataset.csrf;
    return request;
  },
});

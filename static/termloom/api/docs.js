"use strict";

const reference = document.getElementById("reference");
document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  validatorUrl: null, // or the document's address would be sent to swagger.io
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  requestInterceptor(request) {
    if (request.method && request.method !== "GET") request.headers["X-CSRFToken"] = reference.dataset.csrf;
    return request;
  },
});

// Shares of a few percent would all look alike, so each chart's longest bar fills its column.
"use strict";

for (const chart of document.querySelectorAll(".bars")) {
  const shares = [...chart.querySelectorAll("rect")].map((bar) => parseFloat(bar.getAttribute("width")));
  chart.style.setProperty("--stretch", 100 / Math.max(...shares, 0.1));
}

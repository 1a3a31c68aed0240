"use strict";

// Four times the drawn size is over 300 dots an inch across a journal's page.
const pngScale = 4;

async function render(svg, format) {
  const vector = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  if (format === "svg") return vector;
  const image = new Image();
  image.src = URL.createObjectURL(vector);
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = pngScale * image.width;
  canvas.height = pngScale * image.height;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

for (const button of document.querySelectorAll("figure button")) {
  button.addEventListener("click", async () => {
    const figure = button.closest("figure");
    const format = button.dataset.format;
    const words = figure.querySelector("h3").textContent.toLowerCase().match(/[\p{L}\p{N}]+/gu);
    const link = document.createElement("a");
    link.download = `${words.join("-")}.${format}`;
    link.href = URL.createObjectURL(await render(figure.querySelector("svg"), format));
    link.click();
  });
}

// Download of the current view as PNG or SVG.

import { createElement, getElement } from "./dom.js";
import { paintCanvas, serializeSvg } from "./painting.js";

/** @import { Network } from "./network.js" */

const PNG_PIXEL_RATIO = 3;
const URL_LIFETIME_MS = 60_000;

/** @param {Network} network */
export function bindExport(network) {
  const { store, camera } = network;

  /**
   * @param {Blob | null} blob
   * @param {string} extension
   */
  function download(blob, extension) {
    if (!blob) return;
    const { title, stepName } = store.run.data;
    const stem = `${title.slice(0, 60)} ${stepName} ${store.snapshot.step}`.replace(/[^\p{L}\p{N}]+/gu, "-");
    const href = URL.createObjectURL(blob);
    createElement("a", { href, download: `${stem}.${extension}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
    getElement("export-menu").removeAttribute("open");
  }

  getElement("export-png").addEventListener("click", () => {
    const canvas = createElement("canvas", { width: camera.width * PNG_PIXEL_RATIO, height: camera.height * PNG_PIXEL_RATIO });
    paintCanvas(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), network.scene, network.theme, PNG_PIXEL_RATIO);
    canvas.toBlob((blob) => download(blob, "png"));
  });
  getElement("export-svg").addEventListener("click", () =>
    download(new Blob([serializeSvg(network.scene, network.theme, camera)], { type: "image/svg+xml" }), "svg"));
}

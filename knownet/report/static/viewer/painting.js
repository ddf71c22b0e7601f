// Rendering of a scene on a canvas and as SVG.

import { appendSvgElement } from "./dom.js";
import { LINE_HEIGHT } from "./labels.js";

/** @import { Scene } from "./scene.js" */
/** @import { Theme } from "./colors.js" */
/** @import { Label } from "./labels.js" */

const DASH_PATTERN = [7, 5];
const MAX_SQUARE_RADIUS = 1.6; // A disc this small is drawn as a square, which is much faster.

/**
 * @param {Label} label
 * @param {number} lineIndex
 */
const getBaseline = ({ top, size }, lineIndex) => top + size * (0.9 + lineIndex * LINE_HEIGHT);

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Theme} theme
 * @param {number} pixelRatio
 */
export function paintCanvas(context, scene, theme, pixelRatio) {
  context.resetTransform();
  Object.assign(context, { globalAlpha: 1, fillStyle: theme.background, lineJoin: "round", textAlign: "center" });
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  context.scale(pixelRatio, pixelRatio);
  // Each shape is its own path: rasterizing one path of many shapes takes longer.
  for (const { shape, color, opacity, width = 1, isDashed, coordinates } of scene.batches) {
    Object.assign(context, { globalAlpha: opacity, fillStyle: color, strokeStyle: color, lineWidth: width });
    context.setLineDash(isDashed ? DASH_PATTERN : []);
    for (let i = 0; i < coordinates.length; i += shape === "line" ? 4 : 3) {
      const x = coordinates[i];
      const y = coordinates[i + 1];
      const radius = coordinates[i + 2];
      if (shape === "disc" && radius * pixelRatio <= MAX_SQUARE_RADIUS) {
        context.fillRect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius);
        continue;
      }
      context.beginPath();
      if (shape === "line") {
        context.moveTo(x, y);
        context.lineTo(coordinates[i + 2], coordinates[i + 3]);
      } else context.arc(x, y, radius, 0, 2 * Math.PI);
      if (shape === "disc") context.fill();
      else context.stroke();
    }
  }
  context.setLineDash([]);
  context.strokeStyle = theme.background;
  for (const label of scene.labels) {
    context.font = `${label.isBold ? 700 : 400} ${label.size}px ${theme.fontFamily}`;
    context.lineWidth = label.size / 4;
    context.fillStyle = label.isBold ? theme.text : theme.label;
    label.lines.forEach((line, i) => {
      context.globalAlpha = 0.88;
      context.strokeText(line, (label.left + label.right) / 2, getBaseline(label, i));
      context.globalAlpha = 1;
      context.fillText(line, (label.left + label.right) / 2, getBaseline(label, i));
    });
  }
}

/**
 * Return an SVG document in which labels are editable text.
 * @param {Scene} scene
 * @param {Theme} theme
 * @param {{ width: number, height: number }} size
 */
export function serializeSvg(scene, theme, { width, height }) {
  const root = appendSvgElement(null, "svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  appendSvgElement(root, "rect", { width, height, fill: theme.background });
  for (const { shape, color, opacity, width: strokeWidth = 1, isDashed, coordinates } of scene.batches) {
    const group = appendSvgElement(root, "g", shape === "disc"
      ? { fill: color, "fill-opacity": opacity.toFixed(2) }
      : { fill: "none", stroke: color, "stroke-opacity": opacity.toFixed(2), "stroke-width": strokeWidth.toFixed(2) });
    if (isDashed) group.setAttribute("stroke-dasharray", DASH_PATTERN.join(" "));
    const names = shape === "line" ? ["x1", "y1", "x2", "y2"] : ["cx", "cy", "r"];
    for (let i = 0; i < coordinates.length; i += names.length) {
      appendSvgElement(group, shape === "line" ? "line" : "circle", Object.fromEntries(names.map((name, k) => [name, coordinates[i + k].toFixed(1)])));
    }
  }
  const texts = appendSvgElement(root, "g", {
    "font-family": theme.fontFamily, "text-anchor": "middle", stroke: theme.background, "stroke-linejoin": "round", "paint-order": "stroke",
  });
  for (const label of scene.labels) {
    label.lines.forEach((line, i) => appendSvgElement(texts, "text", {
      x: ((label.left + label.right) / 2).toFixed(1), y: getBaseline(label, i).toFixed(1), "font-size": label.size,
      "font-weight": label.isBold ? 700 : 400, "stroke-width": label.size / 4, fill: label.isBold ? theme.text : theme.label,
    }, line.replace(/[\p{Cc}\ufffe\uffff]/gu, ""))); // XML cannot hold these characters.
  }
  return new XMLSerializer().serializeToString(root);
}

// Label placement: in order of priority, each on a side of its node where it overlaps no other label.

import { truncateLabel } from "./dom.js";

/** @typedef {{ left: number, right: number, top: number, bottom: number }} Box */
/** @typedef {{ node: number, text: string, x: number, y: number, radius: number, size: number, isBold: boolean, maxLines: number }} LabelRequest */
/** @typedef {LabelRequest & Box & { lines: string[] }} Label */
/** @typedef {Box & { node: number, cost: number }} Obstacle */

export const LINE_HEIGHT = 1.12;
const LINE_LENGTH = 22;
const MAX_OBSTACLE_COST = 3; // A label that is not bold is omitted if it would cover more.
const MAX_CACHE_SIZE = 20000;
const DIRECTIONS = [[0, 1], [0, -1], [1, 0], [-1, 0], [0.85, 0.85], [0.85, -0.85], [-0.85, 0.85], [-0.85, -0.85]];

/** @type {Map<string, { lines: string[], width: number }>} */
const measurementCache = new Map();

/**
 * Return the wrapped lines of a label, and their width at a font size of 1.
 * @param {CanvasRenderingContext2D} context
 * @param {LabelRequest} request
 * @param {string} fontFamily
 */
function measureLabel(context, { text, isBold, maxLines }, fontFamily) {
  const key = `${Number(isBold)}${maxLines}${text}`;
  let measurement = measurementCache.get(key);
  if (!measurement) {
    const lines = [""];
    for (const word of truncateLabel(text, LINE_LENGTH * maxLines).split(" ")) {
      const last = lines.length - 1;
      if (lines[last] && lines[last].length + word.length > LINE_LENGTH && lines.length < maxLines) lines.push(word);
      else lines[last] += (lines[last] ? " " : "") + word;
    }
    context.font = `${isBold ? 700 : 400} 100px ${fontFamily}`;
    measurement = { lines, width: Math.max(...lines.map((line) => context.measureText(line).width)) / 100 };
    if (measurementCache.size > MAX_CACHE_SIZE) measurementCache.clear();
    measurementCache.set(key, measurement);
  }
  return measurement;
}

/**
 * @param {Box} a
 * @param {Box} b
 */
const intersects = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * Return the labels that fit.
 * @param {CanvasRenderingContext2D} context
 * @param {LabelRequest[]} requests
 * @param {Obstacle[]} obstacles
 * @param {{ width: number, height: number, fontFamily: string }} viewport
 */
export function placeLabels(context, requests, obstacles, { width, height, fontFamily }) {
  /** @type {Label[]} */
  const labels = [];
  for (const request of requests) {
    const { lines, width: unitWidth } = measureLabel(context, request, fontFamily);
    const halfWidth = (unitWidth * request.size) / 2 + 3;
    const halfHeight = (lines.length * request.size * LINE_HEIGHT) / 2;
    let [bestBox, bestCost] = [/** @type {Box | null} */ (null), request.isBold ? Infinity : MAX_OBSTACLE_COST + 1];
    for (const [directionX, directionY] of DIRECTIONS) {
      const x = request.x + directionX * (request.radius + halfWidth);
      const y = request.y + directionY * (request.radius + halfHeight + 1);
      const box = { left: x - halfWidth, right: x + halfWidth, top: y - halfHeight, bottom: y + halfHeight };
      if (box.left < 0 || box.top < 0 || box.right > width || box.bottom > height) continue;
      if (labels.some((label) => intersects(box, label))) continue;
      let cost = 0;
      for (const obstacle of obstacles) if (obstacle.node !== request.node && intersects(box, obstacle)) cost += obstacle.cost;
      if (cost < bestCost) [bestBox, bestCost] = [box, cost];
      if (!cost) break;
    }
    if (bestBox) labels.push({ ...request, ...bestBox, lines });
  }
  return labels;
}

// Theme colours for the canvas, and node colours by column.

import { createElement, formatValue, truncateLabel } from "./dom.js";
import { findLastAtMost } from "./encoding.js";

/** @import { Run } from "./run.js" */
/** @typedef {ReturnType<typeof readTheme>} Theme */
/** @typedef {{ colors: string[] | null, legend: { colors: string[], text: string }[] }} Coloring */

// Orange is reserved for activation.
const CATEGORY_COLORS = ["#56b4e9", "#009e73", "#cc79a7", "#4a6fd0", "#a3b83c", "#9467bd", "#d65f5f", "#4cc9c0", "#a9805b", "#7a9cb0"];
const OTHER_COLOR = "#9aa7b4";
// Luminance falls monotonically, so the order is visible without hue.
const SEQUENTIAL_COLORS = ["#d9ed92", "#a5dba0", "#6cc5a9", "#45aec0", "#4290c4", "#4a70c0", "#5a4fb0"];

/**
 * Resolve the CSS colour variables, which a canvas cannot use directly.
 * @param {HTMLElement} root
 */
export function readTheme(root) {
  const probe = root.appendChild(createElement("span"));
  const resolve = (/** @type {string} */ name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const theme = {
    background: resolve("card"), text: resolve("ink"), label: resolve("label"), node: resolve("node"),
    link: resolve("grey"), focus: resolve("blue"), active: resolve("orange"), activeOutline: resolve("rust"),
    negative: resolve("negative"), changed: resolve("green"), fontFamily: getComputedStyle(root).fontFamily,
  };
  probe.remove();
  return theme;
}

/** @param {Run} run */
export function getDefaultColorBy(run) {
  if (Object.keys(run.data.nodes.kindColors).length) return "kind";
  return run.data.backbone && !run.data.hasFixedScale ? "community" : "";
}

/**
 * Return each node's colour for the column `name`, or null for one colour, and the legend.
 * @param {Run} run
 * @param {string} name
 * @returns {Coloring}
 */
export function computeColoring(run, name) {
  const column = run.columns.find((candidate) => candidate.name === name);
  if (!column) return { colors: null, legend: [] };
  const { values, categories } = column;
  if (categories) {
    const presets = new Map(name === "kind" ? Object.entries(run.data.nodes.kindColors) : []);
    const palette = categories.map((category, i) => (category && (presets.get(category) ?? CATEGORY_COLORS[i])) || OTHER_COLOR);
    const legend = name === "community"
      ? [{ colors: palette.slice(0, CATEGORY_COLORS.length), text: `${formatValue(categories.length)} communities at the end` }]
      : categories.slice(0, CATEGORY_COLORS.length).map((category, i) => ({ colors: [palette[i]], text: truncateLabel(category, 30) || "none" }));
    return { colors: Array.from(values, (code) => palette[code]), legend };
  }
  // Colour shows rank, since most node metrics are heavily skewed.
  const sorted = values.filter((value) => !Number.isNaN(value)).sort();
  const lowestRank = findLastAtMost(sorted, sorted[0]);
  const colors = Array.from(values, (value) => {
    const share = (findLastAtMost(sorted, value) - lowestRank) / Math.max(1, sorted.length - 1 - lowestRank);
    return Number.isNaN(value) ? OTHER_COLOR : SEQUENTIAL_COLORS[Math.round(share * (SEQUENTIAL_COLORS.length - 1))];
  });
  const range = `${formatValue(sorted[0] ?? null)} to ${formatValue(sorted.at(-1) ?? null)}`;
  return { colors, legend: [{ colors: SEQUENTIAL_COLORS, text: `${name} at the end, by rank: ${range}` }] };
}

// A node's values at the current step, for the details panel, the tooltip and the ranking.

import { createElement, formatValue, renderButtons, truncateLabel } from "./dom.js";

/** @import { Store } from "./store.js" */
/** @typedef {{ node: number, text: string, value: number, note?: string }} Bar */

/**
 * @param {Store} store
 * @param {number} node
 * @returns {[string, number][]}
 */
export function listCurrentValues({ run, snapshot }, node) {
  if (!snapshot.isPresent[node]) return [];
  /** @type {[string, number][]} */
  const entries = run.activation ? [["activation", snapshot.activations[node]]] : [];
  if (snapshot.frame < run.getFirstFrame(node)) return entries;
  for (const [name, series] of run.series) entries.push([name, series.getValue(node, snapshot.frame)]);
  if (!run.series.has("degree")) entries.push(["degree", snapshot.degrees[node]]);
  return entries;
}

/**
 * Return a bar for each of the node's current links, strongest first.
 * @param {Store} store
 * @param {number} node
 * @returns {Bar[]}
 */
export function listNeighbors({ run, snapshot }, node) {
  return run.rankLinks(node, snapshot).map((link) => {
    const neighbor = run.getOtherEnd(link, node);
    const arrow = !run.data.isDirected ? "" : run.sources[link] === node ? "→ " : "← ";
    return { node: neighbor, text: arrow + run.labels[neighbor], value: snapshot.weights[link], note: run.linkLabels?.[link] };
  });
}

/**
 * Render `bars` as buttons that select their nodes.
 * @param {HTMLElement} container
 * @param {Bar[]} bars
 * @param {number} maxValue The value that fills a row.
 */
export function renderBars(container, bars, maxValue) {
  renderButtons(container, bars, (button, { node, text, value, note }) => {
    button.dataset.node = String(node);
    button.className = value < 0 ? "negative" : "";
    button.style.setProperty("--fill", `${((100 * Math.abs(value)) / (maxValue || 1)).toFixed(1)}%`);
    const label = createElement("span", {}, truncateLabel(text, 140));
    if (note) label.append(" ", createElement("small", {}, note));
    button.replaceChildren(label, createElement("b", {}, formatValue(value)));
  });
}

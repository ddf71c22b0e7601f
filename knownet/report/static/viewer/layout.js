// Node positions, which survive updates of the data and can be dragged.

import { clamp, findExtent } from "./arrays.js";

/** @import { Run } from "./run.js" */
/** @typedef {{ x: number[], y: number[], extents: [number, number][], nodeByKey: Map<string, number> }} Layout */

const MIN_SHARED_NODES = 0.5; // With a smaller share of known nodes, an update has a new layout.

/**
 * Return the run's own layout, or one in which the nodes of `previous` keep their positions.
 * @param {Run} run
 * @param {Layout | null} previous
 * @returns {Layout}
 */
export function createLayout(run, previous) {
  const axes = [Array.from(run.x), Array.from(run.y)];
  const matches = run.keys.map((key) => previous?.nodeByKey.get(key));
  const sharedCount = matches.filter((match) => match !== undefined).length;
  if (!previous || sharedCount < MIN_SHARED_NODES * matches.length) {
    return { x: axes[0], y: axes[1], extents: axes.map(findExtent), nodeByKey: run.nodeByKey };
  }
  const [x, y] = [previous.x, previous.y].map((previousAxis, i) => matches.map((match, node) => {
    if (match !== undefined) return previousAxis[match];
    // A new node keeps the mean offset from its known neighbours that it has in its own layout.
    const estimates = run.linksByNode[node].flatMap((link) => {
      const neighbor = run.getOtherEnd(link, node);
      const neighborMatch = matches[neighbor];
      return neighborMatch === undefined ? [] : previousAxis[neighborMatch] + axes[i][node] - axes[i][neighbor];
    });
    const position = estimates.length ? estimates.reduce((a, b) => a + b) / estimates.length : axes[i][node];
    return clamp(position, ...previous.extents[i]);
  }));
  return { x, y, extents: previous.extents, nodeByKey: run.nodeByKey };
}

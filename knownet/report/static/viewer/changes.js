// Comparison of two runs at the same step. Nodes are matched by key.

import { findExtent } from "./arrays.js";
import { applyFilters } from "./filters.js";

/** @import { Run, Snapshot } from "./run.js" */

const MIN_RELATIVE_CHANGE = 0.1;
const MIN_CHANGE_OF_MAXIMUM = 0.03;

/**
 * @param {number} value
 * @param {number} previous
 * @param {number} maximum
 */
function isChanged(value, previous, maximum) {
  const threshold = Math.max(MIN_RELATIVE_CHANGE * Math.abs(previous || 0), MIN_CHANGE_OF_MAXIMUM * maximum);
  return Math.abs((value || 0) - (previous || 0)) > threshold;
}

/**
 * Return the nodes and links that are new or clearly changed, and the ends of the removed links.
 * @param {Run} run
 * @param {Snapshot} snapshot
 * @param {Run} previousRun
 * @param {import("./filters.js").Filters} filters Only removed links that pass them are returned.
 */
export function findChanges(run, snapshot, previousRun, filters) {
  const previous = previousRun.getSnapshot(previousRun.findStepIndex(snapshot.step));
  const nodes = new Set(run.nodes.filter((node) => {
    if (!snapshot.isPresent[node]) return false;
    const match = previousRun.nodeByKey.get(run.keys[node]);
    return match === undefined || !previous.isPresent[match]
      || isChanged(snapshot.sizes[node], previous.sizes[match], run.maxSize)
      || isChanged(snapshot.activations[node], previous.activations[match], snapshot.activationScale);
  }));

  const nodeCount = run.nodes.length;
  const encodePair = (/** @type {number} */ source, /** @type {number} */ target) =>
    (run.data.isDirected || source < target ? source * nodeCount + target : target * nodeCount + source);
  /** Return the summed weight of each pair of nodes, with the indices that `run` has for them. */
  const sumWeights = (/** @type {Run} */ { sources, targets, keys }, /** @type {Snapshot} */ { weights }) => {
    /** @type {Map<number, number>} */
    const sums = new Map();
    const indices = keys.map((key) => run.nodeByKey.get(key));
    weights.forEach((weight, link) => {
      const [source, target] = [indices[sources[link]], indices[targets[link]]];
      if (Number.isNaN(weight) || source === undefined || target === undefined) return;
      sums.set(encodePair(source, target), (sums.get(encodePair(source, target)) ?? 0) + weight);
    });
    return sums;
  };
  const [sums, previousSums] = [sumWeights(run, snapshot), sumWeights(previousRun, previous)];
  const maxWeight = findExtent(sums.values().map(Math.abs))[1];
  /** @type {Set<number>} */
  const links = new Set();
  run.sources.forEach((source, link) => {
    const pair = encodePair(source, run.targets[link]);
    const [weight, previousWeight] = [sums.get(pair), previousSums.get(pair)];
    if (weight !== undefined && (previousWeight === undefined || isChanged(weight, previousWeight, maxWeight))) links.add(link);
  });
  const removedLinks = applyFilters(previousRun, previous, filters).links.flatMap((link) => {
    const [source, target] = [previousRun.sources, previousRun.targets].map((ends) => run.nodeByKey.get(previousRun.keys[ends[link]]));
    return source === undefined || target === undefined || sums.has(encodePair(source, target)) ? [] : [[source, target]];
  });
  return { nodes, links, removedLinks };
}

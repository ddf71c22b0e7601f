// Selection of the nodes and links to draw.

/** @import { Run, Snapshot } from "./run.js" */
/**
 * @typedef {object} Filters
 * @property {number} maxNodes The number of largest nodes to draw; 0 for all.
 * @property {number} linksPerNode The number of strongest links to draw for each node; 0 for all.
 * @property {number} minWeight
 * @property {number} minDegree
 */

const DEFAULT_MAX_NODES = 5000;
const MAX_UNFILTERED_LINKS = 500;
const MAX_DEFAULT_LINKS = 2400;
const MAX_EXTRA_ACTIVE_NODES = 15; // The most active nodes are drawn regardless of maxNodes.

/**
 * Return filters that reduce a large, dense network to its backbone.
 * @param {Run} run
 * @returns {Filters}
 */
export function getDefaultFilters(run) {
  const [nodeCount, linkCount] = [run.nodes.length, run.data.linkCount];
  const isSparse = linkCount <= Math.max(MAX_UNFILTERED_LINKS, 3 * nodeCount) && linkCount <= 2 * DEFAULT_MAX_NODES;
  return {
    maxNodes: nodeCount > DEFAULT_MAX_NODES ? DEFAULT_MAX_NODES : 0,
    linksPerNode: isSparse ? 0 : [3, 2].find((count) => count * nodeCount <= MAX_DEFAULT_LINKS) ?? 1,
    minWeight: 0,
    minDegree: 0,
    ...run.data.backbone,
  };
}

/**
 * Return the nodes and links that pass `filters`.
 * @param {Run} run
 * @param {Snapshot} snapshot
 * @param {Filters} filters
 */
export function applyFilters(run, snapshot, { maxNodes, linksPerNode, minWeight, minDegree }) {
  const { isPresent, degrees, weights, workingMemory, activations } = snapshot;
  const activeNodes = new Set(run.nodes.filter((node) => maxNodes && activations[node])
    .sort((a, b) => activations[b] - activations[a]).slice(0, MAX_EXTRA_ACTIVE_NODES));
  const isNodeVisible = new Uint8Array(run.nodes.length);
  const nodes = [];
  for (const node of run.nodesBySize) {
    if (!isPresent[node] || degrees[node] < minDegree) continue;
    if (maxNodes && nodes.length >= maxNodes && !activeNodes.has(node) && !workingMemory.has(node)) continue;
    isNodeVisible[node] = 1;
    nodes.push(node);
  }
  // A node whose neighbours are all beyond maxNodes is drawn with the strongest of them.
  for (const node of maxNodes ? [...nodes] : []) {
    const isUsable = (/** @type {number} */ link) => Math.abs(weights[link]) >= minWeight && run.getOtherEnd(link, node) !== node;
    if (run.linksByNode[node].some((link) => isUsable(link) && isNodeVisible[run.getOtherEnd(link, node)])) continue;
    const neighbor = run.rankLinks(node, snapshot).filter(isUsable).map((link) => run.getOtherEnd(link, node)).find((other) => degrees[other] >= minDegree);
    if (neighbor === undefined) continue;
    isNodeVisible[neighbor] = 1;
    nodes.push(neighbor);
  }
  const isEligible = (/** @type {number} */ link) =>
    Math.abs(weights[link]) >= minWeight && isNodeVisible[run.sources[link]] && isNodeVisible[run.targets[link]];
  const links = [];
  if (!linksPerNode) {
    for (let link = 0; link < weights.length; link++) if (isEligible(link)) links.push(link);
    return { nodes, links };
  }
  const selectorByLink = new Int32Array(weights.length).fill(-1); // the last node that selected it
  for (const node of nodes) {
    for (let rank = 0; rank < linksPerNode; rank++) {
      // Ties go to the nearest neighbour, so that few links cross.
      let [best, bestWeight, bestDistance] = [-1, -1, 0];
      for (const link of run.linksByNode[node]) {
        const weight = Math.abs(weights[link]);
        if (!(weight >= bestWeight) || selectorByLink[link] === node || !isEligible(link)) continue;
        const neighbor = run.getOtherEnd(link, node);
        const distance = (run.x[neighbor] - run.x[node]) ** 2 + (run.y[neighbor] - run.y[node]) ** 2;
        if (neighbor === node || (weight === bestWeight && distance >= bestDistance)) continue;
        best = link;
        bestWeight = weight;
        bestDistance = distance;
      }
      if (best < 0) break;
      if (selectorByLink[best] < 0) links.push(best);
      selectorByLink[best] = node;
    }
  }
  return { nodes, links };
}

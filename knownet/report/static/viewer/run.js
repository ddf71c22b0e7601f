// The decoded data of one run, and its state at any step.

import { appendToGroup, createRange, findExtent } from "./arrays.js";
import { SparseRows, computeOffsets, decodeArray, findLastAtMost } from "./encoding.js";

/** @import { EncodedColumn, PageData } from "./types.js" */
/** @typedef {{ name: string, values: import("./encoding.js").NumberArray, categories: string[] | null }} Column */
/** @typedef {{ step: number, start: number, end: number, node: number }} Mention */
/**
 * @typedef {object} Frame The recorded graph.
 * @property {number} frame Its index, or -1 before the first frame.
 * @property {Float32Array} weights NaN for a link that does not exist.
 * @property {Uint32Array} degrees
 * @property {Float32Array} sizes
 */
/**
 * @typedef {object} StepState
 * @property {number} step
 * @property {Uint8Array} isPresent
 * @property {Float32Array} activations
 * @property {number} activationScale The activation that is drawn at full intensity.
 * @property {Map<number, string>} workingMemory The reason for each node in working memory.
 */
/** @typedef {Frame & StepState} Snapshot */

/** @param {EncodedColumn | null} column */
function decodeTexts(column) {
  return column && Array.from(decodeArray(column.values), (code) => column.categories?.[code] ?? "");
}

export class Run {
  /** @type {Frame | null} */
  #cachedFrame = null;

  /** @param {PageData} data */
  constructor(data) {
    const { nodes, links } = data;
    this.data = data;
    this.labels = nodes.labels;
    this.keys = nodes.keys ?? nodes.labels;
    this.nodes = createRange(this.labels.length);
    this.nodeByKey = new Map(this.keys.map((key, node) => [key, node]));
    this.x = decodeArray(nodes.x);
    this.y = decodeArray(nodes.y);
    this.hasLongLabels = this.labels.filter((label) => label.length > 22).length > this.labels.length / 5;
    this.firstSteps = decodeArray(nodes.firstSteps);
    this.presence = new SparseRows(nodes.presence);
    this.series = new Map(Object.entries(nodes.series).map(([name, rows]) => [name, new SparseRows(rows)]));
    this.finalSizes = decodeArray(nodes.sizes);
    this.peakSizes = this.series.get(nodes.sizeName)?.computePeaks() ?? this.finalSizes;
    this.maxSize = findExtent(this.peakSizes)[1] || 1;
    this.nodesBySize = this.nodes.toSorted((a, b) => this.finalSizes[b] - this.finalSizes[a]);
    /** @type {Column[]} */
    this.columns = nodes.columns.map((column) => ({ ...column, values: decodeArray(column.values) }));

    this.sources = decodeArray(links.sources);
    this.targets = decodeArray(links.targets);
    this.weights = new SparseRows(links.weights);
    this.sortedPeakWeights = this.weights.computePeaks().sort();
    this.negativeWeightCount = this.weights.values.filter((weight) => weight < 0).length;
    this.linkLabels = decodeTexts(links.labels);
    this.linkColors = decodeTexts(links.colors);
    /** @type {number[][]} */
    this.linksByNode = this.nodes.map(() => []);
    this.sources.forEach((source, link) => {
      this.linksByNode[source].push(link);
      if (this.targets[link] !== source) this.linksByNode[this.targets[link]].push(link);
    });

    this.activation = data.activation && new SparseRows(data.activation);
    this.maxActivation = findExtent(this.activation?.values ?? [])[1];
    /** @type {Mention[][]} */
    this.mentionsByPassage = [];
    /** @type {Map<number, Mention[]>} */
    this.mentionsByNode = new Map();
    if (data.text) this.#decodeMentions(data.text);
  }

  /** @param {import("./types.js").TextData} text */
  #decodeMentions(text) {
    const offsets = computeOffsets(decodeArray(text.mentionCounts));
    const [starts, ends, nodes] = [text.starts, text.ends, text.nodes].map(decodeArray);
    text.passages.forEach((passage, i) => {
      // Python counts code points, and JavaScript counts UTF-16 code units.
      const codePoints = /[\u{10000}-\u{10ffff}]/u.test(passage) ? Array.from(passage) : null;
      const convert = (/** @type {number} */ offset) => codePoints?.slice(0, offset).join("").length ?? offset;
      const mentions = [];
      for (let k = offsets[i]; k < offsets[i + 1]; k++) {
        const mention = { step: i + 1, start: convert(starts[k]), end: convert(ends[k]), node: nodes[k] };
        mentions.push(mention);
        appendToGroup(this.mentionsByNode, mention.node, mention);
      }
      this.mentionsByPassage.push(mentions.sort((a, b) => a.start - b.start || b.end - a.end));
    });
  }

  /** @param {number} step */
  findStepIndex(step) {
    return Math.max(0, findLastAtMost(this.data.steps, step));
  }

  /**
   * Return the first frame that has `node`.
   * @param {number} node
   */
  getFirstFrame(node) {
    return this.presence.columns[this.presence.offsets[node]];
  }

  /**
   * @param {number} link
   * @param {number} node One end of `link`.
   */
  getOtherEnd(link, node) {
    return this.sources[link] + this.targets[link] - node;
  }

  /**
   * Return the links that `node` has in `frame`, strongest first.
   * @param {number} node
   * @param {Frame} frame
   */
  rankLinks(node, { weights }) {
    const getNeighborSize = (/** @type {number} */ link) => this.finalSizes[this.getOtherEnd(link, node)];
    return this.linksByNode[node]
      .filter((link) => !Number.isNaN(weights[link]))
      .sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a]) || getNeighborSize(b) - getNeighborSize(a));
  }

  /**
   * Return the activation of each of `nodes` at each step.
   * @param {number[]} nodes
   */
  getActivationCurves(nodes) {
    const curves = new Map(nodes.map((node) => [node, new Float32Array(this.data.steps.length)]));
    if (this.activation) {
      const { offsets, columns, values, rowCount } = this.activation;
      for (let row = 0; row < rowCount; row++) {
        for (let entry = offsets[row]; entry < offsets[row + 1]; entry++) {
          const curve = curves.get(columns[entry]);
          if (curve) curve[row] = values[entry];
        }
      }
    }
    return [...curves.values()];
  }

  /** @param {number} frame */
  #getFrame(frame) {
    if (this.#cachedFrame?.frame !== frame) {
      const weights = this.weights.getFrame(frame);
      const degrees = new Uint32Array(this.nodes.length);
      weights.forEach((weight, link) => {
        if (Number.isNaN(weight) || this.sources[link] === this.targets[link]) return;
        degrees[this.sources[link]]++;
        degrees[this.targets[link]]++;
      });
      const sizes = this.series.get(this.data.nodes.sizeName)?.getFrame(frame) ?? Float32Array.from(this.finalSizes);
      this.#cachedFrame = { frame, weights, degrees, sizes };
    }
    return this.#cachedFrame;
  }

  /**
   * @param {number} stepIndex
   * @returns {Snapshot}
   */
  getSnapshot(stepIndex) {
    const step = this.data.steps[stepIndex];
    const frame = findLastAtMost(this.data.frames, step);
    // A node that appears between two frames is present at once; its links follow in the next frame.
    const isPresent = Uint8Array.from(this.nodes, (node) =>
      Number(frame < this.getFirstFrame(node) ? stepIndex >= this.firstSteps[node] : this.presence.getValue(node, frame) === 1));
    const activations = new Float32Array(this.nodes.length);
    if (this.activation) {
      const { offsets, columns, values } = this.activation;
      for (let entry = offsets[stepIndex]; entry < offsets[stepIndex + 1]; entry++) {
        if (isPresent[columns[entry]]) activations[columns[entry]] = values[entry];
      }
    }
    const activationScale = (this.data.hasFixedScale ? this.maxActivation : findExtent(activations)[1]) || 1;
    const workingMemory = new Map(Object.entries(this.data.workingMemory?.[step] ?? {})
      .flatMap(([reason, nodes]) => nodes.map((node) => /** @type {[number, string]} */ ([node, reason]))));
    return { ...this.#getFrame(frame), step, isPresent, activations, activationScale, workingMemory };
  }

  /**
   * Return the intensity from 0 to 1 with which a node's activation is drawn.
   * @param {number} node
   * @param {Snapshot} snapshot
   */
  getGlow(node, { activations, activationScale }) {
    // A root keeps low activations visible. They are far lower on a fixed scale.
    const share = activations[node] / activationScale;
    if (this.data.hasFixedScale) return Math.cbrt(share);
    return share < 0.03 ? 0 : Math.sqrt(share);
  }
}

/**
 * @param {Column} column
 * @param {number} node
 */
export const getCell = ({ values, categories }, node) => (categories ? categories[values[node]] : values[node]);

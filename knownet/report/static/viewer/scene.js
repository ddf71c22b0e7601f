// The network as shapes in pixels, grouped by style. The canvas and the SVG export draw the same scene.

import { clamp } from "./arrays.js";
import { placeLabels } from "./labels.js";

/** @import { Network } from "./network.js" */
/** @import { Label } from "./labels.js" */
/**
 * @typedef {object} Style
 * @property {number} layer Higher layers are drawn later.
 * @property {"line" | "disc" | "ring"} shape
 * @property {string} color
 * @property {number} opacity
 * @property {number} [width]
 * @property {boolean} [isDashed]
 */
/** @typedef {Style & { coordinates: number[] }} Batch Per line: x1, y1, x2, y2. Per circle: x, y, radius. */
/** @typedef {{ batches: Batch[], labels: Label[], nodes: number[], radii: Float32Array }} Scene */

const LAYERS = { dimLink: 0, link: 1, dimNode: 2, activeLink: 3, focusLink: 4, halo: 5, outline: 6, node: 7, activeNode: 8, glow: 9, ring: 10 };
const MIN_BOLD_GLOW = 0.6;
const MAX_DETAILED_LINKS = 1500; // Beyond this, plain links are hairlines, which draw much faster.
const MAX_DETAILED_NODES = 600;
const MAX_OBSTACLES = 120;
const MAX_LABEL_REQUESTS = 160;

/** @param {number} value */
const quantize = (value) => Math.round(value * 10) / 10;

class SceneBuilder {
  /** @type {Map<string, Batch>} */
  batches = new Map();

  /** @param {Network} network */
  constructor(network) {
    const { store, camera, layout, content, animated } = network;
    const { width, height, rem } = camera;
    this.network = network;
    this.x = layout.x.map((x) => camera.projectX(x));
    this.y = layout.y.map((y) => camera.projectY(y));
    // The mean distance between nodes, in units at which nodes have their full size.
    this.spacing = Math.sqrt((width * height) / Math.max(Math.min(store.run.nodes.length, store.filters.maxNodes || Infinity), 1)) / (5.5 * rem);
    this.unit = rem * clamp(this.spacing * camera.pose.zoom ** 0.75, 0.22, 1.05);
    this.radii = new Float32Array(store.run.nodes.length);
    // Small nodes shrink in a crowd. Large ones keep their size while they are few.
    const hubRadius = rem * network.hubScale * Math.min(1, Math.sqrt(width * height) / (38 * rem));
    for (const node of content.nodes) {
      const size = animated.sizes[node];
      this.radii[node] = Math.max(this.unit * size, hubRadius * size ** 1.5, size && 1.2) + 0.22 * this.unit * animated.glows[node];
    }
    this.nodes = content.nodes.filter((node) =>
      this.x[node] > -20 && this.y[node] > -20 && this.x[node] < width + 20 && this.y[node] < height + 20);
  }

  /**
   * Return the coordinate list of the batch with `style`.
   * @param {Style} style
   */
  getBatch(style) {
    const key = `${style.layer} ${style.shape} ${style.color} ${style.opacity} ${style.width} ${style.isDashed}`;
    let batch = this.batches.get(key);
    if (!batch) this.batches.set(key, (batch = { ...style, coordinates: [] }));
    return batch.coordinates;
  }

  addLinks() {
    const { store: { run, snapshot }, camera, content, focus, changes, animated, theme } = this.network;
    const { x, y, unit } = this;
    const typicalWeight = run.sortedPeakWeights[Math.floor(0.95 * run.sortedPeakWeights.length)] || 1;
    const links = content.links.filter((link) => {
      const [source, target] = [run.sources[link], run.targets[link]];
      return Math.max(x[source], x[target]) > 0 && Math.min(x[source], x[target]) < camera.width
        && Math.max(y[source], y[target]) > 0 && Math.min(y[source], y[target]) < camera.height;
    });
    const isCrowded = links.length > MAX_DETAILED_LINKS;
    const crowdOpacity = Math.min(1, 0.55 + 0.5 * this.spacing * camera.pose.zoom);
    /** @type {Map<number | string, number[]>} */
    const coordinatesByStyle = new Map();
    for (const link of links) {
      const [source, target, weight] = [run.sources[link], run.targets[link], snapshot.weights[link]];
      const level = Math.round(8 * Math.min(Math.abs(animated.weights[link]) / typicalWeight, 1.5));
      const isActive = Math.min(animated.glows[source], animated.glows[target]) > MIN_BOLD_GLOW;
      const layer = focus ? (focus.links.has(link) ? LAYERS.focusLink : LAYERS.dimLink) : isActive ? LAYERS.activeLink : LAYERS.link;
      const ownColor = changes?.links.has(link) ? theme.changed : run.linkColors?.[link] || (weight < 0 ? theme.negative : "");
      const key = ownColor ? `${layer} ${level} ${weight < 0} ${ownColor}` : 16 * layer + level;
      let coordinates = coordinatesByStyle.get(key);
      const isEmphasized = layer > LAYERS.link;
      const isHairline = isEmphasized ? (focus?.links.size ?? 0) > 150 && level < 8 : isCrowded || layer === LAYERS.dimLink;
      if (!coordinates) {
        // Inhibition is emphasized where it is rare and strong.
        const isRareInhibition = weight < 0 && level > 1 && run.negativeWeightCount < 200 && layer !== LAYERS.dimLink;
        const plainOpacity = (0.42 + 0.03 * level) * crowdOpacity;
        coordinates = this.getBatch({
          layer, shape: "line", isDashed: weight < 0,
          color: ownColor || (layer === LAYERS.focusLink ? theme.focus : isActive && !focus ? theme.active : theme.link),
          opacity: layer === LAYERS.dimLink ? 0.18 : isRareInhibition ? 0.95 : isEmphasized && !isHairline ? 0.52 + 0.035 * level : plainOpacity,
          width: isHairline ? 1 / devicePixelRatio : Math.max(isRareInhibition ? 2.5 : isEmphasized ? 1.3 : 0.7, unit * (0.045 + 0.02 * level)),
        });
        coordinatesByStyle.set(key, coordinates);
      }
      if (source === target) continue; // A self-loop is listed in the details, and not drawn.
      if (run.data.isDirected && !isHairline) this.addArrow(coordinates, source, target);
      else coordinates.push(x[source], y[source], x[target], y[target]);
    }
    for (const [source, target] of focus || isCrowded ? [] : changes?.removedLinks ?? []) {
      if (!this.radii[source] || !this.radii[target]) continue;
      this.getBatch({ layer: LAYERS.dimLink, shape: "line", color: theme.changed, opacity: 0.4, width: 1, isDashed: true })
        .push(x[source], y[source], x[target], y[target]);
    }
  }

  /**
   * @param {number[]} coordinates
   * @param {number} source
   * @param {number} target
   */
  addArrow(coordinates, source, target) {
    const { x, y, unit } = this;
    const length = Math.hypot(x[target] - x[source], y[target] - y[source]) || 1;
    const [dx, dy] = [(x[target] - x[source]) / length, (y[target] - y[source]) / length];
    const offset = 0.12 * unit; // Opposite links run side by side.
    const clearance = this.radii[target] + 2;
    const [tipX, tipY] = [x[target] - dx * clearance - dy * offset, y[target] - dy * clearance + dx * offset];
    coordinates.push(x[source] - dy * offset, y[source] + dx * offset, tipX, tipY);
    for (const side of [-0.2 * unit, 0.2 * unit]) {
      coordinates.push(tipX - 0.5 * unit * dx - side * dy, tipY - 0.5 * unit * dy + side * dx, tipX, tipY);
    }
  }

  addNodes() {
    const { store, coloring, focus, changes, animated, theme } = this.network;
    const isDetailed = this.nodes.length <= MAX_DETAILED_NODES;
    /** @type {Map<string, number[]>[]} */
    const [plainBatches, dimBatches] = [new Map(), new Map()];
    for (const node of this.nodes) {
      const [x, y, radius] = [this.x[node], this.y[node], this.radii[node]];
      const addCircle = (/** @type {Style} */ style, /** @type {number} */ circleRadius) => this.getBatch(style).push(x, y, circleRadius);
      const color = coloring.colors?.[node] ?? (store.run.data.hasFixedScale ? theme.link : theme.node);
      const isDim = focus !== null && !focus.nodes.has(node);
      const glow = isDim ? 0 : quantize(animated.glows[node]);
      if (glow) {
        const haloOpacity = (coloring.colors ? 0.7 : 0.3) * glow;
        addCircle({ layer: LAYERS.halo, shape: "disc", color: theme.active, opacity: haloOpacity }, radius * (1 + 0.3 * glow) + 0.35 * this.unit * glow + 1);
        addCircle({ layer: LAYERS.activeNode, shape: "disc", color: coloring.colors ? color : theme.background, opacity: 1 }, radius);
        if (!coloring.colors) addCircle({ layer: LAYERS.glow, shape: "disc", color: theme.active, opacity: 0.3 + 0.7 * glow }, radius);
        if (radius > 3) addCircle({ layer: LAYERS.ring, shape: "ring", color: theme.activeOutline, opacity: 0.3 + 0.7 * glow, width: 0.6 + glow }, radius);
      } else {
        const batches = isDim ? dimBatches : plainBatches;
        let coordinates = batches.get(color);
        if (!coordinates) {
          coordinates = this.getBatch({ layer: isDim ? LAYERS.dimNode : LAYERS.node, shape: "disc", color, opacity: isDim ? 0.22 : 1 });
          batches.set(color, coordinates);
        }
        coordinates.push(x, y, radius);
        if (isDetailed && !isDim) addCircle({ layer: LAYERS.outline, shape: "disc", color: theme.background, opacity: 1 }, radius + 1.2);
      }
      const ringColor = focus?.centers.has(node) ? theme.text
        : isDim ? "" : changes?.nodes.has(node) ? theme.changed : store.snapshot.workingMemory.has(node) ? theme.activeOutline : "";
      if (ringColor) addCircle({ layer: LAYERS.ring, shape: "ring", color: ringColor, opacity: 1, width: 2.2 }, radius + 3.5);
    }
  }

  createLabels() {
    const { store: { run, snapshot }, camera: { width, height, rem }, context, focus, targets, theme } = this.network;
    const isLarge = this.nodes.length > 250;
    const priorities = new Float32Array(run.nodes.length);
    for (const node of this.nodes) {
      priorities[node] = focus ? (focus.centers.has(node) ? 20 : 5 * (focus.nodes.get(node) ?? 0)) + targets.sizes[node]
        : ((isLarge || run.data.backbone) && !run.data.hasFixedScale ? 0.3 : 3) * targets.glows[node] + targets.sizes[node] + 2 * Number(snapshot.workingMemory.has(node) || node in run.data.nodes.tags);
    }
    const ranked = (focus ? this.nodes.filter((node) => focus.nodes.has(node)) : [...this.nodes]).sort((a, b) => priorities[b] - priorities[a]);
    const requestCount = clamp((width * height) / rem ** 2 / (focus ? 8 : run.hasLongLabels || run.data.hasFixedScale ? 45 : isLarge ? 28 : 12), 25, MAX_LABEL_REQUESTS);
    const fontScale = rem * clamp(Math.sqrt(width * height) / (40 * rem), 0.85, 1);
    const requests = ranked.slice(0, requestCount).map((node) => {
      const isBold = focus ? focus.centers.has(node) : run.data.workingMemory ? snapshot.workingMemory.has(node) : targets.glows[node] > MIN_BOLD_GLOW;
      const text = run.labels[node];
      const size = Math.round(fontScale * (run.hasLongLabels ? (isBold ? 0.92 : 0.86) : isBold ? 1.08 : 0.8 + 0.28 * targets.sizes[node]));
      return { node, text, x: this.x[node], y: this.y[node], radius: this.radii[node] + (isBold ? 4 : 0), size, isBold, maxLines: isBold || this.nodes.length < 25 ? 3 : 2 };
    });
    const obstacles = ranked.slice(0, MAX_OBSTACLES).map((node) => {
      const [x, y, radius] = [this.x[node], this.y[node], 0.8 * this.radii[node]];
      const cost = targets.glows[node] > MIN_BOLD_GLOW ? 4 : radius > 0.3 * rem ? 2 : 1;
      return { node, left: x - radius, right: x + radius, top: y - radius, bottom: y + radius, cost };
    });
    return placeLabels(context, requests, obstacles, { width, height, fontFamily: theme.fontFamily });
  }
}

/**
 * @param {Network} network
 * @returns {Scene}
 */
export function buildScene(network) {
  const builder = new SceneBuilder(network);
  builder.addLinks();
  builder.addNodes();
  const batches = [...builder.batches.values()].sort((a, b) => a.layer - b.layer);
  return { batches, labels: builder.createLabels(), nodes: builder.nodes, radii: builder.radii };
}

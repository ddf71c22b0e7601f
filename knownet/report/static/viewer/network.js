// The network on its canvas: what is drawn, and the animation towards each new state.

import { Camera } from "./camera.js";
import { findChanges } from "./changes.js";
import { computeColoring, readTheme } from "./colors.js";
import { getElement, getRemSize } from "./dom.js";
import { applyFilters } from "./filters.js";
import { createLayout } from "./layout.js";
import { paintCanvas } from "./painting.js";
import { buildScene } from "./scene.js";
import { NO_NODE } from "./store.js";

/** @import { Store } from "./store.js" */
/** @typedef {{ sizes: Float32Array, glows: Float32Array, weights: Float32Array }} AnimatedValues */
/**
 * @typedef {object} Focus What stays bright while a node is selected, hovered or found.
 * @property {Set<number>} centers
 * @property {Map<number, number>} nodes The centres and their neighbours, each with a priority up to 1.
 * @property {Set<number>} links
 */

const TIME_CONSTANT_MS = 85;
const REDRAW_DELAY_MS = 120;
const MAX_ANIMATED_NODES = 1500;
const LOCAL_NODE_COUNT = 100;
const MAX_EXPANDED_MATCHES = 5; // With more search matches, their neighbours are not highlighted.
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

export class Network {
  canvas = /** @type {HTMLCanvasElement} */ (getElement("network-canvas"));
  context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { alpha: false }));
  camera = new Camera();
  /** @type {{ nodes: number[], links: number[] }} What passes the filters. */
  filtered = { nodes: [], links: [] };
  /** What is drawn: `filtered` and the focus. */
  content = this.filtered;
  /** @type {Focus | null} */
  focus = null;
  /** @type {ReturnType<typeof findChanges> | null} */
  changes = null;
  /** @type {import("./colors.js").Coloring} */
  coloring = { colors: null, legend: [] };
  /** @type {import("./scene.js").Scene} */
  scene = { batches: [], labels: [], nodes: [], radii: new Float32Array() };
  /** @type {AnimatedValues} */
  targets = { sizes: new Float32Array(), glows: new Float32Array(), weights: new Float32Array() };
  animated = this.targets;
  hubScale = 1;
  isAnimating = false;
  #onSettled;
  #isSceneStale = true;
  #scenePose = this.camera.pose;
  /** @type {OffscreenCanvas | null} */
  #bitmap = null;

  /**
   * @param {Store} store
   * @param {HTMLElement} root
   * @param {() => void} onSettled Called when an animation ends.
   */
  constructor(store, root, onSettled) {
    this.store = store;
    this.#onSettled = onSettled;
    this.theme = readTheme(root);
    this.layout = createLayout(store.run, null);
    store.subscribe(["data", "display"], () => (this.coloring = computeColoring(store.run, store.colorBy)));
    store.subscribe(["step", "display"], () => this.#updateTargets());
    store.subscribe(["highlight"], () => this.#updateFocus());
    store.subscribe(["theme"], () => {
      this.theme = readTheme(root);
      this.draw();
    });
    new ResizeObserver(() => {
      this.measure();
      this.draw();
    }).observe(this.canvas);
  }

  /**
   * Adopt the store's run.
   * @param {boolean} keepsPositions Whether nodes that were drawn before keep their positions.
   */
  loadRun(keepsPositions) {
    const { run } = this.store;
    const [previousLayout, previousValues] = [this.layout, this.animated];
    this.layout = createLayout(run, keepsPositions ? previousLayout : null);
    const carryOver = (/** @type {Float32Array} */ values) =>
      Float32Array.from(run.keys, (key) => values[previousLayout.nodeByKey.get(key) ?? -1] ?? 0);
    const weights = this.store.snapshot.weights.map((weight) => weight || 0);
    this.animated = { sizes: carryOver(previousValues.sizes), glows: carryOver(previousValues.glows), weights };
    const bulk = run.nodes.reduce((sum, node) => sum + (run.peakSizes[node] / run.maxSize) ** 1.5, 0);
    this.hubScale = 0.85 * Math.min(1, Math.sqrt(60 / (bulk || run.nodes.length)));
    this.measure();
    if (this.layout.extents === previousLayout.extents) return;
    // Activation that spreads from a source covers only a small part of a large, sparse network.
    const isLocal = run.data.hasFixedScale && !run.data.backbone && run.nodes.length > MAX_ANIMATED_NODES;
    if (isLocal && this.camera.width) this.camera.fitNodes(this.layout, run.nodesBySize.slice(0, LOCAL_NODE_COUNT));
    else this.camera.fitLayout(this.layout);
    this.camera.advance(1);
  }

  measure() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (size.width !== this.canvas.width || size.height !== this.canvas.height) Object.assign(this.canvas, size);
    this.camera.resize(this.layout, width, height, getRemSize());
  }

  #updateTargets() {
    const { run, snapshot, filters, previousRun, showsChanges } = this.store;
    this.filtered = applyFilters(run, snapshot, filters);
    this.changes = previousRun && showsChanges ? findChanges(run, snapshot, previousRun, filters) : null;
    this.targets = {
      sizes: snapshot.sizes.map((size, node) => snapshot.isPresent[node] && 0.24 + 0.76 * Math.sqrt((Math.abs(size) || 0) / run.maxSize)),
      glows: snapshot.activations.map((_, node) => run.getGlow(node, snapshot)),
      weights: snapshot.weights.map((weight) => weight || 0),
    };
    this.#updateFocus();
  }

  #updateFocus() {
    const { run, snapshot, filters, hoveredNode, selectedNode, matches } = this.store;
    const mainNode = selectedNode === NO_NODE ? hoveredNode : selectedNode;
    const centers = (matches.length && hoveredNode === NO_NODE ? matches : [mainNode]).filter((node) => snapshot.isPresent[node]);
    [this.focus, this.content] = [null, this.filtered];
    if (centers.length) {
      /** @type {Focus} */
      const focus = { centers: new Set(centers), nodes: new Map(centers.map((node) => [node, 1])), links: new Set() };
      for (const center of centers.length <= MAX_EXPANDED_MATCHES ? centers : []) {
        run.rankLinks(center, snapshot).forEach((link, rank) => {
          if (Math.abs(snapshot.weights[link]) < filters.minWeight) return;
          const neighbor = run.getOtherEnd(link, center);
          focus.links.add(link);
          if (!focus.nodes.has(neighbor)) focus.nodes.set(neighbor, 10 / (10 + rank));
        });
      }
      if (snapshot.isPresent[hoveredNode]) {
        focus.centers.add(hoveredNode);
        focus.nodes.set(hoveredNode, 1);
      }
      this.focus = focus;
      this.content = {
        nodes: [...new Set([...this.filtered.nodes, ...focus.nodes.keys()])],
        links: [...new Set([...this.filtered.links, ...focus.links])],
      };
    }
    this.requestDraw();
  }

  /** Fit the view to the selected node and its neighbours, or else to the whole network. */
  fitSelection() {
    const { run, snapshot, selectedNode } = this.store;
    this.measure();
    if (selectedNode === NO_NODE || !this.camera.width) this.camera.fitLayout(this.layout);
    else {
      const links = snapshot.degrees[selectedNode] ? run.rankLinks(selectedNode, snapshot) : run.linksByNode[selectedNode];
      this.camera.fitNodes(this.layout, [selectedNode, ...links.map((link) => run.getOtherEnd(link, selectedNode))]);
    }
    this.requestDraw();
  }

  /**
   * Return the drawn node at a pixel, or `NO_NODE`.
   * @param {number} x
   * @param {number} y
   * @param {number} tolerance The largest distance from the node's edge, in pixels.
   */
  findNodeAt(x, y, tolerance) {
    let [nearest, minDistance] = [NO_NODE, tolerance];
    for (const node of this.scene.nodes) {
      const distance = Math.hypot(this.camera.projectX(this.layout.x[node]) - x, this.camera.projectY(this.layout.y[node]) - y) - this.scene.radii[node];
      if (distance < minDistance) [nearest, minDistance] = [node, distance];
    }
    if (minDistance <= 0) return nearest;
    const label = this.scene.labels.find(({ left, right, top, bottom }) => x >= left && x <= right && y >= top && y <= bottom);
    return label?.node ?? nearest;
  }

  /** Draw the target state at once, without animation. */
  finishAnimation() {
    this.camera.advance(1);
    this.#advanceValues(1);
    this.draw();
  }

  requestDraw() {
    this.#isSceneStale = true;
    this.requestCameraDraw();
  }

  /** Request frames after a change of the camera only. */
  requestCameraDraw() {
    if (this.isAnimating) return;
    this.isAnimating = true;
    let [lastTime, lastMoveTime, lastPose] = [performance.now(), -Infinity, ""];
    const drawFrame = (/** @type {number} */ time) => {
      const fraction = REDUCED_MOTION.matches ? 1 : 1 - Math.exp(-Math.max(time - lastTime, 8) / TIME_CONSTANT_MS);
      const isCameraMoving = this.camera.advance(fraction);
      const isLarge = this.scene.nodes.length > MAX_ANIMATED_NODES;
      const areValuesChanging = this.#isSceneStale && this.#advanceValues(isLarge ? 1 : fraction);
      const pose = JSON.stringify(this.camera.pose);
      const hasMoved = pose !== lastPose;
      [lastTime, lastMoveTime, lastPose] = [time, hasMoved ? time : lastMoveTime, pose];
      // A large scene is moved as a bitmap, and drawn again when the camera has stopped.
      const usesBitmap = isLarge && !this.#isSceneStale && time - lastMoveTime < REDRAW_DELAY_MS;
      this.isAnimating = areValuesChanging || isCameraMoving || usesBitmap;
      if (this.isAnimating) requestAnimationFrame(drawFrame);
      else this.#onSettled();
      if (!usesBitmap) this.draw();
      else if (hasMoved) this.#drawBitmap();
      this.#isSceneStale = areValuesChanging;
    };
    requestAnimationFrame(drawFrame);
  }

  /** Draw the pixels of the last scene, transformed to the camera's pose. */
  #drawBitmap() {
    const { camera, canvas, context } = this;
    if (!this.#bitmap) {
      this.#bitmap = new OffscreenCanvas(canvas.width, canvas.height);
      this.#bitmap.getContext("2d", { alpha: false })?.drawImage(canvas, 0, 0);
    }
    const [left, top] = camera.unproject(0, 0, this.#scenePose);
    const scale = camera.pose.zoom / this.#scenePose.zoom;
    context.resetTransform();
    Object.assign(context, { globalAlpha: 1, fillStyle: this.theme.background });
    context.fillRect(0, 0, canvas.width, canvas.height);
    const [x, y] = [camera.projectX(left), camera.projectY(top)].map((value) => Math.round(value * devicePixelRatio));
    context.drawImage(this.#bitmap, x, y, canvas.width * scale, canvas.height * scale);
  }

  /**
   * Move each value `fraction` of the way to its target. Return whether any is still changing.
   * @param {number} fraction
   */
  #advanceValues(fraction) {
    let isChanging = false;
    for (const name of /** @type {const} */ (["sizes", "glows", "weights"])) {
      const [values, targets] = [this.animated[name], this.targets[name]];
      const tolerance = 0.02 * (name === "weights" ? this.store.run.sortedPeakWeights.at(-1) ?? 1 : 1);
      if (fraction === 1) values.set(targets);
      for (let i = 0; fraction < 1 && i < values.length; i++) {
        const difference = targets[i] - values[i];
        const isDistant = Math.abs(difference) > tolerance;
        values[i] = isDistant ? values[i] + difference * fraction : targets[i];
        isChanging ||= isDistant;
      }
    }
    return isChanging;
  }

  draw() {
    if (!this.camera.width || !this.canvas.clientWidth) return;
    this.scene = buildScene(this);
    this.#scenePose = this.camera.pose;
    this.#bitmap = null;
    paintCanvas(this.context, this.scene, this.theme, devicePixelRatio);
  }
}

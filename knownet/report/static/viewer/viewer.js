// The viewer of a run. It is mounted once on templates/viewer.html, and updated with new data.

import { bindCharts } from "./charts.js";
import { getDefaultColorBy } from "./colors.js";
import { bindDetails } from "./details.js";
import { bindDisplayMenu, bindLegend } from "./display.js";
import { getElement, getInput } from "./dom.js";
import { bindExport } from "./export.js";
import { getDefaultFilters } from "./filters.js";
import { bindGestures } from "./gestures.js";
import { bindHeader } from "./header.js";
import { Network } from "./network.js";
import { bindPanels } from "./panels.js";
import { bindPlayback } from "./playback.js";
import { bindRanking } from "./ranking.js";
import { Run } from "./run.js";
import { bindSearch } from "./search.js";
import { NO_NODE, Store } from "./store.js";
import { bindText } from "./text.js";
import { bindTooltip } from "./tooltip.js";

/** @import { PageData } from "./types.js" */
/**
 * @typedef {object} ViewerState
 * @property {number | null} step Null for the last step.
 * @property {string | null} selectedKey
 * @property {import("./camera.js").Pose} camera
 * @property {string} tab
 * @property {import("./filters.js").Filters} filters
 * @property {string} colorBy
 */

/**
 * Handle the elements that have `data-node` or `data-step`, wherever they are.
 * @param {Store} store
 * @param {HTMLElement} root
 */
function bindReferences(store, root) {
  const readIndex = (/** @type {Event} */ { target }, /** @type {string} */ name) =>
    Number((target instanceof Element && target.closest(`[${name}]`)?.getAttribute(name)) || NO_NODE);
  root.addEventListener("click", (event) => {
    const [node, step] = [readIndex(event, "data-node"), readIndex(event, "data-step")];
    const isSelectingText = event.target instanceof Element && event.target.closest("#text") && !getSelection()?.isCollapsed;
    if (isSelectingText) return;
    if (step >= 0 && (node === NO_NODE || !store.snapshot.isPresent[node])) store.setStep(step);
    if (node !== NO_NODE) store.selectNode(node);
  });
  for (const id of ["text", "landscape"]) {
    getElement(id).addEventListener("pointermove", (event) => event.pointerType !== "touch" && store.hoverNode(readIndex(event, "data-node")));
    getElement(id).addEventListener("pointerleave", () => store.hoverNode(NO_NODE));
  }
}

/**
 * @param {HTMLElement} root
 * @param {Run} run
 */
function bindComponents(root, run) {
  const store = new Store(run);
  const announceChange = () => void root.dispatchEvent(new Event("viewerchange"));
  const network = new Network(store, root, announceChange);
  for (const bind of [bindHeader, bindRanking, bindText, bindPanels, bindSearch, bindDetails, bindCharts]) bind(store);
  for (const bind of [bindGestures, bindDisplayMenu, bindLegend, bindExport]) bind(network);
  bindTooltip(store, root);
  bindReferences(store, root);
  // This follows bindDetails, since the panel changes the size of the canvas.
  store.subscribe(["selection"], () => network.fitSelection());
  store.subscribe(["step", "selection", "display", "tab"], announceChange);
  return { store, network, pause: bindPlayback(store, root) };
}

class Viewer {
  /** @type {ReturnType<typeof bindComponents> | null} Null before the first update. */
  components = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    root.hidden = true;
  }

  /**
   * Show `data`. Unless `reset` is true, nodes keep their positions, changes are highlighted, and
   * playback, zoom, selection, filters and the open tab stay. With `keepBaseline`, changes are
   * relative to the same earlier run as in the previous update, as during a slider drag.
   * @param {PageData} data
   */
  update(data, { reset = false, keepBaseline = false } = {}) {
    const run = new Run(data);
    const state = reset ? null : this.getState();
    this.root.hidden = false;
    const { store, network, pause } = (this.components ??= bindComponents(this.root, run));
    const previousRun = store.run;
    const hasDefaultFilters = JSON.stringify(store.filters) === JSON.stringify(getDefaultFilters(previousRun));
    const baseline = (keepBaseline && store.previousRun) || previousRun;
    Object.assign(store, { run, previousRun: state && baseline, hoveredNode: NO_NODE, matches: [] });
    if (!state) {
      pause();
      getInput("search").value = "";
    }
    this.#assignState({
      step: null,
      selectedKey: null,
      tab: data.opensOnGrid ? "grid" : "network",
      colorBy: getDefaultColorBy(run),
      ...state,
      filters: state && !hasDefaultFilters ? state.filters : getDefaultFilters(run),
    });
    network.loadRun(state !== null);
    store.emit("data", "tab", "display", "step", "highlight");
    if (!state) network.finishAnimation();
  }

  /** Hide the result, until the next update. */
  clear() {
    this.components?.pause();
    this.root.hidden = true;
  }

  /** @returns {ViewerState | null} Null before the first update. */
  getState() {
    if (!this.components) return null;
    const { store: { run, stepIndex, snapshot, selectedNode, tab, filters, colorBy }, network } = this.components;
    const step = stepIndex === run.data.steps.length - 1 ? null : snapshot.step;
    return { step, selectedKey: run.keys[selectedNode] ?? null, camera: { ...network.camera.target }, tab, filters: { ...filters }, colorBy };
  }

  /** @param {ViewerState | null} state A return value of `getState`. */
  setState(state) {
    if (!state || !this.components) return;
    const { store, network } = this.components;
    this.#assignState(state);
    store.emit("tab", "display", "step", "selection", "highlight");
    network.camera.target = { ...state.camera };
    network.camera.advance(1);
  }

  /** @param {Omit<ViewerState, "camera">} state */
  #assignState({ step, selectedKey, tab, filters, colorBy }) {
    if (!this.components) return;
    const { store } = this.components;
    const { run } = store;
    store.stepIndex = run.findStepIndex(step ?? Infinity);
    store.snapshot = run.getSnapshot(store.stepIndex);
    store.selectedNode = selectedKey === null ? NO_NODE : run.nodeByKey.get(selectedKey) ?? NO_NODE;
    store.tab = tab === "grid" && !run.data.opensOnGrid ? "network" : tab;
    store.filters = { ...filters };
    store.colorBy = run.columns.some(({ name }) => name === colorBy) ? colorBy : "";
  }
}

/**
 * Return the viewer for `root`, the element of templates/viewer.html. A page can have one.
 * @param {HTMLElement} root
 */
export const mountViewer = (root) => new Viewer(root);

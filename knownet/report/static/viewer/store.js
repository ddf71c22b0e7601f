// The state that all parts of the viewer share, and the events that announce its changes.

import { clamp } from "./arrays.js";
import { getDefaultFilters } from "./filters.js";

/** @import { Run } from "./run.js" */
/**
 * @typedef {"data" | "step" | "selection" | "highlight" | "display" | "tab" | "theme"} StoreEvent
 * "highlight" is a change of the hovered node or of the search matches.
 */

export const NO_NODE = -1;

export class Store {
  /** @type {Map<StoreEvent, (() => void)[]>} */
  #listeners = new Map();
  selectedNode = NO_NODE;
  hoveredNode = NO_NODE;
  /** @type {number[]} */
  matches = [];
  /** @type {Run | null} The run before the latest update, to compare with. */
  previousRun = null;
  showsChanges = true;
  tab = "network";
  colorBy = "";

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.stepIndex = run.data.steps.length - 1;
    this.snapshot = run.getSnapshot(this.stepIndex);
    this.filters = getDefaultFilters(run);
  }

  /**
   * Call `listener` once for each `emit` that has any of `events`.
   * @param {StoreEvent[]} events
   * @param {() => void} listener
   */
  subscribe(events, listener) {
    for (const event of events) this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), listener]);
  }

  /** @param {...StoreEvent} events */
  emit(...events) {
    for (const listener of new Set(events.flatMap((event) => this.#listeners.get(event) ?? []))) listener();
  }

  /** @param {number} stepIndex */
  setStepIndex(stepIndex) {
    this.stepIndex = clamp(stepIndex, 0, this.run.data.steps.length - 1);
    this.snapshot = this.run.getSnapshot(this.stepIndex);
    this.emit("step");
  }

  /** @param {number} step */
  setStep(step) {
    this.setStepIndex(this.run.findStepIndex(step));
  }

  /** @param {number} node */
  selectNode(node) {
    this.selectedNode = node;
    this.hoveredNode = NO_NODE;
    if (node !== NO_NODE && this.tab === "grid") this.setTab("network");
    this.emit("selection", "highlight");
  }

  /** @param {number} node */
  hoverNode(node) {
    if (node === this.hoveredNode) return;
    this.hoveredNode = node;
    this.emit("highlight");
  }

  /** @param {string} tab */
  setTab(tab) {
    this.tab = tab;
    this.emit("tab");
  }
}

// The menu of colours and filters, and the legend.

import { findExtent } from "./arrays.js";
import { getDefaultColorBy } from "./colors.js";
import { createElement, formatValue, getElement, getInput, getSelect } from "./dom.js";
import { findLastAtMost } from "./encoding.js";
import { getDefaultFilters } from "./filters.js";

/** @import { Network } from "./network.js" */

const NODE_COUNTS = [25, 50, 150, 400, 1000, 5000];
const LINK_COUNTS = [1, 2, 3, 5, 10];
const SLIDER_MAX = 100;

/**
 * Return up to `SLIDER_MAX + 1` thresholds from the distinct values of `sorted`, starting with 0.
 * @param {ArrayLike<number> & Iterable<number>} sorted
 */
function selectThresholds(sorted) {
  const distinct = [...new Set([0, ...sorted])];
  const length = Math.min(distinct.length, SLIDER_MAX + 1);
  return Array.from({ length }, (_, i) => distinct[Math.round((i * (distinct.length - 1)) / Math.max(length - 1, 1))]);
}

/** @param {Network} network */
export function bindDisplayMenu(network) {
  const { store } = network;
  const [colorSelect, nodeSelect, linkSelect] = ["color-by", "filter-nodes", "filter-links"].map(getSelect);
  const sliders = /** @type {const} */ ([["minWeight", "filter-weight"], ["minDegree", "filter-degree"]]);
  const thresholds = { minWeight: [0], minDegree: [0] };

  store.subscribe(["data"], () => {
    const { run } = store;
    colorSelect.replaceChildren(new Option(run.activation ? "activation now" : "one colour", ""), ...run.columns.map(({ name }) => new Option(name, name)));
    const nodeCounts = NODE_COUNTS.filter((count) => count < run.nodes.length || count === store.filters.maxNodes);
    nodeSelect.replaceChildren(...nodeCounts.map((count) => new Option(`largest ${formatValue(count)}`, String(count))), new Option("all", "0"));
    linkSelect.replaceChildren(...LINK_COUNTS.map((count) => new Option(`strongest ${count}`, String(count))), new Option("all", "0"));
    thresholds.minWeight = selectThresholds(run.sortedPeakWeights);
    const maxDegree = findExtent(run.linksByNode.map((links) => links.length))[1];
    thresholds.minDegree = [0, ...new Set(Array.from({ length: SLIDER_MAX }, (_, i) => Math.round(maxDegree ** (i / (SLIDER_MAX - 1)))))];
  });
  store.subscribe(["display"], () => {
    colorSelect.value = store.colorBy;
    nodeSelect.value = String(store.filters.maxNodes);
    linkSelect.value = String(store.filters.linksPerNode);
    getInput("show-changes").checked = store.showsChanges;
    for (const [name, id] of sliders) {
      const text = formatValue(store.filters[name]);
      getInput(id).max = String(thresholds[name].length - 1);
      Object.assign(getInput(id), { value: findLastAtMost(thresholds[name], store.filters[name]), ariaValueText: text });
      getElement(`${id}-value`).textContent = text;
    }
  });

  /**
   * @param {string} id
   * @param {(value: string) => void} applyValue
   */
  const bindControl = (id, applyValue) => getElement(id).addEventListener("input", () => {
    applyValue(getInput(id).value);
    store.emit("display");
  });
  bindControl("color-by", (value) => (store.colorBy = value));
  bindControl("filter-nodes", (value) => (store.filters.maxNodes = Number(value)));
  bindControl("filter-links", (value) => (store.filters.linksPerNode = Number(value)));
  bindControl("show-changes", () => (store.showsChanges = getInput("show-changes").checked));
  for (const [name, id] of sliders) bindControl(id, (value) => (store.filters[name] = thresholds[name][Number(value)]));
  getElement("filter-reset").addEventListener("click", () => {
    store.filters = getDefaultFilters(store.run);
    store.colorBy = getDefaultColorBy(store.run);
    network.loadRun(false);
    store.emit("display");
  });

  const menus = [getElement("filter-menu"), getElement("export-menu")];
  addEventListener("pointerdown", (event) => {
    for (const menu of menus) if (!event.composedPath().includes(menu)) menu.removeAttribute("open");
  });
  for (const menu of menus) {
    menu.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !menu.hasAttribute("open")) return;
      event.preventDefault();
      menu.removeAttribute("open");
      menu.querySelector("summary")?.focus();
    });
  }
}

/** @param {Network} network */
export function bindLegend(network) {
  const { store } = network;
  const createItem = (/** @type {string} */ className, /** @type {string} */ text) =>
    createElement("li", {}, createElement("i", { className }), text);

  store.subscribe(["step", "display"], () => {
    const { run, snapshot, filters } = store;
    const items = network.coloring.legend.map(({ colors, text }) => {
      const swatches = colors.map((color) => {
        const swatch = createElement("i", { className: "dot" });
        swatch.style.background = color;
        return swatch;
      });
      return createElement("li", {}, ...swatches, text);
    });
    if (run.data.workingMemory) items.unshift(createItem("dot ring", "in working memory"));
    if (run.activation) {
      items.unshift(run.data.hasFixedScale
        ? createItem("ramp", `activation, 0 to ${formatValue(run.maxActivation)} at every ${run.data.stepName}`)
        : createItem("dot active", "active now"));
    }
    items.push(createItem("dot", `size: ${run.data.nodes.sizeName}`), createItem("line", "width: weight"));
    if (run.negativeWeightCount) items.push(createItem("line negative", "inhibits"));
    const nodeCount = snapshot.isPresent.reduce((sum, isPresent) => sum + isPresent, 0);
    const linkCount = snapshot.weights.reduce((sum, weight) => sum + Number(!Number.isNaN(weight)), 0);
    const { nodes, links } = network.filtered;
    const counts = [];
    if (nodes.length < nodeCount) counts.push(`${formatValue(nodes.length)} of ${formatValue(nodeCount)} nodes`);
    if (links.length < linkCount) {
      const rule = filters.linksPerNode ? ` (each node’s strongest ${filters.linksPerNode})` : "";
      counts.push(`${formatValue(links.length)} of ${formatValue(linkCount)} links${run.sources.length < run.data.linkCount ? " in this page" : ""}${rule}`);
    }
    if (counts.length) items.push(createElement("li", {}, `drawn: ${counts.join(", ")}`));
    getElement("legend").replaceChildren(...items);
    getElement("changes-toggle").hidden = !store.previousRun;
  });
}

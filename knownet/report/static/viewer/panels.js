// The model's tables, grids and shaded texts, and the tabs of the main card.

import { createElement, formatValue, getElement } from "./dom.js";
import { findLastAtMost } from "./encoding.js";
import { getCell } from "./run.js";
import { createTable } from "./tables.js";

/** @import { Store } from "./store.js" */
/** @import { GridPanel, TextPanel } from "./types.js" */

const TABS = ["grid", "network", "nodes"];

/** @param {string} text */
const createHint = (text) => createElement("p", { className: "hint" }, text);

/** @param {[string, string]} ends */
const createScale = ([low, high]) => createElement("p", { className: "hint scale" }, `${low} `, createElement("i"), ` ${high}`);

/**
 * @param {GridPanel} grid
 * @param {number} step
 */
const findGridFrame = (grid, step) => Math.max(0, findLastAtMost(grid.steps, step));

/**
 * Return the elements of a heat map, and a function that shows the current step in it.
 * @param {Store} store
 * @param {GridPanel} grid
 */
function createGrid(store, grid) {
  const cellRows = grid.rows.map(() => grid.columns.map(() => createElement("td")));
  const table = createElement("table", { className: "heat" },
    createElement("tr", {}, createElement("th"), ...grid.columns.map((name) => createElement("th", { scope: "col" }, name))),
    ...grid.rows.map((name, i) => createElement("tr", {}, createElement("th", { scope: "row" }, name), ...cellRows[i])));
  const shape = JSON.stringify([grid.title, grid.rows, grid.columns]);
  const previous = store.previousRun?.data.panels
    .filter((panel) => panel.type === "grid")
    .find((panel) => JSON.stringify([panel.title, panel.rows, panel.columns]) === shape);
  const update = () => {
    const { step } = store.snapshot;
    const [values, texts] = [grid.values[findGridFrame(grid, step)], grid.texts[findGridFrame(grid, step)]];
    const previousTexts = (store.showsChanges && previous?.texts[findGridFrame(previous, step)]) || texts;
    cellRows.flat().forEach((cell, i) => {
      cell.textContent = texts[i];
      cell.classList.toggle("empty", values[i] === null);
      cell.classList.toggle("changed", texts[i] !== previousTexts[i]);
      cell.title = texts[i] === previousTexts[i] ? "" : `Last run: ${previousTexts[i]}`;
      cell.style.setProperty("--shade", String(values[i] ?? 0));
    });
  };
  return { elements: [createScale(grid.scale), createElement("div", { className: "heat-container" }, table)], update };
}

/** @param {TextPanel} panel */
function createShadedText({ passages, scale, isTruncated }) {
  const container = createElement("div", { className: "shaded", tabIndex: 0 });
  passages.forEach(({ paragraph, pieces, flag }, i) => {
    if (paragraph !== passages[i - 1]?.paragraph) container.append(createElement("p"));
    const nodes = pieces.map(([text, shade]) => {
      if (shade === null) return text;
      const span = createElement("span", {}, text);
      span.style.setProperty("--shade", String(shade));
      return span;
    });
    if (flag) {
      // A tooltip alone could not be reached by touch or keyboard.
      const explanation = createElement("small", { hidden: true }, ` ${flag} `);
      const button = createElement("button", { className: "link flag", title: flag, ariaLabel: flag }, "▲");
      button.addEventListener("click", () => explanation.toggleAttribute("hidden"));
      nodes.unshift(button, explanation);
    }
    container.lastElementChild?.append(...nodes, " ");
  });
  if (isTruncated) container.append(createHint("… The tables cover the rest of the text."));
  return [createScale(scale), container];
}

/** @param {Store} store */
export function bindPanels(store) {
  /** @type {(() => void)[]} */
  let gridUpdates = [];
  /** @type {Map<string, import("./tables.js").SortOrder>} By title, so that an update keeps them. */
  const sortOrders = new Map();
  /** @type {import("./tables.js").SortOrder} */
  const nodeOrder = {};
  let isNodeTableStale = true;

  store.subscribe(["data"], () => {
    const { panels, opensOnGrid } = store.run.data;
    const mainPanel = opensOnGrid ? panels.find(({ type }) => type === "grid") : undefined;
    const cards = [];
    [gridUpdates, isNodeTableStale] = [[], true];
    getElement("view-grid").replaceChildren();
    for (const panel of panels) {
      /** @type {HTMLElement[]} */
      const elements = [createHint(panel.help)];
      if (panel.type === "grid") {
        const grid = createGrid(store, panel);
        gridUpdates.push(grid.update);
        elements.push(...grid.elements);
      } else if (panel.type === "text") elements.push(...createShadedText(panel));
      else {
        const [includedCount, order] = [panel.columns[0]?.values.length ?? 0, sortOrders.get(panel.title) ?? {}];
        sortOrders.set(panel.title, order);
        if (includedCount < panel.rowCount) elements.push(createHint(`The first ${formatValue(includedCount)} of ${formatValue(panel.rowCount)} rows.`));
        elements.push(createTable(panel.columns, order));
      }
      if (panel === mainPanel) getElement("view-grid").append(...elements);
      else cards.push(createElement("section", { className: "card" }, createElement("h2", {}, panel.title), ...elements));
    }
    getElement("panels").replaceChildren(...cards);
    Object.assign(getElement("tab-grid"), { hidden: !mainPanel, textContent: mainPanel?.title ?? "" });
  });
  store.subscribe(["step", "display"], () => gridUpdates.forEach((update) => update()));

  store.subscribe(["tab"], () => {
    const { run } = store;
    for (const tab of TABS) {
      getElement(`view-${tab}`).hidden = tab !== store.tab;
      getElement(`tab-${tab}`).ariaPressed = String(tab === store.tab);
    }
    for (const id of ["filter-menu", "export-menu"]) getElement(id).hidden = store.tab !== "network";
    if (store.tab !== "nodes" || !isNodeTableStale) return;
    isNodeTableStale = false;
    const columns = run.columns.map((column) => ({ name: column.name, values: run.nodes.map((node) => getCell(column, node)) }));
    if (!nodeOrder.name) Object.assign(nodeOrder, { name: run.data.nodes.sizeName, isDescending: true });
    getElement("view-nodes").replaceChildren(
      createHint("Every node, with its values at the end. Select a heading to sort."),
      createTable([{ name: "node", values: run.labels }, ...columns], nodeOrder, true),
    );
  });
  for (const tab of TABS) getElement(`tab-${tab}`).addEventListener("click", () => store.setTab(tab));
}

// A table that sorts by any column, and adds rows on request.

import { createRange } from "./arrays.js";
import { createElement, formatValue } from "./dom.js";

/** @import { TableColumn } from "./types.js" */
/** @typedef {{ name?: string, isDescending?: boolean }} SortOrder The table updates it in place. */

const PAGE_SIZE = 200;
const MIN_PROSE_LENGTH = 30; // A column with longer texts has a minimum width, and wraps.
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** @param {number | string | null} value */
const isMissing = (value) => value === null || value === "" || Number.isNaN(value);

/**
 * @param {TableColumn[]} columns
 * @param {SortOrder} order
 * @param {boolean} hasNodeRows Whether row i is node i, so that the first cell selects it.
 */
export function createTable(columns, order, hasNodeRows = false) {
  const rowCount = columns[0]?.values.length ?? 0;
  const classNames = columns.map(({ values }) => {
    const cells = Array.from(values);
    if (!cells.some((value) => typeof value === "string")) return "number";
    return cells.some((value) => String(value).length > MIN_PROSE_LENGTH) ? "prose" : "";
  });
  const headers = columns.map(({ name }, i) => {
    const button = createElement("button", {}, name);
    button.addEventListener("click", () => {
      order.isDescending = order.name === name ? !order.isDescending : classNames[i] === "number";
      order.name = name;
      renderRows();
    });
    return createElement("th", { className: classNames[i], scope: "col" }, button);
  });
  const body = createElement("tbody");
  const moreButton = createElement("button", { className: "link" });
  let visibleCount = PAGE_SIZE;

  function renderRows() {
    const rows = createRange(rowCount);
    const values = columns.find(({ name }) => name === order.name)?.values;
    if (values) {
      rows.sort((i, j) => {
        const [a, b] = [values[i], values[j]];
        if (isMissing(a) || isMissing(b)) return Number(isMissing(a)) - Number(isMissing(b));
        return (order.isDescending ? -1 : 1) * (typeof a === "number" && typeof b === "number" ? a - b : COLLATOR.compare(String(a), String(b)));
      });
    }
    headers.forEach((header, i) => (header.ariaSort = columns[i].name !== order.name ? null : order.isDescending ? "descending" : "ascending"));
    body.replaceChildren(...rows.slice(0, visibleCount).map((row) => createElement("tr", {}, ...columns.map((column, i) => {
      const text = formatValue(column.values[row]);
      if (!hasNodeRows || i) return createElement("td", { className: classNames[i] }, text);
      const button = createElement("button", { className: "link" }, text);
      button.dataset.node = String(row);
      return createElement("td", { className: classNames[i] }, button);
    }))));
    Object.assign(moreButton, { hidden: rowCount <= visibleCount, textContent: `Show more of the ${formatValue(rowCount)} rows` });
  }

  moreButton.addEventListener("click", () => {
    visibleCount *= 2;
    renderRows();
  });
  renderRows();
  const head = createElement("thead", {}, createElement("tr", {}, ...headers));
  return createElement("div", { className: "scroll" }, createElement("table", { className: "data" }, head, body), moreButton);
}

// Creation of elements and formatting of values. Users' text only ever becomes a text node.

const SIGNIFICANT_FORMAT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const INTEGER_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {string} id */
export function getElement(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element with id "${id}"`);
  return element;
}

/** @param {string} id */
export const getInput = (id) => /** @type {HTMLInputElement} */ (getElement(id));

/** @param {string} id */
export const getSelect = (id) => /** @type {HTMLSelectElement} */ (getElement(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {Element | null} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function appendSvgElement(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  if (text) element.textContent = text;
  parent?.append(element);
  return element;
}

/**
 * Give `container` one button per item. Buttons are reused, so that playback keeps the focus.
 * @template Item
 * @param {HTMLElement} container
 * @param {Item[]} items
 * @param {(button: HTMLButtonElement, item: Item) => void} fillButton
 */
export function renderButtons(container, items, fillButton) {
  while (container.children.length > items.length) container.lastElementChild?.remove();
  items.forEach((item, i) => {
    const button = container.children[i] ?? container.appendChild(createElement("button"));
    fillButton(/** @type {HTMLButtonElement} */ (button), item);
  });
}

/**
 * Fill a description list.
 * @param {HTMLElement} list
 * @param {[string, string | number][]} entries
 */
export function renderValues(list, entries) {
  list.replaceChildren(...entries.map(([name, value]) =>
    createElement("div", {}, createElement("dt", {}, name), createElement("dd", {}, formatValue(value)))));
  return list;
}

/**
 * Set `text` unless the element has it, so that a live region announces only changes.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const getRemSize = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/**
 * @param {string} label
 * @param {number} maxLength
 */
export function truncateLabel(label, maxLength) {
  const line = label.replace(/\s+/g, " ");
  if (line.length <= maxLength) return line;
  return `${line.slice(0, maxLength).replace(/[,;:]? [^ ]*$/, "").toWellFormed()}…`;
}

/** @param {number | string | null} value */
export function formatValue(value) {
  if (typeof value === "string") return value;
  if (value === null || Number.isNaN(value)) return "–";
  const magnitude = Math.abs(value);
  if (magnitude && (magnitude < 1e-4 || magnitude >= 1e12)) return value.toExponential(1);
  return (magnitude >= 100 ? INTEGER_FORMAT : SIGNIFICANT_FORMAT).format(value || 0);
}

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// The text pane: what has been read, the current passage, and the active words.

import { createElement, getElement } from "./dom.js";
import { decodeArray } from "./encoding.js";

/** @import { Store } from "./store.js" */

// The pane holds this many characters on each side of the current passage; a whole book would be slow.
const WINDOW_CHARACTERS = 15_000;

/** @param {Store} store */
export function bindText(store) {
  const pane = getElement("text");
  /** @type {Map<number, { element: HTMLElement, nodes: number[] }>} By step, with the nodes that have no span. */
  let passages = new Map();
  /** @type {{ element: HTMLElement, node: number, step: number }[]} */
  let spans = [];

  /** @param {number} index */
  function createPassage(index) {
    const text = store.run.data.text?.passages[index] ?? "";
    const element = createElement("span", { className: "passage" });
    element.dataset.step = String(index + 1);
    const nodes = [];
    let offset = 0;
    for (const { start, end, node, step } of store.run.mentionsByPassage[index]) {
      if (start === end || start < offset) {
        nodes.push(node);
        continue;
      }
      const span = createElement("span", {}, text.slice(start, end));
      span.dataset.node = String(node);
      spans.push({ element: span, node, step });
      element.append(text.slice(offset, start), span);
      offset = end;
    }
    element.append(text.slice(offset));
    passages.set(index + 1, { element, nodes });
    return element;
  }

  function renderWindow() {
    const { text, stepName } = store.run.data;
    [passages, spans] = [new Map(), []];
    if (!text) return pane.replaceChildren();
    const center = Math.max(0, Math.min(store.snapshot.step, text.passages.length) - 1);
    let [start, end] = [center, center + 1];
    for (let length = 0; start > 0 && length < WINDOW_CHARACTERS; ) length += text.passages[--start].length + 20;
    for (let length = 0; end < text.passages.length && length < WINDOW_CHARACTERS; ) length += text.passages[end++].length + 20;
    const [paragraphs, headings] = [text.paragraphs, text.headings].map(decodeArray);
    const createLink = (/** @type {number} */ step, /** @type {string} */ label) => {
      const button = createElement("button", { className: "link" }, label);
      button.dataset.step = String(step);
      return button;
    };
    /** @type {HTMLElement[]} */
    const blocks = start ? [createLink(start, `Earlier ${stepName}s`)] : [];
    for (let i = start; i < end; i++) {
      if (i === start || paragraphs[i] !== paragraphs[i - 1]) blocks.push(createElement(headings[i] ? "h3" : "p"));
      blocks[blocks.length - 1].append(createPassage(i), " ");
    }
    if (end < text.passages.length) blocks.push(createLink(end + 1, `Later ${stepName}s`));
    pane.replaceChildren(...blocks);
  }

  function markMatches() {
    const nodes = new Set([...store.matches, store.hoveredNode, store.selectedNode]);
    for (const { element, node } of spans) element.classList.toggle("found", nodes.has(node));
    for (const passage of passages.values()) passage.element.classList.toggle("found", passage.nodes.includes(store.selectedNode));
  }

  function renderStep() {
    const { run, snapshot } = store;
    if (!passages.has(snapshot.step)) {
      renderWindow();
      markMatches();
    }
    for (const [step, { element, nodes }] of passages) {
      element.classList.toggle("current", step === snapshot.step);
      element.classList.toggle("unread", step > snapshot.step);
      element.classList.toggle("held", step <= snapshot.step && nodes.some((node) => snapshot.workingMemory.has(node)));
    }
    // Only a node's latest mention is highlighted, which shows how far back activation extends.
    const seenNodes = new Set();
    for (const { element, node, step } of spans.toReversed()) {
      const isLatest = step === snapshot.step || (step < snapshot.step && !seenNodes.has(node));
      if (isLatest) seenNodes.add(node);
      const glow = isLatest ? run.getGlow(node, snapshot) : 0;
      const level = glow ? glow.toFixed(2) : "";
      if (element.style.getPropertyValue("--glow") !== level) element.style.setProperty("--glow", level);
      element.classList.toggle("held", isLatest && snapshot.workingMemory.has(node));
    }
    scrollToCurrentPassage();
  }

  function scrollToCurrentPassage() {
    const current = passages.get(store.snapshot.step)?.element;
    if (!current) return;
    const top = current.offsetTop - pane.scrollTop;
    if (top < 0.1 * pane.clientHeight || top + current.offsetHeight > 0.85 * pane.clientHeight) {
      pane.scrollTop = current.offsetTop - Math.max(8, (pane.clientHeight - current.offsetHeight) / 2);
    }
  }

  store.subscribe(["data"], () => {
    pane.hidden = !store.run.data.text;
    passages = new Map();
  });
  store.subscribe(["step"], renderStep);
  store.subscribe(["highlight"], markMatches);
  new ResizeObserver(scrollToCurrentPassage).observe(pane);
}

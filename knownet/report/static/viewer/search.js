// Search among all nodes, drawn or not.

import { createElement, formatValue, getElement, getInput, setText, truncateLabel } from "./dom.js";

/** @import { Run } from "./run.js" */
/** @import { Store } from "./store.js" */

const MAX_SUGGESTIONS = 8;
const MAX_HIGHLIGHTED_MATCHES = 500;

/** @param {string} text */
const normalizeText = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();

/**
 * Return the names of each node: its label, its key and the words of the text that refer to it.
 * @param {Run} run
 */
function buildSearchIndex(run) {
  return run.nodes.map((node) => {
    const forms = (run.mentionsByNode.get(node) ?? []).map(({ step, start, end }) => run.data.text?.passages[step - 1].slice(start, end) ?? "");
    return [...new Set([run.labels[node], run.keys[node], ...forms])].map(normalizeText);
  });
}

/** @param {Store} store */
export function bindSearch(store) {
  const [input, listbox] = [getInput("search"), getElement("search-results")];
  /** @type {string[][] | null} */
  let searchIndex = null;
  /** @type {number[]} */
  let results = [];
  let activeIndex = 0;

  function renderResults() {
    const { run, snapshot } = store;
    listbox.hidden = !results.length || document.activeElement !== input;
    input.ariaExpanded = String(!listbox.hidden);
    input.setAttribute("aria-activedescendant", listbox.hidden ? "" : `search-result-${activeIndex}`);
    listbox.replaceChildren(...results.slice(0, MAX_SUGGESTIONS).map((node, i) => {
      const option = createElement("div", { id: `search-result-${i}`, role: "option", ariaSelected: String(i === activeIndex) }, truncateLabel(run.labels[node], 80));
      if (store.stepIndex < run.firstSteps[node]) option.append(" ", createElement("small", {}, `from ${run.data.stepName} ${formatValue(run.data.steps[run.firstSteps[node]])}`));
      option.addEventListener("click", () => selectResult(node));
      return option;
    }));
    const isAbsent = store.matches.every((node) => !snapshot.isPresent[node]);
    const status = results.length ? `${formatValue(results.length)} found${isAbsent ? ", not there yet" : ""}` : "No match";
    setText(getElement("found"), input.value.trim() ? status : "");
  }

  function search() {
    const query = normalizeText(input.value);
    const { run } = store;
    /** @type {number[][]} The nodes whose label is the query, another name is, starts with it, or contains it. */
    const groups = [[], [], [], []];
    for (const node of query ? run.nodesBySize : []) {
      const names = (searchIndex ??= buildSearchIndex(run))[node];
      if (!names.some((name) => name.includes(query))) continue;
      groups[names[0] === query ? 0 : names.includes(query) ? 1 : names.some((name) => name.startsWith(query)) ? 2 : 3].push(node);
    }
    results = groups.flat();
    store.matches = results.slice(0, groups[0].length + groups[1].length || MAX_HIGHLIGHTED_MATCHES);
    activeIndex = 0;
    renderResults();
  }

  /** @param {number} node */
  function selectResult(node) {
    input.value = "";
    search();
    if (!store.snapshot.isPresent[node]) store.setStepIndex(store.run.firstSteps[node]);
    store.selectNode(node);
    getElement("details").focus({ preventScroll: true });
  }

  input.addEventListener("input", () => {
    search();
    store.emit("highlight");
  });
  input.addEventListener("keydown", (event) => {
    const count = Math.min(results.length, MAX_SUGGESTIONS);
    if (!count || event.isComposing) return;
    if (event.key === "Enter") selectResult(results[activeIndex]);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      activeIndex = (activeIndex + (event.key === "ArrowDown" ? 1 : count - 1)) % count;
      renderResults();
    } else return;
    event.preventDefault();
  });
  input.addEventListener("focus", renderResults);
  input.addEventListener("blur", renderResults);
  listbox.addEventListener("mousedown", (event) => event.preventDefault()); // The input keeps the focus.
  store.subscribe(["data"], () => {
    searchIndex = null;
    search();
  });
  store.subscribe(["step"], renderResults);
}

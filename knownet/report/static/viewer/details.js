// The panel of the selected node: its values, curve, neighbours and occurrences in the text.

import { drawCurve } from "./charts.js";
import { capitalize, createElement, formatValue, getElement, getSelect, renderButtons, renderValues, setText, truncateLabel } from "./dom.js";
import { getCell } from "./run.js";
import { NO_NODE } from "./store.js";
import { listCurrentValues, listNeighbors, renderBars } from "./values.js";

/** @import { Mention, Run } from "./run.js" */
/** @import { Store } from "./store.js" */

const INITIAL_ROW_COUNT = 6;
const CONTEXT_CHARACTERS = 45;

/**
 * Return the node's curve for `measure`: activation, degree, or an attribute that changes.
 * @param {Run} run
 * @param {number} node
 * @param {string} measure
 */
function getCurve(run, node, measure) {
  if (measure === "activation" && run.activation) {
    const [values] = run.getActivationCurves([node]);
    return { steps: run.data.steps, values: values.fill(0, 0, run.firstSteps[node]) };
  }
  const series = run.series.get(measure);
  const links = run.linksByNode[node].filter((link) => run.getOtherEnd(link, node) !== node);
  const values = run.data.frames.map((_, frame) =>
    (series ? series.getValue(node, frame) : links.filter((link) => !Number.isNaN(run.weights.getValue(link, frame))).length));
  return { steps: run.data.frames, values };
}

/**
 * Return one mention per passage that has the node. A passage may be an excerpt, so for a word
 * the steps in which it is active count too.
 * @param {Run} run
 * @param {number} node
 */
function listOccurrences(run, node) {
  const mentions = new Map((run.mentionsByNode.get(node) ?? []).toReversed().map((mention) => [mention.step, mention]));
  if (run.data.text && !run.data.activatesUnreadNodes && !run.data.workingMemory) {
    run.getActivationCurves([node])[0].forEach((value, i) => {
      const step = run.data.steps[i];
      if (value && !mentions.has(step) && run.data.text?.passages[step - 1]) mentions.set(step, { step, start: -1, end: -1, node });
    });
  }
  return [...mentions.values()].sort((a, b) => a.step - b.step);
}

/**
 * @param {Run} run
 * @param {Mention} mention
 */
function createExcerpt(run, { step, start, end }) {
  const passage = run.data.text?.passages[step - 1] ?? "";
  const heading = createElement("small", {}, `${capitalize(run.data.stepName)} ${formatValue(step)}${start < 0 ? ", active" : ""}`);
  if (start === end) return [heading, truncateLabel(passage, 2 * CONTEXT_CHARACTERS)];
  const before = start > CONTEXT_CHARACTERS ? `…${passage.slice(start - CONTEXT_CHARACTERS, start).replace(/^\S*/, "")}` : passage.slice(0, start);
  return [heading, before, createElement("mark", {}, truncateLabel(passage.slice(start, end), 140)), truncateLabel(passage.slice(end), CONTEXT_CHARACTERS)];
}

/**
 * Return a description of the node's state at the current step, and a step to offer a link to.
 * @param {Store} store
 * @returns {[string, number | null]}
 */
function describeStatus({ run, snapshot, stepIndex, selectedNode: node }) {
  const { stepName, steps, frames, nodes } = run.data;
  const kind = run.columns.find(({ name }) => name === "kind");
  const reason = snapshot.workingMemory.get(node);
  const prefix = [run.keys[node] !== run.labels[node] && run.keys[node], kind && getCell(kind, node), nodes.tags[node]]
    .filter(Boolean).map((text) => `${text} · `).join("");
  const now = `${prefix}${prefix ? "at" : "At"} ${stepName} ${formatValue(snapshot.step)}`;
  if (stepIndex < run.firstSteps[node]) return [`${now}: not there yet`, steps[run.firstSteps[node]]];
  if (!snapshot.isPresent[node]) return [`${now}: no longer in the network`, steps[run.firstSteps[node]]];
  const firstFrameStep = frames[run.getFirstFrame(node)];
  if (snapshot.step < firstFrameStep) return [`${now}; its links are first recorded at ${stepName} ${formatValue(firstFrameStep)}`, firstFrameStep];
  const isFrameOlder = frames.length > 1 && frames[snapshot.frame] !== snapshot.step;
  return [`${now}${reason ? `: in working memory (${reason})` : ""}${isFrameOlder ? `; links as of ${stepName} ${formatValue(frames[snapshot.frame])}` : ""}`, null];
}

/** @param {Store} store */
export function bindDetails(store) {
  const [panel, chart, jumpButton, measureSelect] = [getElement("details"), getElement("details-chart"), getElement("details-jump"), getSelect("details-measure")];
  const rowCounts = { neighbors: INITIAL_ROW_COUNT, occurrences: INITIAL_ROW_COUNT };
  /** @type {Mention[]} */
  let occurrences = [];
  let [updateMarker, chartWidth] = [() => NaN, 0];

  function renderCurve() {
    if (store.selectedNode === NO_NODE || !measureSelect.value) return;
    const { run, previousRun, selectedNode } = store;
    const measure = measureSelect.value;
    const previousNode = previousRun?.nodeByKey.get(run.keys[selectedNode]);
    const previous = previousRun && previousNode !== undefined ? getCurve(previousRun, previousNode, measure) : undefined;
    chartWidth = chart.clientWidth;
    updateMarker = drawCurve(store, chart, getCurve(run, selectedNode, measure), { width: chartWidth, heightInRem: 6.4, label: `${measure} over the run`, previous });
    updateMarker();
  }

  function renderNode() {
    const { run, selectedNode: node } = store;
    if (node === NO_NODE && panel.contains(document.activeElement)) getElement("network-canvas").focus({ preventScroll: true });
    panel.hidden = node === NO_NODE;
    if (panel.hidden) return;
    setText(getElement("details-title"), truncateLabel(run.labels[node], 400));
    const hasFrames = run.data.frames.length > 1;
    const measures = [...new Set([...(run.activation ? ["activation"] : []), ...run.series.keys(), ...(hasFrames ? ["degree"] : [])])];
    const selectedMeasure = measures.includes(measureSelect.value) ? measureSelect.value : measures[0];
    measureSelect.replaceChildren(...measures.map((name) => new Option(`${capitalize(name)} over the run`, name, false, name === selectedMeasure)));
    getElement("details-curve").hidden = run.data.steps.length === 1 || !measures.length;
    renderValues(getElement("details-final"), run.columns.map((column) => [column.name, getCell(column, node)]));
    occurrences = listOccurrences(run, node);
    renderCurve();
    renderStep();
  }

  function renderStep() {
    const { run, snapshot, selectedNode: node } = store;
    if (node === NO_NODE) return;
    const [status, jumpStep] = describeStatus(store);
    getElement("details-status").textContent = status;
    Object.assign(jumpButton, { hidden: jumpStep === null, textContent: `Go to ${run.data.stepName} ${formatValue(jumpStep)}` });
    jumpButton.dataset.step = String(jumpStep);
    renderValues(getElement("details-values"), listCurrentValues(store, node));
    updateMarker();

    const neighbors = listNeighbors(store, node);
    getElement("details-neighbors-title").textContent = `Neighbours by weight (${formatValue(neighbors.length)})`;
    renderBars(getElement("details-neighbors"), neighbors.slice(0, rowCounts.neighbors), Math.abs(neighbors[0]?.value));
    getElement("details-more-neighbors").hidden = neighbors.length <= rowCounts.neighbors;

    Object.assign(getElement("details-occurrences-title"), { hidden: !occurrences.length, textContent: `In the text (${formatValue(occurrences.length)})` });
    renderButtons(getElement("details-occurrences"), occurrences.slice(0, rowCounts.occurrences), (button, mention) => {
      button.dataset.step = String(mention.step);
      button.ariaCurrent = mention.step === snapshot.step ? "step" : null;
      button.replaceChildren(...createExcerpt(run, mention));
    });
    getElement("details-more-occurrences").hidden = occurrences.length <= rowCounts.occurrences;
  }

  for (const name of /** @type {const} */ (["neighbors", "occurrences"])) {
    getElement(`details-more-${name}`).addEventListener("click", () => {
      rowCounts[name] *= 5;
      renderStep();
    });
  }
  getElement("details-close").addEventListener("click", () => store.selectNode(NO_NODE));
  measureSelect.addEventListener("input", renderCurve);
  new ResizeObserver(() => chart.clientWidth !== chartWidth && requestAnimationFrame(renderCurve)).observe(chart);
  store.subscribe(["selection"], () => {
    rowCounts.neighbors = rowCounts.occurrences = INITIAL_ROW_COUNT;
    const hadFocus = panel.contains(document.activeElement);
    renderNode();
    panel.scrollTop = 0;
    if (panel.hidden) return;
    if (hadFocus) panel.focus({ preventScroll: true });
    // In one column the panel is below the network, where it could open out of sight.
    const { top, bottom } = getElement("details-title").getBoundingClientRect();
    if (top < 0 || bottom > innerHeight - 2 * getElement("playback").offsetHeight) getElement("network").scrollIntoView();
  });
  store.subscribe(["data"], renderNode);
  store.subscribe(["step"], renderStep);
}

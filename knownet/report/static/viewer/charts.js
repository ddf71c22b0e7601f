// Curves over the steps, as SVG with a marker that follows playback.

import { findExtent } from "./arrays.js";
import { appendSvgElement, createElement, formatValue, getElement, getRemSize, truncateLabel } from "./dom.js";
import { decodeArray, findLastAtMost } from "./encoding.js";

/** @import { Store } from "./store.js" */
/** @typedef {{ steps: ArrayLike<number>, values: ArrayLike<number> & Iterable<number> }} Curve */

const RIDGE_COUNT = 28;

/**
 * Return round values that cover `low` to `high` in about `count` intervals.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @param {number} minInterval
 */
function computeTicks(low, high, count, minInterval) {
  const roughInterval = (high - low || Math.abs(high) || 1) / Math.max(count, 1);
  const power = 10 ** Math.floor(Math.log10(roughInterval));
  const interval = Math.max(minInterval, ([1, 2, 5].find((factor) => factor * power >= roughInterval) ?? 10) * power);
  const first = Math.floor(low / interval);
  return Array.from({ length: Math.max(2, Math.ceil(high / interval - 1e-6) - first + 1) }, (_, i) => (first + i) * interval);
}

/**
 * Replace the content of `container` with a drawing that has steps on its x axis. A click goes to a step.
 * @param {Store} store
 * @param {HTMLElement} container
 * @param {{ width: number, height: number, left: number, rem: number, label: string }} options
 */
function createStepAxis(store, container, { width, height, left, rem, label }) {
  const { steps } = store.run.data;
  const root = appendSvgElement(null, "svg", { width, height, role: "group", "aria-label": label });
  const [first, last] = [steps[0] - 0.5, steps[steps.length - 1] + 0.5];
  const [right, bottom] = [width - 0.7 * rem, height - 1.4 * rem];
  const getX = (/** @type {number} */ step) => left + ((step - first) / (last - first)) * (right - left);
  for (const step of computeTicks(first, last, (right - left) / (3.2 * rem), 1)) {
    if (step >= first && step <= last) appendSvgElement(root, "text", { x: getX(step), y: height - 3, "text-anchor": "middle" }, formatValue(step));
  }
  root.addEventListener("click", (event) => {
    const fraction = (event.clientX - root.getBoundingClientRect().left - left) / (right - left);
    if (fraction >= 0) store.setStep(Math.round(first + fraction * (last - first)));
  });
  container.replaceChildren(root);
  return { root, getX, right, bottom };
}

/**
 * Draw `curve`, and return a function that moves the marker and returns the current value.
 * @param {Store} store
 * @param {HTMLElement} container
 * @param {Curve} curve
 * @param {{ width: number, heightInRem: number, label: string, previous?: Curve }} options
 */
export function drawCurve(store, container, curve, { width, heightInRem, label, previous }) {
  const rem = getRemSize();
  const [low, high] = findExtent([0, ...findExtent(curve.values), ...findExtent(previous?.values ?? [])]);
  const ticks = computeTicks(low, high, 3, Array.from(curve.values).every(Number.isInteger) ? 1 : 0);
  const left = (0.7 + 0.48 * Math.max(3, ...ticks.map((tick) => formatValue(tick).length))) * rem;
  const { root, getX, right, bottom } = createStepAxis(store, container, { width, height: heightInRem * rem, left, rem, label });
  const getY = (/** @type {number} */ value) => bottom - ((value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0])) * (bottom - 0.7 * rem);
  for (const tick of ticks) {
    appendSvgElement(root, "line", { class: "gridline", x1: left, x2: right, y1: getY(tick), y2: getY(tick) });
    appendSvgElement(root, "text", { x: left - 6, y: getY(tick) + 4, "text-anchor": "end" }, formatValue(tick));
  }
  for (const [className, line] of /** @type {const} */ ([["curve previous", previous], ["curve", curve]])) {
    if (!line) continue;
    const points = Array.from(line.values).flatMap((value, i) =>
      (Number.isNaN(value) || getX(line.steps[i]) > right ? [] : `${getX(line.steps[i]).toFixed(1)},${getY(value).toFixed(1)}`));
    if (points.length) appendSvgElement(root, "path", { class: className, d: `M${points.join("L")}`, "stroke-width": points.length > 80 ? 1.4 : 2.4 });
  }
  const marker = appendSvgElement(root, "circle", { class: "marker", r: 4.5 });
  return () => {
    const index = findLastAtMost(curve.steps, store.snapshot.step);
    const value = curve.values[index] ?? NaN;
    marker.setAttribute("visibility", Number.isNaN(value) ? "hidden" : "visible");
    if (!Number.isNaN(value)) {
      marker.setAttribute("cx", String(getX(curve.steps[index])));
      marker.setAttribute("cy", String(getY(value)));
    }
    return value;
  };
}

/**
 * Call `draw` for new data and whenever the width of `container` changes.
 * @param {Store} store
 * @param {HTMLElement} container
 * @param {() => () => void} draw Returns the function that updates the drawing for a step.
 */
function bindDrawing(store, container, draw) {
  let [update, width] = [() => {}, 0];
  const redraw = () => {
    width = container.clientWidth;
    update = width ? draw() : () => {};
    update();
  };
  new ResizeObserver(() => width !== container.clientWidth && requestAnimationFrame(redraw)).observe(container);
  store.subscribe(["data"], redraw);
  store.subscribe(["step", "highlight"], () => update());
}

/**
 * Draw the activation of the most active nodes as one ridge each.
 * @param {Store} store
 */
function drawLandscape(store) {
  const { run } = store;
  const [container, rem] = [getElement("landscape"), getRemSize()];
  const totals = new Float64Array(run.nodes.length);
  run.activation?.columns.forEach((node, entry) => (totals[node] += run.activation?.values[entry] ?? 0));
  const nodes = run.nodes.filter((node) => totals[node]).sort((a, b) => totals[b] - totals[a]).slice(0, RIDGE_COUNT);
  if (!run.data.hasFixedScale) nodes.sort((a, b) => run.firstSteps[a] - run.firstSteps[b] || a - b);
  const curves = run.getActivationCurves(nodes);
  const peak = Math.max(...curves.map((curve) => findExtent(curve)[1]));
  getElement("landscape-help").textContent = `The ${nodes.length} most active nodes; the highest peak is ${formatValue(peak)}. `
    + `Select a name for its details, or a point in the chart to go to that ${run.data.stepName}.`;

  const width = container.clientWidth;
  const names = nodes.map((node) => truncateLabel(run.labels[node], Math.min(52, (0.85 * width) / rem)));
  const left = Math.min(0.48 * width, (0.54 * Math.max(0, ...names.map((name) => name.length)) + 1) * rem);
  const rowHeight = 1.4 * rem;
  const height = (names.length + 1.2) * rowHeight + 1.6 * rem;
  const { root, getX, right, bottom } = createStepAxis(store, container, { width, height, left, rem, label: "Activation landscape" });
  const nameElements = names.map((name, i) => {
    const y = (i + 2) * rowHeight;
    /** @type {Map<number, number>} Where several steps share three pixels, their maximum. */
    const maxima = new Map();
    run.data.steps.forEach((step, k) => {
      const x = 3 * Math.round(getX(step) / 3);
      maxima.set(x, Math.max(maxima.get(x) ?? 0, curves[i][k]));
    });
    const points = [...maxima].map(([x, value]) => `${x},${(y - (1.7 * rowHeight * value) / peak).toFixed(1)}`);
    appendSvgElement(root, "path", { class: "ridge", d: `M${left},${y}L${points.join("L")}L${right},${y}` });
    return appendSvgElement(root, "text", { class: "name", x: left - 8, y, "text-anchor": "end", "data-node": nodes[i] }, name);
  });
  const cursor = appendSvgElement(root, "line", { class: "cursor", y1: 0, y2: bottom });
  return () => {
    for (const name of ["x1", "x2"]) cursor.setAttribute(name, String(getX(store.snapshot.step)));
    nameElements.forEach((element, i) => element.classList.toggle("found", nodes[i] === store.selectedNode));
  };
}

/** @param {Store} store */
function drawMetrics(store) {
  const decodeCurve = (/** @type {{ steps: string, values: string }} */ chart) => ({ steps: decodeArray(chart.steps), values: decodeArray(chart.values) });
  const charts = store.run.data.charts
    .map((chart) => ({ ...chart, curve: decodeCurve(chart), output: createElement("output", { ariaLive: "off" }), container: createElement("div") }))
    .filter(({ curve }) => curve.steps.length);
  getElement("charts").replaceChildren(...charts.map(({ title, help, output, container }) =>
    createElement("figure", {}, createElement("figcaption", {}, createElement("span", {}, title), output), container, createElement("p", { className: "hint" }, help))));
  const width = charts[0]?.container.clientWidth;
  const markerUpdates = charts.map(({ title, curve, container }) => {
    const previous = store.previousRun?.data.charts.find((chart) => chart.title === title);
    return drawCurve(store, container, curve, { width, heightInRem: 8.5, label: title, previous: previous && decodeCurve(previous) });
  });
  return () => charts.forEach(({ output }, i) => (output.value = formatValue(markerUpdates[i]())));
}

/** @param {Store} store */
export function bindCharts(store) {
  store.subscribe(["data"], () => {
    const hasOneStep = store.run.data.steps.length === 1;
    getElement("landscape-card").hidden = hasOneStep || !store.run.maxActivation;
    getElement("charts-card").hidden = hasOneStep;
  });
  bindDrawing(store, getElement("landscape"), () => drawLandscape(store));
  bindDrawing(store, getElement("charts"), () => drawMetrics(store));
}

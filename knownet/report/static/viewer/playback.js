// The playback bar and the keyboard shortcuts of the page.

import { clamp } from "./arrays.js";
import { capitalize, formatValue, getElement, getInput, getSelect } from "./dom.js";
import { NO_NODE } from "./store.js";

/** @import { Store } from "./store.js" */

const PASSAGE_INTERVAL_MS = 1400;
const RUN_DURATION_MS = 20_000;
/** @type {Record<string, number>} A presenter's remote sends these keys. */
const STEP_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

/**
 * Return whether the focused element has its own use for `key`.
 * @param {Element} target
 * @param {string} key
 */
function isKeyReserved(target, key) {
  if (target.id === "slider") return false;
  if (key.startsWith("Page")) return target.matches("textarea, [type=range]") || (target.matches("select") && target.id !== "speed");
  return target.matches("input, textarea, select") || (key === " " && target.matches("button, summary"));
}

/**
 * Bind the controls, and return the function that pauses playback.
 * @param {Store} store
 * @param {HTMLElement} root
 */
export function bindPlayback(store, root) {
  const [slider, playButton] = [getInput("slider"), getElement("play")];
  const getLastIndex = () => store.run.data.steps.length - 1;
  let timer = 0;

  function pause() {
    clearTimeout(timer);
    timer = 0;
    playButton.textContent = "Play";
  }

  function scheduleStep() {
    const interval = store.run.data.text ? PASSAGE_INTERVAL_MS : clamp(RUN_DURATION_MS / getLastIndex(), 120, 900);
    playButton.textContent = "Pause";
    timer = setTimeout(() => {
      store.setStepIndex(store.stepIndex + 1);
      if (store.stepIndex < getLastIndex()) scheduleStep();
      else pause();
    }, interval / Number(getSelect("speed").value));
  }

  function togglePlayback() {
    if (timer || !getLastIndex()) return pause();
    if (store.stepIndex === getLastIndex()) store.setStepIndex(0);
    scheduleStep();
  }

  /** @param {number} stepIndex */
  function seek(stepIndex) {
    pause();
    store.setStepIndex(stepIndex);
  }

  slider.addEventListener("input", () => seek(Number(slider.value)));
  playButton.addEventListener("click", togglePlayback);
  getElement("back").addEventListener("click", () => seek(store.stepIndex - 1));
  getElement("forward").addEventListener("click", () => seek(store.stepIndex + 1));
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (root.hidden || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target instanceof Element && isKeyReserved(target, key)) return;
    if (key === " " && getLastIndex()) togglePlayback();
    else if (key in STEP_KEYS && getLastIndex()) seek(store.stepIndex + STEP_KEYS[key]);
    else if (key === "/") getElement("search").focus();
    else if (key === "Escape" && store.selectedNode !== NO_NODE) store.selectNode(NO_NODE);
    else return;
    event.preventDefault();
  });

  store.subscribe(["step"], () => {
    const { stepName, steps } = store.run.data;
    const position = `${capitalize(stepName)} ${formatValue(store.snapshot.step)} of ${formatValue(steps[getLastIndex()])}`;
    slider.max = String(getLastIndex());
    Object.assign(slider, { value: store.stepIndex, ariaValueText: position });
    getElement("position").textContent = position;
    getElement("playback").classList.toggle("single-step", !getLastIndex());
  });
  return pause;
}

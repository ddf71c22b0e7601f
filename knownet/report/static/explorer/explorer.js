// The explorer's page. The URL's fragment names the model, and the tab stores each model's
// settings. The form is always rendered from those, never restored by the browser.

import { createElement, getElement, getInput, getSelect } from "../viewer/dom.js";
import { RunQueue } from "./client.js";
import { formatParameter, ParameterControl } from "./controls.js";
import { bindInput, buildInputSpec, getInputGroup, renderInput } from "./input.js";
import { ResultPane } from "./result.js";
import { loadValue, saveValue } from "./storage.js";

/** @import { Config, Experiment, Gesture, RunResponse, Settings } from "./types.js" */

const TYPING_DELAY_MS = 500;
const DEFAULT_SEED = "1";

/** @type {Config} */
const config = JSON.parse(getElement("config").textContent);
const modelMenu = getSelect("model");
const seedField = getInput("seed");
const advanced = /** @type {HTMLDetailsElement} */ (getElement("advanced"));
const queue = new RunQueue();
const resultPane = new ResultPane();

let modelName = getModelName();
let model = config.models[modelName];
/** @type {Settings} */
let settings = { parameters: {}, seed: DEFAULT_SEED, source: "" };
/** @type {ParameterControl[]} */
let controls = [];
/** @type {RunResponse | undefined} */
let latestResponse;
let [gestureId, typingTimer, isDragging] = [0, 0, false];

function getModelName() {
  const name = location.hash.slice(1);
  return Object.hasOwn(config.models, name) ? name : Object.keys(config.models)[0];
}

/** Show the model that the URL names, with the settings that it last had in this tab. */
function openModel() {
  const previousGroup = getInputGroup(model);
  modelName = modelMenu.value = getModelName();
  model = config.models[modelName];
  // On its first visit, a model reads the user's input that the previous model was reading.
  const keepsSource = getInputGroup(model) === previousGroup && ["pasted", "file"].includes(settings.source);
  settings = loadValue(`settings:${modelName}`, { parameters: {}, seed: DEFAULT_SEED, source: keepsSource ? settings.source : "" });
  latestResponse = undefined;
  document.title = `${model.title} · knownet`;
  getElement("description").textContent = model.description;
  for (const { element } of controls) element.remove();
  controls = model.controls.map((control) => new ParameterControl(control, (value, gesture) =>
    updateSettings({ parameters: { ...settings.parameters, [control.name]: value } }, gesture)));
  getElement("experiments").replaceChildren(...model.experiments.map((experiment) =>
    createElement("button", { type: "button", onclick: () => runExperiment(experiment) }, experiment.question)));
  queue.cancel();
  resultPane.clear();
  updateSettings({ source: settings.source });
}

/** @param {Experiment} experiment */
function getExperimentSource(experiment) {
  return experiment.sample || (model.samples[0]?.name ?? "");
}

/** Return the experiment whose settings are the current ones, so that its explanation holds. */
function findActiveExperiment() {
  const { sample = "", beliefs = "" } = buildInputSpec(model, settings.source);
  const hasSampleBeliefs = beliefs === (model.samples.find(({ name }) => name === sample)?.beliefs ?? "");
  return model.experiments.find((experiment) =>
    hasSampleBeliefs && settings.seed === DEFAULT_SEED && sample === getExperimentSource(experiment)
    && JSON.stringify(settings.parameters) === JSON.stringify(experiment.parameters));
}

/**
 * Run the defaults and then `experiment`, so that the comparison shows its effect alone.
 * @param {Experiment} experiment
 */
function runExperiment(experiment) {
  const source = getExperimentSource(experiment);
  saveValue(`beliefs:${source}`, null);
  updateSettings({ parameters: {}, seed: DEFAULT_SEED, source }, "instant", () => updateSettings({ parameters: experiment.parameters }));
}

/**
 * Store and render the changed settings, and run them.
 * @param {Partial<Settings>} changes
 * @param {Gesture} gesture
 * @param {() => void} [onShown] Called once the run is shown, unless it was superseded.
 */
function updateSettings(changes, gesture = "instant", onShown) {
  if (gesture !== "drag" || !isDragging) gestureId++;
  isDragging = gesture === "drag";
  settings = { ...settings, ...changes };
  saveValue(`settings:${modelName}`, settings);
  if ("source" in changes) renderInput(model, settings.source);
  renderControls();
  resultPane.setBusy(true);
  clearTimeout(typingTimer);
  if (gesture === "typing") {
    queue.cancel();
    typingTimer = setTimeout(() => submitRun(), TYPING_DELAY_MS);
  } else submitRun(onShown);
}

/** @param {() => void} [onShown] */
function submitRun(onShown) {
  const { parameters, seed, source } = settings;
  const request = { model: modelName, parameters, seed, input: buildInputSpec(model, source) };
  const [explanation, runGestureId] = [findActiveExperiment()?.explanation ?? "", gestureId];
  queue.submit({
    request,
    onError: (error) => resultPane.showError(error),
    onResponse(response, isLatest) {
      resultPane.show({ request, response, gestureId: runGestureId }, model, explanation);
      if (!isLatest) return;
      latestResponse = response;
      renderControls();
      resultPane.setBusy(false);
      onShown?.();
    },
  });
}

/** Show the user's values, and otherwise the effective ones, which a preset may have changed. */
function renderControls() {
  for (const parameterControl of controls) {
    const { name, default: defaultValue } = parameterControl.control;
    const disabledReason = latestResponse?.disabledParameters[name] ?? "";
    const isChanged = name in settings.parameters && !disabledReason;
    const value = isChanged ? settings.parameters[name] : formatParameter(latestResponse ? latestResponse.parameters[name] : defaultValue);
    parameterControl.render(value, isChanged, disabledReason);
  }
  if (seedField.value !== settings.seed) seedField.value = settings.seed;
  const active = findActiveExperiment();
  model.experiments.forEach((experiment, index) => {
    getElement("experiments").children[index].ariaPressed = String(experiment === active);
  });
}

bindInput(
  config,
  () => ({ model, source: settings.source }),
  (source, gesture) => updateSettings({ source }, gesture),
  (error) => {
    queue.cancel();
    resultPane.showError(error);
  },
);
modelMenu.addEventListener("change", () => {
  history.pushState(null, "", `#${modelMenu.value}`);
  openModel();
});
addEventListener("popstate", openModel);
// A page that returns from the back-forward cache has lost its request.
addEventListener("pageshow", (event) => event.persisted && openModel());
seedField.addEventListener("input", () => updateSettings({ seed: seedField.value }, "typing"));
getElement("reset").addEventListener("click", () => {
  latestResponse = undefined;
  updateSettings({ parameters: {}, seed: DEFAULT_SEED });
});
getElement("form").addEventListener("change", () => (isDragging = false));
getElement("form").addEventListener("submit", (event) => event.preventDefault());
getElement("skip").addEventListener("click", () => getElement("result").focus());
getElement("toggle-settings").addEventListener("click", () => {
  const button = getElement("toggle-settings");
  const isExpanded = button.ariaExpanded !== "true";
  [button.ariaExpanded, button.textContent] = [String(isExpanded), isExpanded ? "Hide" : "Controls"];
});
const { dataset } = document.documentElement;
dataset.theme = loadValue("theme", "");
new MutationObserver(() => saveValue("theme", dataset.theme)).observe(document.documentElement, { attributeFilter: ["data-theme"] });
advanced.open = loadValue("isAdvancedOpen", false);
advanced.addEventListener("toggle", () => saveValue("isAdvancedOpen", advanced.open));
openModel();

// The input fields: a sample, pasted text or a file, with its language and the reader's beliefs.

import { getElement, getInput, getSelect } from "../viewer/dom.js";
import { uploadFile } from "./client.js";
import { loadValue, saveValue } from "./storage.js";

/** @import { Config, Gesture, InputSpec, Model } from "./types.js" */

const sourceMenu = getSelect("source");
const textField = /** @type {HTMLTextAreaElement} */ (getElement("pasted-text"));
const fileField = getInput("file");
const languageMenu = getSelect("language");
const beliefsField = /** @type {HTMLTextAreaElement} */ (getElement("beliefs"));

/**
 * Return the key of the user's own input. Models that read text share it.
 * @param {Model} model
 */
export function getInputGroup({ inputKind }) {
  return inputKind === "problems" || inputKind === null ? inputKind : "text";
}

/**
 * Return the stored input of `model`. A `source` without content is replaced by the first sample.
 * @param {Model} model
 * @param {string} source
 */
function loadInput(model, source) {
  const group = getInputGroup(model);
  const text = loadValue(`pasted:${group}`, "");
  const file = loadValue(`file:${group}`, { id: "", name: "" });
  const isOwn = (source === "pasted" && text.trim() !== "") || (source === "file" && file.id !== "");
  const sample = isOwn ? undefined : (model.samples.find(({ name }) => name === source) ?? model.samples[0]);
  const beliefsKey = `beliefs:${sample?.name ?? "own"}`;
  const takesBeliefs = model.inputKind === "propositions" && sample?.beliefs !== null;
  return {
    text, file, sample, beliefsKey, takesBeliefs,
    source: sample?.name ?? source,
    language: isOwn && group === "text" ? loadValue("language", "en") : "en",
    beliefs: takesBeliefs ? loadValue(beliefsKey, sample?.beliefs ?? "") : "",
  };
}

/**
 * @param {Model} model
 * @param {string} source
 * @returns {InputSpec}
 */
export function buildInputSpec(model, source) {
  if (!model.inputKind) return {};
  const { text, file, sample, language, beliefs } = loadInput(model, source);
  if (sample) return { sample: sample.name, beliefs };
  return source === "file" ? { upload: file.id, language, beliefs } : { text, language, beliefs };
}

/**
 * @param {Model} model
 * @param {string} source
 */
export function renderInput(model, source) {
  getElement("input").hidden = !model.inputKind;
  const input = loadInput(model, source);
  const options = model.samples.map(({ name, title }) => new Option(title, name));
  if (input.text.trim()) options.push(new Option("Your pasted text", "pasted"));
  if (input.file.id) options.push(new Option(`Your file: ${input.file.name}`, "file"));
  sourceMenu.replaceChildren(...options);
  sourceMenu.value = input.source;
  if (textField.value !== input.text) textField.value = input.text;
  textField.placeholder = model.inputHelp;
  getElement("language-field").hidden = getInputGroup(model) !== "text";
  languageMenu.value = loadValue("language", "en");
  getElement("beliefs-field").hidden = model.inputKind !== "propositions";
  if (beliefsField.value !== input.beliefs) beliefsField.value = input.beliefs;
  beliefsField.disabled = !input.takesBeliefs;
  beliefsField.placeholder = input.takesBeliefs
    ? "What the reader already believes, one sentence a line."
    : "This sample has its own. Choose prose to write some.";
}

/**
 * Store what the user enters, and report it.
 * @param {Config} config
 * @param {() => {model: Model, source: string}} getCurrent
 * @param {(source: string, gesture?: Gesture) => void} onChange
 * @param {(error: Error) => void} onError
 */
export function bindInput(config, getCurrent, onChange, onError) {
  sourceMenu.addEventListener("input", () => onChange(sourceMenu.value));
  textField.addEventListener("input", () => {
    getElement("storage-warning").hidden = saveValue(`pasted:${getInputGroup(getCurrent().model)}`, textField.value);
    onChange("pasted", "typing");
  });
  languageMenu.addEventListener("input", () => {
    saveValue("language", languageMenu.value);
    onChange(getCurrent().source);
  });
  beliefsField.addEventListener("input", () => {
    const { model, source } = getCurrent();
    saveValue(loadInput(model, source).beliefsKey, beliefsField.value);
    onChange(source, "typing");
  });
  getElement("choose-file").addEventListener("click", () => fileField.click());
  fileField.addEventListener("change", async () => {
    const [file, { model }] = [fileField.files?.[0], getCurrent()];
    if (!file) return;
    try {
      if (file.size > config.maxInputBytes) throw new Error(config.inputLimitMessage);
      saveValue(`file:${getInputGroup(model)}`, { id: await uploadFile(file), name: file.name });
      if (getCurrent().model === model) onChange("file");
    } catch (error) {
      onError(/** @type {Error} */ (error));
    }
    fileField.value = ""; // Choosing the same file again must fire a change event.
  });
}

// The controls of a model's parameters.

import { createElement, getElement } from "../viewer/dom.js";

/** @import { Control, Gesture } from "./types.js" */

/**
 * Return a parameter's value as the text of its field.
 * @param {unknown} value
 * @returns {string}
 */
export function formatParameter(value) {
  if (Array.isArray(value)) return value.map(formatParameter).join(":");
  if (typeof value === "number" && !Number.isInteger(value)) return String(Number(value.toPrecision(4)));
  return String(value ?? "");
}

/** A labelled field, with a slider if the parameter is a number. */
export class ParameterControl {
  /**
   * @param {Control} control
   * @param {(value: string, gesture: Gesture) => void} onInput
   */
  constructor(control, onInput) {
    const { name, label, symbol, help, kind, choices = [], isMain } = control;
    this.control = control;
    this.field = kind === "menu"
      ? createElement("select", {}, ...choices.map((choice) => new Option(choice)))
      : createElement("input", kind === "switch" ? { type: "checkbox" } : { className: "box", placeholder: "auto" });
    this.field.id = `parameter-${name}`;
    this.field.addEventListener("input", () => onInput(this.#readField(), this.field.matches(".box") ? "typing" : "instant"));

    // Error messages and the manual use the parameter's name, so a plain label is followed by it.
    this.helpText = new Text(help);
    const hint = createElement("p", { className: "hint", id: `help-${name}` }, this.helpText);
    if (isMain) hint.append(" ", createElement("var", {}, `(${name})`));
    const title = createElement("label", { htmlFor: this.field.id }, label);
    if (symbol && !isMain) title.append(" ", createElement("var", {}, symbol));
    const row = createElement("div", { className: "control-row" }, title, this.field);
    this.element = createElement("div", { className: "control" }, row, hint);

    const [min, max, step] = [control.min, control.max, control.step].map(String);
    const slider = kind === "slider" ? createElement("input", { type: "range", min, max, step, ariaLabel: label }) : null;
    if (slider) {
      slider.addEventListener("input", () => onInput(slider.value, "drag"));
      row.after(slider);
    }
    this.slider = slider;
    for (const input of [this.field, slider]) input?.setAttribute("aria-describedby", hint.id);
    getElement(isMain ? "main-controls" : "advanced-controls").append(this.element);
  }

  /**
   * @param {string} value
   * @param {boolean} isChanged Whether the user set the value.
   * @param {string} disabledReason Empty if the control is enabled.
   */
  render(value, isChanged, disabledReason) {
    const isDisabled = disabledReason !== "";
    this.helpText.data = disabledReason || this.control.help;
    if (this.field.type === "checkbox") this.field.checked = value === "true";
    else if (this.field.value !== value) this.field.value = value; // An assignment moves the caret.
    this.field.disabled = isDisabled;
    if (this.slider) {
      this.slider.disabled = isDisabled;
      if (Number.isFinite(parseFloat(value))) this.slider.value = String(parseFloat(value));
    }
    this.element.classList.toggle("changed", isChanged);
  }

  #readField() {
    return this.field.type === "checkbox" ? String(this.field.checked) : this.field.value;
  }
}

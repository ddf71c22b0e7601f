// The outcomes of the run that is shown, beside those of the last run.

import { createElement, getElement } from "../viewer/dom.js";
import { formatParameter } from "./controls.js";

/** @import { Control, Outcome, RunResponse } from "./types.js" */

const MAX_LISTED_CHANGES = 3;

/**
 * @param {RunResponse} run
 * @param {RunResponse | undefined} baseline
 * @param {Control[]} controls
 * @param {string} explanation The explanation of the active experiment, if there is one.
 */
export function renderComparison(run, baseline, controls, explanation) {
  getElement("comparison").hidden = false;
  getElement("outcomes").replaceChildren(...run.outcomes.map((outcome) =>
    createOutcome(outcome, baseline?.outcomes.find(({ label }) => label === outcome.label))));
  const changes = baseline ? describeChanges(run, baseline, controls) : "Move a slider, or pick a thing to try.";
  getElement("comparison-caption").replaceChildren(baseline || !explanation ? `${changes} ` : "", createElement("strong", {}, explanation));
}

/**
 * @param {Outcome} outcome
 * @param {Outcome | undefined} previous
 */
function createOutcome({ label, text, value, detail }, previous) {
  const isChanged = previous !== undefined && previous.text !== text;
  const arrow = value === null || typeof previous?.value !== "number" || value === previous.value ? "" : value > previous.value ? "▲ " : "▼ ";
  const comparison = isChanged ? `${arrow}was ${previous.text}` : previous ? "no change" : "";
  const className = `outcome${isChanged ? " changed" : ""}${value === null ? " categorical" : ""}`;
  return createElement("div", { className },
    createElement("dt", { title: label }, label),
    createElement("dd", { title: text }, createElement("strong", {}, text)),
    createElement("dd", { className: "detail", title: detail }, detail),
    createElement("dd", { className: "previous", title: comparison }, comparison));
}

/**
 * Return a sentence that lists the settings in which `run` differs from `baseline`.
 * @param {RunResponse} run
 * @param {RunResponse} baseline
 * @param {Control[]} controls
 */
function describeChanges(run, baseline, controls) {
  /** @param {unknown} value */
  const format = (value) => (typeof value === "boolean" ? (value ? "on" : "off") : formatParameter(value) || "auto");
  const changes = controls
    .map(({ name, label }) => [label, format(baseline.parameters[name]), format(run.parameters[name])])
    .concat([["seed", baseline.seed, run.seed]])
    .filter(([, before, after]) => before !== after)
    .map(([label, before, after]) => `${label} ${before} → ${after}`);
  const omitted = changes.splice(MAX_LISTED_CHANGES);
  if (omitted.length) changes.push(`${omitted.length} more`);
  return changes.length ? `Since the last run: ${changes.join(", ")}.` : "Compared with the last run.";
}

// The run that is shown: its viewer, outcomes, notes and downloads, or an error in their place.

import { createElement, getElement } from "../viewer/dom.js";
import { mountViewer } from "../viewer/viewer.js";
import { downloadFile } from "./client.js";
import { renderComparison } from "./comparison.js";
import { loadValue, saveValue } from "./storage.js";

/** @import { Model, RunRequest, RunResponse } from "./types.js" */

/**
 * @typedef {object} Run
 * @property {RunRequest} request
 * @property {RunResponse} response
 * @property {number} gestureId Runs of one slider drag share it, and have the same baseline.
 */

/**
 * Return whether two requests read the same text, whatever the reader's beliefs.
 * @param {RunRequest} a
 * @param {RunRequest} b
 */
function hasSameInput(a, b) {
  const fields = /** @type {const} */ (["upload", "text", "sample", "language"]);
  return a.model === b.model && fields.every((field) => a.input[field] === b.input[field]);
}

export class ResultPane {
  #viewer = mountViewer(getElement("viewer"));
  /** @type {Run | undefined} The latest successful run of the current model. */
  #latest;
  /** @type {Run | undefined} */
  #baseline;
  #isShown = false;
  #downloadController = new AbortController();

  constructor() {
    getElement("viewer").addEventListener("viewerchange", () => this.#saveView());
    for (const button of getElement("downloads").querySelectorAll("button")) {
      button.addEventListener("click", () => this.#download(button.value));
    }
    this.clear();
  }

  /** @param {boolean} isBusy */
  setBusy(isBusy) {
    getElement("result").ariaBusy = String(isBusy);
  }

  /**
   * @param {Run} run
   * @param {Model} model
   * @param {string} explanation
   */
  show(run, model, explanation) {
    const { request, response } = run;
    const previous = this.#latest;
    const isComparable = previous !== undefined && hasSameInput(previous.request, request);
    const keepBaseline = isComparable && previous.gestureId === run.gestureId && this.#baseline !== undefined;
    if (!keepBaseline) this.#baseline = isComparable ? previous : undefined;
    // The view is restored after a reload, a return to the model or an error, but not for a new input.
    const savedView = !this.#isShown && (isComparable || !previous) ? loadValue(`view:${request.model}`, null) : null;
    const reset = !isComparable || !this.#isShown;

    this.#isShown = false; // The viewer's change events are ignored until it is restored.
    getElement("error").textContent = "";
    renderComparison(response, this.#baseline?.response, model.controls, explanation);
    this.#viewer.update(response.page, { reset, keepBaseline });
    if (savedView) this.#viewer.setState(savedView);
    for (const [id, notes] of Object.entries({ "input-notes": response.inputNotes, "run-notes": response.notes })) {
      getElement(id).replaceChildren(...notes.map((note) => createElement("li", {}, note)));
    }
    getElement("downloads").hidden = false;
    [this.#latest, this.#isShown] = [run, true];
    this.#saveView();
  }

  /** @param {Error} error */
  showError(error) {
    this.#hide();
    this.setBusy(false);
    getElement("error").textContent = error.message;
  }

  /** Remove the run, and forget it as a baseline. */
  clear() {
    this.#hide();
    this.#latest = this.#baseline = undefined;
  }

  #hide() {
    this.#saveView();
    this.#isShown = false;
    this.#viewer.clear();
    this.#downloadController.abort();
    this.#downloadController = new AbortController();
    for (const id of ["comparison", "downloads"]) getElement(id).hidden = true;
    for (const id of ["error", "input-notes", "run-notes", "download-status"]) getElement(id).replaceChildren();
  }

  #saveView() {
    if (this.#isShown && this.#latest) saveValue(`view:${this.#latest.request.model}`, this.#viewer.getState());
  }

  /** @param {string} filename */
  async #download(filename) {
    if (!this.#latest) return;
    const [{ request, response }, { signal }] = [this.#latest, this.#downloadController];
    const status = getElement("download-status");
    status.textContent = `Preparing ${filename}…`;
    try {
      await downloadFile({ ...request, seed: response.seed }, filename, signal);
      status.textContent = "";
    } catch (error) {
      if (!signal.aborted) status.textContent = /** @type {Error} */ (error).message;
    }
  }
}

// Requests to the explorer's server.

/** @import { RunRequest, RunResponse } from "./types.js" */

// A superseded run that takes longer than this is aborted. A quicker one is still shown, so that
// the picture follows a slider that is being dragged.
const MAX_SUPERSEDED_MS = 500;

/**
 * Post a file or JSON. Throw an error with the server's message if the request fails.
 * @param {string} path
 * @param {object} content
 * @param {AbortSignal} [signal]
 */
async function post(path, content, signal) {
  const isFile = content instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const body = isFile ? content : JSON.stringify(content, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  const response = await fetch(path, { method: "POST", headers, body, signal }).catch((cause) => {
    throw new Error("The explorer has stopped. Start it again with: knownet explore", { cause });
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: "The run failed; the terminal says why." }));
  throw new Error(error);
}

/**
 * Upload `file`, and return its id.
 * @param {File} file
 * @returns {Promise<string>}
 */
export async function uploadFile(file) {
  const response = await post(`upload?${new URLSearchParams({ name: file.name })}`, file);
  return (await response.json()).id;
}

/**
 * Save the file `filename` of the run that `request` describes.
 * @param {RunRequest} request
 * @param {string} filename
 * @param {AbortSignal} signal
 */
export async function downloadFile(request, filename, signal) {
  const response = await post("download", { ...request, filename }, signal);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @typedef {object} Job
 * @property {RunRequest} request
 * @property {(response: RunResponse, isLatest: boolean) => void} onResponse
 * @property {(error: Error) => void} onError Not called for a superseded job.
 */

/** Keeps one run in flight, and queues only the latest job after it. */
export class RunQueue {
  /** @type {Job | null} */
  #pendingJob = null;
  /** @type {{controller: AbortController, startTime: number} | null} */
  #active = null;

  /** @param {Job} job */
  submit(job) {
    this.#pendingJob = job;
    if (!this.#active) {
      void this.#drain();
      return;
    }
    const { controller, startTime } = this.#active;
    setTimeout(() => controller.abort(), startTime + MAX_SUPERSEDED_MS - performance.now());
  }

  /** Drop the queued job, and abort the active one, which stops it on the server. */
  cancel() {
    this.#pendingJob = null;
    this.#active?.controller.abort();
  }

  async #drain() {
    while (this.#pendingJob) {
      const [job, controller] = [this.#pendingJob, new AbortController()];
      this.#pendingJob = null;
      this.#active = { controller, startTime: performance.now() };
      try {
        const response = await (await post("run", job.request, controller.signal)).json();
        if (!controller.signal.aborted) job.onResponse(response, !this.#pendingJob);
      } catch (error) {
        if (!controller.signal.aborted && !this.#pendingJob) job.onError(/** @type {Error} */ (error));
      }
    }
    this.#active = null;
  }
}

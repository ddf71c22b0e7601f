// The title, the opening sentences, the notes and the theme switch.

import { getElement, renderValues } from "./dom.js";

/** @import { Store } from "./store.js" */

/** @param {Store} store */
export function bindHeader(store) {
  store.subscribe(["data"], () => {
    const { title, subtitle, summary, notes, stepName, steps, nodeCount, linkCount } = store.run.data;
    Object.assign(getElement("viewer-title"), { textContent: title, title });
    getElement("viewer-subtitle").textContent = subtitle;
    getElement("summary").textContent = summary.join(" ");
    getElement("viewer-notes").textContent = notes.join(" ");
    /** @type {[string, number][]} */
    const counts = [[stepName, steps[steps.length - 1]], ["node", nodeCount], ["link", linkCount]];
    renderValues(getElement("viewer-figures"), counts.map(([noun, count]) => [count === 1 ? noun : `${noun}s`, count]));
  });

  const [button, { dataset }] = [getElement("theme"), document.documentElement];
  const darkPreference = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : darkPreference.matches);
  const applyTheme = () => {
    button.ariaPressed = String(isDark());
    store.emit("theme");
  };
  button.ariaPressed = String(isDark());
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    applyTheme();
  });
  darkPreference.addEventListener("change", applyTheme);
  matchMedia("print").addEventListener("change", applyTheme);
}

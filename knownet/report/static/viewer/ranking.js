// The list beside the network: the content of working memory, or else the most active nodes.

import { formatValue, getElement, renderValues } from "./dom.js";
import { renderBars } from "./values.js";

/** @import { Store } from "./store.js" */

const MAX_RANKED_NODES = 25;

/** @param {Store} store */
export function bindRanking(store) {
  const card = getElement("ranking");
  store.subscribe(["data"], () => {
    const { data, activation } = store.run;
    card.hidden = !data.workingMemory && (!activation || data.text !== null);
    getElement("sidebar").hidden = card.hidden && !data.text;
    renderValues(getElement("run-settings"), data.settings).hidden = !data.settings.length;
  });
  store.subscribe(["step"], () => {
    if (card.hidden) return;
    const { run, snapshot: { step, activations, activationScale, workingMemory } } = store;
    const hasWorkingMemory = run.data.workingMemory !== null;
    const nodes = (hasWorkingMemory ? [...workingMemory.keys()] : run.nodes.filter((node) => activations[node]))
      .sort((a, b) => activations[b] - activations[a])
      .slice(0, hasWorkingMemory ? Infinity : MAX_RANKED_NODES);
    getElement("ranking-title").textContent = `${hasWorkingMemory ? "In working memory" : "Most active"} at ${run.data.stepName} ${formatValue(step)}`;
    renderBars(getElement("ranking-rows"), nodes.map((node) => ({
      node, text: run.labels[node], value: Number(activations[node].toFixed(4)) || (hasWorkingMemory ? 0 : activations[node]),
      note: [run.data.nodes.tags[node], workingMemory.get(node)].filter(Boolean).join(", "),
    })), activationScale);
  });
}

// The current values of the node under the mouse.

import { clamp } from "./arrays.js";
import { createElement, formatValue, getElement, renderValues, truncateLabel } from "./dom.js";
import { NO_NODE } from "./store.js";
import { listCurrentValues } from "./values.js";

/** @import { Store } from "./store.js" */

const POINTER_OFFSET = 18;

/**
 * @param {Store} store
 * @param {HTMLElement} root
 */
export function bindTooltip(store, root) {
  const tooltip = getElement("tip");
  let pointer = { x: 0, y: 0 };

  function positionTooltip() {
    if (tooltip.hidden) return;
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const fitsRight = pointer.x + POINTER_OFFSET + width < innerWidth;
    tooltip.style.left = `${Math.max(0, pointer.x + (fitsRight ? POINTER_OFFSET : -POINTER_OFFSET - width))}px`;
    tooltip.style.top = `${clamp(pointer.y + POINTER_OFFSET, 0, innerHeight - height - 8)}px`;
  }

  root.addEventListener("pointermove", (event) => {
    pointer = { x: event.clientX, y: event.clientY };
    positionTooltip();
  }, { capture: true });
  store.subscribe(["highlight", "step"], () => {
    const { run, snapshot, hoveredNode: node } = store;
    tooltip.hidden = node === NO_NODE;
    if (tooltip.hidden) return;
    tooltip.replaceChildren(
      createElement("b", {}, truncateLabel(run.labels[node], 240)),
      createElement("small", {}, `${snapshot.isPresent[node] ? "At" : "Not in the network at"} ${run.data.stepName} ${formatValue(snapshot.step)}`),
      renderValues(createElement("dl", { className: "values" }), listCurrentValues(store, node)),
    );
    positionTooltip();
  });
}

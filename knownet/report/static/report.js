// The entry point of a saved page. The viewer is a global, for scripts and the browser's console.

import { getElement } from "./viewer/dom.js";
import { mountViewer } from "./viewer/viewer.js";

const viewer = mountViewer(getElement("viewer"));
viewer.update(JSON.parse(getElement("data").textContent));
Object.assign(globalThis, { viewer });

// Mouse, touch and keyboard input on the canvas.

import { getElement } from "./dom.js";
import { NO_NODE } from "./store.js";

/** @import { Network } from "./network.js" */

const ZOOM_STEP = 1.5;
const KEYBOARD_PAN_PIXELS = 60;
/** @type {Record<string, [number, number]>} */
const PAN_DIRECTIONS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Return the distance in pixels within which a pointer hits a node, and a press is not a drag.
 * @param {PointerEvent} event
 */
const getTolerance = (event) => (event.pointerType === "touch" ? 14 : 5);

/**
 * Select, drag, pan and pinch. One finger that moves vertically scrolls the page, unless it
 * starts on the selected node.
 * @param {Network} network
 */
function bindPointer(network) {
  const { canvas, camera, store } = network;
  /** @type {Map<number, { x: number, y: number }>} */
  const pointers = new Map();
  let [pressedNode, draggedNode, isDragging] = [NO_NODE, NO_NODE, false];

  const getPoint = (/** @type {PointerEvent} */ event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const measurePointers = () => {
    const [a, b = a] = pointers.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, distance: Math.hypot(a.x - b.x, a.y - b.y) };
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const point = getPoint(event);
    pointers.set(event.pointerId, point);
    canvas.setPointerCapture(event.pointerId);
    isDragging = pointers.size > 1;
    pressedNode = isDragging ? NO_NODE : network.findNodeAt(point.x, point.y, getTolerance(event));
    // On a touch screen or in a crowd, most presses hit some node, although the user means to pan.
    const isDraggable = pressedNode === store.selectedNode || (event.pointerType !== "touch" && network.scene.radii[pressedNode] > 3);
    draggedNode = isDraggable ? pressedNode : NO_NODE;
  });
  canvas.addEventListener("pointermove", (event) => {
    const [point, lastPoint] = [getPoint(event), pointers.get(event.pointerId)];
    if (!lastPoint) {
      store.hoverNode(network.findNodeAt(point.x, point.y, getTolerance(event)));
      canvas.style.cursor = store.hoveredNode === NO_NODE ? "" : "pointer";
      return;
    }
    isDragging ||= Math.hypot(point.x - lastPoint.x, point.y - lastPoint.y) > getTolerance(event);
    if (!isDragging) return;
    store.hoverNode(NO_NODE);
    const before = measurePointers();
    pointers.set(event.pointerId, point);
    const after = measurePointers();
    if (draggedNode === NO_NODE) {
      camera.panBy(after.x - before.x, after.y - before.y);
      if (before.distance && after.distance) camera.zoomBy(after.distance / before.distance, after.x, after.y);
      camera.advance(1);
      network.requestCameraDraw();
    } else {
      [network.layout.x[draggedNode], network.layout.y[draggedNode]] = camera.unproject(point.x, point.y);
      network.requestDraw();
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    const isClick = pointers.delete(event.pointerId) && !isDragging;
    if (isClick && pressedNode !== store.selectedNode) store.selectNode(pressedNode);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => store.hoverNode(NO_NODE));
  canvas.addEventListener("touchmove", (event) => {
    if (event.cancelable && (event.touches.length > 1 || draggedNode !== NO_NODE)) event.preventDefault();
  }, { passive: false });
  store.subscribe(["data"], () => (pressedNode = draggedNode = NO_NODE));
}

/** @param {Network} network */
export function bindGestures(network) {
  const { canvas, camera, store } = network;
  const zoom = (/** @type {Parameters<typeof camera.zoomBy>} */ ...parameters) => {
    camera.zoomBy(...parameters);
    network.requestCameraDraw();
  };
  const fit = () => {
    camera.fitLayout(network.layout);
    network.requestCameraDraw();
  };
  bindPointer(network);
  getElement("zoom-in").addEventListener("click", () => zoom(ZOOM_STEP));
  getElement("zoom-out").addEventListener("click", () => zoom(1 / ZOOM_STEP));
  getElement("fit").addEventListener("click", fit);
  canvas.addEventListener("dblclick", (event) => {
    if (store.selectedNode === NO_NODE) zoom(2, event.offsetX, event.offsetY);
  });
  canvas.addEventListener("wheel", (event) => {
    if (event.deltaY > 0 && camera.target.zoom <= 1 && !event.ctrlKey) return; // The page scrolls.
    event.preventDefault();
    const factor = Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.006 : 0.002));
    if (factor < 1 && camera.target.zoom * factor <= 1) fit();
    else zoom(factor, event.offsetX, event.offsetY);
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.shiftKey && event.key in PAN_DIRECTIONS) {
      const [x, y] = PAN_DIRECTIONS[event.key];
      camera.panBy(x * KEYBOARD_PAN_PIXELS, y * KEYBOARD_PAN_PIXELS);
      network.requestCameraDraw();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const { nodes } = network.filtered;
      const index = nodes.indexOf(store.selectedNode);
      store.selectNode(nodes.at(event.key === "ArrowDown" ? (index + 1) % nodes.length : Math.max(index, 0) - 1) ?? NO_NODE);
    } else if (event.key === "+" || event.key === "=") zoom(ZOOM_STEP);
    else if (event.key === "-") zoom(1 / ZOOM_STEP);
    else if (event.key === "0") fit();
    else return;
    event.preventDefault();
  });
}

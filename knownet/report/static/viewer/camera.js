// The mapping from layout coordinates to pixels.

import { clamp, findExtent } from "./arrays.js";

/** @import { Layout } from "./layout.js" */
/** @typedef {{ x: number, y: number, zoom: number }} Pose The layout point at the centre, and the zoom. */

const [MIN_ZOOM, MAX_ZOOM] = [0.5, 60];
const MAX_ASPECT_DISTORTION = 1.5;

export class Camera {
  width = 0;
  height = 0;
  rem = 16;
  /** Pixels per layout unit on each axis, at a zoom of 1. */
  scales = [1, 1];
  /** @type {Pose} */
  pose = { x: 0, y: 0, zoom: 1 };
  /** @type {Pose} The pose that `advance` approaches. */
  target = { ...this.pose };

  /**
   * Set the scales with which all of `layout` fits a canvas of the given size.
   * @param {Layout} layout
   * @param {number} width
   * @param {number} height
   * @param {number} rem
   */
  resize(layout, width, height, rem) {
    Object.assign(this, { width, height, rem });
    const available = [width - Math.min(8 * rem, width / 5), height - Math.min(4 * rem, height / 7)];
    const scales = layout.extents.map(([low, high], i) => Math.min(available[i] / (high - low || 1), 0.14 * rem));
    this.scales = scales.map((scale) => Math.min(scale, MAX_ASPECT_DISTORTION * Math.min(...scales)));
  }

  /** @param {number} x */
  projectX(x) {
    return this.width / 2 + (x - this.pose.x) * this.scales[0] * this.pose.zoom;
  }

  /** @param {number} y */
  projectY(y) {
    return this.height / 2 + (y - this.pose.y) * this.scales[1] * this.pose.zoom;
  }

  /**
   * Return the layout coordinates of a pixel.
   * @param {number} x
   * @param {number} y
   */
  unproject(x, y, pose = this.pose) {
    return [pose.x + (x - this.width / 2) / (this.scales[0] * pose.zoom), pose.y + (y - this.height / 2) / (this.scales[1] * pose.zoom)];
  }

  /**
   * Zoom by `factor`, keeping the pixel at `x` and `y` fixed.
   * @param {number} factor
   */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const [anchorX, anchorY] = this.unproject(x, y, this.target);
    const zoom = clamp(this.target.zoom * factor, MIN_ZOOM, MAX_ZOOM);
    const ratio = this.target.zoom / zoom;
    this.target = { x: anchorX + (this.target.x - anchorX) * ratio, y: anchorY + (this.target.y - anchorY) * ratio, zoom };
  }

  /**
   * @param {number} deltaX In pixels.
   * @param {number} deltaY
   */
  panBy(deltaX, deltaY) {
    const [x, y] = this.unproject(this.width / 2 - deltaX, this.height / 2 - deltaY, this.target);
    this.target = { x, y, zoom: this.target.zoom };
  }

  /** @param {Layout} layout */
  fitLayout({ extents }) {
    const [x, y] = extents.map(([low, high]) => (low + high) / 2);
    this.target = { x, y, zoom: 1 };
  }

  /**
   * @param {Layout} layout
   * @param {number[]} nodes
   */
  fitNodes(layout, nodes) {
    const extents = [layout.x, layout.y].map((axis) => findExtent(nodes.map((node) => axis[node])));
    const available = [this.width - Math.min(11 * this.rem, this.width / 3), this.height - Math.min(8 * this.rem, this.height / 3)];
    const zooms = extents.map(([low, high], i) => available[i] / ((high - low) * this.scales[i]));
    const maxZoom = clamp(Math.sqrt(layout.x.length / 18), 1, MAX_ZOOM);
    const [x, y] = extents.map(([low, high]) => (low + high) / 2);
    this.target = { x, y, zoom: clamp(Math.min(...zooms), MIN_ZOOM, maxZoom) };
  }

  /**
   * Move `fraction` of the way to the target. Return whether the camera is still moving.
   * @param {number} fraction
   */
  advance(fraction) {
    const { pose, target } = this;
    const distance = Math.hypot((target.x - pose.x) * this.scales[0], (target.y - pose.y) * this.scales[1]) * pose.zoom;
    if (fraction === 1 || (distance < 1 && Math.abs(target.zoom / pose.zoom - 1) < 0.004)) {
      this.pose = { ...target };
      return false;
    }
    // The visible extent is interpolated linearly, which keeps the anchor of a zoom fixed.
    const zoom = 1 / (1 / pose.zoom + (1 / target.zoom - 1 / pose.zoom) * fraction);
    this.pose = { x: pose.x + (target.x - pose.x) * fraction, y: pose.y + (target.y - pose.y) * fraction, zoom };
    return true;
  }
}

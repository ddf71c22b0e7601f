// Decoding of the arrays that knownet/report/pages/encoding.py writes.

/** @import { EncodedArray, EncodedRows } from "./types.js" */
/** @typedef {Uint8Array | Uint16Array | Uint32Array | Float32Array} NumberArray */

/** @type {Record<string, new (buffer: ArrayBuffer) => NumberArray>} */
const ARRAY_TYPES = { u1: Uint8Array, u2: Uint16Array, u4: Uint32Array, f4: Float32Array };

/** @param {EncodedArray} encoded */
export function decodeArray(encoded) {
  const binary = atob(encoded.slice(3));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new ARRAY_TYPES[encoded.slice(0, 2)](bytes.buffer);
}

/**
 * Return the cumulative sums of `counts`, starting with 0.
 * @param {ArrayLike<number>} counts
 */
export function computeOffsets(counts) {
  const offsets = new Uint32Array(counts.length + 1);
  for (let i = 0; i < counts.length; i++) offsets[i + 1] = offsets[i] + counts[i];
  return offsets;
}

/**
 * Return the index of the last value that is at most `limit`, or `low - 1` if there is none.
 * @param {ArrayLike<number>} sorted
 * @param {number} limit
 */
export function findLastAtMost(sorted, limit, low = 0, high = sorted.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** A matrix in compressed sparse row form. */
export class SparseRows {
  /** @param {EncodedRows} encoded */
  constructor({ counts, columns, values }) {
    this.offsets = computeOffsets(decodeArray(counts));
    this.columns = decodeArray(columns);
    this.values = decodeArray(values);
    this.rowCount = this.offsets.length - 1;
  }

  /**
   * Return the value of the row's last change up to `frame`, or NaN.
   * @param {number} row
   * @param {number} frame
   */
  getValue(row, frame) {
    const entry = findLastAtMost(this.columns, frame, this.offsets[row], this.offsets[row + 1]);
    return entry < this.offsets[row] ? NaN : this.values[entry];
  }

  /** @param {number} frame */
  getFrame(frame) {
    const values = new Float32Array(this.rowCount);
    for (let row = 0; row < values.length; row++) values[row] = this.getValue(row, frame);
    return values;
  }

  /** Return each row's largest magnitude. */
  computePeaks() {
    const peaks = new Float32Array(this.rowCount);
    for (let row = 0; row < peaks.length; row++) {
      for (let entry = this.offsets[row]; entry < this.offsets[row + 1]; entry++) {
        peaks[row] = Math.max(peaks[row], Math.abs(this.values[entry]) || 0);
      }
    }
    return peaks;
  }
}

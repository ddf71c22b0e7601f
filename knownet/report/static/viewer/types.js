// The data that knownet/report/pages/data.py produces. A node, link or frame is given by its index.

/** @typedef {string} EncodedArray A type code, a colon, and little-endian bytes in Base64. */
/** @typedef {{ counts: EncodedArray, columns: EncodedArray, values: EncodedArray }} EncodedRows */
/** @typedef {{ values: EncodedArray, categories: string[] | null }} EncodedColumn */

/**
 * @typedef {object} NodeData
 * @property {string[]} labels
 * @property {string[] | null} keys Null if they equal the labels.
 * @property {Record<number, string>} tags A role, such as "misconception".
 * @property {EncodedArray} x
 * @property {EncodedArray} y
 * @property {string} sizeName The attribute that node size shows.
 * @property {EncodedArray} sizes Its last value.
 * @property {EncodedRows} presence Changes by frame: 1 if the node exists, else NaN.
 * @property {EncodedArray} firstSteps The index of the step at which each node appears.
 * @property {Record<string, EncodedRows>} series Changes by frame, for each attribute that changes.
 * @property {(EncodedColumn & { name: string })[]} columns The final node table.
 * @property {Record<string, string>} kindColors
 */

/**
 * @typedef {object} LinkData
 * @property {EncodedArray} sources
 * @property {EncodedArray} targets
 * @property {EncodedRows} weights Changes by frame; NaN while the link does not exist.
 * @property {EncodedColumn | null} labels
 * @property {EncodedColumn | null} colors
 */

/**
 * @typedef {object} TextData One passage per step, from step 1.
 * @property {string[]} passages
 * @property {EncodedArray} paragraphs
 * @property {EncodedArray} headings
 * @property {EncodedArray} mentionCounts
 * @property {EncodedArray} starts In code points. An empty mention refers to the whole passage.
 * @property {EncodedArray} ends
 * @property {EncodedArray} nodes
 */

/** @typedef {{ name: string, values: ArrayLike<number | string | null> }} TableColumn */
/** @typedef {{ title: string, help: string }} Caption */
/** @typedef {Caption & { type: "table", columns: TableColumn[], rowCount: number }} TablePanel */
/**
 * @typedef {Caption & {
 *   type: "grid", rows: string[], columns: string[], scale: [string, string],
 *   steps: number[], values: (number | null)[][], texts: string[][],
 * }} GridPanel
 */
/**
 * @typedef {Caption & {
 *   type: "text", scale: [string, string], isTruncated: boolean,
 *   passages: { paragraph: number, pieces: [string, number | null][], flag: string | null }[],
 * }} TextPanel
 */

/**
 * @typedef {object} PageData
 * @property {string} title
 * @property {string} subtitle
 * @property {string[]} summary The opening sentences.
 * @property {[string, string][]} settings Names and values to show beside the network.
 * @property {string} stepName The model's term for a step.
 * @property {number[]} steps The steps that the slider visits.
 * @property {number[]} frames The steps at which the graph was recorded.
 * @property {boolean} isDirected
 * @property {number} nodeCount In the final graph, including any that the page omits.
 * @property {number} linkCount
 * @property {NodeData} nodes
 * @property {LinkData} links
 * @property {{ maxNodes: number, linksPerNode: number } | null} backbone The filters that the layout is made for.
 * @property {EncodedRows | null} activation A row per step index, and a column per node.
 * @property {boolean} hasFixedScale Whether activation is drawn relative to the run's maximum.
 * @property {boolean} activatesUnreadNodes
 * @property {Record<number, Record<string, number[]>> | null} workingMemory Nodes by step and reason.
 * @property {TextData | null} text
 * @property {(Caption & { steps: EncodedArray, values: EncodedArray })[]} charts
 * @property {(TablePanel | GridPanel | TextPanel)[]} panels
 * @property {boolean} opensOnGrid
 * @property {string[]} notes What the page omits.
 */

export {};

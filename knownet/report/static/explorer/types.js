// The data that `classroom/explorer` sends, and the state that a tab keeps.

/**
 * @typedef {object} Control
 * @property {string} name
 * @property {string} label
 * @property {string} symbol
 * @property {string} help
 * @property {"slider" | "switch" | "menu" | "box"} kind
 * @property {boolean} isMain Whether it is shown outside "Advanced".
 * @property {unknown} default
 * @property {string[]} [choices]
 * @property {number} [min]
 * @property {number} [max]
 * @property {number} [step]
 */

/**
 * @typedef {object} Experiment
 * @property {string} question
 * @property {Record<string, string>} parameters
 * @property {string} explanation
 * @property {string} sample Empty for the model's first sample.
 */

/**
 * @typedef {object} Model
 * @property {string} title
 * @property {string} description
 * @property {"text" | "propositions" | "documents" | "problems" | null} inputKind
 * @property {string} inputHelp
 * @property {{name: string, title: string, beliefs: string | null}[]} samples
 * @property {Control[]} controls
 * @property {Experiment[]} experiments
 */

/**
 * @typedef {object} Config
 * @property {Record<string, Model>} models
 * @property {number} maxInputBytes
 * @property {string} inputLimitMessage
 */

/**
 * @typedef {object} InputSpec
 * @property {string} [upload]
 * @property {string} [text]
 * @property {string} [sample]
 * @property {string} [language]
 * @property {string} [beliefs]
 */

/**
 * @typedef {object} RunRequest
 * @property {string} model
 * @property {Record<string, string>} parameters
 * @property {string} seed
 * @property {InputSpec} input
 */

/**
 * @typedef {object} Outcome
 * @property {string} label
 * @property {string} text
 * @property {number | null} value
 * @property {string} detail
 */

/**
 * @typedef {object} RunResponse
 * @property {string} seed
 * @property {Record<string, unknown>} parameters The effective values.
 * @property {Record<string, string>} disabledParameters Why each has no effect on this input.
 * @property {Outcome[]} outcomes
 * @property {string[]} inputNotes
 * @property {string[]} notes
 * @property {import("../viewer/types.js").PageData} page
 */

/**
 * One model's settings in a tab.
 * @typedef {object} Settings
 * @property {Record<string, string>} parameters The values that the user has set.
 * @property {string} seed
 * @property {string} source A sample's name, "pasted" or "file".
 */

/**
 * How a setting was changed. Typing runs after a pause, and a drag keeps one baseline throughout.
 * @typedef {"instant" | "typing" | "drag"} Gesture
 */

export {};

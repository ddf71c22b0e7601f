// The state of a tab. Session storage survives a reload, and is separate for each tab.

const PREFIX = "knownet-explorer:";

/** Values of this page load, including those that did not fit in the storage. */
const values = new Map();

/**
 * @template T
 * @param {string} key
 * @param {T} defaultValue
 * @returns {T}
 */
export function loadValue(key, defaultValue) {
  if (!values.has(key)) values.set(key, JSON.parse(sessionStorage.getItem(PREFIX + key) ?? "null"));
  return values.get(key) ?? defaultValue;
}

/**
 * Store `value`, and return whether it will survive a reload.
 * @param {string} key
 * @param {unknown} value
 */
export function saveValue(key, value) {
  values.set(key, value);
  try {
    sessionStorage.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    sessionStorage.removeItem(PREFIX + key); // The quota is exceeded, and the old value is stale.
    return false;
  }
}

// Numeric helpers that are safe for arrays too long to spread into arguments.

/** @param {number} length */
export const createRange = (length) => Array.from({ length }, (_, i) => i);

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * Return the minimum and maximum of `values`, ignoring NaN; [0, 0] if there are none.
 * @param {Iterable<number>} values
 * @returns {[number, number]}
 */
export function findExtent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? [low, high] : [0, 0];
}

/**
 * Append `value` to the list that `groups` has for `key`.
 * @template Key, Value
 * @param {Map<Key, Value[]>} groups
 * @param {Key} key
 * @param {Value} value
 */
export function appendToGroup(groups, key, value) {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

// Searches in rising lists of agents' ids.

/**
 * @param {BigUint64Array} ids
 * @param {bigint} id
 * @returns {number} Its index, or -1.
 */
export function findId(ids, id) {
  let low = 0;
  for (let high = ids.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (ids[middle] < id) low = middle + 1;
    else high = middle;
  }
  return ids[low] === id ? low : -1;
}

/** @param {BigUint64Array} ids */
const halves = (ids) => new Uint32Array(ids.buffer, ids.byteOffset, 2 * ids.length);

/**
 * @param {BigUint64Array} ids
 * @param {BigUint64Array} others
 * @returns {Int32Array} For each of `ids`, its index in `others`, or -1.
 */
export function matchIds(ids, others) {
  // As 32-bit halves, because reading a bigint may allocate.
  const a = halves(ids);
  const b = halves(others);
  const matches = new Int32Array(ids.length).fill(-1);
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const order = a[i + 1] - b[j + 1] || a[i] - b[j];
    if (order === 0) matches[i >> 1] = j >> 1;
    if (order <= 0) i += 2;
    if (order >= 0) j += 2;
  }
  return matches;
}

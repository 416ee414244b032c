import type * as v1 from "./gen/index.js";

const escapeCode = 15;
const mostLowBits = 24;
const headBits = 24;

/** At least 25 bits, from that one on. Those past the end are 0. */
function bitsAt(bytes: Uint8Array, bit: number): number {
  let word = 0;
  for (let byte = 3; byte >= 0; byte--) word = (word << 8) | (bytes[(bit >> 3) + byte] ?? 0);
  return word >>> (bit & 7);
}

/** The residuals in the Golomb-Rice codes of `blocks`, or undefined if those are malformed. */
export function unpackResiduals({ blocks, changes }: v1.Steps): number[] | undefined {
  const residuals: number[] = [];
  let outliers = 0;
  for (const block of blocks) {
    const [lowBits, count] = [bitsAt(block, 0) & 0xff, bitsAt(block, 8) & 0xffff];
    if (lowBits > mostLowBits) return undefined;
    let unary = headBits + 8 * Math.ceil((count * lowBits) / 8);
    for (let at = 0; at < count; at++) {
      const bits = bitsAt(block, unary);
      const high = 31 - Math.clz32(bits & -bits);
      if (high < 0 || high > escapeCode) return undefined;
      unary += high + 1;
      const code =
        (high << lowBits) | (bitsAt(block, headBits + at * lowBits) & ((1 << lowBits) - 1));
      residuals.push(high === escapeCode ? Number(changes[outliers++]) : (code >> 1) ^ -(code & 1));
    }
  }
  return outliers === changes.length ? residuals : undefined;
}

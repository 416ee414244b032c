// Reads the frames that src/frame_packet.h writes. No array is copied.

/** @import {Frame} from "./contract.js" */

/**
 * @typedef {Float32Array | Uint32Array | Int32Array | Uint8Array} Column
 * @typedef {Record<string, Column>} Columns By their names in AgentColumns.
 *
 * @typedef {object} Packet
 * @property {Frame} frame
 * @property {BigUint64Array} ids Rising.
 * @property {Columns} columns Those of the view; none if no agent is in it.
 * @property {{kinds: Int32Array, agents: BigUint64Array, others: BigUint64Array}} events
 */

const ARRAY_TYPES = {
  float: Float32Array,
  uint32: Uint32Array,
  int32: Int32Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
};

/**
 * @param {ArrayBuffer} bytes
 * @returns {Packet}
 */
export function decodePacket(bytes) {
  const [headerLength] = new Uint32Array(bytes, 0, 1);
  const headerBytes = new Uint8Array(bytes, Uint32Array.BYTES_PER_ELEMENT, headerLength);
  /** @type {{frame: Frame, arrays: [string, keyof ARRAY_TYPES, number, number][]}} */
  const header = JSON.parse(new TextDecoder().decode(headerBytes));
  const start = headerBytes.byteOffset + headerLength;

  /** @type {Record<string, any>} */
  const arrays = {};
  for (const [name, type, offset, length] of header.arrays) {
    arrays[name] = new ARRAY_TYPES[type](bytes, start + offset, length);
  }
  const {
    ids = new BigUint64Array(),
    event_kinds,
    event_agents,
    event_others,
    ...columns
  } = arrays;
  const events = { kinds: event_kinds, agents: event_agents, others: event_others };
  return { frame: header.frame, ids, columns, events };
}

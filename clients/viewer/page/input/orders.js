// Every Command that the page sends, as protobuf JSON.

/** @import {Message, Vec2} from "../link/contract.js" */

/**
 * What the toolbar's form says of an order. A control there is read by its name.
 * @typedef {FormData} OrderOptions
 */

// In radii a second: a walk, in whatever unit the world uses.
const AUTOMATIC_PACE = 5;

/** @type {(radius: number, options: OrderOptions) => number} */
const speedOf = (radius, options) => Number(options.get("speed") || AUTOMATIC_PACE * radius);

/**
 * @param {BigUint64Array} ids
 * @param {{position: Vec2, z?: number}} place
 * @param {number} radius Of a typical agent.
 * @param {OrderOptions} options
 * @returns {Message}
 */
export function move(ids, place, radius, options) {
  const speed = speedOf(radius, options);
  const shape = options.get("formation");
  return {
    move: {
      ids: Array.from(ids, String),
      destination: { ...place, speed, navigate: true },
      ...(shape && { formation: { shape: `FORMATION_SHAPE_${shape}` } }),
    },
  };
}

/**
 * @param {BigUint64Array} ids
 * @param {bigint} target
 * @param {number} radius Of a typical agent.
 * @param {OrderOptions} options
 * @returns {Message}
 */
export function pursue(ids, target, radius, options) {
  const order = {
    agent: String(target),
    speed: speedOf(radius, options),
    range: radius / 2,
    navigate: true,
  };
  return { pursue: { ids: Array.from(ids, String), pursue: order } };
}

/** @type {(ids: BigUint64Array) => Message} */
export const stop = (ids) => ({
  steer: { ids: Array.from(ids, String), velocities: new Array(2 * ids.length).fill(0) },
});

/** Putting an obstacle replaces any with its id, and no game's counter will reach these. */
export const newWallId = () =>
  String(crypto.getRandomValues(new BigUint64Array(1))[0] | (1n << 63n));

/** @type {(id: string, segment: {a: Vec2, b: Vec2, radius: number}, z?: number) => Message} */
export const putWall = (id, segment, z) => ({ put_obstacle: { id, segment, z } });

/** @type {(id: string) => Message} */
export const removeObstacle = (id) => ({ remove_obstacle: { id } });

/** @type {(name: string, value: number) => Message} */
export const changeSetting = (name, value) => ({ update_settings: { [name]: value } });

/** @type {() => Message} */
export const resetSettings = () => ({ reset_settings: {} });

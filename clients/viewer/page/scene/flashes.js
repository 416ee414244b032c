// Events, as rings that spread and fade where they happened.

/** @import {Packet} from "../link/packet.js" */
import { EventKind } from "../link/contract.js";
import { sample } from "./crowd.js";
import { findId } from "./ids.js";

/** @typedef {{x: number, y: number, radius: number, color: string, born: number}} Flash */

export const FLASH_MS = 450;

// A large crowd has thousands of events in a frame, and all their rings would hide it.
const MOST_IN_A_FRAME = 40;

/** Events of other kinds do not show. */
const COLORS = {
  [EventKind.CONTACT_ENTER]: "#fff3c4",
  [EventKind.ARRIVED]: "#4ade80",
  [EventKind.STUCK]: "#fb5570",
  [EventKind.LEADER_LOST]: "#f472b6",
  [EventKind.UNREACHABLE]: "#fb923c",
  [EventKind.LINK_ENTER]: "#c084fc",
  [EventKind.LINK_EXIT]: "#c084fc",
  [EventKind.IN_RANGE]: "#4ade80",
  [EventKind.TARGET_LOST]: "#f472b6",
  [EventKind.LEASHED]: "#f472b6",
};

/**
 * @param {Packet} packet
 * @param {number} now
 * @returns {Flash[]}
 */
export function flashesOf({ ids, columns: { x, y, radius }, events }, now) {
  const shown = [...events.kinds.keys()].filter((event) => events.kinds[event] in COLORS);
  return sample(shown, MOST_IN_A_FRAME).flatMap((event) => {
    const agent = findId(ids, events.agents[event]);
    if (agent < 0) return [];
    const touching = events.kinds[event] === EventKind.CONTACT_ENTER;
    const found = touching ? findId(ids, events.others[event]) : -1;
    const other = found < 0 ? agent : found;
    const toRim = radius[agent] / (radius[agent] + radius[other]);
    return {
      x: x[agent] + (x[other] - x[agent]) * toRim,
      y: y[agent] + (y[other] - y[agent]) * toRim,
      radius: Math.min(radius[agent], radius[other]),
      color: COLORS[events.kinds[event]],
      born: now,
    };
  });
}

// The ways to colour agents.

/** @import {Columns} from "../link/packet.js" */
import { STATUS_NAMES } from "../link/contract.js";

/**
 * @typedef {object} Coloring
 * @property {string} column What the view must have for it.
 * @property {(columns: Columns) => ArrayLike<number> | undefined} keys One for each agent.
 * @property {(key: number) => {label: string, color: string}} describe
 *
 * @typedef {{key: number, label: string, color: string, count: number}} Group
 * @typedef {{groups: Group[], groupOf: Uint32Array}} Grouping
 */

const GREY = "#7c8aa5";
const HUES = [
  "#38bdf8",
  "#fb7a55",
  "#a78bfa",
  "#4ade80",
  "#facc15",
  "#f472b6",
  "#2dd4bf",
  "#c2d0f0",
];
const STATUS_COLORS = [GREY, GREY, "#38bdf8", "#4ade80", "#fb5570", "#fb923c", "#facc15"];
const HEAT = ["#3d5a9e", "#6a5fd0", "#a85cd0", "#e05a9c", "#fb7a55", "#fdb43c", "#fff0a0"];

/** @param {number} bits Not 0. */
const lowestBit = (bits) => 31 - Math.clz32(bits & -bits);

/** @type {(noun: string) => Coloring["describe"]} For something that is numbered from 1. */
const byNumber = (noun) => (number) =>
  number === 0
    ? { label: `no ${noun}`, color: GREY }
    : { label: `${noun} ${number}`, color: HUES[(number - 1) % HUES.length] };

/** @type {Record<string, Coloring>} */
export const COLORINGS = {
  Layer: {
    column: "COLUMN_LAYER",
    keys: (columns) => columns.layer,
    describe: (layer) => ({
      label: `layer ${layer}`,
      color: layer === 0 ? GREY : HUES[lowestBit(layer) % HUES.length],
    }),
  },
  Team: {
    column: "COLUMN_TEAM",
    keys: (columns) => columns.team,
    describe: byNumber("team"),
  },
  Flock: {
    column: "COLUMN_FLOCK",
    keys: (columns) => columns.flock,
    describe: byNumber("flock"),
  },
  Status: {
    column: "COLUMN_STATUS",
    keys: (columns) => columns.status,
    describe: (status) => ({
      label: STATUS_NAMES[status] ?? `status ${status}`,
      color: STATUS_COLORS[status] ?? HUES[status % HUES.length],
    }),
  },
  Pressure: {
    column: "COLUMN_CONTACTS",
    keys: ({ agent_contacts, obstacle_contacts }) =>
      agent_contacts?.map((count, i) => Math.min(count + obstacle_contacts[i], HEAT.length - 1)),
    describe: (contacts) => ({
      label: `${contacts}${contacts === HEAT.length - 1 ? "+" : ""} touching`,
      color: HEAT[contacts],
    }),
  },
};

/**
 * Sorts agents into groups of one colour. They are all grey until the colouring's column comes.
 * @param {Coloring} coloring
 * @param {Columns} columns
 * @param {number} count
 * @returns {Grouping}
 */
export function groupAgents(coloring, columns, count) {
  const groupOf = new Uint32Array(count);
  const keys = coloring.keys(columns);
  if (!keys) return { groups: [{ key: 0, label: "agents", color: GREY, count }], groupOf };

  /** @type {Group[]} */
  const groups = [];
  /** @type {Map<number, number>} */
  const byKey = new Map();
  for (let i = 0; i < count; i++) {
    const key = keys[i];
    let group = byKey.get(key);
    if (group === undefined) {
      group = groups.push({ key, count: 0, ...coloring.describe(key) }) - 1;
      byKey.set(key, group);
    }
    groups[group].count++;
    groupOf[i] = group;
  }
  return { groups, groupOf };
}

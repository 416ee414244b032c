// The parts of proto/throng/v1 that the page reads, as protobuf JSON: 64-bit numbers are strings.

/**
 * @typedef {{x: number, y: number}} Vec2
 * @typedef {Vec2 & {z: number}} Place
 * @typedef {{low: Vec2, high: Vec2}} Rectangle
 * @typedef {Record<string, unknown>} Message One that the page only builds or passes on.
 *
 * @typedef {object} Obstacle
 * @property {string} id
 * @property {{center: Vec2, radius: number}} [circle]
 * @property {{a: Vec2, b: Vec2, radius: number}} [segment]
 * @property {{points: Vec2[], radius: number}} [polyline]
 * @property {Polygon} [polygon]
 * @property {{polygon: Polygon}} [bounds]
 * @property {TileGrid} [grid]
 *
 * @typedef {{points: Vec2[], holes: {points: Vec2[]}[]}} Polygon
 * @typedef {{origin: Vec2, cell_size: Vec2, columns: number, rows: number}} TileGrid
 *
 * @typedef {object} SetCells
 * @property {string} id
 * @property {number} column
 * @property {number} row
 * @property {number} columns
 * @property {number} rows
 * @property {string} cells In base64.
 *
 * @typedef {object} Destination
 * @property {Vec2} position
 * @property {number} speed
 * @property {Vec2[]} waypoints
 * @property {boolean} navigate
 * @property {Vec2} [offset]
 * @property {number} [z]
 *
 * @typedef {{agent?: string, obstacle?: string, navigate: boolean}} Pursue
 * @typedef {{destination?: Destination, follow?: {navigate: boolean}, pursue?: Pursue}} Intent
 * @typedef {Message & Intent & {id: string}} Agent
 *
 * @typedef {{id: string, polygon: Polygon, cost: number, speed_scale: number, z?: number}} Area
 * @typedef {{id: string, start: Place, end: Place, two_way: boolean}} Link
 * @typedef {{vertices: number[], triangles: number[]}} GroundPiece
 * @typedef {Record<"triangles" | "tiles" | "gates" | "portals", number[]>} NavigationMesh
 *
 * @typedef {object} Frame Without its agents and events; see packet.js.
 * @property {string} epoch
 * @property {string} tick
 * @property {boolean} first
 * @property {Obstacle[]} obstacles
 * @property {string[]} removed_obstacles
 * @property {SetCells[]} cells
 * @property {{step_ms: number, late_ticks: string, piled_up: boolean}} [stats]
 *
 * @typedef {object} World
 * @property {string} name
 * @property {string} epoch
 * @property {string} tick
 * @property {number} agent_count
 * @property {number} area_count
 * @property {number} link_count
 * @property {boolean} paused
 * @property {WorldConfig} config
 * @property {Record<string, number>} settings_in_force
 *
 * @typedef {object} WorldConfig
 * @property {number} tick_rate
 * @property {boolean} manual_step
 * @property {boolean} y_down
 * @property {{agent_height: number}} [ground] Only in a world with ground.
 *
 * @typedef {object} CommandResult
 * @property {string} epoch
 * @property {string} applied_tick
 * @property {{error: Failure}[]} skipped
 * @property {number} skipped_total
 * @property {Record<string, number>} [settings]
 * @property {string[]} warnings
 *
 * @typedef {{code: number, message: string}} Failure
 * @typedef {{agent?: string, obstacle?: string, distance: number, point: Vec2, normal: Vec2}} Hit
 *
 * @typedef {object} QueryResult
 * @property {Hit[]} hits
 * @property {boolean} truncated
 * @property {{points: Vec2[]}} [path]
 * @property {NavigationMesh} [mesh]
 * @property {Area[]} [areas]
 * @property {Link[]} [links]
 */

/** No coordinate may be further from 0. */
export const FARTHEST = 1e7;

/** AgentStatus, by number. */
export const STATUS_NAMES = [
  "unknown",
  "idle",
  "moving",
  "arrived",
  "stuck",
  "unreachable",
  "waiting",
];

export const EventKind = {
  CONTACT_ENTER: 1,
  ARRIVED: 3,
  STUCK: 4,
  LEADER_LOST: 5,
  UNREACHABLE: 6,
  LINK_ENTER: 7,
  LINK_EXIT: 8,
  IN_RANGE: 12,
  TARGET_LOST: 13,
  LEASHED: 14,
};

/** The canonical status codes, by number. */
export const CODE_NAMES = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
];

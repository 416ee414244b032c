export { isSolid, type PackedCells, packCells } from "./cells.js";
export { Client, type JoinOptions, type WatchOptions } from "./client.js";
export type { ClientOptions, Tls } from "./connection.js";
export { type ErrorCode, ThrongError } from "./error.js";
export * as v1 from "./gen/index.js";
export { Mirror } from "./mirror.js";
export { build, type Plain } from "./plain.js";
export type { Session } from "./session.js";

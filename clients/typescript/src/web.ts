// The part of the package that needs nothing of Node's.

import type * as v1 from "./gen/index.js";
import type { Plain } from "./plain.js";
import { type JoinOptions, Session } from "./session.js";
import { WebSocketLink, type WebSocketOptions } from "./websocket-link.js";

export { isSolid, type PackedCells, packCells } from "./cells.js";
export { type ErrorCode, ThrongError } from "./error.js";
export * as v1 from "./gen/index.js";
export { Interpolator, type InterpolatorOptions, type Pose } from "./interpolator.js";
export type { Token } from "./link.js";
export { Mirror } from "./mirror.js";
export { build, type Plain } from "./plain.js";
export { Predictor, type PredictorOptions } from "./predictor.js";
export type { JoinOptions, Session } from "./session.js";
export type { Point } from "./walls.js";
export type { WebSocketOptions } from "./websocket-link.js";

/**
 * Opens a session over WebSocket, and resolves once its first frame is there to take. `url` is
 * ws://HOST:PORT or wss://HOST:PORT.
 */
export async function join(
  url: string,
  world: string,
  view: Plain<v1.View> = {},
  options: JoinOptions & WebSocketOptions = {},
): Promise<Session> {
  const { token, timeoutMs, keepaliveMs, WebSocket, ...rest } = options;
  const link = new WebSocketLink(url, { token, timeoutMs, keepaliveMs, WebSocket });
  return Session.open(link, world, view, rest);
}

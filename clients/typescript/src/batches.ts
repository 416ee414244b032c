import type * as v1 from "./gen/index.js";
import type { Plain } from "./plain.js";

/** A list stands for a batch that sets nothing else. */
export type Commands = Plain<v1.CommandBatch> | Plain<v1.Command>[];
export type Queries = Plain<v1.QueryBatch> | Plain<v1.Query>[];

export function commandBatch(commands: Commands): Plain<v1.CommandBatch> {
  return Array.isArray(commands) ? { commands } : commands;
}

export function queryBatch(queries: Queries): Plain<v1.QueryBatch> {
  return Array.isArray(queries) ? { queries } : queries;
}

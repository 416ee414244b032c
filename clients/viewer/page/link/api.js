// Calls to the server, by way of throngctl.

/** @import {Agent, CommandResult, Failure, GroundPiece, Message, QueryResult, World} from "./contract.js" */
import { CODE_NAMES } from "./contract.js";

export class Refusal extends Error {
  /**
   * @param {string} code Such as "NOT_FOUND".
   * @param {string} cause
   */
  constructor(code, cause) {
    super(`${code}: ${cause}`);
    this.code = code;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Refusal("UNAVAILABLE", "throngctl view does not answer");
  });
  if (response.ok) return response;
  /** @type {Failure} */
  const failure = await response
    .json()
    .catch(() => ({ code: CODE_NAMES.indexOf("UNKNOWN"), message: `HTTP ${response.status}` }));
  throw new Refusal(CODE_NAMES[failure.code], failure.message);
}

/**
 * @param {string} method
 * @param {Message | string} message A string is JSON already.
 * @param {RequestInit} [options]
 */
export function post(method, message, options) {
  return request(`api/${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: typeof message === "string" ? message : JSON.stringify(message),
    ...options,
  });
}

/** @type {(method: string, message: Message | string) => Promise<any>} */
export const call = async (method, message) => (await post(method, message)).json();

/** @type {() => Promise<World[]>} */
export const listWorlds = async () => (await call("ListWorlds", {})).worlds;

/** @type {() => Promise<string[]>} */
export const listScenarios = async () => (await request("scenarios.json")).json();

/** One world of the server, which need not exist. */
export class RemoteWorld {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
  }

  /** @returns {Promise<World>} */
  describe() {
    return this.#call("GetWorld", {});
  }

  /** @param {string} scenario One of the ready-made ones. */
  async createFrom(scenario) {
    const text = await (await request(`scenarios/${encodeURIComponent(scenario)}.json`)).text();
    // Parsing it here would round ids past 2^53.
    await call("LoadScenario", `{"world": ${JSON.stringify(this.name)}, "part": ${text}}`);
  }

  async delete() {
    await this.#call("DeleteWorld", {});
  }

  /** @param {boolean} paused */
  async setPaused(paused) {
    await this.#call("UpdateWorld", { paused });
  }

  async step() {
    await this.#call("Step", {});
  }

  /**
   * @param {Message} command
   * @returns {Promise<CommandResult>}
   */
  submit(command) {
    return this.#call("Submit", { batch: { commands: [command] } });
  }

  /**
   * @param {Message} query
   * @returns {Promise<QueryResult>}
   */
  async query(query) {
    return (await this.#call("Query", { batch: { queries: [query] } })).results[0];
  }

  /**
   * @param {bigint[]} ids
   * @returns {Promise<Agent[]>} Those that exist.
   */
  async listAgents(ids) {
    return ids.length === 0
      ? []
      : (await this.#call("ListAgents", { ids: ids.map(String) })).agents;
  }

  /** @returns {Promise<GroundPiece[]>} */
  async listGround() {
    return (await this.#call("ListGround", {})).pieces;
  }

  /**
   * @param {string} method
   * @param {Message} fields
   */
  #call(method, fields) {
    return call(method, { world: this.name, ...fields });
  }
}

import type {
  DescMessage,
  DescMethodStreaming,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { type Commands, commandBatch, type Queries, queryBatch } from "./batches.js";
import { FrameAssembler } from "./chunks.js";
import { type ClientOptions, Connection } from "./connection.js";
import { ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";
import { build, type Plain } from "./plain.js";
import { split } from "./scenario-parts.js";
import { type JoinOptions, Session } from "./session.js";
import { finishDeparture, travel } from "./travel.js";

/** The fields of a request that a method has no parameter for. */
type Rest<Request, Taken extends string = never> = Omit<
  Exclude<Plain<Request>, Request>,
  "world" | Taken
>;

export interface WatchOptions {
  /** Where an earlier stream left off. */
  resume?: Plain<v1.Resume>;
  signal?: AbortSignal;
}

const worlds = v1.WorldService.method;
const simulation = v1.SimulationService.method;

const uploadChunk = 512 << 10;
const agentsInPage = 4000;

/**
 * Calls to one server, which throw `ThrongError`. It joins pages and chunks, cuts uploads to size
 * and sends the routing header.
 */
export class Client implements Disposable {
  readonly #connection: Connection;
  readonly #sessions = new Set<Session>();

  /** `address` is HOST:PORT. It connects when first needed. */
  constructor(address = "127.0.0.1:50051", options: ClientOptions = {}) {
    this.#connection = new Connection(address, options);
  }

  /** Any unary RPC, such as `v1.WorldService.method.getWorld`. */
  async call<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    request: Plain<MessageShape<In>>,
  ): Promise<MessageShape<Out>> {
    return this.#connection.unary(method, build(method.input, request));
  }

  /** Versions and limits. */
  getServerInfo(): Promise<v1.GetServerInfoResponse> {
    return this.call(worlds.getServerInfo, {});
  }

  /** Makes an empty world. */
  createWorld(
    world: string,
    config: Plain<v1.WorldConfig> = {},
    options: Rest<v1.CreateWorldRequest, "config"> = {},
  ): Promise<v1.CreateWorldResponse> {
    return this.call(worlds.createWorld, { ...options, world, config });
  }

  /** Makes a world from a scenario of any size. */
  async loadScenario(
    world: string,
    scenario: Plain<v1.Scenario>,
    options: Rest<v1.LoadScenarioRequest, "part" | "more"> = {},
  ): Promise<v1.LoadScenarioResponse> {
    const head = build(v1.LoadScenarioRequestSchema, { ...options, world });
    const parts = split(v1.ScenarioSchema, build(v1.ScenarioSchema, scenario), uploadChunk);
    const requests = parts.map((part, n) => ({ ...head, part, more: n + 1 < parts.length }));
    const [response] = await this.#transfer(worlds.loadScenario, world, requests);
    return required(response);
  }

  /** The world at its newest tick. */
  async getWorld(world: string, options: Rest<v1.GetWorldRequest> = {}): Promise<v1.World> {
    return required((await this.call(worlds.getWorld, { ...options, world })).world);
  }

  /** All of them, by name. */
  async listWorlds(): Promise<v1.World[]> {
    const all = await pages((pageToken) => this.call(worlds.listWorlds, { pageToken }));
    return all.flatMap((page) => page.worlds);
  }

  /** Stops or restarts the world's clock. */
  async setPaused(world: string, paused: boolean): Promise<v1.World> {
    return required((await this.call(worlds.updateWorld, { world, paused })).world);
  }

  /** Its sessions end with NOT_FOUND. */
  deleteWorld(world: string): Promise<v1.DeleteWorldResponse> {
    return this.call(worlds.deleteWorld, { world });
  }

  /** Makes a copy called `name`, which shares the map and is deleted once it is idle. */
  async cloneWorld(
    world: string,
    name: string,
    options: Rest<v1.CloneWorldRequest, "name"> = {},
  ): Promise<v1.World> {
    return required((await this.call(worlds.cloneWorld, { ...options, world, name })).world);
  }

  /**
   * Takes agents to the world that `depart` names. If that world cannot take them, they return, and
   * the error says why. After any other error or a crash, `listDepartures` and `finishDeparture`
   * complete what was begun.
   */
  travel(world: string, depart: Plain<v1.Depart>, destination: Client = this): Promise<void> {
    return travel(this, world, depart, destination);
  }

  /** All that are open, or only the one of `ticket`. */
  async listDepartures(world: string, ticket?: v1.Ticket): Promise<v1.Departure[]> {
    const list = (pageToken: string) =>
      this.call(worlds.listDepartures, { world, ticket, pageToken });
    return (await pages(list)).flatMap((page) => page.departures);
  }

  /** Takes an open departure to its end. Any number of callers may do so at once. */
  finishDeparture(
    world: string,
    departure: v1.Departure,
    destination: Client = this,
  ): Promise<void> {
    return finishDeparture(this, world, departure, destination);
  }

  /** The newest state, as the bytes of a snapshot file. */
  async exportSnapshot(world: string): Promise<Uint8Array> {
    const request = build(v1.ExportSnapshotRequestSchema, { world });
    const chunks = await this.#transfer(worlds.exportSnapshot, world, [request]);
    return Buffer.concat(chunks.map((chunk) => chunk.data));
  }

  /** Makes a world that continues from a snapshot. */
  async importSnapshot(
    world: string,
    snapshot: Uint8Array,
    options: Rest<v1.ImportSnapshotRequest, "data"> = {},
  ): Promise<v1.World> {
    const head = build(v1.ImportSnapshotRequestSchema, { ...options, world });
    const requests = [];
    for (let at = 0; at === 0 || at < snapshot.length; at += uploadChunk) {
      requests.push({ ...head, data: snapshot.subarray(at, at + uploadChunk) });
    }
    const [response] = await this.#transfer(worlds.importSnapshot, world, requests);
    return required(response?.world);
  }

  /** Applies the commands together. Unlike a session, it does not resend. */
  async submit(world: string, commands: Commands): Promise<v1.CommandResult> {
    const batch = commandBatch(commands);
    return required((await this.call(simulation.submit, { world, batch })).result);
  }

  /** Answers the queries on one state. */
  async query(world: string, queries: Queries): Promise<v1.QueryBatchResult> {
    const request = build(v1.StreamQueryRequestSchema, { world, batch: queryBatch(queries) });
    const chunks = await this.#transfer(simulation.streamQuery, world, [request]);
    const parts = chunks.map((chunk) => required(chunk.result));
    return { ...required(parts[0]), results: parts.flatMap((part) => part.results) };
  }

  /** Advances a manual or paused world. `expectedTick` makes it safe to repeat. */
  step(
    world: string,
    ticks = 1,
    options: Rest<v1.StepRequest, "ticks"> = {},
  ): Promise<v1.StepResponse> {
    return this.call(simulation.step, { ...options, world, ticks });
  }

  /** All of them, or those of `ids` that exist, by id. */
  async listAgents(world: string, ids?: Iterable<bigint>): Promise<v1.Agent[]> {
    const wanted = [...new Set(ids)].sort((a, b) => (a < b ? -1 : 1));
    const all = [];
    for (let at = 0; ids ? at < wanted.length : at === 0; at += agentsInPage) {
      const request = { world, pageSize: agentsInPage, ids: wanted.slice(at, at + agentsInPage) };
      const list = (pageToken: string) =>
        this.call(simulation.listAgents, { ...request, pageToken });
      all.push(...(await pages(list)));
    }
    return all.flatMap((page) => page.agents);
  }

  /** All of them, by id. */
  async listFlocks(world: string): Promise<v1.Flock[]> {
    const all = await pages((pageToken) => this.call(simulation.listFlocks, { world, pageToken }));
    return all.flatMap((page) => page.flocks);
  }

  /** All of them, by id. */
  async listAreas(world: string): Promise<v1.Area[]> {
    const all = await pages((pageToken) => this.call(simulation.listAreas, { world, pageToken }));
    return all.flatMap((page) => page.areas);
  }

  /** All of them, by id. */
  async listLinks(world: string): Promise<v1.Link[]> {
    const all = await pages((pageToken) => this.call(simulation.listLinks, { world, pageToken }));
    return all.flatMap((page) => page.links);
  }

  /** The pieces of the ground; none for a flat world. */
  async listGround(world: string): Promise<v1.GroundPiece[]> {
    const all = await pages((pageToken) => this.call(simulation.listGround, { world, pageToken }));
    return all.flatMap((page) => page.pieces);
  }

  /** The batches that wait for the tick that they name, in order. */
  async listScheduled(
    world: string,
    filter: Plain<v1.ScheduleFilter> = {},
  ): Promise<v1.ScheduledBatch[]> {
    const list = (pageToken: string) =>
      this.call(simulation.listScheduled, { world, filter, pageToken });
    return (await pages(list)).flatMap((page) => page.batches);
  }

  /** Cancels those batches, and says how many there were. */
  async cancelScheduled(world: string, filter: Plain<v1.ScheduleFilter> = {}): Promise<number> {
    return (await this.call(simulation.cancelScheduled, { world, filter })).cancelled;
  }

  /** Ends a player's streams of the world. */
  async kickPlayer(world: string, kick: Plain<v1.Kick>): Promise<v1.KickResult> {
    return required((await this.call(simulation.kickPlayer, { world, kick })).result);
  }

  /** Whole frames. Unlike a session, it ends when its connection breaks or its loop is left. */
  async *watch(
    world: string,
    view: Plain<v1.View> = {},
    { resume, signal }: WatchOptions = {},
  ): AsyncGenerator<v1.Frame, void> {
    const { heartbeatSeconds } = this.#connection;
    const request = build(v1.WatchRequestSchema, { world, view, resume, heartbeatSeconds });
    const options = { world, signal, heartbeatSeconds, token: await this.#connection.token() };
    const assembler = new FrameAssembler();
    for await (const response of this.#connection.stream(simulation.watch, [request], options)) {
      if (response.heartbeat) continue;
      const frame = assembler.add(required(response.frame));
      if (frame) yield frame;
    }
  }

  /** Opens a session, and resolves once its first frame is there to take. */
  async join(
    world: string,
    view: Plain<v1.View> = {},
    options: JoinOptions = {},
  ): Promise<Session> {
    return Session.open(this.#connection, world, view, options, this.#sessions);
  }

  /** Closes its sessions and its connection. */
  close(): void {
    for (const session of this.#sessions) session.close();
    this.#connection.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** A stream that has an end, and so the timeout. */
  async #transfer<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodStreaming<In, Out>,
    world: string,
    requests: MessageInitShape<In>[],
  ): Promise<MessageShape<Out>[]> {
    const { timeoutMs } = this.#connection;
    const options = { world, timeoutMs, token: await this.#connection.token() };
    const responses: MessageShape<Out>[] = [];
    for await (const response of this.#connection.stream(method, requests, options)) {
      responses.push(response);
    }
    return responses;
  }
}

async function pages<Page extends { nextPageToken: string }>(
  fetch: (pageToken: string) => Promise<Page>,
): Promise<Page[]> {
  const all = [];
  let pageToken = "";
  do {
    const page = await fetch(pageToken);
    all.push(page);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return all;
}

function required<T>(field: T | undefined): T {
  if (field === undefined) throw new ThrongError("INTERNAL", "the server's reply is empty");
  return field;
}

import { create } from "@bufbuild/protobuf";
import { type Commands, commandBatch, type Queries, queryBatch } from "./batches.js";
import { FrameAssembler } from "./chunks.js";
import { Condition } from "./condition.js";
import { codeNumbered, type ErrorCode, ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";
import type { Link } from "./link.js";
import { Outbox } from "./outbox.js";
import { build, type Plain } from "./plain.js";

export interface SessionOptions {
  /** How long to keep trying after a break. Default 30 s. With 0, a break ends the session. */
  reconnectForMs?: number;
  /**
   * If the events since the last frame are gone, or the world has a new epoch, go on from the
   * newest state and do not fail. Default false.
   */
  startAfresh?: boolean;
}

/** `frameWindow` is how many frames may be on their way or waiting to be taken. Default 2. */
export type JoinOptions = SessionOptions &
  Omit<Exclude<Plain<v1.Open>, v1.Open>, "world" | "view" | "token">;

/** What gRPC makes of a broken connection, a proxy's reset and a server that is restarting. */
const breaks: ErrorCode[] = ["UNAVAILABLE", "CANCELLED", "INTERNAL", "UNKNOWN"];
const gaps: ErrorCode[] = ["OUT_OF_RANGE", "FAILED_PRECONDITION"];

const firstPauseMs = 50;
const longestPauseMs = 1000;

/**
 * A two-way stream to one world, shaped for a game loop: send input without waiting, and take the
 * next frame when ready. A loop that falls behind skips states and loses no event.
 *
 * When the connection breaks, it connects again, resumes after its last frame and resends what was
 * not answered. Each batch still applies once, and `Frame.sequence` counts on.
 *
 * Requests reach the world in the order of the calls. An answer that nobody awaits is dropped, and
 * is never an unhandled rejection.
 */
export class Session implements AsyncIterable<v1.Frame>, Disposable {
  readonly #link: Link;
  readonly #open: v1.Open; // What the next stream would open with.
  readonly #options: SessionOptions;
  readonly #outbox = new Outbox();
  readonly #changed = new Condition();
  readonly #ending = new AbortController();
  readonly #ended = this.#ending.signal;
  readonly #frames: v1.Frame[] = [];
  #received = 0n;
  #taken = 0n;
  #outage: { since: number; pauseMs: number } | undefined;
  #reconnects = 0;
  /** What the token function last gave, and what has been renewed in its place. */
  #given: string | undefined;
  #renewed: string | undefined;
  #owesHeartbeat = false;
  #closed = false;

  private constructor(link: Link, open: v1.Open, options: SessionOptions) {
    this.#link = link;
    this.#open = open;
    this.#options = options;
  }

  /** Use `Client.join`, or `join` for WebSocket. */
  static async open(
    link: Link,
    world: string,
    view: Plain<v1.View>,
    options: JoinOptions,
    live?: Set<Session>,
  ): Promise<Session> {
    const { reconnectForMs, startAfresh, frameWindow = 2, ...rest } = options;
    const open = build(v1.OpenSchema, { ...rest, world, view, frameWindow });
    open.heartbeatSeconds ||= link.heartbeatSeconds;
    if (open.frameWindow < 1) throw new TypeError("frameWindow must be at least 1");
    const session = new Session(link, open, { reconnectForMs, startAfresh });
    live?.add(session);
    session.#ended.addEventListener("abort", () => live?.delete(session));
    session.#run().catch((reason) => session.#end(reason));

    const giveUp = () => session.#end(new ThrongError("DEADLINE_EXCEEDED", "no frame came"));
    const timer = setTimeout(giveUp, link.timeoutMs);
    while (!session.#received && !session.#ended.aborted) await session.#changed.changed();
    clearTimeout(timer);
    if (!session.#received) throw session.#ended.reason;
    return session;
  }

  /** Applies the commands together, and once. */
  submit(commands: Commands): Promise<v1.CommandResult> {
    return this.#ask({ commands: commandBatch(commands) });
  }

  /** Answers the queries on one state. With `inChunks`, the answer may pass one message. */
  query(queries: Queries, options: { inChunks?: boolean } = {}): Promise<v1.QueryBatchResult> {
    const batch = queryBatch(queries);
    return this.#ask({ queries: options.inChunks ? { ...batch, inChunks: true } : batch });
  }

  /** If the server refuses the view, the old one stays. */
  setView(view: Plain<v1.View>): Promise<v1.ViewResult> {
    return this.#ask({ view });
  }

  /**
   * Replaces the token without a break. Later streams use it too, until the token function gives a
   * new one.
   */
  renew(token: string): Promise<v1.RenewResult> {
    return this.#ask({ renew: { token: token.trim() } });
  }

  /** Ends a player's streams of this world. */
  kick(kick: Plain<v1.Kick>): Promise<v1.KickResult> {
    return this.#ask({ kick });
  }

  /** The next whole frame. Throws why the session ended. Aborting `signal` loses no frame. */
  async nextFrame(signal?: AbortSignal): Promise<v1.Frame> {
    for (;;) {
      const frame = this.#frames.shift();
      if (frame) {
        this.#taken++;
        this.#changed.notify();
        return frame;
      }
      this.#ended.throwIfAborted();
      signal?.throwIfAborted();
      await this.#changed.changed(signal);
    }
  }

  /** How often it has got its stream back. */
  get reconnects(): number {
    return this.#reconnects;
  }

  /** Ends the stream. What is unanswered fails with CANCELLED, and may or may not apply. */
  close(): void {
    this.#closed = true;
    this.#frames.length = 0;
    this.#end(new ThrongError("CANCELLED", "the session was closed"));
  }

  /** Frames until the session is closed. Any other end throws. Leaving the loop keeps it open. */
  async *[Symbol.asyncIterator](): AsyncGenerator<v1.Frame, void> {
    try {
      for (;;) yield await this.nextFrame();
    } catch (error) {
      if (!this.#closed) throw error;
    }
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #ask<Result>(plain: Plain<v1.JoinRequest>): Promise<Result> {
    const request = build(v1.JoinRequestSchema, plain);
    const answer = new Promise<Result>((resolve, reject) => {
      this.#outbox.add({ request, resolve, reject });
    });
    answer.catch(() => {});
    if (this.#ended.aborted) this.#outbox.failAll(this.#ended.reason);
    this.#changed.notify();
    return answer;
  }

  #end(reason: unknown): void {
    this.#ending.abort(reason);
    this.#outbox.failAll(this.#ended.reason);
    this.#changed.notify();
  }

  async #run(): Promise<never> {
    for (;;) {
      const token = await this.#token();
      let error = token instanceof ThrongError ? token : await this.#stream(token);
      const used = this.#renewed ?? token;
      const next = error.code === "UNAUTHENTICATED" ? await this.#token() : token;
      if (next instanceof ThrongError) error = next;
      const newToken = error.code === "UNAUTHENTICATED" && next !== used;
      this.#ended.throwIfAborted();
      const pause = new Condition();
      const timer = setTimeout(() => pause.notify(), this.#pauseAfter(error, newToken));
      await pause.changed(this.#ended);
      clearTimeout(timer);
      this.#ended.throwIfAborted();
    }
  }

  /** Once the session has started, a login service that is down is a break like any other. */
  async #token(): Promise<string | undefined | ThrongError> {
    try {
      const given = await this.#link.token();
      if (given !== this.#given) this.#renewed = undefined;
      this.#given = given;
      return this.#renewed ?? given;
    } catch (cause) {
      if (!this.#received) throw cause;
      return new ThrongError("UNAVAILABLE", `the token function threw ${cause}`, { cause });
    }
  }

  /** Reads one stream to its end, and returns the reason for that. */
  async #stream(token: string | undefined): Promise<ThrongError> {
    const framesBefore = this.#received;
    const assembler = new FrameAssembler();
    const over = new AbortController();
    const { world, heartbeatSeconds } = this.#open;
    this.#outbox.rewind();
    const options = { world, token, heartbeatSeconds, signal: this.#ended };
    const responses = this.#link.join(this.#requests(framesBefore, over.signal), options);
    try {
      for await (const response of responses) {
        if (this.#ended.aborted) break;
        if (response.kind.case === "end") {
          const { code, message } = response.kind.value;
          return new ThrongError(codeNumbered(code), message);
        }
        if (response.kind.case === "frame") {
          const frame = assembler.add(response.kind.value);
          if (frame) this.#onFrame(frame);
        } else if (response.kind.case === "heartbeat") {
          this.#owesHeartbeat = true;
        } else {
          this.#onAnswer(response, framesBefore);
        }
        this.#changed.notify();
      }
      return new ThrongError("UNAVAILABLE", "the server ended the stream");
    } catch (error) {
      if (error instanceof ThrongError) return error;
      throw error;
    } finally {
      over.abort();
    }
  }

  /** An acknowledgement rides on a request, and goes alone when half the window is used up. */
  async *#requests(framesBefore: bigint, over: AbortSignal): AsyncGenerator<v1.JoinRequest> {
    yield create(v1.JoinRequestSchema, { kind: { case: "open", value: this.#open } });
    let acknowledged = framesBefore;
    while (!over.aborted) {
      const owed = this.#taken > acknowledged ? this.#taken - acknowledged : 0n;
      const beat = this.#owesHeartbeat ? build(v1.JoinRequestSchema, { heartbeat: {} }) : undefined;
      const request = this.#outbox.next() ?? beat;
      this.#owesHeartbeat = false;
      if (request || 2n * owed >= this.#open.frameWindow) {
        acknowledged += owed;
        const acknowledge = owed ? acknowledged - framesBefore : 0n;
        yield { ...(request ?? create(v1.JoinRequestSchema)), acknowledge };
      } else {
        await this.#changed.changed(over);
      }
    }
  }

  #onFrame(frame: v1.Frame): void {
    if (this.#outage && this.#received) this.#reconnects++;
    this.#outage = undefined;
    frame.sequence = ++this.#received;
    this.#open.resume = create(v1.ResumeSchema, { epoch: frame.epoch, afterTick: frame.tick });
    this.#frames.push(frame);
  }

  #onAnswer({ requestId, kind }: v1.JoinResponse, framesBefore: bigint): void {
    if (kind.case === "error") {
      const error = new ThrongError(codeNumbered(kind.value.code), kind.value.message);
      // After UNAVAILABLE the stream is about to end, and the next one asks again.
      if (error.code !== "UNAVAILABLE") this.#outbox.take(requestId)?.reject(error);
    } else if (kind.case) {
      if (kind.case === "queryResult" && !this.#outbox.assemble(requestId, kind.value)) return;
      const asked = this.#outbox.take(requestId);
      if (kind.case === "viewResult" && asked?.request.kind.case === "view") {
        this.#open.view = asked.request.kind.value;
        kind.value.sequence += framesBefore;
      }
      if (asked?.request.kind.case === "renew") this.#renewed = asked.request.kind.value.token;
      asked?.resolve(kind.value);
    }
  }

  /** How long to wait before the next stream. Throws `error` if there is to be none. */
  #pauseAfter(error: ThrongError, newToken: boolean): number {
    const { reconnectForMs = 30_000, startAfresh = false } = this.#options;
    if (gaps.includes(error.code) && startAfresh && this.#open.resume) {
      this.#open.resume = undefined;
      return 0;
    }
    if (!this.#outage) {
      this.#outage = { since: performance.now(), pauseMs: firstPauseMs };
      if (newToken) return 0;
    }
    const curable = this.#received > 0n && (breaks.includes(error.code) || newToken);
    if (!curable || performance.now() - this.#outage.since >= reconnectForMs) throw error;
    const { pauseMs } = this.#outage;
    this.#outage.pauseMs = Math.min(2 * pauseMs, longestPauseMs);
    // At a random time, or all the clients of a server that restarts would come back at once.
    return Math.random() * pauseMs;
  }
}

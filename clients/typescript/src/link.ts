import type * as v1 from "./gen/index.js";

/** A JWT, or a function that is asked for one before each call and stream. */
export type Token = string | (() => string | Promise<string>);

export interface LinkOptions {
  token?: Token;
  /** For any call but an open-ended stream, and for a session's first frame. Default 2 minutes. */
  timeoutMs?: number;
  /**
   * Between pings, and for the server to answer one. Streams also ask for a heartbeat twice as
   * often, which passes through proxies. Default 20 s, at least 1 s.
   */
  keepaliveMs?: number;
}

export interface StreamOptions {
  world: string;
  token: string | undefined;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** What the first request asks for. */
  heartbeatSeconds?: number;
}

/** A way to a server, over which a session opens its streams. */
export abstract class Link {
  readonly timeoutMs: number;
  readonly keepaliveMs: number;
  readonly heartbeatSeconds: number;
  readonly #token: Token | undefined;

  constructor({ token, timeoutMs = 120_000, keepaliveMs = 20_000 }: LinkOptions) {
    this.timeoutMs = timeoutMs;
    this.keepaliveMs = Math.max(keepaliveMs, 1000);
    this.heartbeatSeconds = Math.min(this.keepaliveMs / 2000, 3600);
    this.#token = token;
  }

  async token(): Promise<string | undefined> {
    return typeof this.#token === "function" ? this.#token() : this.#token;
  }

  /** The responses of one Join. Leaving the loop ends the stream. */
  abstract join(
    requests: AsyncIterable<v1.JoinRequest>,
    options: StreamOptions,
  ): AsyncIterable<v1.JoinResponse>;
}

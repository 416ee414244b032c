import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { Condition } from "./condition.js";
import { ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";
import { Link, type LinkOptions, type StreamOptions } from "./link.js";
import { Watchdog } from "./watchdog.js";

/** The part of the standard WebSocket that is used. */
export interface Socket {
  binaryType: string;
  addEventListener(type: "open" | "error" | "close", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  send(data: Uint8Array<ArrayBuffer>): void;
  close(): void;
}

export interface WebSocketOptions extends LinkOptions {
  /** For a runtime that has none of its own, such as Node 20. */
  WebSocket?: new (
    url: string,
  ) => Socket;
}

/** Opens a WebSocket for each stream. */
export class WebSocketLink extends Link {
  readonly #url: string;
  readonly #WebSocket: new (
    url: string,
  ) => Socket;

  constructor(url: string, options: WebSocketOptions) {
    super(options);
    if (!/^wss?:\/\/[^/?#]+(\/[^?#]*)?$/.test(url)) {
      throw new TypeError(`the address must be ws://HOST:PORT or wss://HOST:PORT, not "${url}"`);
    }
    this.#url = url.replace(/\/$/, "");
    this.#WebSocket = options.WebSocket ?? Reflect.get(globalThis, "WebSocket");
    if (!this.#WebSocket) {
      throw new TypeError("this runtime has no WebSocket: pass one as the option of that name");
    }
  }

  async *join(
    requests: AsyncIterable<v1.JoinRequest>,
    { world, token, signal, heartbeatSeconds = 0 }: StreamOptions,
  ): AsyncGenerator<v1.JoinResponse, void> {
    const socket = new this.#WebSocket(`${this.#url}/v1/worlds/${encodeURIComponent(world)}/join`);
    const changed = new Condition();
    const messages: unknown[] = [];
    let opened = false;
    let over = false;
    // A browser takes long to close a connection that has gone silent, so nothing waits for that.
    const stop = () => {
      over = true;
      changed.notify();
    };
    const watchdog = new Watchdog(heartbeatSeconds, stop);
    const handshake = setTimeout(stop, this.keepaliveMs);
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      opened = true;
      sendAll(socket, requests, token, () => over).catch(stop);
    });
    socket.addEventListener("message", ({ data }) => {
      clearTimeout(handshake);
      messages.push(data);
      changed.notify();
    });
    socket.addEventListener("error", stop);
    socket.addEventListener("close", stop);
    try {
      while (!signal?.aborted && (messages.length > 0 || !over)) {
        if (messages.length === 0) {
          await changed.changed(signal);
          continue;
        }
        const response = this.#parse(messages.shift());
        watchdog.heard(response);
        yield response;
        watchdog.waiting();
      }
    } finally {
      over = true;
      clearTimeout(handshake);
      watchdog.stop();
      socket.close();
    }
    // A page is not told why a handshake failed.
    const message = opened
      ? `the connection to ${this.#url} broke`
      : `cannot reach a server at ${this.#url}, or its certificate is not trusted, or this page's origin is not among its --websocket-origins`;
    throw watchdog.verdict ?? new ThrongError("UNAVAILABLE", message);
  }

  #parse(data: unknown): v1.JoinResponse {
    try {
      if (!(data instanceof ArrayBuffer)) throw new TypeError("it is text");
      return fromBinary(v1.JoinResponseSchema, new Uint8Array(data));
    } catch (cause) {
      const message = `a message from ${this.#url} is not a JoinResponse`;
      throw new ThrongError("UNAVAILABLE", message, { cause });
    }
  }
}

async function sendAll(
  socket: Socket,
  requests: AsyncIterable<v1.JoinRequest>,
  token: string | undefined,
  over: () => boolean,
): Promise<void> {
  for await (const request of requests) {
    if (over()) return;
    if (request.kind.case === "open") {
      request.kind.value = { ...request.kind.value, token: token?.trim() ?? "" };
    }
    socket.send(toBinary(v1.JoinRequestSchema, request));
  }
}

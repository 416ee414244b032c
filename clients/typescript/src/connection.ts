import type {
  DescMessage,
  DescMethodStreaming,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { codeNumbered, ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";
import { Link, type LinkOptions, type StreamOptions } from "./link.js";
import { Watchdog } from "./watchdog.js";

/** The text of PEM files. Without `ca`, Node's own roots are trusted. */
export interface Tls {
  ca?: string | Buffer;
  /** With `key`, for mutual TLS. */
  cert?: string | Buffer;
  key?: string | Buffer;
}

export interface ClientOptions extends LinkOptions {
  /** Default: plaintext. */
  tls?: Tls;
}

const headerText = /^[!-~]+$/;
const longestName = 256;

/** One HTTP/2 connection, made when first needed and again after a break. */
export class Connection extends Link {
  readonly #address: string;
  readonly #http2: Http2SessionManager;
  readonly #transport: Transport;
  readonly #calls = new Set<AbortController>();
  #closed = false;

  constructor(address: string, options: ClientOptions) {
    super(options);
    const { tls } = options;
    const baseUrl = `${tls ? "https" : "http"}://${address}`;
    if (!/^[^/]+:\d+$/.test(address) || !URL.canParse(baseUrl)) {
      throw new TypeError(`the address must be HOST:PORT, not "${address}"`);
    }
    if (tls) checkTls(tls);
    this.#address = address;
    // Without pings, a stream from a server that has vanished would wait for ever.
    const ping = this.keepaliveMs;
    this.#http2 = new Http2SessionManager(
      baseUrl,
      { pingIntervalMs: ping, pingTimeoutMs: ping },
      tls,
    );
    this.#transport = createGrpcTransport({ baseUrl, sessionManager: this.#http2 });
  }

  join(
    requests: AsyncIterable<v1.JoinRequest>,
    options: StreamOptions,
  ): AsyncIterable<v1.JoinResponse> {
    return this.stream(v1.SimulationService.method.join, requests, options);
  }

  async unary<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    request: MessageShape<In>,
  ): Promise<MessageShape<Out>> {
    const header = headers("world" in request ? String(request.world) : "", await this.token());
    const call = this.#begin();
    try {
      const input = request as MessageInitShape<In>;
      return (await this.#transport.unary(method, call.signal, this.timeoutMs, header, input))
        .message;
    } catch (error) {
      throw this.#explain(error, call);
    } finally {
      this.#calls.delete(call);
    }
  }

  /** The responses to `requests`. Leaving the loop cancels the call. */
  async *stream<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodStreaming<In, Out>,
    requests: Iterable<MessageInitShape<In>> | AsyncIterable<MessageInitShape<In>>,
    { world, token, signal, timeoutMs, heartbeatSeconds }: StreamOptions,
  ): AsyncGenerator<MessageShape<Out>, void> {
    const header = headers(world, token);
    const call = this.#begin();
    const cancel = () => call.abort();
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    const watchdog = new Watchdog(heartbeatSeconds ?? 0, cancel);
    try {
      const input = (async function* () {
        yield* requests;
      })();
      const responses = await this.#transport.stream(method, call.signal, timeoutMs, header, input);
      for await (const response of responses.message) {
        watchdog.heard(response);
        yield response;
        watchdog.waiting();
      }
    } catch (error) {
      throw watchdog.verdict ?? this.#explain(error, call);
    } finally {
      watchdog.stop();
      signal?.removeEventListener("abort", cancel);
      this.#calls.delete(call);
      cancel();
    }
  }

  close(): void {
    this.#closed = true;
    for (const call of this.#calls) call.abort();
    this.#http2.abort();
  }

  #begin(): AbortController {
    if (this.#closed) throw new ThrongError("CANCELLED", "the client was closed");
    const call = new AbortController();
    this.#calls.add(call);
    return call;
  }

  #explain(error: unknown, call: AbortController): ThrongError {
    if (call.signal.aborted) return new ThrongError("CANCELLED", "the call was cancelled");
    const { code, rawMessage, metadata } = ConnectError.from(error);
    if (metadata.has("grpc-status") || code === Code.DeadlineExceeded) {
      return new ThrongError(codeNumbered(code), rawMessage);
    }
    // The transport gives a break one of six codes, by where in a message it fell.
    const message = `cannot reach a server at ${this.#address}: ${rawMessage}`;
    return new ThrongError("UNAVAILABLE", message, { cause: error });
  }
}

function headers(world: string, token: string | undefined): Record<string, string> {
  const header: Record<string, string> = {};
  // A name that cannot be a header is not valid either, and the server says why.
  if (world.length <= longestName && headerText.test(world)) header["x-throng-world"] = world;
  const jwt = token?.trim();
  if (jwt) {
    if (!headerText.test(jwt)) {
      throw new ThrongError("UNAUTHENTICATED", "the token has a character that no JWT has");
    }
    header.authorization = `Bearer ${jwt}`;
  }
  return header;
}

/** Node passes over a `ca` that is not PEM, such as a path, and then distrusts every server. */
function checkTls(tls: Tls): void {
  if ((tls.cert === undefined) !== (tls.key === undefined)) {
    throw new TypeError("a client certificate needs both cert and key");
  }
  for (const name of ["ca", "cert", "key"] as const) {
    if (tls[name]?.includes("-----BEGIN") === false) {
      throw new TypeError(`tls.${name} must be the text of a PEM file`);
    }
  }
}

// throngctl view without a browser: its flags, whom it answers, and what it makes of bad requests.

/** @import {TestContext} from "node:test" */
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Server, throngctl, Viewer } from "./programs.js";

/**
 * @param {TestContext} t
 * @param {string[]} flags
 */
async function start(t, ...flags) {
  const server = await Server.start(t);
  await server.create("arena", {});
  const viewer = await Viewer.start(t, server.address, ...flags);
  const port = Number(new URL(viewer.url).port);

  /**
   * @param {string} path
   * @param {Record<string, string>} [headers]
   * @param {string} [body] Makes it a POST.
   */
  async function ask(path, headers = {}, body) {
    const method = body === undefined ? "GET" : "POST";
    const sent = request({ host: "127.0.0.1", port, path, method, headers }).end(body);
    const [response] = await once(sent, "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  /** @type {(method: string, body: string, headers?: Record<string, string>) => ReturnType<typeof ask>} */
  const call = (method, body, headers) =>
    ask(`/api/${method}`, { "Content-Type": "application/json", ...headers }, body);
  return { server, viewer, port, ask, call };
}

/** @type {(answer: {status: number, body: string}, status: number, cause: RegExp) => void} */
function assertRefused(answer, status, cause) {
  assert.equal(answer.status, status);
  assert.match(JSON.parse(answer.body).message, cause);
}

test("loopback names and --allow-host are answered on any port, and no others", async (t) => {
  const { ask } = await start(t, "--allow-host", "Studio.test");
  for (const Host of ["localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:1234", "studio.test:5"]) {
    assert.equal((await ask("/", { Host })).status, 200, Host);
  }
  for (const Host of ["other.test", "localhost.other.test", "localhost:80@other.test", "[::2]"]) {
    assertRefused(await ask("/", { Host }), 403, /Host is .*--allow-host/);
  }
});

test("a call from another origin is refused and changes nothing", async (t) => {
  const { server, viewer, port, call } = await start(t);
  const remove = (/** @type {string} */ Origin) =>
    call("DeleteWorld", '{"world": "arena"}', { Origin });
  for (const origin of [
    "http://other.test",
    "null",
    "http://127.0.0.1:1",
    `http://localhost:${port}`,
  ]) {
    assertRefused(await remove(origin), 403, /Origin is/);
  }
  assert.equal((await server.worlds()).length, 1);
  assert.equal((await remove(viewer.url)).status, 200);
  assert.equal((await server.worlds()).length, 0);
});

test("another site may link to the page, but not embed any of it", async (t) => {
  const { ask } = await start(t);
  const as = (/** @type {string} */ use) => ({
    "Sec-Fetch-Site": "cross-site",
    "Sec-Fetch-Dest": use,
  });
  assertRefused(await ask("/main.js", as("script")), 403, /embed/);
  const page = await ask("/", as("document"));
  assert.equal(page.status, 200);
  assert.match(
    page.headers["content-security-policy"],
    /default-src 'self'.*frame-ancestors 'none'/,
  );
});

test("the body of a refused request is not taken for another request", async (t) => {
  const { server, port } = await start(t);
  /** @type {(headers: string, length: number) => string} */
  const head = (headers, length) =>
    "POST /api/DeleteWorld HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" +
    `${headers}Content-Length: ${length}\r\n\r\n`;
  const json = '{"world": "arena"}';
  const inner = head("", json.length) + json;

  const socket = connect(port, "127.0.0.1").on("error", () => {});
  const closed = new Promise((resolve) => socket.on("close", resolve));
  socket.write(head("Origin: http://other.test\r\n", inner.length));
  assert.match(String(await once(socket, "data")), /^HTTP\/1.1 403/);
  socket.end(inner).resume();
  await closed;
  assert.equal((await server.worlds()).length, 1);
});

test("a bad request is told what is wrong with it", async (t) => {
  const { ask, call } = await start(t);
  assertRefused(await ask("/../CMakeLists.txt"), 404, /no file/);
  assertRefused(await call("Explode", "{}"), 404, /no call "Explode"/);
  assertRefused(await call("Submit", '{"wrld": "arena"}'), 400, /unknown field "wrld"/);
  assertRefused(await call("Submit", "{"), 400, /line 1/);
  assertRefused(await call("GetWorld", '{"world": "gone"}'), 404, /gone/);
  assertRefused(await call("ListAgents", '{"world": "arena"}'), 400, /ids is required/);
  assertRefused(await call("NextFrame?stream=1", "{}"), 400, /stream "1" is not open/);
  assertRefused(await call("Step", "", { "Content-Type": "text/plain" }), 400, /Content-Type/);
  assertRefused(await call("Step", "", { "Content-Encoding": "gzip" }), 400, /no encoding/);
  assertRefused(await call("Step", "", { "Content-Length": "99999999" }), 400, /the limit is/);
});

test("streams are limited, and closing one makes room", async (t) => {
  const { call } = await start(t);
  const open = () => call("OpenStream", '{"world": "arena"}');
  const streams = await Promise.all(Array.from({ length: 16 }, open));
  assertRefused(await open(), 400, /16 streams/);
  await call(`CloseStream?stream=${JSON.parse(streams[0].body).stream}`, "{}");
  assert.equal((await open()).status, 200);
});

test("bad flags are refused by name", async (t) => {
  const { address } = await Server.start(t);
  for (const [flag, value, stderr] of /** @type {const} */ ([
    ["--listen", "0.0.0.0:0", /not loopback.*--insecure/],
    ["--listen", "[::]:0", /not loopback/],
    ["--listen", "127.0.0.1", /must be HOST:PORT/],
    ["--listen", "127.0.0.1:65536", /must be HOST:PORT/],
    ["--allow-host", "http://studio.test", /--allow-host is .*no scheme or port/],
  ])) {
    await assert.rejects(throngctl("view", "--server", address, flag, value), { code: 2, stderr });
  }
});

test("a port that is taken is an error", async (t) => {
  const { server, port } = await start(t);
  const second = throngctl("view", "--server", server.address, "--listen", `127.0.0.1:${port}`);
  await assert.rejects(second, { code: 1, stderr: /cannot listen on .*in use/ });
});

test("--insecure permits an address that is not known to be loopback", async (t) => {
  // The resolver makes 127.0.0.1 of this, so the test opens nothing to the network.
  const flags = ["--listen", "127.1:0"];
  await assert.rejects(start(t, ...flags), /not loopback/);
  const { ask } = await start(t, ...flags, "--insecure");
  assert.equal((await ask("/")).status, 200);
  assertRefused(await ask("/", { Host: "other.test" }), 403, /Host is/);
});

test("it ends cleanly on either signal, with a stream open", async (t) => {
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) {
    const { viewer, call } = await start(t);
    assert.equal((await call("OpenStream", '{"world": "arena"}')).status, 200);
    assert.equal(await viewer.stop(signal), 0);
  }
});

test("it ends cleanly after --seconds", async (t) => {
  const { viewer } = await start(t, "--seconds", "0.01");
  assert.deepEqual(await viewer.exit, [0, null]);
});

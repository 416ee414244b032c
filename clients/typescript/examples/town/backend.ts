// A small MMO: it starts a server, loads a Tiled town, lets players log in and serves their page.
// It takes its programs from $THRONG_BIN or build/bin, and listens on loopback only.

import { execFileSync, spawn } from "node:child_process";
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { fromJsonString } from "@bufbuild/protobuf";
import { Client, v1 } from "@throng/client";
import {
  inputTimeoutSeconds,
  type Login,
  playerSpeed,
  players,
  viewRadius,
  world,
} from "./rules.js";
import { tickRate, Zone } from "./zone.js";

const root = fileURLToPath(new URL("../../../../../", import.meta.url));
const bin = process.env.THRONG_BIN ?? `${root}build/bin`;
const secret = randomBytes(32).toString("hex");

/** An HS256 JWT, which any language's JWT library can make as well. */
function mint(claims: object): string {
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const exp = Math.floor(Date.now() / 1000) + 3600;
  const text = `${encode({ alg: "HS256" })}.${encode({ aud: "throng", exp, ...claims })}`;
  return `${text}.${createHmac("sha256", secret).update(text).digest("base64url")}`;
}

async function startServer(origin: string): Promise<{ grpc: string; websocket: string }> {
  const listen = ["--listen", "127.0.0.1:0", "--websocket-listen", "127.0.0.1:0"];
  const server = spawn(`${bin}/throng`, ["serve", ...listen, "--websocket-origins", origin], {
    env: { ...process.env, THRONG_TOKEN_SECRET: secret },
    stdio: ["ignore", "ignore", "pipe"],
  });
  process.on("exit", () => server.kill());
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
  let log = "";
  for await (const line of createInterface({ input: server.stderr })) {
    log += `${line}\n`;
    const [grpc, websocket] = ["listening", "websocket"].map(
      (what) => new RegExp(`${what} on (\\S+:\\d+)`).exec(log)?.[1],
    );
    if (grpc && websocket) {
      setImmediate(() => server.stderr.pipe(process.stderr));
      return { grpc, websocket };
    }
  }
  throw new Error(`the server did not start:\n${log}`);
}

const site = createServer();
await once(site.listen(Number(process.argv[2] ?? 8080), "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
const { grpc, websocket } = await startServer(origin);

const client = new Client(grpc, { token: () => mint({ role: "admin" }) });
const flags = ["import", `${root}docs/maps/town.tmx`, "--scale", "0.0625"];
const map = execFileSync(`${bin}/throngctl`, flags, { encoding: "utf8", stdio: "pipe" });
const { obstacles } = fromJsonString(v1.ScenarioSchema, map);
await client.loadScenario(world, {
  world: { tickRate, inputTimeoutSeconds, yDown: true },
  obstacles,
});
const zone = new Zone(await client.join(world, { omitAgents: true }, { presence: true }));
await zone.populate();

/** A real game checks an account here. */
async function logIn(): Promise<Login> {
  const agent = (await zone.admit())?.toString();
  if (!agent) throw new Error("the town is full");
  const limits = { agents: [agent], max_speed: playerSpeed, radius: viewRadius };
  const fog = { team: players, fog: true, sight_blocked_by: 1 };
  const token = mint({ role: "player", sub: agent, worlds: [world], ...limits, ...fog });
  return { url: `ws://${websocket}`, token, agent };
}

/** The type and the content. The page loads the package's modules as built, with no bundler. */
async function answer({
  method,
  url,
  headers,
}: IncomingMessage): Promise<[string, string | Buffer]> {
  const { pathname } = new URL(url ?? "/", origin);
  const read = (path: string) => readFile(root + path);
  if (method === "POST" && pathname === "/login" && headers.origin === origin) {
    return ["application/json", JSON.stringify(await logIn())];
  }
  if (pathname === "/")
    return ["text/html", await read("clients/typescript/examples/town/index.html")];
  if (pathname === "/town.tmx") return ["text/xml", await read("docs/maps/town.tmx")];
  if (pathname === "/town.png") return ["image/png", await read("docs/maps/town.png")];
  if (/^(\/[\w@-]+)+\.js$/.test(pathname)) {
    return ["text/javascript", await read(`clients/typescript${pathname}`)];
  }
  throw new Error("there is no such page");
}

site.on("request", (request, response) => {
  answer(request).then(
    ([type, content]) => response.writeHead(200, { "content-type": type }).end(content),
    (error) =>
      response.writeHead(404, { "content-type": "text/plain" }).end(error.code ?? error.message),
  );
});
console.log(`play at ${origin}`);
await zone.run();

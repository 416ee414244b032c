// Puts the TypeScript client under the conformance list. driver.py describes the protocol.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { build, Client, Mirror, ThrongError, v1 } from "../../../clients/typescript/dist/index.js";

const packageRequire = createRequire(new URL("../../../clients/typescript/", import.meta.url));
const { fromBinary, toBinary } = packageRequire("@bufbuild/protobuf");

let client;
let session;
let mirror;
let answers;

const taking = (schema, call) => (bytes) => call(fromBinary(schema, bytes));

const operations = {
  connect(address, keepaliveMs, ca, cert, key, token, tokenFile) {
    client?.close();
    client = new Client(String(address), {
      keepaliveMs: Number(String(keepaliveMs)),
      tls: ca.length > 0 ? { ca, ...(cert.length > 0 && { cert, key }) } : undefined,
      token: tokenFile.length > 0 ? () => readFile(tokenFile, "utf8") : String(token),
    });
  },
  get_server_info: () => client.getServerInfo(),
  create_world: taking(v1.CreateWorldRequestSchema, ({ world, config, paused }) =>
    client.createWorld(world, config, { paused }),
  ),
  load_scenario: taking(v1.LoadScenarioRequestSchema, ({ world, part = {}, paused }) =>
    client.loadScenario(world, part, { paused }),
  ),
  get_world: taking(v1.GetWorldRequestSchema, ({ world, includeHash }) =>
    client.getWorld(world, { includeHash }),
  ),
  list_worlds: () => client.listWorlds(),
  set_paused: taking(v1.UpdateWorldRequestSchema, (r) => client.setPaused(r.world, r.paused)),
  delete_world: taking(v1.DeleteWorldRequestSchema, (r) => client.deleteWorld(r.world)),
  export_snapshot: taking(v1.ExportSnapshotRequestSchema, (r) => client.exportSnapshot(r.world)),
  import_snapshot: taking(v1.ImportSnapshotRequestSchema, ({ world, data, paused }) =>
    client.importSnapshot(world, data, { paused }),
  ),
  submit: taking(v1.SubmitRequestSchema, ({ world, batch = [] }) => client.submit(world, batch)),
  query: taking(v1.QueryRequestSchema, ({ world, batch = [] }) => client.query(world, batch)),
  step: taking(v1.StepRequestSchema, ({ world, ticks, expectedTick, includeHash }) =>
    client.step(world, ticks, { expectedTick, includeHash }),
  ),
  list_agents: taking(v1.ListAgentsRequestSchema, ({ world, ids }) =>
    client.listAgents(world, ids.length > 0 ? ids : undefined),
  ),
  list_flocks: taking(v1.ListFlocksRequestSchema, (r) => client.listFlocks(r.world)),
  list_areas: taking(v1.ListAreasRequestSchema, (r) => client.listAreas(r.world)),
  list_links: taking(v1.ListLinksRequestSchema, (r) => client.listLinks(r.world)),
  list_ground: taking(v1.ListGroundRequestSchema, (r) => client.listGround(r.world)),
  watch: taking(v1.WatchRequestSchema, async ({ world, view, resume }) => {
    for await (const frame of client.watch(world, view, { resume })) return frame;
  }),

  async join(open, reconnectForMs, startAfresh) {
    const { world, view, resume, frameWindow } = fromBinary(v1.OpenSchema, open);
    session = await client.join(world, view, {
      resume,
      frameWindow,
      reconnectForMs: Number(String(reconnectForMs)),
      startAfresh: String(startAfresh) === "1",
    });
    mirror = new Mirror();
    answers = [];
  },
  send: taking(v1.JoinRequestSchema, ({ kind }) => {
    const method = { commands: "submit", queries: "query", view: "setView" }[kind.case];
    answers.push(session[method](kind.value));
  }),
  answer: () => answers.shift(),
  async next_frame() {
    const frame = await session.nextFrame();
    mirror.apply(frame);
    const mirrored = build(v1.FrameSchema, { ...mirror, obstacles: mirror.obstacles.values() });
    return [frame, mirrored, Buffer.from(String(session.reconnects))];
  },
  leave: () => session.close(),
};

function encode(result) {
  const schema = result.$typeName && v1[`${result.$typeName.split(".").pop()}Schema`];
  return Buffer.from(schema ? toBinary(schema, result) : result).toString("base64");
}

for await (const line of createInterface({ input: process.stdin })) {
  const [operation, ...words] = line.split(" ");
  try {
    const result = await operations[operation](...words.map((word) => Buffer.from(word, "base64")));
    console.log(["OK", ...[result ?? []].flat().map(encode)].join(" "));
  } catch (error) {
    if (!(error instanceof ThrongError)) throw error;
    console.log(error.code, encode(error.message));
  }
}
client?.close();

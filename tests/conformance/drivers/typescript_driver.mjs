// Puts the TypeScript client under the conformance list. driver.py describes the protocol.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { Client, v1 } from "../../../clients/typescript/dist/index.js";
import { perform, sessionOperations, text } from "./typescript_sessions.mjs";

const packageRequire = createRequire(new URL("../../../clients/typescript/", import.meta.url));
const protobuf = packageRequire("@bufbuild/protobuf");
const wire = packageRequire("@bufbuild/protobuf/wire");

let client;

const taking = (schema, call) => (bytes) => call(protobuf.fromBinary(schema, bytes));

const operations = {
  ...sessionOperations(protobuf, (...opening) => client.join(...opening)),
  connect(...words) {
    const [address, keepaliveMs, ca, cert, key, token, tokenFile] = words.map(text);
    client?.close();
    client = new Client(address, {
      keepaliveMs: Number(keepaliveMs),
      tls: ca ? { ca, ...(cert && { cert, key }) } : undefined,
      token: tokenFile ? () => readFile(tokenFile, "utf8") : token,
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
  clone_world: taking(v1.CloneWorldRequestSchema, ({ world, name, idleTimeoutSeconds }) =>
    client.cloneWorld(world, name, { idleTimeoutSeconds }),
  ),
  travel: taking(v1.SubmitRequestSchema, (r) => client.travel(r.world, r.batch.travel.step.value)),
  list_departures: taking(v1.ListDeparturesRequestSchema, (r) => client.listDepartures(r.world)),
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
};

for await (const line of createInterface({ input: process.stdin })) {
  console.log(await perform(protobuf, wire, operations, line));
}
client?.close();

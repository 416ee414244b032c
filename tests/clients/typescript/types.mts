// Compiled and never run: tsc fails if a line that is marked as an error is accepted.
import { Client, type v1 } from "../../../clients/typescript/dist/index.js";

const client = new Client();
declare const listed: v1.Agent;

client.submit("w", [{ spawn: { id: 1n, follow: { agent: 2n } } }, { update: listed }]);
client.submit("w", { tick: 5n, commands: [{ steer: { velocities: new Float32Array(2) } }] });
client.join("w", { around: { agent: 1n } }, { frameWindow: 3, resume: { epoch: 1n } });
// @ts-expect-error A field is misspelt.
client.submit("w", [{ spawn: { radios: 1 } }]);
// @ts-expect-error An id is a bigint.
client.submit("w", [{ despawn: { id: 1 } }]);
// @ts-expect-error A query is not a command.
client.submit("w", [{ raycast: {} }]);
// @ts-expect-error An option is misspelt.
client.createWorld("w", {}, { pased: true });

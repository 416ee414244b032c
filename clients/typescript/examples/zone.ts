// An MMO zone: a player walks through a crowd, sees only what is near, and shoots at a deer that
// lag shows in an old place. Run it with a server's address.
import { Client, Mirror, type Plain, type v1 } from "@throng/client";

const player = 1n;
const deer = 2n;
const gameLayer = 2; // Everyone else is on layer 1.
const lagTicks = 12n; // 200 ms from the server to the player's screen and back.

const townsfolk: Plain<v1.Agent>[] = Array.from({ length: 200 }, (_, n) => ({
  id: BigInt(100 + n),
  position: { x: 2 * (n % 50), y: 2 * Math.floor(n / 50) - 3.3 },
  radius: 0.4,
}));

const client = new Client(process.argv[2]);
await client.loadScenario("zone", {
  world: { tickRate: 60, rewindTicks: 300 },
  agents: [
    { id: player, position: { x: -2 }, radius: 0.4, directControl: true, immediateVelocity: true },
    ...townsfolk,
  ],
});
const session = await client.join("zone", {
  around: { agent: player, radius: 20 },
  delta: { precision: 0.01 },
});
const animal = { position: { y: 8 }, radius: 0.4, layer: gameLayer };
session.submit([{ spawn: { id: deer, ...animal, desiredVelocity: { x: 6 } } }]);

const mirror = new Mirror();
let shot: { tick: bigint; raycast: Plain<v1.Raycast> } | undefined;
for await (const frame of session) {
  mirror.apply(frame);
  // The player's input, sent with every frame and never waited for.
  session.submit([{ steer: { ids: [player], velocities: [5, 0] } }]);

  const me = mirror.position(player);
  const target = mirror.position(deer);
  if (!shot && me && target && me.x > 2) {
    console.log(`the player sees ${frame.agentCount} of ${townsfolk.length + 2} agents, and fires`);
    const direction = { x: target.x - me.x, y: target.y - me.y };
    const raycast = { origin: me, direction, distance: 30, collisionMask: gameLayer };
    shot = { tick: frame.tick, raycast };
  }
  if (shot && frame.tick >= shot.tick + lagTicks) {
    const { results } = await session.query([shot, { raycast: shot.raycast }]);
    const [then, now] = results.map(({ hits }) => (hits.length > 0 ? "hits" : "misses"));
    console.log(`at the tick that the player saw, the shot ${then}; at the newest, it ${now}`);
    break;
  }
}

await client.deleteWorld("zone");
client.close();

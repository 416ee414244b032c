import { type ErrorCode, ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";
import type { Plain } from "./plain.js";

/** What travel needs of a client. */
interface Server {
  submit(world: string, batch: Plain<v1.CommandBatch>): Promise<v1.CommandResult>;
  getWorld(world: string): Promise<v1.World>;
  listDepartures(world: string, ticket?: v1.Ticket): Promise<v1.Departure[]>;
}

/** These say that the destination will not take the agents, and not that it is out of reach. */
const refusals: ErrorCode[] = [
  "ALREADY_EXISTS",
  "FAILED_PRECONDITION",
  "INVALID_ARGUMENT",
  "NOT_FOUND",
  "RESOURCE_EXHAUSTED",
];

async function take(server: Server, world: string, step: Plain<v1.Travel>) {
  const { travel: result } = await server.submit(world, { travel: step });
  if (!result) throw new ThrongError("UNIMPLEMENTED", "the server is too old for travel");
  return result;
}

export async function travel(
  source: Server,
  world: string,
  depart: Plain<v1.Depart>,
  destination: Server,
): Promise<void> {
  await destination.getWorld(depart.world ?? "");
  const { ticket } = await take(source, world, { depart });
  const [departure] = await source.listDepartures(world, ticket);
  if (!departure) throw new ThrongError("ABORTED", "another caller has settled the departure");
  await finishDeparture(source, world, departure, destination);
}

export async function finishDeparture(
  source: Server,
  world: string,
  departure: v1.Departure,
  destination: Server,
): Promise<void> {
  let why = new ThrongError("ABORTED", "the destination has refused them");
  let decision: v1.TravelResult;
  try {
    decision = await take(destination, departure.world, { arrive: departure });
  } catch (error) {
    if (!(error instanceof ThrongError && refusals.includes(error.code))) throw error;
    why = error;
    decision = await take(destination, departure.world, { refuse: departure });
  }
  await take(source, world, { settle: decision });
  if (decision.state === v1.TravelState.REFUSED) {
    throw new ThrongError(why.code, `the agents have returned: ${why.message}`);
  }
}

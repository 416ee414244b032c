export { Client, type WatchOptions } from "./client.js";
export type { ClientOptions, Tls } from "./connection.js";
export * from "./web.js";

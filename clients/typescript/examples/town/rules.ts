// What the backend and the page agree on. Lengths are in tiles.

export const world = "town";
export const radius = 0.4;
export const playerSpeed = 5;
export const sightRadius = 14;
export const viewRadius = 24;
export const inputTimeoutSeconds = 1;

/** Each is a team, and also its members' layer. */
export const players = 1;
export const mobs = 2;

/** The backend's answer to a login. */
export interface Login {
  url: string;
  token: string;
  agent: string;
}

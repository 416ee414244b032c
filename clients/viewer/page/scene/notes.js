/** @import {CommandResult} from "../link/contract.js" */

/** What this tab has done to a world and no frame tells. It outlasts a reload or a change of world. */
export class Notes {
  /** @type {CommandResult | undefined} The last change of settings. */
  settingsChange;
  /** @type {string[]} The ids of the walls drawn, oldest first. */
  drawnWalls = [];

  #key;

  /** @param {string} epoch In another history, the same ids are other walls. */
  constructor(epoch) {
    this.#key = `throng/${epoch}`;
    Object.assign(this, JSON.parse(sessionStorage.getItem(this.#key) ?? "{}"));
  }

  /** @param {{settingsChange?: CommandResult, drawnWalls?: string[]}} changes */
  update(changes) {
    sessionStorage.setItem(this.#key, JSON.stringify(Object.assign(this, changes)));
  }
}

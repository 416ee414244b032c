/** @import {Act} from "../main.js" */
import { listScenarios, listWorlds, Refusal, RemoteWorld } from "../link/api.js";
import { byId, element, toWords } from "./elements.js";
import { report } from "./notices.js";

/** Chooses among the server's worlds, makes new ones from scenarios, and deletes them. */
export class WorldPicker {
  /** @type {Error | undefined} Why the worlds cannot be listed. */
  trouble;
  /** @type {string[] | undefined} */
  names;

  #worlds = byId("worlds", HTMLSelectElement);
  #scenarios = byId("scenarios", HTMLSelectElement);
  #open;

  /**
   * @param {(name: string | undefined) => void} open
   * @param {Act} act
   */
  constructor(open, act) {
    this.#open = open;
    this.#worlds.onchange = () => {
      this.#worlds.blur();
      open(this.#worlds.value);
    };
    // On a closed list the arrow keys change the choice, which must not make a world for each.
    let browsing = false;
    const load = () => {
      if (this.#scenarios.value) this.#load(this.#scenarios.value).catch(report);
      this.#scenarios.blur();
      this.#scenarios.selectedIndex = 0;
    };
    this.#scenarios.onkeydown = ({ key }) => {
      browsing = key !== "Enter";
      setTimeout(() => (browsing = false));
      if (!browsing && this.#scenarios.value) load();
    };
    this.#scenarios.onchange = () => browsing || load();
    this.#scenarios.onblur = () => (this.#scenarios.selectedIndex = 0);
    byId("delete", HTMLButtonElement).onclick = () => act(({ world }) => this.#delete(world));
    listScenarios().then((names) => {
      this.#scenarios.append(...names.map((value) => element("option", { value }, toWords(value))));
    }, report);
  }

  async refresh() {
    try {
      this.names = (await listWorlds()).map((world) => world.name);
      this.trouble = undefined;
    } catch (error) {
      this.trouble = /** @type {Error} */ (error);
    }
  }

  /** @param {string | undefined} current It is listed even if the server does not have it. */
  show(current) {
    const names = [...new Set([...(this.names ?? []), current ?? ""])].sort();
    const shown = Array.from(this.#worlds.options, (option) => option.value);
    // Changing the options would close the list under the user's hand.
    if (JSON.stringify(names) !== JSON.stringify(shown)) {
      this.#worlds.replaceChildren(
        ...names.map((value) => element("option", { value }, value || "No world")),
      );
    }
    if (document.activeElement !== this.#worlds) this.#worlds.value = current ?? "";
  }

  /**
   * What to offer once the server no longer has the world that is open.
   * @param {string} name
   * @returns {{label: string, take: () => void}}
   */
  stepAfterLosing(name) {
    const scenario = name.replace(/-\d+$/, "");
    if (Array.from(this.#scenarios.options).some(({ value }) => value === scenario)) {
      const take = () => void this.#load(scenario).catch(report);
      return { label: `Load ${toWords(scenario)} again`, take };
    }
    const other = this.names?.find((listed) => listed !== name);
    if (other) return { label: `Open ${other}`, take: () => this.#open(other) };
    return { label: "Load a scenario", take: () => this.#scenarios.showPicker() };
  }

  /**
   * Takes a free name, since a world of the same name may be someone's game.
   * @param {string} scenario
   */
  async #load(scenario) {
    for (let copy = 1; ; copy++) {
      const name = copy === 1 ? scenario : `${scenario}-${copy}`;
      try {
        await new RemoteWorld(name).createFrom(scenario);
        return this.#open(name);
      } catch (error) {
        // A scenario that uses an id twice gets this code too, under any name.
        await this.refresh();
        const taken = error instanceof Refusal && error.code === "ALREADY_EXISTS";
        if (!taken || !this.names?.includes(name)) throw error;
      }
    }
  }

  /** @param {RemoteWorld} world */
  async #delete(world) {
    if (!confirm(`Delete the world "${world.name}" from the server, for everyone?`)) return;
    await world.delete();
    await this.refresh();
    this.#open(this.names?.find((name) => name !== world.name));
  }
}

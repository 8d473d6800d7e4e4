// The project's files, each parsed when it is first needed. An error names its file.

import { listFiles, readFile } from "/tickwire/project.server.js";

import { GameMap } from "../shared/map.js";
import { readSettings } from "../shared/settings.js";
import { mapFault, nestingFault, systemFault, tableFault } from "./faults.server.js";

/** A room must parse its map within one tick, and hold it. */
const MAX_MAP_CHARACTERS = 8_000_000;
const TABLES = ["MapInfos", "Tilesets", "Actors", "Items", "Skills", "Troops", "CommonEvents"];

/**
 * Remembers a function's results. Only for what the project's files decide, since they never change under a room.
 * @template Key, Value
 * @param {(key: Key) => Value} make
 * @returns {(key: Key) => Value}
 */
export function cached(make) {
  /** @type {Map<Key, Value>} */
  const made = new Map();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return /** @type {Value} */ (made.get(key));
  };
}

/**
 * @param {string} path
 * @param {string | null} [text]
 */
function parse(path, text = readFile(path)) {
  if (text === null) throw new Error(`${path} is missing`);
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof RangeError) throw new Error(`${path} is broken: it is nested too deeply`, { cause: error });
    // With no memory left, QuickJS cannot even make an error.
    throw new Error(error instanceof SyntaxError ? `${path} is broken: ${error.message}` : `${path} does not fit in a room's memory`, { cause: error });
  }
}

/**
 * A file of the project's database, such as `"Enemies"`. Treat it as read-only.
 * @type {(name: string) => any}
 */
export const database = cached((name) => parse(`data/${name}.json`));

/**
 * A file of the database that is a list, with `null` in its unused places.
 * @param {string} name
 * @returns {any[]}
 */
export function table(name) {
  const rows = database(name);
  if (!Array.isArray(rows)) throw new Error(`data/${name}.json is broken: it must be a list`);
  return rows;
}

/**
 * A map's zone, and its file but for the ending.
 * @param {number} id
 */
export const mapName = (id) => `Map${String(id).padStart(3, "0")}`;

/** @type {(path: string) => boolean} */
export const hasFile = cached((path) => listFiles().includes(path));

/** @param {number} id */
export const hasMap = (id) => id > 0 && Boolean(table("MapInfos")[id]);

/**
 * @param {string} path
 * @param {string | undefined} fault
 */
function refuse(path, fault) {
  if (fault) throw new Error(`${path} is broken: ${fault}`);
}

/** Throws if anything is wrong with the files of the database that the stock rules read. */
export function checkDatabase() {
  refuse("data/System.json", nestingFault(database("System")) ?? systemFault(database("System")));
  for (const name of TABLES) refuse(`data/${name}.json`, nestingFault(table(name)) ?? tableFault(name, table(name)));
}

/**
 * Reads a map afresh, and throws if anything is wrong with it.
 * @param {number} id
 */
export function checkMap(id) {
  const path = `data/${mapName(id)}.json`;
  const text = readFile(path);
  if (text && text.length > MAX_MAP_CHARACTERS) throw new Error(`${path} is too large: a map may have ${MAX_MAP_CHARACTERS} characters`);
  const map = parse(path, text);
  refuse(path, nestingFault(map) ?? mapFault(map, table("Tilesets")));
  return map;
}

/** Every map was checked as the server started, which a room's tick has no time for. */
export const loadMap = cached((/** @type {number} */ id) => {
  const data = database(mapName(id));
  return new GameMap(id, data, table("Tilesets")[data.tilesetId].flags);
});

const PLUGINS = "js/plugins.js";

/** @returns {{ status?: boolean, parameters?: Record<string, string> } | undefined} what the Plugin Manager has saved of Tickwire */
export function pluginEntry() {
  /** @type {any[]} */
  const plugins = parse(PLUGINS, /\$plugins\s*=\s*(\[(?:[^]*\])?)/.exec(readFile(PLUGINS) ?? "$plugins = []")?.[1] ?? "");
  refuse(PLUGINS, nestingFault(plugins));
  return plugins.find((plugin) => /(^|\/)Tickwire$/i.test(plugin?.name ?? ""));
}

/**
 * The plugin's parameters, or their defaults if the project does not list it.
 * @type {(_: void) => import("../shared/settings.js").Settings}
 */
export const settings = cached(() => {
  const parameters = pluginEntry()?.parameters ?? {};
  try {
    return readSettings(parameters);
  } catch (error) {
    throw new Error(`${PLUGINS}: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
});

/** Where a new game begins. */
export function startingPlace() {
  const { startMapId, startX, startY } = database("System");
  return { map: startMapId, x: startX, y: startY, direction: 2 };
}

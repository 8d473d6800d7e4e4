// Finds what is wrong with a project's data, before the rules trip over it. Plugins and converters write these files
// too, so it asks only for what the rules read.

import { hasTag } from "../shared/map.js";

/** The editor's own limit. A cell's coordinates travel as bytes. */
const MAX_SIDE = 256;
const MAX_PAGES = 127;
const MAX_EVENT = 9999;
/** Each looks at all the others as it moves. */
const MAX_SHARED_EVENTS = 500;
/** The editor nests 13 deep. */
const MAX_DEPTH = 100;
const MAX_NUMBER = 65535;
const LAYERS = 6;
const SET_ROUTE = 205;
const PLAYER = -1;

/** @type {Record<number, (parameters: any[]) => boolean>} By their codes: Jump, Wait, Change Speed and Change Frequency. */
const MOVES = {
  14: ([x, y]) => isWithin(x, -MAX_NUMBER, MAX_NUMBER) && isWithin(y, -MAX_NUMBER, MAX_NUMBER),
  15: ([ticks]) => isWithin(ticks, 0, MAX_NUMBER),
  29: ([speed]) => isWithin(speed, 1, 6),
  30: ([frequency]) => isWithin(frequency, 1, 5),
};

/** @type {(value: any, least: number, most: number) => boolean} */
const isWithin = (value, least, most) => Number.isInteger(value) && value >= least && value <= most;

/** @type {(value: any) => boolean} */
const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(list: any, isSound: (item: any) => boolean) => boolean} */
const isListOf = (list, isSound) => Array.isArray(list) && list.every((item) => isObject(item) && isSound(item));

/** @type {(command: any) => boolean} */
const isCommand = ({ code, parameters }) => Number.isInteger(code) && Array.isArray(parameters ?? []);

/** @type {(move: any) => boolean} One of a route that the server follows. */
const isMove = (move) => isCommand(move) && (MOVES[move.code]?.(move.parameters ?? []) ?? true);

/** @type {(list: any) => boolean} */
const isCommandList = (list) =>
  isListOf(list, (command) => {
    const { code, parameters: p } = command;
    return isCommand(command) && (code !== SET_ROUTE || isListOf(p?.[1]?.list ?? [], p?.[0] === PLAYER ? isMove : isCommand));
  });

/**
 * Without these faults, any part of a file can be made into a number or a text, as a comparison or a key does.
 * @param {any} value
 * @returns {string | undefined}
 */
export function nestingFault(value, depth = 1) {
  if (!isObject(value)) return;
  if (depth > MAX_DEPTH) return `it is nested more than ${MAX_DEPTH} deep`;
  if (Object.hasOwn(value, "toString")) return 'it has a key "toString"';
  for (const part of Array.isArray(value) ? value : Object.values(value)) {
    const fault = typeof part === "object" && nestingFault(part, depth + 1);
    if (fault) return fault;
  }
}

/** @type {(row: any) => boolean} */
const hasEffects = (row) => isListOf(row.effects ?? [], () => true);

/** @type {Record<string, [part: string, isSound: (row: any) => boolean]>} By table, what the rules look into. */
const ROWS = {
  CommonEvents: ["list", (row) => isCommandList(row.list ?? [])],
  Troops: ["pages", (row) => isListOf(row.pages ?? [], (page) => isCommandList(page.list))],
  Items: ["effects", hasEffects],
  Skills: ["effects", hasEffects],
};

/**
 * @param {string} name
 * @param {any[]} rows
 */
export function tableFault(name, rows) {
  const [part, isSound] = ROWS[name] ?? ["", () => true];
  const id = rows.findIndex((row) => row && !isSound(row));
  if (id >= 0) return `entry ${id} has no proper ${part}`;
}

/** @param {any} system */
export function systemFault(system) {
  if (!isObject(system)) return "it does not hold the system's settings";
  for (const owner of ["player", "boat", "ship", "airship"]) {
    // A vehicle may be nowhere.
    const [start, absent] = owner === "player" ? [system] : [system[owner], 0];
    const broken = ["startMapId", "startX", "startY"].find((key) => !isWithin(start?.[key] ?? absent, 0, MAX_NUMBER));
    if (broken) return `the ${owner} has no proper ${broken}`;
  }
}

/**
 * @param {any} map
 * @param {any[]} tilesets
 * @returns {string | undefined} the first fault, in words
 */
export function mapFault(map, tilesets) {
  if (!isObject(map) || Array.isArray(map)) return "it does not hold a map";
  for (const side of ["width", "height"]) {
    if (!isWithin(map[side], 1, MAX_SIDE)) return `its ${side} is ${JSON.stringify(map[side])}, and must be a number from 1 to ${MAX_SIDE}`;
  }
  const tiles = map.width * map.height * LAYERS;
  if (!Array.isArray(map.data) || map.data.length < tiles) return `its data must be a list of ${tiles} tiles, for ${map.width} by ${map.height} cells`;
  if (!isWithin(map.scrollType, 0, 3)) return `its scrollType is ${JSON.stringify(map.scrollType)}, and must be a number from 0 to 3`;
  if (!Array.isArray(tilesets[map.tilesetId]?.flags)) return `its tileset, ${JSON.stringify(map.tilesetId)}, is not in data/Tilesets.json`;
  if (!Array.isArray(map.events)) return "its events must be a list";
  for (const [id, event] of map.events.entries()) {
    const fault = event && eventFault(event, id);
    if (fault) return `event ${id} ${fault}`;
  }
  const shared = map.events.filter((/** @type {any} */ event) => event && hasTag(event, "shared")).length;
  if (shared > MAX_SHARED_EVENTS) return `it has ${shared} shared events, and may have ${MAX_SHARED_EVENTS}`;
}

/**
 * @param {any} event
 * @param {number} id
 */
function eventFault(event, id) {
  if (id > MAX_EVENT) return `is beyond the last id, ${MAX_EVENT}`;
  if (event.id !== id) return `has the id ${JSON.stringify(event.id)}`;
  if (!isWithin(event.x, 0, MAX_SIDE - 1) || !isWithin(event.y, 0, MAX_SIDE - 1)) return "has no proper x and y";
  if (!Array.isArray(event.pages) || event.pages.length > MAX_PAGES) return `must have a list of up to ${MAX_PAGES} pages`;
  for (const [index, page] of event.pages.entries()) {
    const parts = {
      conditions: isObject(page?.conditions),
      image: isObject(page?.image) && isWithin(page.image.direction, 2, 8),
      list: isCommandList(page?.list),
      moveRoute: isListOf(page?.moveRoute?.list, hasTag(event, "shared") ? isMove : isCommand),
      moveSpeed: isWithin(page?.moveSpeed, 1, 6),
      moveFrequency: isWithin(page?.moveFrequency, 1, 5),
    };
    const broken = Object.entries(parts).find(([, isSound]) => !isSound);
    if (broken) return `has no proper ${broken[0]} on page ${index + 1}`;
  }
}

// A game's definition: its checks, and its division into data for the core and hooks for the runtime.

import { Runtime } from "./runtime.js";

/** @import { Host } from "./runtime.js" */
/** @typedef {Record<string, any>} Definition */

const ROOM_HOOKS = [
  ...["opened", "started", "joined", "dropped", "returned", "left", "command", "applied", "replied", "timer", "tick", "closed"],
  ...["pack", "admits", "arrived", "departed", "stayed", "received"],
];
/** Each has a function for some of the kinds. */
const KIND_HOOKS = ["control", "allowsMove", "visibleIf"];
/** The core reads these as they stand. */
const DATA = [
  ...["name", "version", "tickRate", "sendRate", "sendEveryTick", "maxPlayers", "maxSpectators", "seatHoldSeconds"],
  ...["hostStarts", "lateJoin", "rewindLimitSeconds", "surviveCrashes", "interest", "outlivesOwner", "rewinds", "rates"],
  ...["state", "kinds", "input", "commands", "events", "timers"],
];
const SERVER_ONLY = ["handlers", "welcome", "daily", "backend", "migrate"];

/** It carries its runtime, so whoever loads a game needs no copy of this module. */
export class Game {
  /**
   * @param {Definition} definition
   * @param {Definition} server
   */
  constructor(definition, server) {
    this.definition = definition;
    this.server = server;
    const given = Object.assign(among(definition, [...ROOM_HOOKS, ...KIND_HOOKS]), among(server, ROOM_HOOKS));
    /** @type {Definition} */
    const defaults = {
      command: () => "this game takes no commands",
      pack: () => ({}),
      admits: () => true,
      arrived: given.joined,
      departed: given.left,
    };
    this.hooks = Object.assign(among(defaults, ROOM_HOOKS), given);
  }

  /** Whether the server runs its rooms otherwise than a client would. */
  get hasServerHooks() {
    return Object.keys(among(this.server, ROOM_HOOKS)).length > 0;
  }

  /** @returns {string} `Outline` in the crate tickwire-script */
  outline() {
    const { control, visibleIf, zones, director } = this.definition;
    return JSON.stringify({
      declaration: Object.assign(among(this.definition, DATA), { controlled: Object.keys(control || {}) }),
      extras: { filtered: Object.keys(visibleIf || {}), zones },
      director,
      hooks: Object.keys(this.hooks),
    });
  }

  /** @param {Host} host */
  start(host) {
    return new Runtime(this, host);
  }
}

/** @param {Definition} definition */
export function defineGame(definition) {
  if (definition && typeof definition.input === "function") {
    throw new TypeError("`input` declares an input's fields; the hook that follows each input is `applied`");
  }
  checkKeys("defineGame", definition, [...DATA, "zones", "director", ...KIND_HOOKS, ...ROOM_HOOKS]);
  checkFunctions("", among(definition, ROOM_HOOKS));
  for (const [hook, byKind] of Object.entries(among(definition, KIND_HOOKS))) {
    if (typeof byKind !== "object") throw new TypeError(`\`${hook}\` has a function for each kind, as in { Hero(hero) {} }`);
    checkKeys(hook, byKind, Object.keys(definition.kinds || {}));
    checkFunctions(`${hook}.`, byKind);
  }
  return new Game(definition, {});
}

/**
 * @param {Game} game
 * @param {Definition} server
 */
export function defineServer(game, server) {
  if (!(game instanceof Game)) throw new TypeError("defineServer takes the default export of rules.js first");
  checkKeys("defineServer", server, [...SERVER_ONLY, ...ROOM_HOOKS]);
  checkFunctions("", among(server, ["welcome", "daily", "migrate", ...ROOM_HOOKS]));
  for (const [name, handler] of Object.entries(server.handlers || {})) {
    checkKeys(`the handler ${name}`, handler, ["number", "access", "run"]);
    checkFunctions(`${name}.`, { run: handler.run });
  }
  return new Game(game.definition, server);
}

/**
 * @param {Definition} object
 * @param {string[]} keys
 * @returns {Definition} those of them that it gives
 */
function among(object, keys) {
  return Object.assign({}, ...keys.filter((key) => object[key] !== undefined).map((key) => ({ [key]: object[key] })));
}

/**
 * @param {string} what
 * @param {unknown} object
 * @param {string[]} known
 */
function checkKeys(what, object, known) {
  if (typeof object !== "object" || !object) throw new TypeError(`${what} takes an object`);
  const stray = Object.keys(object).find((key) => !known.includes(key));
  if (stray !== undefined) throw new TypeError(`${what} has no \`${stray}\` (it has: ${known.join(", ")})`);
}

/**
 * @param {string} prefix
 * @param {Definition} hooks
 */
function checkFunctions(prefix, hooks) {
  for (const [name, hook] of Object.entries(hooks)) {
    if (typeof hook !== "function") throw new TypeError(`\`${prefix}${name}\` must be a function`);
    if (hook[Symbol.toStringTag] === "AsyncFunction") {
      throw new TypeError(`\`${prefix}${name}\` cannot be async; use a timer, or \`room.call\` and \`replied\``);
    }
  }
}

// Runs the project's own rpg_objects.js or rmmz_objects.js, so that the rules can use its formulas.

import { readFile } from "/tickwire/project.server.js";
import { Math as ExactMath } from "/tickwire/rules.js";

import { database, hasFile } from "./files.server.js";
import { valuesOf } from "./values.server.js";

/** @import { Room } from "/tickwire/rules.js" */

const FILES = ["js/rmmz_objects.js", "js/rpg_objects.js"];
const DATA = ["Actors", "Classes", "Skills", "Items", "Weapons", "Armors", "Enemies", "Troops", "States", "CommonEvents", "System"];
/** In an order in which each can be made. */
const GAME = ["Temp", "System", "Message", "Switches", "Variables", "Actors", "Party", "Troop"];

/** What the engine's other files add to the language, and its objects count on. */
const EXTENSIONS = /** @type {[object, Record<string, (this: any, ...args: any[]) => unknown>][]} */ ([
  [Number.prototype, {
    clamp(least, most) { return Math.min(Math.max(this, least), most); },
    mod(divisor) { return ((this % divisor) + divisor) % divisor; },
    padZero(length) { return String(this).padStart(length, "0"); },
  }],
  [String.prototype, {
    contains: String.prototype.includes,
    format(...parts) { return this.replace(/%(\d+)/g, (/** @type {string} */ _, /** @type {string} */ at) => parts[Number(at) - 1]); },
    padZero(length) { return this.padStart(length, "0"); },
  }],
  [Array.prototype, {
    contains: Array.prototype.includes,
    clone() { return [...this]; },
    equals(other) { return JSON.stringify(this) === JSON.stringify(other); },
    remove(item) {
      for (let at; (at = this.indexOf(item)) >= 0; ) this.splice(at, 1);
      return this;
    },
  }],
]);

/**
 * Loads the engine's `Game_` classes. Call it once, as `rules.server.js` loads.
 * @returns {<Result>(room: Room, use: (engine: Record<string, any>) => Result) => Result} lends them to a function,
 *   with `$game` objects that are new each time, since a room's state cannot live in those
 */
export function loadObjects() {
  const path = FILES.find(hasFile);
  if (!path) throw new Error(`${FILES.join(" or ")} is missing`);
  for (const [prototype, methods] of EXTENSIONS) {
    for (const [name, value] of Object.entries(methods)) Object.defineProperty(prototype, name, { value, configurable: true, writable: true });
  }
  const data = Object.fromEntries(DATA.map((name) => [`$data${name}`, withMeta(database(name))]));
  const { classes, renew } = evaluate(path, { ...data, ...managers(data) });

  return (room, use) => {
    const game = renew();
    for (const [key, value] of valuesOf(room)) {
      if (key.startsWith("s")) game.$gameSwitches._data[key.slice(1)] = value !== 0;
      if (key.startsWith("v")) game.$gameVariables._data[key.slice(1)] = value;
    }
    /** @type {(subject: any, skill: number) => any} The engine's own finds its subject by a place in the party or troop. */
    const action = (subject, skill) => {
      if (subject.isEnemy()) game.$gameTroop._enemies.push(subject);
      const made = new classes.Game_Action(subject);
      made.subject = () => subject;
      made.setSkill(skill);
      return made;
    };
    return use(Object.assign(Object.create(classes), data, game, { action }));
  };
}

/**
 * @param {string} path
 * @param {Record<string, unknown>} globals
 * @returns {{ classes: Record<string, any>, renew: () => Record<string, any> }}
 */
function evaluate(path, globals) {
  const source = /** @type {string} */ (readFile(path));
  const classes = [...source.matchAll(/^(?:function|class) (Game_\w+)/gm)].map(([, name]) => name);
  const objects = GAME.map((name) => `$game${name}`);
  const renew = `() => { ${GAME.map((name) => `$game${name} = new Game_${name}();`).join(" ")} return { ${objects} }; }`;
  try {
    const load = new Function(...Object.keys(globals), ...objects, `${source}\n;return { classes: { ${classes} }, renew: ${renew} };`);
    const loaded = load(...Object.values(globals));
    loaded.renew();
    return loaded;
  } catch (error) {
    throw new Error(`${path} cannot be loaded: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
}

/**
 * What stands in for the rest of the engine, on a server with no screen, map or battle scene.
 * @param {Record<string, any>} data
 */
function managers(data) {
  /** @param {unknown} result */
  const idle = (result) => new Proxy({}, { get: () => () => result });
  /** @param {any[]} rows */
  const isAmong = (rows) => (/** @type {any} */ row) => Boolean(row) && rows[row.id] === row;
  const randomInt = (/** @type {number} */ end) => Math.floor(end * ExactMath.random());
  return {
    Math: Object.create(ExactMath, { randomInt: { value: randomInt } }),
    DataManager: {
      isSkill: isAmong(data.$dataSkills),
      isItem: isAmong(data.$dataItems),
      isWeapon: isAmong(data.$dataWeapons),
      isArmor: isAmong(data.$dataArmors),
    },
    Utils: { isOptionValid: () => false },
    TextManager: new Proxy({}, { get: () => "" }),
    BattleManager: idle(false),
    SoundManager: idle(undefined),
    $gameMap: idle(undefined),
    $gamePlayer: idle(undefined),
    $gameScreen: idle(undefined),
  };
}

/**
 * Gives each row the `meta` that the engine reads from its note.
 * @param {any} rows
 */
function withMeta(rows) {
  for (const row of Array.isArray(rows) ? rows : []) {
    if (typeof row?.note !== "string") continue;
    // Tags that never close would take quadratic time.
    const tags = row.note.slice(0, row.note.lastIndexOf(">") + 1);
    row.meta = Object.fromEntries([...tags.matchAll(/<([^<>:]+)(?::([^>]*))?>/g)].map(([, name, value]) => [name, value ?? true]));
  }
  return rows;
}

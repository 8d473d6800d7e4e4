// What each event could do to a player, found by reading its commands.
//
// Events run on the client, under conditions that only the client knows. So the server cannot tell whether a door
// did open, but it can tell that there is a door here, and where it leads.

import { cached, database, loadMap, mapName, table } from "./files.server.js";

/** @import { Point } from "../shared/map.js" */
/** @import { Spot } from "../shared/schema.js" */

const COMMAND = { loop: 112, common: 117, jumpToLabel: 119, transfer: 201, park: 202, locate: 203, route: 205, actorImage: 322, vehicleImage: 323 };
const MOVE = { first: 1, jump: 14, speed: 29, through: 37, image: 41 };
const COMMON_EVENT_EFFECT = 44;
const PLAYER = -1;
const THIS_EVENT = 0;
const AUTORUN = 3;
/** What stands for every spot, where a command takes its own from variables. */
const ANY = "any";
/**
 * Following calls takes quadratic time at worst, so it has a budget. Each place, image, event and call that is copied
 * counts 1. A map's permits are made within a tick, and the rest as a room loads.
 */
const WORK = { call: 10, map: 300_000, everywhere: 2_000_000 };

/** @param {Spot} spot */
const spotKey = ({ map, x, y }) => `${map},${x},${y}`;

const CODES = new Set(Object.values(COMMAND));

export class Permit {
  /** @type {Point | null} Where the player must be near, unless the event can run anywhere on its map. */
  anchor = null;
  /** Whether it gives the player a route. */
  leads = false;
  /** How far its routes can take them. */
  steps = 0;
  /** Whether those can jump, or pass through walls. */
  ignoresWalls = false;
  speed = 0;
  /** @type {Set<string>} */
  images = new Set();
  /** @type {Set<number>} The events that it moves. */
  moves = new Set();
  /** @type {Set<string>} */
  #transfers = new Set();
  /** @type {Set<string>} */
  #parks = new Set();
  /** @type {number[]} The common events that it calls. */
  #calls = [];
  #loops = false;

  /** @param {number} event its id, or 0 for what belongs to no map */
  constructor(event) {
    this.event = event;
  }

  /** @param {Spot} spot */
  transfersTo(spot) {
    return this.#transfers.has(ANY) || this.#transfers.has(spotKey(spot));
  }

  /**
   * @param {number} vehicle from 0, for the boat
   * @param {Spot} spot
   */
  parksAt(vehicle, spot) {
    return this.#parks.has(`${vehicle},${ANY}`) || this.#parks.has(`${vehicle},${spotKey(spot)}`);
  }

  /** @param {{ code: number, parameters?: any[] }[]} list */
  read(list) {
    for (const { code, parameters } of list.filter((command) => CODES.has(command.code))) {
      const p = parameters ?? [];
      if (code === COMMAND.transfer) this.#transfers.add(p[0] === 0 ? p.slice(1, 4).join() : ANY);
      else if (code === COMMAND.park) this.#parks.add(`${p[0]},${p[1] === 0 ? p.slice(2, 5).join() : ANY}`);
      else if (code === COMMAND.actorImage || code === COMMAND.vehicleImage) this.images.add(p[1]);
      else if (code === COMMAND.common) this.#calls.push(p[0]);
      else if (code === COMMAND.route && p[0] === PLAYER) this.#readRoute(p[1]);
      else if (code === COMMAND.locate || (code === COMMAND.route && p[1]?.list?.some(isMove))) this.moves.add(p[0]);
      else if (code === COMMAND.loop || code === COMMAND.jumpToLabel) this.#loops = true;
    }
    return this;
  }

  static #ofList = cached((/** @type {number} */ id) => new Permit(0).read(table("CommonEvents")[id]?.list ?? []));

  /**
   * Once all their commands are read, adds to some permits what the common events that they call can do.
   * @param {Permit[]} permits
   * @param {number} budget
   * @param {string} callers what to name if that runs out
   */
  static finish(permits, budget, callers) {
    /** @type {(permit: Permit, other: Permit) => void} */
    const absorb = (permit, other) => {
      budget -= WORK.call + other.#calls.length + other.images.size + other.moves.size + other.#transfers.size + other.#parks.size;
      if (budget < 0) throw new Error(`data/CommonEvents.json has too many calls to follow, from ${callers}`);
      permit.#absorb(other);
    };
    // With all that it calls. They can call each other, so this does not recurse.
    const ofCommonEvent = cached((/** @type {number} */ first) => {
      const [whole, reached] = [new Permit(0), new Set([first])];
      for (const id of reached) {
        const part = Permit.#ofList(id);
        absorb(whole, part);
        whole.#loops ||= part.#loops;
        for (const called of part.#calls) {
          whole.#loops ||= reached.has(called);
          reached.add(called);
        }
      }
      return whole.#settle();
    });
    return permits.map((permit) => {
      for (const id of permit.#calls) absorb(permit, ofCommonEvent(id));
      return permit.#settle();
    });
  }

  #settle() {
    if (this.#loops && this.steps > 0) this.steps = Infinity;
    if (this.moves.has(THIS_EVENT)) this.moves.add(this.event);
    return this;
  }

  /** @param {Permit} other */
  #absorb(other) {
    this.leads ||= other.leads;
    this.ignoresWalls ||= other.ignoresWalls;
    this.steps += other.steps;
    this.speed = Math.max(this.speed, other.speed);
    other.images.forEach((image) => this.images.add(image));
    other.moves.forEach((event) => this.moves.add(event));
    other.#transfers.forEach((spot) => this.#transfers.add(spot));
    other.#parks.forEach((spot) => this.#parks.add(spot));
  }

  /** @param {{ list: { code: number, parameters?: any[] }[], repeat: boolean }} route */
  #readRoute(route) {
    this.leads = true;
    for (const move of route?.list ?? []) {
      const [code, p] = [move.code, move.parameters ?? []];
      // A diagonal is two steps.
      if (isMove(move)) this.steps += route.repeat ? Infinity : code === MOVE.jump ? Math.abs(p[0]) + Math.abs(p[1]) : code >= 5 && code <= 8 ? 2 : 1;
      if (code === MOVE.jump || code === MOVE.through) this.ignoresWalls = true;
      if (code === MOVE.speed) this.speed = Math.max(this.speed, p[0]);
      if (code === MOVE.image) this.images.add(p[0]);
    }
  }
}

/** @param {{ code: number }} move */
const isMove = ({ code }) => code >= MOVE.first && code <= MOVE.jump;

/**
 * What can happen on any map: common events that start by a switch, an item or a skill, and the events of battles.
 * @type {(_: void) => Permit[]}
 */
export const everywhere = cached(() => {
  const effects = [...table("Items"), ...table("Skills")].flatMap((usable) => usable?.effects ?? []);
  const used = effects.filter(({ code }) => code === COMMON_EVENT_EFFECT).map(({ dataId }) => dataId);
  const switched = table("CommonEvents").filter((common) => common?.trigger > 0).map(({ id }) => id);
  const permits = [...new Set([...used, ...switched])].map((id) => new Permit(0).read([{ code: COMMAND.common, parameters: [id] }]));
  const rest = new Permit(0);
  for (const page of table("Troops").flatMap((troop) => troop?.pages ?? [])) rest.read(page.list);
  const { boat, ship, airship } = database("System");
  for (const owner of [...table("Actors"), boat, ship, airship]) rest.images.add(owner?.characterName ?? "");
  return Permit.finish([...permits, rest], WORK.everywhere, "switches, items, skills and troops");
});

/**
 * @param {number} id a map's
 * @param {any[]} events its own
 */
export function permitsFor(id, events) {
  const permits = events.filter(Boolean).map((event) => {
    const permit = new Permit(event.id);
    for (const page of event.pages) permit.read(page.list);
    return permit;
  });
  return Permit.finish(permits, WORK.map, `data/${mapName(id)}.json`);
}

/**
 * By a map's id, a permit for each of its events.
 * @type {(map: number) => Permit[]}
 */
export const permitsOf = cached((id) => {
  /** @type {any[]} */
  const events = loadMap(id).data.events.filter(Boolean);
  const permits = permitsFor(id, events);
  const moved = new Set([...permits, ...everywhere()].flatMap(({ moves }) => [...moves]));
  events.forEach(({ id, x, y, pages }, index) => {
    const staysPut = !moved.has(id) && pages.every((/** @type {any} */ page) => page.moveType === 0 && page.trigger < AUTORUN);
    if (staysPut) permits[index].anchor = { x, y };
  });
  return permits;
});

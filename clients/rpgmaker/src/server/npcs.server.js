// Each tick of a map's shared events: they move, and tell the player who set one off to run its commands.

import { facing } from "../shared/directions.js";
import { hasTag } from "../shared/map.js";
import { glide } from "../shared/walk.js";
import { cached, loadMap, settings } from "./files.server.js";
import { heroOf, recordOf } from "./heroes.server.js";
import { Mover } from "./moves.server.js";
import { SAME_AS_CHARACTERS, castOf, pageIndex, restTicks, spawnNpcs } from "./pages.server.js";
import { change, valuesOf } from "./values.server.js";

/** @import { PlayerId, Room } from "/tickwire/rules.js" */
/** @import { GameMap, Point } from "../shared/map.js" */
/** @import { Change, Hero, Npc } from "../shared/schema.js" */
/** @import { Surroundings } from "./moves.server.js" */

/** @typedef {"action" | "player" | "event"} Cause */

/** In ticks: an NPC's wait to hear that its event has started, and then for that to end. */
const ANSWER_TICKS = 60;
const TALK_TICKS = 60 * 60;
/** And after that, so that the frame with what the event changed is drawn before another player's start. */
const PARTING_TICKS = 4;
/** Between one touch that starts an event and the next, for one player. */
const QUIET_TICKS = 30;
/** An NPC waits only for a player within so many steps. */
const EARSHOT = 4;

/** By cause, the triggers of a page that it starts: 0 is Action Button, 1 Player Touch and 2 Event Touch. */
const TRIGGERS = { action: [0, 1, 2], player: [1, 2], event: [2] };

/** By a map's id, the cells of its other events that stand in an NPC's way as a game begins. */
const furniture = cached((/** @type {number} */ id) => {
  const map = loadMap(id);
  /** @type {any[]} */
  const events = map.data.events.filter((/** @type {any} */ event) => {
    const page = event && !hasTag(event, "shared") && event.pages[pageIndex(event, new Map())];
    return page && !page.through && page.moveType === 0;
  });
  return new Set(events.map(({ x, y }) => map.index(x, y)));
});

/** @param {Room} room */
export function tickNpcs(room) {
  const cast = castOf(room.state.map);
  if (room.state.tw_cast !== cast.digest) spawnNpcs(room, valuesOf(room));
  if (cast.events.length === 0) return;
  const npcs = /** @type {Npc[]} */ (room.all("Npc"));
  const map = loadMap(room.state.map);
  const heroes = /** @type {Hero[]} */ (room.all("Hero"));
  const acting = new Set(room.inputs().flatMap(([player, input]) => (input.act ? [player] : [])));
  const walkers = heroes.filter((hero) => hero.vehicle !== "airship" && !hero.tw_goal);
  for (const hero of walkers) meet(room, map, npcs, hero, acting.has(/** @type {PlayerId} */ (hero.owner)));

  /** @type {Map<string, Change>} Made together once all have moved, since each change turns every NPC's pages. */
  const flips = new Map();
  /** @type {Surroundings} */
  const around = {
    map,
    heroes,
    rng: room.rng,
    isTaken: (npc, cell) =>
      furniture(map.id).has(map.index(cell.x, cell.y)) ||
      npcs.some((other) => !other.isThrough && isAt(other, cell)) ||
      (npc.isSolid && walkers.some((hero) => isAt(hero, cell))),
    bump(npc, cell) {
      if (!npc.isSolid) return;
      for (const hero of walkers) if (isAt(hero, cell)) touch(room, map, [npc], hero, "event");
    },
    setSwitch(id, isOn) {
      if (settings().shared.has(`s${id}`)) flips.set(`s${id}`, { key: `s${id}`, operation: "set", value: Number(isOn) });
    },
  };
  for (const npc of npcs) {
    if (npc.hold && !isHeld(room, map, npc, npc.hold)) release(npc);
    if (npc.pace === 0 && !npc.hold) {
      const page = map.data.events[npc.event]?.pages[npc.page];
      if (npc.rest > 0) npc.rest--;
      else if (page?.moveType) new Mover(npc, around).move(page);
    }
    if (npc.pace > 0 && glide(npc, map)) room.teleport(npc);
  }
  if (flips.size > 0) change(room, [...flips.values()]);
}

/** @type {(one: Point, other: Point) => boolean} */
const isAt = (one, other) => one.x === other.x && one.y === other.y;

/** @type {(npc: Npc, hero: Hero) => boolean} Whether its commands are running for some other player. */
const isAnothers = ({ hold }, hero) => hold !== null && hold.player !== hero.owner;

/**
 * Starts what a hero has stepped on, walked into or pressed the button at.
 * @param {Room} room
 * @param {GameMap} map
 * @param {Npc[]} npcs
 * @param {Hero} hero
 * @param {boolean} acts
 */
function meet(room, map, npcs, hero, acts) {
  if (hero.pace > 0) return;
  const player = /** @type {PlayerId} */ (hero.owner);
  const record = recordOf(room, player);
  const hasArrived = record.touched !== map.index(hero.x, hero.y);
  const pushes = hero.isPushing && room.tick >= record.quietUntil;
  if (!hasArrived && !pushes && !acts) return;

  // An NPC counts both where it is and where the player saw it.
  const seen = room.asSeenBy(player, "Npc");
  /** @param {Point} cell */
  const at = (cell) => npcs.filter((npc) => isAt(npc, cell) || seen.some((copy) => copy.id === npc.id && isAt(/** @type {any} */ (copy), cell)));
  const front = map.neighbour(hero, hero.direction);
  // One who steps on an event while another player has it waits their turn.
  const waits = hasArrived && at(hero).some((npc) => isAnothers(npc, hero));
  record.touched = waits ? null : map.index(hero.x, hero.y);
  if (hasArrived && !waits) start(room, map, at(hero), hero, "player", true);
  if (pushes) touch(room, map, at(front), hero, "player");
  if (!acts || start(room, map, at(hero), hero, "action", true) || start(room, map, at(front), hero, "action", false)) return;
  if (map.isCounter(front)) start(room, map, at(map.neighbour(front, hero.direction)), hero, "action", false);
}

/**
 * A push lasts many ticks, and must not start its event on each.
 * @param {Room} room
 * @param {GameMap} map
 * @param {Npc[]} npcs
 * @param {Hero} hero
 * @param {Cause} by
 */
function touch(room, map, npcs, hero, by) {
  const record = recordOf(room, /** @type {PlayerId} */ (hero.owner));
  if (room.tick >= record.quietUntil && start(room, map, npcs, hero, by, false)) record.quietUntil = room.tick + QUIET_TICKS;
}

/**
 * The player's own page may not be the server's, so any page will do here, and their game has the last word.
 * @param {Room} room
 * @param {GameMap} map
 * @param {Npc[]} npcs
 * @param {Hero} hero
 * @param {Cause} by
 * @param {boolean} isUnderfoot
 * @returns {boolean} whether any of them has a page that this starts
 */
function start(room, map, npcs, hero, by, isUnderfoot) {
  const player = /** @type {PlayerId} */ (hero.owner);
  const triggers = by === "action" && isUnderfoot ? [0] : TRIGGERS[by];
  /** @param {any} page */
  const starts = (page) => page && triggers.includes(page.trigger) && page.list.length > 1 && (page.priorityType !== SAME_AS_CHARACTERS) === isUnderfoot;
  const started = npcs.filter((npc) => !isAnothers(npc, hero) && map.data.events[npc.event]?.pages.some(starts));
  for (const npc of started) {
    room.send(player, { type: "tw_Trigger", event: npc.event, by, isUnderfoot });
    hold(map, npc, hero, Math.max(npc.hold?.until ?? 0, room.tick + ANSWER_TICKS), starts(map.data.events[npc.event].pages[npc.page]));
  }
  return started.length > 0;
}

/**
 * A player's game has begun a shared event's commands, or has ended or declined them.
 * @param {Room} room
 * @param {Hero} hero
 * @param {{ event: number, isTalking: boolean }} command
 */
export function talk(room, hero, { event, isTalking }) {
  const map = loadMap(hero.map);
  const npc = /** @type {Npc[]} */ (room.all("Npc")).find((npc) => npc.event === event);
  if (!npc || isAnothers(npc, hero)) return;
  if (isTalking && map.distance(npc, hero) <= EARSHOT) hold(map, npc, hero, room.tick + TALK_TICKS, true);
  else if (npc.hold) npc.hold = { ...npc.hold, until: room.tick + PARTING_TICKS };
}

/**
 * @param {GameMap} map
 * @param {Npc} npc
 * @param {Hero} hero
 * @param {number} until
 * @param {boolean} turns whether to face them
 */
function hold(map, npc, hero, until, turns) {
  npc.hold = { player: /** @type {PlayerId} */ (hero.owner), until, direction: npc.hold?.direction ?? npc.direction };
  const { x, y } = map.offset(npc, hero);
  if (turns && !npc.isDirectionFixed) npc.direction = facing(x, y) || npc.direction;
}

/**
 * @param {Room} room
 * @param {GameMap} map
 * @param {Npc} npc
 * @param {{ player: PlayerId, until: number }} hold
 */
function isHeld(room, map, npc, { player, until }) {
  const hero = heroOf(room, player);
  return hero !== undefined && room.tick < until && room.isConnected(player) && map.distance(npc, hero) <= EARSHOT;
}

/** @param {Npc} npc */
function release(npc) {
  Object.assign(npc, { direction: npc.hold?.direction, hold: null, rest: restTicks(npc) });
}

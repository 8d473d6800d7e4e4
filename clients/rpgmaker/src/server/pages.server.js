// Which page of a shared event says how it moves.

import { digest } from "../shared/digest.js";
import { hasTag } from "../shared/map.js";
import { cached, loadMap } from "./files.server.js";

/** @import { Room } from "/tickwire/rules.js" */
/** @import { Npc } from "../shared/schema.js" */

export const SAME_AS_CHARACTERS = 1;

/**
 * The last page whose conditions are met. One that only a player's own game could meet is not.
 * @param {any} event
 * @param {Map<string, number>} values the shared ones
 * @returns {number} its index, or -1
 */
export function pageIndex(event, values) {
  return event.pages.findLastIndex(
    (/** @type {any} */ { conditions: c }) =>
      !c.itemValid &&
      !c.actorValid &&
      (!c.switch1Valid || values.get(`s${c.switch1Id}`)) &&
      (!c.switch2Valid || values.get(`s${c.switch2Id}`)) &&
      (!c.variableValid || (values.get(`v${c.variableId}`) ?? 0) >= c.variableValue) &&
      (!c.selfSwitchValid || values.get(`e${event.id}${c.selfSwitchCh}`)),
  );
}

/** By a map's id, its shared events, and a digest of all that says where they go. */
export const castOf = cached((/** @type {number} */ id) => {
  const map = loadMap(id);
  /** @type {any[]} */
  const events = map.data.events.filter((/** @type {any} */ event) => event && hasTag(event, "shared") && map.contains(event.x, event.y));
  const movement = events.map(({ id, x, y, pages }) => [id, x, y, pages.map((/** @type {object} */ page) => Object.values({ ...page, list: 0 }))]);
  return { events, digest: digest(JSON.stringify(movement)) };
});

/**
 * Makes an NPC of each shared event of a room's map, in place of any from before the map was edited.
 * @param {Room} room
 * @param {Map<string, number>} values the shared ones
 */
export function spawnNpcs(room, values) {
  const cast = castOf(room.state.map);
  room.state.tw_cast = cast.digest;
  for (const npc of room.all("Npc")) room.despawn(npc);
  for (const { id, x, y } of cast.events) room.spawn("Npc", { event: id, x, y, position: { x, y }, direction: 2, speed: 3, page: -1, isThrough: true });
  turnPages(room, values);
}

/**
 * @param {Room} room
 * @param {Map<string, number>} values
 */
export function turnPages(room, values) {
  const { events } = loadMap(room.state.map).data;
  for (const npc of /** @type {Npc[]} */ (room.all("Npc"))) {
    const event = events[npc.event];
    // After a reload, an NPC outlives its event until the next tick.
    const index = event ? pageIndex(event, values) : -1;
    if (index === npc.page) continue;
    const [old, page] = [event?.pages[npc.page], event?.pages[index]];
    Object.assign(npc, { page: index, routeAt: 0, isThrough: !page || Boolean(page.through) });
    npc.isSolid = !npc.isThrough && page.priorityType === SAME_AS_CHARACTERS;
    if (!page) continue;
    Object.assign(npc, { speed: page.moveSpeed, frequency: page.moveFrequency, isDirectionFixed: Boolean(page.directionFix) });
    npc.rest = restTicks(npc);
    if (old?.image.direction === page.image.direction) continue;
    npc.direction = page.image.direction;
    if (npc.hold) npc.hold = { ...npc.hold, direction: npc.direction };
  }
}

/**
 * How long an NPC stands between moves.
 * @param {Npc} npc
 */
export const restTicks = (npc) => 30 * (5 - npc.frequency);

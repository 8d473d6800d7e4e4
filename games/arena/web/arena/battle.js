// Draws the battle.

import { COLOURS, nameOf } from "./dom.js";
import { createBackdrop, pen } from "./stage.js";

/** @import { Entity, Room } from "/tickwire/tickwire.js" */

/**
 * @param {Room} room
 * @returns {() => void}
 */
export function createBattlePainter(room) {
  const drawBackdrop = createBackdrop([]);
  // An entity is one object for life, and no soldier is ever removed.
  const armies = [0, 1].map((side) => room.all("Soldier").filter((soldier) => soldier.side === side));
  return () => {
    if (!drawBackdrop()) return;
    armies.forEach((army, side) => {
      pen.fillStyle = COLOURS[side];
      for (const { position, health } of army) {
        const size = health > 1 ? 5 : 3;
        pen.fillRect(position.x - size / 2, position.y - size / 2, size, size);
      }
    });
    for (const captain of room.all("Captain")) drawBanner(captain, nameOf(room, { player: captain.owner, colour: 0 }));
  };
}

/**
 * @param {Entity} captain
 * @param {string} name
 */
function drawBanner({ position: { x, y }, side, charging, mine }, name) {
  const flag = new Path2D(`M${x} ${y}v-44l${charging ? 40 : 28} 10L${x} ${y - 24}`);
  Object.assign(pen, { strokeStyle: "#080b1a", lineWidth: 8, font: "bold 15px system-ui, sans-serif" });
  pen.stroke(flag);
  pen.strokeText(name, x, y - 54, 140);
  Object.assign(pen, { fillStyle: COLOURS[side], strokeStyle: mine ? "#ffffff" : COLOURS[side], lineWidth: 3 });
  pen.fill(flag);
  pen.stroke(flag);
  pen.fillStyle = "#ffffff";
  pen.fillText(name, x, y - 54, 140);
}

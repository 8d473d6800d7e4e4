// Draws the duel. A wrong guess has been run again, and is fading, before anything here sees it.

import { COLOURS, nameOf } from "../arena/dom.js";
import { Sparks } from "../arena/sparks.js";
import { HEIGHT, TURN, WIDTH, createBackdrop, drawGlow, pen } from "../arena/stage.js";

/** @import { Entity, Room } from "/tickwire/tickwire.js" */

const RADIUS = 28;
const GROUND = { min: { x: 6, y: 620 }, max: { x: WIDTH - 6, y: HEIGHT - 6 } };

/**
 * @param {Room} room
 * @returns {(time: number) => void}
 */
export function createDuelPainter(room) {
  const sparks = new Sparks();
  // Events come only from ticks that are certain, so no spark is ever taken back.
  room.on("event", ({ type, side, at = { x: WIDTH / 2, y: HEIGHT / 2 } }) => {
    sparks.add(at, COLOURS[side], { Hit: "+1", Won: "Victory!" }[type] ?? "");
  });
  const drawBackdrop = createBackdrop([GROUND]);
  return (time) => {
    if (!drawBackdrop()) return;
    for (const wizard of room.all("Wizard")) drawWizard(wizard, nameOf(room, { player: wizard.owner, colour: 0 }));
    for (const bolt of room.all("Bolt")) drawBolt(bolt);
    sparks.draw(pen, time);
  };
}

/** @param {Room} room */
export function scoreline(room) {
  return [0, 1].map((side) => room.all("Wizard").find((wizard) => wizard.side === side)?.score ?? 0).join(" : ");
}

/**
 * @param {Entity} wizard
 * @param {string} name
 */
function drawWizard({ position, side, facing, busy, warding, mine }, name) {
  const { x, y } = position;
  drawGlow(position, 2.6 * RADIUS, COLOURS[side]);
  pen.fillStyle = `${COLOURS[side]}${busy && !warding ? "b0" : ""}`;
  pen.beginPath();
  pen.arc(x, y, RADIUS, 0, TURN);
  pen.fill();
  pen.fillStyle = "#e6ebff";
  pen.fill(new Path2D(`M${x - 34} ${y - 14}h68l-17 -9l${-17 - 14 * facing} -46l${-17 + 14 * facing} 46z`));
  pen.fillStyle = "#0b1028";
  for (const eye of [6, 18]) pen.fillRect(x + facing * eye - 2, y - 6, 5, 10);
  Object.assign(pen, { font: `${mine ? "bold " : ""}18px system-ui, sans-serif`, fillStyle: mine ? "#ffffff" : "#c3cbf0" });
  pen.fillText(name, x, y - 82, 200);
  if (!warding) return;
  Object.assign(pen, { strokeStyle: "#ffffff", lineWidth: 4 });
  pen.beginPath();
  pen.arc(x, y, RADIUS + 16, 0, TURN);
  pen.stroke();
}

/** @param {Entity} bolt */
function drawBolt({ position, heading, side }) {
  drawGlow(position, 40, COLOURS[side]);
  Object.assign(pen, { strokeStyle: COLOURS[side], lineWidth: 14 });
  pen.stroke(new Path2D(`M${position.x} ${position.y}h${-26 * heading}`));
}

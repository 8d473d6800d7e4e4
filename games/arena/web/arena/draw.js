// Draws the arena. Positions come ready: predicted for one's own hero, interpolated for the rest.

import { COLOURS, nameOf } from "./dom.js";
import { Sparks } from "./sparks.js";
import { TURN, createBackdrop, drawGlow, pen } from "./stage.js";

/** @import { Entity, Room } from "/tickwire/tickwire.js" */
/** @import { Point } from "./stage.js" */

const RADIUS = 18;
const COOLDOWN_TICKS = 45;
const LABEL_LETTERS = 12;
const TRAIL = 320;
const RELOAD_TICKS = 30;
const BEAM_TICKS = 6;

/**
 * @param {Room} room
 * @returns {(time: number) => void}
 */
export function createPainter(room) {
  const sparks = new Sparks();
  room.on("event", ({ type, at, colour, points }) => {
    sparks.add(at, COLOURS[colour], type === "Collected" ? `+${points}` : "");
  });
  /** @type {WeakMap<Entity, (Point & { time: number })[]>} */
  const trails = new WeakMap();
  const drawBackdrop = createBackdrop(room.state.walls);

  return (time) => {
    if (!drawBackdrop()) return;
    for (const gem of room.all("Gem")) drawGem(gem, time);
    for (const hero of room.all("Hero")) {
      const trail = (trails.get(hero) ?? []).filter((point) => time - point.time < TRAIL);
      trails.set(hero, [...trail, { ...hero.position, time }]);
      drawTrail(hero, trail);
      drawBeam(hero);
      drawHero(hero, nameOf(room, { player: hero.owner, colour: hero.colour }));
    }
    sparks.draw(pen, time);
  };
}

/**
 * @param {Entity} gem
 * @param {number} time
 */
function drawGem({ id, position, points }, time) {
  const [size, colour] = points > 1 ? [17, "#ffd24a"] : [12, "#9fe8ff"];
  const { x } = position;
  const y = position.y + 2.5 * Math.sin(time / 300 + id);
  drawGlow({ x, y }, 2.4 * size, colour);
  for (const side of [-1, 1]) {
    pen.beginPath();
    pen.moveTo(x, y - size);
    pen.lineTo(x + side * size * 0.72, y);
    pen.lineTo(x, y + size);
    pen.fillStyle = side < 0 ? colour : `${colour}a8`;
    pen.fill();
  }
}

/**
 * @param {Entity} hero
 * @param {Point[]} trail oldest first
 */
function drawTrail({ colour, position }, trail) {
  pen.strokeStyle = COLOURS[colour];
  trail.forEach((from, index) => {
    const to = trail[index + 1] ?? position;
    if (Math.hypot(to.x - from.x, to.y - from.y) > 4 * RADIUS) return;
    const youth = (index + 1) / trail.length;
    pen.globalAlpha = 0.16 * youth;
    pen.lineWidth = 1.8 * RADIUS * youth;
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
    pen.stroke();
  });
  pen.globalAlpha = 1;
}

/** @param {Entity} hero */
function drawBeam({ position: { x, y }, colour, reload, aim, beam }) {
  const strength = 1 - (RELOAD_TICKS - reload) / BEAM_TICKS;
  if (strength <= 0) return;
  Object.assign(pen, { strokeStyle: COLOURS[colour], lineWidth: 6 * strength, globalAlpha: strength });
  pen.stroke(new Path2D(`M${x} ${y}l${beam * Math.cos(aim)} ${beam * Math.sin(aim)}`));
  pen.globalAlpha = 1;
}

/**
 * @param {Entity} hero
 * @param {string} name
 */
function drawHero({ position, facing, colour, dashing, cooldown, mine }, name) {
  drawGlow(position, (dashing ? 4 : 2.6) * RADIUS, COLOURS[colour]);
  pen.save();
  pen.translate(position.x, position.y);
  pen.font = `${mine ? "bold " : ""}15px system-ui, sans-serif`;
  pen.fillStyle = mine ? "#ffffff" : "#c3cbf0";
  const letters = [...name];
  const label = letters.length > LABEL_LETTERS ? `${letters.slice(0, LABEL_LETTERS - 1).join("")}…` : name;
  pen.fillText(label, 0, position.y < 3 * RADIUS ? RADIUS + 26 : -RADIUS - 14);

  if (mine) {
    pen.beginPath();
    pen.arc(0, 0, RADIUS + 6, -TURN / 4, -TURN / 4 + TURN * (1 - cooldown / COOLDOWN_TICKS));
    pen.strokeStyle = cooldown ? "#ffffff60" : "#ffffff";
    pen.lineWidth = 2.5;
    pen.stroke();
  }
  pen.rotate(facing);
  pen.beginPath();
  pen.arc(0, 0, RADIUS, 0, TURN);
  pen.fillStyle = COLOURS[colour];
  pen.fill();
  pen.beginPath();
  for (const [x, y] of [[12, 0], [-7, -9], [-3, 0], [-7, 9]]) pen.lineTo(x, y);
  pen.fillStyle = "#0b1028";
  pen.fill();
  pen.restore();
}

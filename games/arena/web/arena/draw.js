// Draws the room. Positions come ready: predicted for one's own hero, interpolated for the rest.

import { COLOURS, element, nameOf } from "./dom.js";
import { Sparks } from "./sparks.js";

/** @import { Entity, Room } from "/tickwire/tickwire.js" */
/** @typedef {{ x: number, y: number }} Point */

const WIDTH = 1200;
const HEIGHT = 750;
const RADIUS = 18;
const COOLDOWN_TICKS = 45;
const LABEL_LETTERS = 12;
const TRAIL = 320;
const TURN = 2 * Math.PI;

const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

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
  const level = document.createElement("canvas");
  level.width = 0;

  return (time) => {
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (!width || !height) return;
    if (level.width !== width || level.height !== height) {
      Object.assign(canvas, { width, height });
      drawLevel(Object.assign(level, { width, height }), room.state.walls);
    }
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.drawImage(level, 0, 0);
    fit(pen);
    pen.textAlign = "center";
    pen.lineCap = "round";

    for (const gem of room.all("Gem")) drawGem(gem, time);
    for (const hero of room.all("Hero")) {
      const trail = (trails.get(hero) ?? []).filter((point) => time - point.time < TRAIL);
      trails.set(hero, [...trail, { ...hero.position, time }]);
      drawTrail(hero, trail);
      drawHero(hero, nameOf(room, { player: hero.owner, colour: hero.colour }));
    }
    sparks.draw(pen, time);
  };
}

/** @param {CanvasRenderingContext2D} context */
function fit(context) {
  const { width, height } = context.canvas;
  const scale = Math.min(width / (WIDTH + 16), height / (HEIGHT + 16));
  context.setTransform(scale, 0, 0, scale, (width - WIDTH * scale) / 2, (height - HEIGHT * scale) / 2);
}

/**
 * @param {HTMLCanvasElement} level
 * @param {{ min: Point, max: Point }[]} walls
 */
function drawLevel(level, walls) {
  const context = /** @type {CanvasRenderingContext2D} */ (level.getContext("2d"));
  fit(context);
  const floor = context.createRadialGradient(WIDTH / 2, HEIGHT / 2, 60, WIDTH / 2, HEIGHT / 2, 720);
  floor.addColorStop(0, "#172052");
  floor.addColorStop(1, "#0b1028");
  Object.assign(context, { fillStyle: floor, strokeStyle: "#3b4a92", lineWidth: 3 });
  context.roundRect(0, 0, WIDTH, HEIGHT, 16);
  context.fill();
  context.stroke();

  context.fillStyle = "#7f95ff12";
  for (let x = 30; x < WIDTH; x += 30) context.fillRect(x, 0, 1, HEIGHT);
  for (let y = 30; y < HEIGHT; y += 30) context.fillRect(0, y, WIDTH, 1);
  context.beginPath();
  context.arc(WIDTH / 2, HEIGHT / 2, 90, 0, TURN);
  context.strokeStyle = "#7f95ff26";
  context.stroke();

  // Filling over the outline hides the seams where walls meet.
  context.beginPath();
  for (const { min, max } of walls) context.rect(min.x, min.y, max.x - min.x, max.y - min.y);
  Object.assign(context, { strokeStyle: "#7488ff", lineWidth: 5, lineJoin: "round", shadowColor: "#5468ff", shadowBlur: 22 });
  context.stroke();
  Object.assign(context, { fillStyle: "#1f2966", shadowBlur: 0 });
  context.fill();
}

/**
 * @param {Point} at
 * @param {number} radius
 * @param {string} colour
 */
function drawGlow({ x, y }, radius, colour) {
  const glow = pen.createRadialGradient(x, y, 0, x, y, radius);
  glow.addColorStop(0, `${colour}70`);
  glow.addColorStop(1, `${colour}00`);
  pen.fillStyle = glow;
  pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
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

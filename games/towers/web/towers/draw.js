// Draws the road, the towers and the enemies.

import { Sparks } from "../arena/sparks.js";
import { TURN, createBackdrop, drawGlow, pen } from "../arena/stage.js";

/** @import { Entity, Room } from "/tickwire/tickwire.js" */
/** @import { Point } from "../arena/stage.js" */

export const PLOT = 50;
/** Of the designs, in order. */
export const LOOKS = ["#38e1ff", "#ffb13c", "#b78cff"];
const SHOT_TICKS = 4;

/**
 * @param {Room} room
 * @returns {(time: number, plan?: Point & { design: number }) => void}
 */
export function createTowersPainter(room) {
  const sparks = new Sparks();
  room.on("event", ({ type, at, bounty }) => {
    if (type === "Slain") sparks.add(at, "#ffd24a", `+${bounty}`);
    else sparks.add(at, "#ffffff", "");
  });
  const { designs, waves } = room.state;
  const road = new Path2D(`M${room.state.road.map((/** @type {Point} */ { x, y }) => `${x} ${y}`).join("L")}`);
  const drawBackdrop = createBackdrop([], PLOT);
  return (time, plan) => {
    if (!drawBackdrop()) return;
    Object.assign(pen, { strokeStyle: "#2c3877", lineWidth: PLOT, lineJoin: "round", lineCap: "butt" });
    pen.stroke(road);
    if (plan) drawPlan(plan, designs[plan.design].range);
    for (const enemy of room.all("Enemy")) drawEnemy(enemy, waves[enemy.wave]);
    for (const tower of room.all("Tower")) drawTower(tower, designs[tower.design].reload);
    sparks.draw(pen, time);
  };
}

/**
 * @param {Point} pointer
 * @param {number} range
 */
function drawPlan(pointer, range) {
  const [x, y] = [pointer.x, pointer.y].map((part) => (Math.floor(part / PLOT) + 0.5) * PLOT);
  pen.fillStyle = "#ffffff12";
  pen.fillRect(x - PLOT / 2, y - PLOT / 2, PLOT, PLOT);
  pen.beginPath();
  pen.arc(x, y, range, 0, TURN);
  pen.fill();
}

/**
 * @param {Entity} enemy
 * @param {{ health: number, speed: number }} wave
 */
function drawEnemy({ position: { x, y }, health }, wave) {
  const radius = Math.min(20, 5 + 600 / wave.speed);
  pen.fillStyle = "#ff5c8a";
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
  pen.fillStyle = "#0b1028";
  pen.fillRect(x - 15, y - radius - 9, 30, 4);
  pen.fillStyle = "#9dff5c";
  pen.fillRect(x - 15, y - radius - 9, (30 * health) / wave.health, 4);
}

/**
 * @param {Entity} tower
 * @param {number} fullReload
 */
function drawTower({ position, design, reload, aim }, fullReload) {
  const [{ x, y }, colour] = [position, LOOKS[design % LOOKS.length]];
  const heading = Math.atan2(aim.y - y, aim.x - x);
  drawGlow(position, PLOT, colour);
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x - 17, y - 17, 34, 34, 8);
  pen.fill();
  Object.assign(pen, { strokeStyle: "#0b1028", lineWidth: 8, lineCap: "round" });
  pen.stroke(new Path2D(`M${x} ${y}l${15 * Math.cos(heading)} ${15 * Math.sin(heading)}`));
  if (reload === 0 || fullReload - reload >= SHOT_TICKS) return;
  Object.assign(pen, { strokeStyle: colour, lineWidth: 3 });
  pen.stroke(new Path2D(`M${x} ${y}L${aim.x} ${aim.y}`));
}

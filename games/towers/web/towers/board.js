// The board while a run is played. It sends commands and reads entities, as it would in a room on a server.

import { element, make } from "../arena/dom.js";
import { pointAt } from "../arena/stage.js";
import { LOOKS, PLOT, createTowersPainter } from "./draw.js";

/** @import { Entity, Run } from "/tickwire/tickwire.js" */
/** @import { Point } from "../arena/stage.js" */

/** How near to an enemy a click must be. */
const PICK = 24;

/**
 * @param {Entity[]} entities
 * @param {Point} point
 * @returns {[Entity | undefined, number]} with its distance
 */
function nearest(entities, { x, y }) {
  const distances = entities.map(({ position }) => Math.hypot(position.x - x, position.y - y));
  const least = Math.min(...distances);
  return [entities[distances.indexOf(least)], least];
}

const chosenDesign = () => Number(new FormData(/** @type {HTMLFormElement} */ (element("designs"))).get("design"));

/**
 * @param {Run} run
 * @param {Point} point
 */
function orderAt(run, point) {
  const [enemy, distance] = nearest(run.all("Enemy"), point);
  const [tower] = nearest(run.all("Tower"), point);
  if (enemy && tower && distance < PICK) return { type: "Zap", tower: tower.id, enemy: enemy.id };
  return { type: "Build", design: chosenDesign(), column: Math.floor(point.x / PLOT), row: Math.floor(point.y / PLOT) };
}

/** @param {Run} run */
function showFigures({ state: { gold, lives, score, wave, waves }, paused }) {
  const clock = wave < waves.length ? `Wave ${wave + 1} of ${waves.length} · ${waves[wave].name}` : "The last of them";
  const figures = { gold, lives, score, clock, pause: paused ? "Go on" : "Pause" };
  for (const [id, figure] of Object.entries(figures)) element(id).textContent = figure;
}

/**
 * @param {Run} run
 * @returns {Promise<void>} once it is over
 */
export async function playBoard(run) {
  /** @type {(design: { name: string, cost: number }, index: number) => Node} */
  const choice = ({ name, cost }, index) => {
    const radio = make("input", { type: "radio", name: "design", value: index, checked: index === 0 });
    const label = make("b", { className: "name", style: `color: ${LOOKS[index % LOOKS.length]}` }, name);
    return make("label", { className: "row", style: "height: 30px" }, radio, label, `${cost} gold`);
  };
  element("designs").replaceChildren(...run.state.designs.map(choice));
  element("game").hidden = false;

  /** @type {Point | undefined} */
  let pointer;
  element("canvas").onpointermove = (event) => (pointer = pointAt(event));
  element("canvas").onpointerleave = () => (pointer = undefined);
  element("canvas").onclick = (event) => {
    const refusal = run.send(orderAt(run, pointAt(event))).then(() => "", ({ message }) => message);
    refusal.then((message) => (element("problem").textContent = message));
  };
  element("pause").onclick = () => (run.paused = !run.paused);
  element("retire").onclick = () => run.leave();

  const paint = createTowersPainter(run);
  run.run((time) => {
    paint(time, pointer && { ...pointer, design: chosenDesign() });
    showFigures(run);
  });
  await new Promise((resolve) => run.on("close", resolve));
  element("game").hidden = true;
}

// The canvas, and the field's place in it.

import { element } from "./dom.js";

/** @typedef {{ x: number, y: number }} Point */

export const WIDTH = 1200;
export const HEIGHT = 750;
export const TURN = 2 * Math.PI;

const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
export const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * @param {{ min: Point, max: Point }[]} walls
 * @param {number} [square] the side of the floor's squares
 * @returns {() => boolean} draws the empty level, and leaves `pen` in the field's units; false if unseen
 */
export function createBackdrop(walls, square = 30) {
  const level = document.createElement("canvas");
  level.width = 0;
  return () => {
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (!width || !height) return false;
    if (level.width !== width || level.height !== height) {
      Object.assign(canvas, { width, height });
      drawLevel(Object.assign(level, { width, height }), walls, square);
    }
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.drawImage(level, 0, 0);
    fit(pen);
    Object.assign(pen, { textAlign: "center", lineCap: "round" });
    return true;
  };
}

/**
 * The point of the field under a pointer.
 * @param {{ clientX: number, clientY: number }} event
 * @returns {Point}
 */
export function pointAt({ clientX, clientY }) {
  const { left, top } = canvas.getBoundingClientRect();
  const pixel = new DOMPoint((clientX - left) * devicePixelRatio, (clientY - top) * devicePixelRatio);
  return pixel.matrixTransform(pen.getTransform().inverse());
}

/**
 * @param {Point} at
 * @param {number} radius
 * @param {string} colour
 */
export function drawGlow({ x, y }, radius, colour) {
  const glow = pen.createRadialGradient(x, y, 0, x, y, radius);
  glow.addColorStop(0, `${colour}70`);
  glow.addColorStop(1, `${colour}00`);
  pen.fillStyle = glow;
  pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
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
 * @param {number} square
 */
function drawLevel(level, walls, square) {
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
  for (let x = square; x < WIDTH; x += square) context.fillRect(x, 0, 1, HEIGHT);
  for (let y = square; y < HEIGHT; y += square) context.fillRect(0, y, WIDTH, 1);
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

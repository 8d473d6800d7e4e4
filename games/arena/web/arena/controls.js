// Keyboard and touch, as the game's input.

import { element } from "./dom.js";

const LEFT = ["KeyA", "ArrowLeft"];
const RIGHT = ["KeyD", "ArrowRight"];
const UP = ["KeyW", "ArrowUp"];
const DOWN = ["KeyS", "ArrowDown"];
const DASH = ["Space", "DashButton"];
const KEYS = [LEFT, RIGHT, UP, DOWN, DASH].flat();
/** Pixels of drag for full speed. */
const STICK_RADIUS = 40;

/**
 * @param {import("/tickwire/tickwire.js").Room} room
 * @returns {() => void} disconnects them
 */
export function connectControls(room) {
  const stop = new AbortController();
  const options = { signal: stop.signal };
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {{ pointer: number, fromX: number, fromY: number, x: number, y: number } | undefined} */
  let drag;

  function send() {
    /** @param {string[]} codes */
    const any = (codes) => Number(codes.some((code) => held.has(code)));
    const { x, y } = drag ?? { x: any(RIGHT) - any(LEFT), y: any(DOWN) - any(UP) };
    const length = Math.max(1, Math.hypot(x, y));
    room.setInput({ direction: { x: x / length, y: y / length }, dash: any(DASH) === 1 });
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const isTyping = event.target === element("line");
    if (isTyping || event.ctrlKey || event.metaKey || !KEYS.includes(event.code)) return;
    event.preventDefault();
    held.add(event.code);
    send();
  }

  /** @param {KeyboardEvent} event */
  function release(event) {
    if (held.delete(event.code)) event.preventDefault();
    send();
  }

  /** @param {PointerEvent} event */
  function touch({ target, pointerId, clientX, clientY }) {
    if (target === element("dash")) {
      held.add("DashButton");
    } else if (!drag) {
      drag = { pointer: pointerId, fromX: clientX, fromY: clientY, x: 0, y: 0 };
      Object.assign(element("stick").style, { left: `${clientX}px`, top: `${clientY}px` });
      element("stick").hidden = false;
    }
    send();
  }

  /** @param {PointerEvent} event */
  function slide({ pointerId, clientX, clientY }) {
    if (drag?.pointer !== pointerId) return;
    drag.x = (clientX - drag.fromX) / STICK_RADIUS;
    drag.y = (clientY - drag.fromY) / STICK_RADIUS;
    send();
  }

  /** @param {PointerEvent} event */
  function lift({ pointerId }) {
    if (drag?.pointer === pointerId) drag = undefined;
    else held.delete("DashButton");
    element("stick").hidden = !drag;
    send();
  }

  function releaseAll() {
    held.clear();
    send();
  }

  addEventListener("keydown", press, options);
  addEventListener("keyup", release, options);
  addEventListener("blur", releaseAll, options);
  element("stage").addEventListener("pointerdown", touch, options);
  addEventListener("pointermove", slide, options);
  addEventListener("pointerup", lift, options);
  addEventListener("pointercancel", lift, options);
  return () => stop.abort();
}

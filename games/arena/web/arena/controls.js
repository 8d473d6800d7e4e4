// Keyboard, mouse and touch, as the game's input.

import { element } from "./dom.js";
import { pointAt } from "./stage.js";

const LEFT = ["KeyA", "ArrowLeft"];
const RIGHT = ["KeyD", "ArrowRight"];
const UP = ["KeyW", "ArrowUp"];
const DOWN = ["KeyS", "ArrowDown"];
const DASH = ["Space", "DashButton"];
const KEYS = [LEFT, RIGHT, UP, DOWN, DASH].flat();
/** Pixels of drag for full speed. */
const STICK_RADIUS = 40;
/** A touch that ends within this share of that is a tap. */
const TAP = 0.2;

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
  let aim = 0;

  function send(fire = false) {
    /** @param {string[]} codes */
    const any = (codes) => Number(codes.some((code) => held.has(code)));
    const { x, y } = drag ?? { x: any(RIGHT) - any(LEFT), y: any(DOWN) - any(UP) };
    const length = Math.max(1, Math.hypot(x, y));
    room.setInput({ direction: { x: x / length, y: y / length }, dash: any(DASH) === 1, fire, aim });
  }

  /**
   * A flag that turns true is sent at least once, however soon it is cleared.
   * @param {PointerEvent} event
   */
  function shoot(event) {
    const hero = [...room.entities.values()].find((entity) => entity.mine);
    if (!hero) return;
    const { x, y } = pointAt(event);
    aim = Math.atan2(y - hero.position.y, x - hero.position.x);
    send(true);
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
  function touch(event) {
    const { target, pointerId, pointerType, clientX, clientY } = event;
    if (target === element("dash")) {
      held.add("DashButton");
    } else if (pointerType === "mouse" || drag) {
      shoot(event);
    } else {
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
  function lift(event) {
    if (drag?.pointer === event.pointerId) {
      if (Math.hypot(drag.x, drag.y) < TAP) shoot(event);
      drag = undefined;
    } else {
      held.delete("DashButton");
    }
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

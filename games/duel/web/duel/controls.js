// The keyboard, as the game's input.

const KEYS = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  jump: ["KeyW", "ArrowUp"],
  ward: ["KeyS", "ArrowDown"],
  cast: ["Space"],
};

/**
 * @param {import("/tickwire/tickwire.js").Room} room
 * @returns {() => void} disconnects them
 */
export function connectControls(room) {
  /** @type {Set<string>} */
  const held = new Set();
  /** @param {keyof typeof KEYS} button */
  const isHeld = (button) => KEYS[button].some((code) => held.has(code));

  /** @param {KeyboardEvent | FocusEvent} event */
  function update(event) {
    if (event instanceof KeyboardEvent) {
      if (!Object.values(KEYS).flat().includes(event.code)) return;
      event.preventDefault();
      held[event.type === "keydown" ? "add" : "delete"](event.code);
    } else {
      held.clear();
    }
    const run = Number(isHeld("right")) - Number(isHeld("left"));
    room.setInput({ run, jump: isHeld("jump"), cast: isHeld("cast"), ward: isHeld("ward") });
  }

  const stop = new AbortController();
  for (const type of /** @type {const} */ (["keydown", "keyup", "blur"])) addEventListener(type, update, { signal: stop.signal });
  return () => stop.abort();
}

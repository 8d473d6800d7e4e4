// A room's listeners, and what waits for them.

/** Events and chat lines that are kept, of each, until something listens. */
const MAX_HELD = 4096;

export class Listeners {
  /** @type {Map<string, Set<Function>>} */
  #byType = new Map();
  /** @type {Map<string, unknown[][]>} */
  #held = new Map([
    ["event", []],
    ["chat", []],
    ["desync", []],
    ["close", []],
  ]);

  /** @param {string[]} types */
  constructor(types) {
    for (const type of types) this.#byType.set(type, new Set());
  }

  /**
   * @param {string} type
   * @param {Function} listener
   * @returns {() => void}
   */
  add(type, listener) {
    const listeners = this.#byType.get(type);
    if (!listeners) {
      throw new TypeError(`a room has no "${type}" (it has: ${[...this.#byType.keys()].join(", ")})`);
    }
    listeners.add(listener);
    // Not at once, so that a "spawn" listener on the next line still hears of its entities first.
    queueMicrotask(() => {
      const held = this.#held.get(type) ?? [];
      this.#held.delete(type);
      for (const args of held) this.emit(type, ...args);
    });
    return () => void listeners.delete(listener);
  }

  /**
   * @param {string} type
   * @param {unknown[]} args
   */
  emit(type, ...args) {
    const held = this.#held.get(type);
    if (held) {
      if (held.push(args) > MAX_HELD) held.shift();
      return;
    }
    for (const listener of [...(this.#byType.get(type) ?? [])]) {
      try {
        listener(...args);
      } catch (error) {
        // The page hears of it, and the room's other notices are still delivered.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}

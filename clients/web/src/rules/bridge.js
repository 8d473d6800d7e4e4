// Joins a game to an instance of script.wasm, which is the client with no rules of its own. docs/abi.md has its exports.

/** @import { Game } from "./game.js" */
/** @import { Parcel } from "./rows.js" */
/** @import { Host, Runtime } from "./runtime.js" */

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const DOUBLE = 8;

export class Bridge {
  /** @param {Game} game */
  constructor(game) {
    if (!game || typeof game.outline !== "function") throw new TypeError("its default export must come from defineGame");
    this.game = game;
    /** @type {Runtime | undefined} */
    this.runtime = undefined;
    /** @type {any} */
    this.exports = undefined;
    this.imports = { tickwire: { hook: (/** @type {number} */ hook) => this.run(hook) } };
    /** @type {Host} */
    this.host = {
      fetch: (by, key) => this.parcel(this.checked(this.exports.tickwire_fetch(by, key) === 1)),
      call: (request) => this.ask(request, this.exports.tickwire_ask),
    };
  }

  /**
   * Declares the game, or throws what is wrong with it.
   * @param {object} exports of the instance, after `tickwire_init`
   */
  attach(exports) {
    this.exports = exports;
    this.ask(this.game.outline(), this.exports.tickwire_declare);
  }

  /** @param {Game} game with the same schema */
  swap(game) {
    this.game = game;
    this.runtime = undefined;
  }

  /**
   * An exception passes through the module, which cannot be used after that.
   * @param {number} hook
   */
  run(hook) {
    const args = this.parcel(this.output());
    const runtime = this.runtime || (this.runtime = this.game.start(this.host));
    try {
      const result = runtime.run(hook, args[0], args[1]);
      const count = result.length - 1;
      const numbers = new Float64Array(1 + count);
      numbers[0] = count;
      for (let index = 0; index < count; index++) {
        const cell = result[index];
        numbers[1 + index] = typeof cell === "number" ? cell : NaN;
      }
      this.write([new Uint8Array(numbers.buffer), encoder.encode(String(result[count]))]);
    } catch (/** @type {any} */ error) {
      // Only V8 begins a stack with the message.
      const stack = String((error && error.stack) || "");
      const told = stack.startsWith(String(error)) ? stack : `${error}\n${stack}`.trim();
      throw new Error(`in \`${runtime.names[hook]}\`, ${told}`); // eslint-disable-line preserve-caught-error
    }
  }

  /**
   * @param {string} request
   * @param {() => number} perform
   */
  ask(request, perform) {
    this.write([encoder.encode(request)]);
    return decoder.decode(this.checked(perform() === 1));
  }

  /** @param {boolean} isDone */
  checked(isDone) {
    if (isDone) return this.output();
    throw new Error(decoder.decode(this.output()));
  }

  output() {
    const { memory, tickwire_output, tickwire_output_length } = this.exports;
    return new Uint8Array(memory.buffer, tickwire_output() >>> 0, tickwire_output_length());
  }

  /** @param {Uint8Array[]} parts */
  write(parts) {
    let address = this.exports.tickwire_input(parts.reduce((sum, part) => sum + part.length, 0)) >>> 0;
    for (const part of parts) {
      new Uint8Array(this.exports.memory.buffer).set(part, address);
      address += part.length;
    }
  }

  /**
   * @param {Uint8Array} bytes a count, that many numbers, and the text
   * @returns {Parcel}
   */
  parcel(bytes) {
    const end = DOUBLE * (1 + new DataView(bytes.buffer, bytes.byteOffset).getFloat64(0, true));
    return [new Float64Array(bytes.slice(DOUBLE, end).buffer), end < bytes.length ? decoder.decode(bytes.subarray(end)) : ""];
  }
}

// The wasm module's C ABI. All netcode is on the other side of it.

import { TickwireError } from "./error.js";

const ABI_VERSION = 1;
/** Each room has an instance to itself, so a panic in one game's rules harms no other. */
const CLIENT = 1;

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {() => number} tickwire_init
 * @property {(length: number) => number} tickwire_input
 * @property {() => number} tickwire_output
 * @property {() => number} tickwire_output_length
 * @property {(client: number, now: number) => void} tickwire_call
 * @property {(client: number) => void} tickwire_watch
 * @property {(client: number, now: number) => void} tickwire_receive
 * @property {(client: number) => number} tickwire_action
 * @property {(client: number) => void} tickwire_smooth
 */

/** @typedef {string | URL | BufferSource | WebAssembly.Module} ModuleSource */

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class Core {
  #exports;
  /** @type {TickwireError | undefined} A panic, after which the module cannot be used. */
  failure;

  /** @param {Exports} exports */
  constructor(exports) {
    this.#exports = exports;
  }

  /**
   * @param {ModuleSource} source
   * @returns {Promise<Core>}
   */
  static async load(source) {
    const isAddress = typeof source === "string" || source instanceof URL;
    const name = isAddress ? String(source) : "the rules";
    /** @type {Exports} */
    let exports;
    try {
      const bytes = isAddress ? await download(source) : source;
      const module = bytes instanceof WebAssembly.Module ? bytes : await WebAssembly.compile(bytes);
      exports = /** @type {any} */ ((await WebAssembly.instantiate(module)).exports);
    } catch (error) {
      const message = `cannot load ${name}: ${/** @type {Error} */ (error).message}`;
      throw new TickwireError({ code: "unreachable", message });
    }
    if (exports.tickwire_init?.() !== ABI_VERSION) {
      const message = `${name} was not built for this client; run \`tickwire build --target web\``;
      throw new TickwireError({ code: "protocol_mismatch", message });
    }
    return new Core(exports);
  }

  /**
   * @param {string | object} call
   * @param {number} [now]
   * @returns {any}
   */
  call(call, now = performance.now()) {
    return this.#ask(encoder.encode(JSON.stringify(call, plainly)), () => this.#exports.tickwire_call(CLIENT, now));
  }

  /**
   * @param {Uint8Array} file a replay
   * @returns {any} its description
   */
  watch(file) {
    return this.#ask(file, () => this.#exports.tickwire_watch(CLIENT));
  }

  /**
   * @param {Uint8Array} input
   * @param {() => void} perform
   */
  #ask(input, perform) {
    if (this.failure) throw this.failure;
    try {
      this.#write(input);
      perform();
    } catch (trap) {
      this.failure = new TickwireError({ code: "game_failed", message: this.#text() || String(trap) });
      // The server may never see this panic, so its author must hear of it here.
      console.error(this.failure);
      throw this.failure;
    }
    const { ok, error } = JSON.parse(this.#text());
    if (error) throw new TickwireError(error);
    return ok;
  }

  /**
   * @param {Uint8Array} packet
   * @param {number} [now]
   */
  receive(packet, now = performance.now()) {
    this.#write(packet);
    this.#exports.tickwire_receive(CLIENT, now);
  }

  /** @returns {"open" | "close" | Uint8Array<ArrayBuffer> | undefined} */
  nextAction() {
    const action = this.#exports.tickwire_action(CLIENT);
    if (action === 2) return this.#output().slice();
    return action === 1 ? "open" : action === 3 ? "close" : undefined;
  }

  /** @returns {DataView} doubles, good until the next call */
  smoothFields() {
    this.#exports.tickwire_smooth(CLIENT);
    const { buffer, byteOffset, byteLength } = this.#output();
    return new DataView(buffer, byteOffset, byteLength);
  }

  /** @param {Uint8Array} bytes */
  #write(bytes) {
    // Asking for room can grow the memory, which replaces its buffer.
    const address = this.#exports.tickwire_input(bytes.length) >>> 0;
    new Uint8Array(this.#exports.memory.buffer).set(bytes, address);
  }

  #output() {
    const { memory, tickwire_output, tickwire_output_length } = this.#exports;
    return new Uint8Array(memory.buffer, tickwire_output() >>> 0, tickwire_output_length());
  }

  #text() {
    return decoder.decode(this.#output());
  }
}

/** @param {string | URL} address */
export async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.arrayBuffer();
}

/**
 * Stands in for what JSON would refuse or silently change.
 * @param {string} key
 * @param {unknown} value
 */
function plainly(key, value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new TickwireError({ code: "out_of_range", message: `${key}: ${value} is not finite` });
  }
  // A string cut through an emoji has half a character, which UTF-8 cannot hold.
  if (typeof value === "string") return decoder.decode(encoder.encode(value));
  return value instanceof Map ? Object.fromEntries(value) : value;
}

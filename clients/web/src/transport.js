// Moves bytes between the core and a WebSocket.

/** @import { Core } from "./core.js" */

export class Transport {
  #core;
  #url;
  #wake;
  /** @type {WebSocket | undefined} */
  #socket;

  /**
   * @param {Core} core
   * @param {string} url
   * @param {() => void} wake called when the core has something new to read
   */
  constructor(core, url, wake) {
    this.#core = core;
    this.#url = url;
    this.#wake = wake;
  }

  /** Does what the core has asked for. */
  flush() {
    for (let action; (action = this.#core.nextAction()); ) {
      if (action === "open") this.#open();
      else if (action === "close") this.close();
      else if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(action);
    }
  }

  close() {
    const socket = this.#socket;
    this.#socket = undefined;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  #open() {
    const socket = (this.#socket = new WebSocket(this.#url));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#core.call("linkOpened");
      this.flush();
    };
    socket.onmessage = ({ data }) => {
      this.#core.receive(new Uint8Array(data));
      this.#wake();
    };
    socket.onclose = () => {
      this.#core.call("linkClosed");
      this.#wake();
    };
  }
}

// Moves bytes between the core and its latest link.

import { openLink } from "./links.js";

/** @import { Core } from "./core.js" */
/** @import { Link, TransportName } from "./links.js" */
/** @typedef {{ url: URL, only?: TransportName }} Destination */

export class Transport {
  #core;
  #destination;
  #wake;
  /** @type {{ link?: Link } | undefined} What the core last asked to open, until it asks to close. */
  #attempt;

  /**
   * @param {Core} core
   * @param {Destination} destination
   * @param {() => void} wake called when the core has something new to read
   */
  constructor(core, destination, wake) {
    this.#core = core;
    this.#destination = destination;
    this.#wake = wake;
  }

  /** Does what the core has asked for. */
  flush() {
    for (let action; (action = this.#core.nextAction()); ) {
      if (action === "open") this.#open();
      else if (action === "close") this.close();
      else this.#attempt?.link?.send(action);
    }
  }

  /**
   * Tells the server by another way not to hold a seat, since a page that is closing may not get its last
   * datagram out.
   * @param {string} ticket
   */
  forfeit(ticket) {
    if (this.#attempt?.link?.datagrams) navigator.sendBeacon?.(new URL("leave", this.#destination.url), ticket);
  }

  close() {
    this.#attempt?.link?.close();
    this.#attempt = undefined;
  }

  async #open() {
    /** @type {{ link?: Link }} */
    const attempt = (this.#attempt = {});
    /** @param {() => void} tell */
    const report = (tell) => {
      if (this.#attempt !== attempt) return;
      tell();
      this.#wake();
    };
    const closed = () => report(() => this.#core.call("linkClosed"));
    const link = await openLink(this.#destination.url, this.#destination.only).catch(closed);
    if (!link) return;
    if (this.#attempt !== attempt) return link.close();
    attempt.link = link;
    this.#core.call({ linkOpened: { datagrams: link.datagrams } });
    this.flush();
    link.listen((packet) => report(() => this.#core.receive(packet)), closed);
  }
}

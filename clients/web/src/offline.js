// Rooms with no server: a run that is played here, and a replay.

import { checked } from "./checks.js";
import { Room } from "./room.js";

/** @import { Core } from "./core.js" */

/** A game for one, played with no network. `play` gives one. Time passes only while the page is seen. */
export class Run extends Room {
  #core;
  #paused = false;

  /**
   * @param {Core} core
   * @internal
   */
  constructor(core) {
    super(core);
    this.#core = core;
  }

  /** @returns {string} all that the player has done so far, to submit or to go on from */
  get log() {
    return this.#core.call("log");
  }

  get paused() {
    return this.#paused;
  }

  set paused(paused) {
    this.#core.call({ speed: checked("paused", paused, "boolean") ? 0 : 1 });
    this.#paused = paused;
  }
}

/** A replay that is being shown. `watch` gives one. It rests at its last tick. */
export class Replay extends Room {
  #core;
  #paused = false;
  #speed = 1;

  /**
   * @param {Core} core
   * @param {{ game: string, firstTick: number, lastTick: number, ending: string | null, began: number }} about
   * @internal
   */
  constructor(core, about) {
    super(core);
    this.#core = core;
    /** @readonly */
    this.game = about.game;
    /** @readonly */
    this.firstTick = about.firstTick;
    /** @readonly */
    this.lastTick = about.lastTick;
    /** @readonly Why the recording ended, or `null` if it was cut off. */
    this.ending = about.ending;
    /** @readonly */
    this.began = new Date(about.began);
  }

  /** The tick that is shown. */
  get tick() {
    return this.stats.tick;
  }

  get paused() {
    return this.#paused;
  }

  set paused(paused) {
    this.#core.call({ speed: checked("paused", paused, "boolean") ? 0 : this.#speed });
    this.#paused = paused;
  }

  /** How many times as fast it plays, up to 64. */
  get speed() {
    return this.#speed;
  }

  set speed(speed) {
    this.#core.call({ speed: checked("the speed", speed, "number") });
    this.#speed = speed;
    if (this.#paused) this.#core.call({ speed: 0 });
  }

  /**
   * Shows this tick, or the nearest. The events between do not fire.
   * @param {number} tick
   */
  seek(tick) {
    this.#core.call({ seek: Math.round(Math.min(Math.max(checked("a tick", tick, "number"), 0), this.lastTick)) });
    this.update();
  }
}

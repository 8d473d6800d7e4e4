// One map's geometry and passability, from the data that the editor saves.

import { DX, DY, reverse } from "./directions.js";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {"walk" | "boat" | "ship" | "airship"} Vehicle */

/** Bits of a tile's flags. The lowest four each block one direction. */
const ANY_SIDE = 0x0f;
const NO_EFFECT = 0x10;
const LADDER = 0x20;
const COUNTER = 0x80;
const BLOCKS = { boat: 0x200, ship: 0x400, airship: 0x800 };

const TILE_LAYERS = 4;
const REGION_LAYER = 5;

export class GameMap {
  /**
   * @param {number} id
   * @param {any} data the contents of its file
   * @param {number[]} flags its tileset's
   */
  constructor(id, data, flags) {
    this.id = id;
    this.data = data;
    /** @type {number} */
    this.width = data.width;
    /** @type {number} */
    this.height = data.height;
    this.loopsX = data.scrollType === 2 || data.scrollType === 3;
    this.loopsY = data.scrollType === 1 || data.scrollType === 3;
    /** @private */
    this.flags = flags;
    /**
     * By cell, the tiles that events can lay there, such as a bridge.
     * @private
     * @type {Map<number, number[]>}
     */
    this.laid = new Map();
    for (const event of data.events.filter(Boolean)) {
      const cell = this.index(event.x, event.y);
      const tiles = this.laid.get(cell) || [];
      for (const { image, priorityType, through } of event.pages) {
        if (image.tileId > 0 && priorityType === 0 && !through) tiles.push(image.tileId);
      }
      if (tiles.length > 0) this.laid.set(cell, tiles);
    }
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  index(x, y) {
    return y * this.width + x;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  contains(x, y) {
    return x >= 0 && x < this.width && y >= 0 && y < this.height;
  }

  /**
   * The same point, brought back onto the map if that loops. A cell reaches half a tile each way from its number.
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  wrap(x, y) {
    return {
      x: this.loopsX ? x - this.width * Math.floor((x + 0.5) / this.width) : x,
      y: this.loopsY ? y - this.height * Math.floor((y + 0.5) / this.height) : y,
    };
  }

  /**
   * @param {Point} cell
   * @param {number} direction
   */
  neighbour(cell, direction) {
    return this.wrap(cell.x + DX[direction], cell.y + DY[direction]);
  }

  /**
   * The shortest way from one point to another, across a looping edge if need be.
   * @param {Point} from
   * @param {Point} to
   * @returns {Point}
   */
  offset(from, to) {
    const [x, y] = [to.x - from.x, to.y - from.y];
    return {
      x: this.loopsX && Math.abs(x) > this.width / 2 ? x - Math.sign(x) * this.width : x,
      y: this.loopsY && Math.abs(y) > this.height / 2 ? y - Math.sign(y) * this.height : y,
    };
  }

  /**
   * In straight steps.
   * @param {Point} from
   * @param {Point} to
   */
  distance(from, to) {
    const { x, y } = this.offset(from, to);
    return Math.abs(x) + Math.abs(y);
  }

  /**
   * Whether the tiles allow one straight step.
   * @param {Point} from
   * @param {number} direction
   * @param {Vehicle} [vehicle]
   */
  canPass(from, direction, vehicle = "walk") {
    const to = this.neighbour(from, direction);
    if (!this.contains(to.x, to.y)) return false;
    if (vehicle === "walk") return this.isOpen(from, direction) && this.isOpen(to, reverse(direction));
    return vehicle === "airship" || this.allows(to, BLOCKS[vehicle]);
  }

  /**
   * Whether a walker may cross one side of a cell.
   * @param {Point} cell
   * @param {number} side
   */
  isOpen(cell, side) {
    return this.allows(cell, 1 << (side / 2 - 1));
  }

  /** @param {Point} cell */
  canLandAirship(cell) {
    return this.allows(cell, BLOCKS.airship) && this.allows(cell, ANY_SIDE);
  }

  /** @param {Point} cell */
  isLadder(cell) {
    return this.has(cell, LADDER);
  }

  /** @param {Point} cell */
  isCounter(cell) {
    return this.has(cell, COUNTER);
  }

  /** @param {Point} cell */
  region(cell) {
    return this.contains(cell.x, cell.y) ? this.tile(cell, REGION_LAYER) : 0;
  }

  /**
   * An event's page can differ from one player to the next, so its tile counts where it opens a way, and never
   * where it shuts one. The player's own engine does the shutting.
   * @private
   * @param {Point} cell
   * @param {number} bits
   */
  allows(cell, bits) {
    const laid = this.laid.get(this.index(cell.x, cell.y));
    if (laid && laid.some((tile) => (this.flags[tile] & (NO_EFFECT | bits)) === 0)) return true;
    for (let layer = TILE_LAYERS - 1; layer >= 0; layer--) {
      const flag = this.flags[this.tile(cell, layer)];
      if (flag & NO_EFFECT) continue;
      if ((flag & bits) === 0) return true;
      if ((flag & bits) === bits) return false;
    }
    return false;
  }

  /**
   * @private
   * @param {Point} cell
   * @param {number} bit
   */
  has(cell, bit) {
    if (!this.contains(cell.x, cell.y)) return false;
    for (let layer = 0; layer < TILE_LAYERS; layer++) if (this.flags[this.tile(cell, layer)] & bit) return true;
    return false;
  }

  /**
   * @private
   * @param {Point} cell
   * @param {number} layer
   * @returns {number}
   */
  tile({ x, y }, layer) {
    return this.data.data[(layer * this.height + y) * this.width + x] || 0;
  }
}

/** @type {(id: number) => GameMap | undefined} */
let source = () => undefined;

/**
 * Says where maps come from: the project's files on the server, and the engine's memory in the plugin.
 * @param {typeof source} find
 */
export function provideMaps(find) {
  source = find;
}

/**
 * A client has only the map that it shows.
 * @param {number} id
 */
export const findMap = (id) => source(id);

/**
 * Whether a map's or an event's note has a tag, such as `<shared>`.
 * @param {{ note?: string }} noted
 * @param {string} tag
 */
export const hasTag = (noted, tag) => new RegExp(`<\\s*${tag}\\s*>`, "i").test(noted.note || "");

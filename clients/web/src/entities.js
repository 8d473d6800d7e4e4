// The core's entities as plain objects.

/** @import { Listeners } from "./listeners.js" */

/**
 * One object for the entity's whole life, with its fields beside these four. Smooth fields are
 * updated in place.
 * @typedef {{ id: number, kind: string, owner: number | null, mine: boolean, [field: string]: any }} Entity
 */

/** @typedef {Record<string, [name: string, components: number][]>} SmoothFields */

const ROOM = 0;

export class Entities {
  /** @type {Map<number, Entity>} */
  byId = new Map();
  /** @type {Entity} */
  state = { id: ROOM, kind: "", owner: null, mine: false };

  /**
   * @param {any} notice
   * @param {number} player
   * @param {Listeners} listeners
   */
  apply(notice, player, listeners) {
    const { is, id, owner } = notice;
    if (is === "spawn") {
      const entity = { id, kind: notice.kind, owner, mine: owner === player, ...notice.fields };
      if (id === ROOM) return void Object.assign(this.state, entity);
      this.byId.set(id, entity);
      return listeners.emit("spawn", entity);
    }
    const entity = this.#get(id);
    if (!entity) return;
    if (is === "change") {
      const old = entity[notice.field];
      entity[notice.field] = notice.value;
      listeners.emit("change", entity, notice.field, notice.value, old);
    } else if (is === "owner") {
      const old = entity.owner;
      Object.assign(entity, { owner, mine: owner === player });
      listeners.emit("owner", entity, old);
    } else if (is === "despawn") {
      this.byId.delete(id);
      listeners.emit("despawn", entity);
    }
  }

  /**
   * @param {DataView} doubles each entity's id, then the components of its smooth fields
   * @param {SmoothFields} smoothFields
   */
  draw(doubles, smoothFields) {
    for (let at = 0; at < doubles.byteLength; ) {
      const entity = /** @type {Entity} */ (this.#get(doubles.getFloat64(at, true)));
      at += 8;
      for (const field of smoothFields[entity.kind]) {
        const value = entity[field[0]];
        const components = field[1];
        // An owner-only field of someone else's has no value to update.
        if (typeof value === "number") {
          entity[field[0]] = doubles.getFloat64(at, true);
        } else if (value) {
          value.x = doubles.getFloat64(at, true);
          value.y = doubles.getFloat64(at + 8, true);
          if (components > 2) value.z = doubles.getFloat64(at + 16, true);
          if (components > 3) value.w = doubles.getFloat64(at + 24, true);
        }
        at += 8 * components;
      }
    }
  }

  /** @param {number} id */
  #get(id) {
    return id === ROOM ? this.state : this.byId.get(id);
  }
}

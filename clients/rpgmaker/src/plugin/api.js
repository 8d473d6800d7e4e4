// `window.Tickwire`, for a project's scripts and other plugins. docs/rpgmaker.md is its manual.

import { RESERVED, isReserved } from "../shared/schema.js";

/** @import { Entity } from "./seat.js" */
/** @import { Session } from "./session.js" */

const TYPES = ["spawn", "despawn", "change", "event", "chat", "status"];

/**
 * @param {string} noun
 * @param {unknown} name
 */
function refuseReserved(noun, name) {
  if (isReserved(name)) throw new Error(`the ${noun} ${name} begins with ${RESERVED}, which is kept for Tickwire's own names`);
}

/** @type {(type: string, subject: any, field: unknown) => boolean} */
const isInternal = (type, subject, field) => isReserved(type === "event" ? subject.type : subject.kind) || isReserved(field);

/**
 * @param {Session} session
 * @param {(entity: Entity) => unknown} characterOf
 * @param {(fields: object) => void} setInput
 */
export function makeApi(session, characterOf, setInput) {
  return Object.freeze({
    get isOnline() {
      return session.isOnline;
    },
    get hero() {
      return session.isOnline ? session.hero : undefined;
    },
    get state() {
      return session.seat ? session.seat.state : {};
    },
    get players() {
      return session.members;
    },
    get stats() {
      return session.seat && session.isOnline ? session.seat.call("stats") : undefined;
    },
    /** @param {string} kind */
    all(kind) {
      refuseReserved("kind", kind);
      return session.seat && session.isOnline ? [...session.seat.entities.values()].filter((entity) => entity.kind === kind) : [];
    },
    characterOf,
    /** @param {object} fields */
    setInput(fields) {
      for (const name in fields) refuseReserved("field", name);
      setInput(fields);
    },
    /** @param {{ type: string }} command */
    send(command) {
      const answered = new Promise((resolve, reject) => {
        refuseReserved("command", command.type);
        session.send(command, (refusal, answer) => (refusal ? reject(refusal) : resolve(answer || undefined)));
      });
      // MZ stops the game at a rejection that nothing catches.
      answered.catch(({ message }) => console.warn(`Tickwire: a command was refused: ${message}`));
      return answered;
    },
    /** @type {(type: string, listener: (...args: any[]) => void) => () => void} */
    on(type, listener) {
      if (!TYPES.includes(type)) throw new Error(`Tickwire.on has no "${type}". It has ${TYPES.join(", ")}`);
      return session.on(type, (first, second) => isInternal(type, first, second) || listener(first, second));
    },
  });
}

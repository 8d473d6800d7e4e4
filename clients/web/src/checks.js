// Names the argument at fault, which the core cannot: it sees only JSON.

import { TickwireError } from "./error.js";

/**
 * @template T
 * @param {string} name
 * @param {T} value
 * @param {string} type as `typeof` gives it
 */
export function checked(name, value, type) {
  if (typeof value === type) return value;
  const message = `${name} must be a ${type}, not ${value === null ? "null" : typeof value}`;
  throw new TickwireError({ code: "malformed", message });
}

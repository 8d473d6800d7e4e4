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

/**
 * The options that are given, without those that are `null`, as a missing query parameter or stored name is.
 * @param {string} name of the function
 * @param {object} options besides the client's own
 * @param {Record<string, string>} types
 */
export function checkedOptions(name, options, types) {
  const given = Object.entries(options).filter(([, value]) => value !== null && value !== undefined);
  for (const [option, value] of given) {
    if (!Object.hasOwn(types, option)) {
      const known = [...Object.keys(types), "rules", "server", "transport"].join(", ");
      throw new TickwireError({ code: "malformed", message: `${name} has no option "${option}" (it has: ${known})` });
    }
    checked(option, value, types[option]);
  }
  return Object.fromEntries(given);
}

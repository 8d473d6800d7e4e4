// The plugin's parameters, which the server reads too. The editor saves each as a string.

import { MAX_SHARED } from "./schema.js";

const MAX_ID = 9999;
/** Characters in any parameter, which is room for all the shared numbers one by one. */
const MAX_TEXT = 10000;
/** Characters in the name of a player, or of a world. */
export const MAX_NAME = 32;

/** By name, each one's default and what else the editor shows of it. */
export const PARAMETERS = {
  Server: { default: "localhost:9000", desc: "The server's address. Begin it with https:// if the server has TLS." },
  World: { default: "world", desc: "Players meet those who have the same name here, of up to 32 characters." },
  Connect: { default: "true", type: "boolean", desc: "Goes online as a game begins. If off, use the command Connect." },
  Movement: { default: "tile", options: ["tile", "pixel"], desc: "Whether players walk from tile to tile, or freely in eight directions." },
  "Shared Switches": { default: "", desc: "The switches that all players share, such as: 1-10, 25" },
  "Shared Variables": { default: "", desc: "The variables that all players share, such as: 1-10, 25" },
  Trust: {
    default: "events",
    options: ["client", "events", "server"],
    desc: "Who may put a player elsewhere: their game; its events and saves; or its events alone.",
  },
  Names: { default: "true", type: "boolean", desc: "Shows each player's name over their head." },
  "Chat Key": { default: "T", desc: "The key that opens the chat: a character, Tab, Enter or F1 to F12. Empty for no chat." },
  "Cloud Saves": { default: "true", type: "boolean", desc: "Keeps a copy of each save on the server." },
};

/** @param {Record<string, string | undefined>} given */
export function readSettings(given) {
  /** @param {keyof typeof PARAMETERS} name */
  const text = (name) => {
    /** @type {{ default: string, type?: string, options?: string[] }} */
    const parameter = PARAMETERS[name];
    const value = String(given[name] === undefined ? parameter.default : given[name]).normalize("NFKC").trim();
    if (value.length > MAX_TEXT) throw new Error(`Tickwire's parameter ${name} has ${value.length} characters, and may have ${MAX_TEXT}`);
    const options = parameter.type === "boolean" ? ["true", "false"] : parameter.options;
    if (!options) return value;
    if (options.includes(value.toLowerCase())) return value.toLowerCase();
    throw new Error(`Tickwire's parameter ${name} is "${value}", and must be one of: ${options.join(", ")}`);
  };
  const [world, chatKey] = [text("World") || PARAMETERS.World.default, text("Chat Key")];
  const { length } = Array.from(world);
  if (length > MAX_NAME) throw new Error(`Tickwire's parameter World has ${length} characters, and may have ${MAX_NAME}`);
  if (!/^(.?|tab|enter|f[1-9]|f1[0-2])$/iu.test(chatKey)) {
    throw new Error(`Tickwire's parameter Chat Key is "${chatKey}", and must be one character, Tab, Enter, F1 to F12, or empty`);
  }
  return {
    server: text("Server"),
    world,
    connects: text("Connect") === "true",
    byPixel: text("Movement") === "pixel",
    /** The keys of the shared switches and variables. */
    shared: new Set([
      ...ids("Shared Switches", text("Shared Switches")).map((id) => `s${id}`),
      ...ids("Shared Variables", text("Shared Variables")).map((id) => `v${id}`),
    ]),
    trust: /** @type {"client" | "events" | "server"} */ (text("Trust")),
    showsNames: text("Names") === "true",
    chatKey: chatKey.toLowerCase(),
    hasCloudSaves: text("Cloud Saves") === "true",
  };
}

/** @typedef {ReturnType<typeof readSettings>} Settings */

/**
 * @param {string} name
 * @param {string} list such as `1-10, 25`
 */
function ids(name, list) {
  /** @type {Set<number>} */
  const found = new Set();
  for (const part of list.replace(/\s+/g, " ").replace(/ ?(?:[-–~〜]|\.\.) ?/g, "-").split(/[\s,;、]+/).filter(Boolean)) {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) || [];
    if (!(1 <= Number(first) && Number(first) <= Number(last) && Number(last) <= MAX_ID)) {
      throw new Error(`Tickwire's parameter ${name} has "${part}", which is not a number from 1 to ${MAX_ID} or a range such as 1-10`);
    }
    for (let id = Number(first); id <= Number(last); id++) found.add(id);
    if (found.size > MAX_SHARED) throw new Error(`Tickwire's parameter ${name} has more than ${MAX_SHARED} numbers`);
  }
  return [...found];
}

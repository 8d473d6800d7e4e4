// The web client's entry point. docs/web.md is its manual.

import { checked, checkedOptions } from "./checks.js";
import { Core, download } from "./core.js";
import { TickwireError } from "./error.js";
import { Replay as ReplayClass, Run as RunClass } from "./offline.js";
import { PageDirector as DirectorClass } from "./page-director.js";
import { Room as RoomClass } from "./room.js";
import { Services as ServicesClass } from "./services.js";

export { TickwireError };

/** @typedef {RoomClass} Room */
/** @typedef {RunClass} Run */
/** @typedef {ReplayClass} Replay */
/** @typedef {ServicesClass} Services */
/** @typedef {DirectorClass} Director */
/** @typedef {import("./director.js").DirectorSettings} DirectorSettings */
/** @typedef {import("./entities.js").Entity} Entity */
/** @typedef {import("./room.js").Desync} Desync */
/** @typedef {import("./room.js").Lobby} Lobby */
/** @typedef {import("./room.js").Member} Member */
/** @typedef {import("./room.js").Message} Message */
/** @typedef {import("./room.js").Stats} Stats */

/**
 * @typedef {object} ClientOptions
 * @property {string | URL} [server] Such as `"https://play.example.com"`. The default is the server
 *   that served this module, or else the page.
 * @property {import("./core.js").ModuleSource} [rules] The address of a game's `rules.js`, or the module from
 *   `tickwire build --target web`. Without it nothing is predicted.
 * @property {import("./links.js").TransportName | null} [transport] Uses this one alone. By default a
 *   link is WebTransport if that opens within 750 ms, and otherwise a WebSocket.
 */

/**
 * With none of these, the player gets a seat in the fullest public room that has one, or a new room.
 * @typedef {object} JoinOptions
 * @property {string | null} [name] The player's name, of up to 32 characters.
 * @property {string | null} [room] Joins the room with this name, opening it if there is none.
 * @property {string | null} [code] Joins the room with this code.
 * @property {boolean} [create] Always opens a new room.
 * @property {boolean} [private] Never joins a stranger's room, and keeps one that this opens out of lists and quick joins.
 * @property {boolean} [spectate] Watches without playing.
 * @property {string | null} [token] For the server's admission hook.
 * @property {string | null} [secret] Joins as the account that has this secret.
 * @property {boolean} [relayOnly] In a room that a player hosts, keeps this player's address from the others.
 */

/**
 * The choices hold for whoever takes the room over.
 * @typedef {object} HostOptions
 * @property {number | null} [inputDelayMs] Holds the hosting player's inputs back by up to 500 milliseconds.
 * @property {import("./room.js").Netcode | null} [netcode] Runs the room on its peers.
 * @property {boolean} [persistent] Keeps the seat of a player who leaves, with all that they own.
 * @property {string | null} [world] Goes on from what `room.save` gave. The room is persistent.
 * @property {boolean} [migrate] With `false`, the room closes when its host goes, and its state never leaves this page.
 * @property {boolean} [alone] Uses no server, and so has no guests.
 */

/**
 * @typedef {object} DirectorOptions
 * @property {import("./core.js").ModuleSource} [module] `director.wasm`, if it cannot be fetched from beside this file.
 */

/**
 * @typedef {object} Listing
 * @property {string} game
 * @property {string} code
 * @property {string | null} name
 * @property {number} players
 * @property {number} maxPlayers
 * @property {number} spectators
 * @property {boolean} started
 * @property {boolean} joinable
 * @property {boolean} hosted Whether a player hosts it. Its figures are then that player's word.
 */

const SEAT_OPTIONS = { name: "string", room: "string", private: "boolean", token: "string", secret: "string", relayOnly: "boolean" };
const JOIN_OPTIONS = { ...SEAT_OPTIONS, code: "string", create: "boolean", spectate: "boolean" };
const HOST_OPTIONS = { inputDelayMs: "number", netcode: "string", persistent: "boolean", world: "string", migrate: "boolean", alone: "boolean" };

/**
 * Joins a room, and resolves once its state has arrived.
 * @param {string} game
 * @param {JoinOptions & ClientOptions} [options]
 * @returns {Promise<Room>}
 */
export async function join(game, { server, rules, transport, ...options } = {}) {
  const given = checkedOptions("join", options, JOIN_OPTIONS);
  return enter({ join: { ...given, game: checked("the game's name", game, "string") } }, { server, rules, transport });
}

/**
 * Opens a room that runs in this page, and resolves once its player has joined. Guests find it by `room.lobby.code`.
 * @param {string} game
 * @param {HostOptions & Omit<JoinOptions, "code" | "create" | "spectate"> & ClientOptions} options with the `rules`
 * @returns {Promise<Room>}
 */
export async function host(game, { server, rules, transport, ...options } = {}) {
  const given = Object.entries(checkedOptions("host", options, { ...SEAT_OPTIONS, ...HOST_OPTIONS }));
  /** @param {object} table */
  const among = (table) => Object.fromEntries(given.filter(([option]) => option in table));
  const join = { ...among(SEAT_OPTIONS), game: checked("the game's name", game, "string") };
  return enter({ host: { join, hosting: among(HOST_OPTIONS) } }, { server, rules, transport }, options.alone);
}

/**
 * Takes over the seat that a `room.ticket` stands for, while it is held.
 * @param {string} ticket
 * @param {ClientOptions} [options]
 * @returns {Promise<Room>}
 */
export async function resume(ticket, options = {}) {
  return enter({ resume: checked("the ticket", ticket, "string") }, options);
}

/**
 * Plays a verified run, with no network.
 * @param {object} ticket as the server's handler gave it
 * @param {Pick<ClientOptions, "rules"> & { log?: string | null }} [options] with a `log`, it goes on from there
 * @returns {Promise<Run>}
 */
export async function play(ticket, { rules, log } = {}) {
  const core = await load(rules);
  core.call({ play: { ticket: checked("the ticket", ticket, "object"), log } });
  return new RunClass(core);
}

/**
 * Shows a replay.
 * @param {string | URL | Blob | BufferSource} file or its address
 * @param {Pick<ClientOptions, "rules">} [options]
 * @returns {Promise<Replay>}
 */
export async function watch(file, { rules } = {}) {
  const read = typeof file === "string" || file instanceof URL ? download(file) : new Response(file).arrayBuffer();
  const bytes = await read.catch((/** @type {Error} */ { message }) => {
    throw new TickwireError({ code: "unreachable", message: `cannot load the replay: ${message}` });
  });
  const core = await load(rules);
  return new ReplayClass(core, core.watch(new Uint8Array(bytes)));
}

/**
 * Makes an AI director, for a game that runs in this page. It needs no server.
 * @param {DirectorSettings} [settings]
 * @param {DirectorOptions} [options]
 * @returns {Promise<Director>}
 */
export async function createDirector(settings = {}, options = {}) {
  return new DirectorClass(await loadDirector(options), { create: checked("the settings", settings, "object") });
}

/**
 * Goes on with a director from what its `save` gave.
 * @param {string} saved
 * @param {DirectorOptions} [options]
 * @returns {Promise<Director>}
 */
export async function restoreDirector(saved, options = {}) {
  return new DirectorClass(await loadDirector(options), { restore: checked("a saved director", saved, "string") });
}

/**
 * Up to 200 of a game's public rooms, those with a free seat first.
 * @param {string} game
 * @param {Pick<ClientOptions, "server">} [options]
 * @returns {Promise<Listing[]>}
 */
export async function listRooms(game, { server } = {}) {
  const url = route(server, `tickwire/rooms?${new URLSearchParams({ game })}`);
  const response = await fetch(url).catch(() => Promise.reject(unreachable(url)));
  if (response.ok) return response.json();
  if (response.status !== 404) throw unreachable(url);
  throw new TickwireError({ code: "unknown_game", message: await response.text() });
}

/**
 * Connects to a server's backend, as nobody yet.
 * @param {Pick<ClientOptions, "server">} [options]
 * @returns {Promise<Services>}
 */
export async function connect({ server } = {}) {
  const url = route(server, "services");
  return new Promise((resolve, reject) => {
    /** @type {Services} */
    const services = new ServicesClass(url, (isOpen) => (isOpen ? resolve(services) : reject(unreachable(url))));
  });
}

/**
 * The rows of one of the server's tables, without their server-only fields.
 * @param {string} name
 * @param {Pick<ClientOptions, "server">} [options]
 * @returns {Promise<any[]>}
 */
export async function loadTable(name, { server } = {}) {
  const url = route(server, `v1/tables/${encodeURIComponent(checked("the table's name", name, "string"))}`);
  const body = await fetch(url).then((response) => response.json()).catch(() => Promise.reject(unreachable(url)));
  if (body.error) throw new TickwireError(body.error);
  return body;
}

/**
 * @param {object} call
 * @param {ClientOptions} options
 * @param {boolean} [isAlone]
 * @returns {Promise<Room>}
 */
async function enter(call, { server, rules, transport }, isAlone) {
  const only = transport ?? undefined;
  if (![undefined, "webtransport", "websocket"].includes(only)) {
    throw new TickwireError({ code: "malformed", message: `transport is "webtransport" or "websocket", not "${only}"` });
  }
  const url = isAlone ? undefined : route(server, "tickwire/connect");
  const core = await load(rules);
  core.call(call);
  return new Promise((resolve, reject) => {
    /** @type {Room} */
    const room = new RoomClass(core, url && { url, only }, (refusal) => {
      if (!refusal) resolve(room);
      else reject(url && refusal.code === "unreachable" ? unreachable(url, only) : refusal);
    });
  });
}

/** @param {ClientOptions["rules"]} rules */
function load(rules) {
  const isScript = (typeof rules === "string" || rules instanceof URL) && /\.m?js($|[?#])/.test(String(rules));
  if (!isScript) return Core.load(rules ?? new URL("./client.wasm", import.meta.url));
  return Core.load(new URL("./script.wasm", import.meta.url), { script: new URL(rules, globalThis.location?.href).href });
}

/** @param {DirectorOptions} options */
const loadDirector = ({ module }) => Core.load(module ?? new URL("./director.wasm", import.meta.url), { entry: "tickwire_direct" });

/**
 * @param {string | URL | undefined} server
 * @param {string} path
 */
function route(server, path) {
  const module = new URL(import.meta.url);
  const fallback = module.pathname === "/tickwire/tickwire.js" ? module.origin : globalThis.location?.origin;
  const given = String(server ?? fallback ?? "").trim();
  const scheme = globalThis.location?.protocol === "https:" ? "https" : "http";
  const base = given.includes("://") ? given.replace(/^ws/, "http") : `${scheme}://${given}`;
  const address = `${base.replace(/\/+$/, "")}/${path}`;
  if (/^https?:\/\/[^/]/.test(base) && URL.canParse(address)) return new URL(address);
  const message = `"${given}" is not a server's address, such as localhost:9000`;
  throw new TickwireError({ code: "unreachable", message });
}

/**
 * @param {URL} url
 * @param {string} [transport]
 */
function unreachable(url, transport) {
  const needs = transport === "webtransport" ? " by webtransport, on an open UDP port with a trusted certificate," : "";
  const message = `cannot reach a Tickwire server at ${url.origin}${needs} that allows this page's origin`;
  return new TickwireError({ code: "unreachable", message });
}

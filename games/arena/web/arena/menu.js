// The ways into a room.

import { host, join, listRooms } from "/tickwire/tickwire.js";

import { element, field, make, onSubmit } from "./dom.js";

/** @import { JoinOptions, Listing, Room } from "/tickwire/tickwire.js" */

/** The chosen game, and then the other. */
const games = () => (field("battle").checked ? ["battle", "arena"] : ["arena", "battle"]);

/**
 * Shows the menu until the player is in a room.
 * @param {string} rules
 * @param {string} problem why the last room ended
 * @returns {Promise<Room>}
 */
export async function chooseRoom(rules, problem) {
  const menu = element("menu");
  menu.hidden = false;
  element("menu-problem").textContent = problem;
  field("name").value = localStorage.getItem("name") ?? "";

  let timer = 0;
  /** @type {Room} */
  const room = await new Promise((resolve) => {
    /**
     * @param {JoinOptions} options
     * @param {typeof join} [way]
     */
    async function enter(options, way = join) {
      const name = field("name").value;
      localStorage.setItem("name", name);
      menu.inert = true;
      /** @param {string} game */
      const attempt = (game) => way(game, { ...options, name, rules });
      // A friend's code may be for the other mode.
      const joining = attempt(games()[0]).catch((error) =>
        error.code === "no_such_room" ? attempt(games()[1]) : Promise.reject(error),
      );
      await joining.then(resolve, (error) => (element("menu-problem").textContent = error.message));
      menu.inert = false;
    }

    onSubmit("play", () => enter({}));
    element("host").onclick = () => enter({ room: field("room-name").value.trim() || null, private: field("private").checked }, host);
    onSubmit("by-code", () => enter({ code: field("code").value }));
    onSubmit("by-name", () => {
      const name = field("room-name").value.trim();
      enter({ ...(name ? { room: name } : { create: true }), private: field("private").checked });
    });

    let shown = "";
    async function refresh() {
      const rooms = await listRooms(games()[0]).catch(() => []);
      // Rebuilding an unchanged list would swallow a click that is under way.
      if (shown === JSON.stringify(rooms)) return;
      shown = JSON.stringify(rooms);
      element("rooms").replaceChildren(...rooms.map((listing) => roomLine(listing, enter)));
    }
    element("modes").onchange = refresh;
    refresh();
    timer = setInterval(refresh, 2000);
  });

  clearInterval(timer);
  menu.hidden = true;
  return room;
}

/**
 * @param {Listing} listing
 * @param {(options: JoinOptions) => void} enter
 */
function roomLine({ code, name, players, maxPlayers, joinable, hosted }, enter) {
  return make(
    "li",
    { className: "row" },
    make("span", { className: "name" }, name ?? code),
    make("span", { className: "hint" }, `${hosted ? "hosted · " : ""}${players}/${maxPlayers}`),
    joinable && make("button", { onclick: () => enter({ code }) }, "Join"),
    make("button", { onclick: () => enter({ code, spectate: true }) }, "Watch"),
  );
}

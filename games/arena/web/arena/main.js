// The page's course: the menu, a room, and the menu again.

import { resume } from "/tickwire/tickwire.js";

import { connectControls } from "./controls.js";
import { element } from "./dom.js";
import { connectLobby } from "./lobby.js";
import { chooseRoom } from "./menu.js";
import { modeOf } from "./modes.js";
import { connectOverlay } from "./overlay.js";

const rules = "samples.wasm";

/**
 * @param {import("/tickwire/tickwire.js").Room} room
 * @returns {Promise<import("/tickwire/tickwire.js").TickwireError>} why it ended
 */
async function play(room) {
  // For trying things from the browser's console.
  Object.assign(window, { room });
  sessionStorage.setItem("ticket", room.ticket);
  element("game").className = room.state.kind;
  element("game").hidden = false;

  const disconnectControls = connectControls(room);
  const showLobby = connectLobby(room);
  const showOverlay = connectOverlay(room);
  const paint = modeOf(room).createPainter(room);
  room.run((time) => {
    paint(time);
    showLobby();
    showOverlay();
  });

  const reason = await new Promise((resolve) => room.on("close", resolve));
  disconnectControls();
  sessionStorage.removeItem("ticket");
  element("game").hidden = true;
  return reason;
}

// After a reload the seat is still held.
const ticket = sessionStorage.getItem("ticket");
let held = ticket ? await resume(ticket, { rules }).catch(() => undefined) : undefined;
for (let problem = ""; ; held = undefined) {
  const reason = await play(held ?? (await chooseRoom(rules, problem)));
  problem = reason.code === "left" ? "" : reason.message;
}

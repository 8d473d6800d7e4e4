// The duel's page. Only `setNetcode` here knows how the room is run.

import { TickwireError, join } from "/tickwire/tickwire.js";

import { element, field, slider } from "../arena/dom.js";
import { connectControls } from "./controls.js";
import { createDuelPainter, scoreline } from "./draw.js";

/** @import { Room } from "/tickwire/tickwire.js" */

/** @param {Room} room */
function applySettings(room) {
  room.simulate({ roundTrip: slider("delay", "ms"), jitter: slider("jitter", "ms"), loss: slider("loss", "%") / 100 });
  if (field("rollback").checked) room.setNetcode("rollback", { inputDelay: 2 });
  else room.setNetcode("lockstep");
}

/** @param {Room} room */
function showFigures(room) {
  const { delay, guessed, rollbacks, roundTrip, bytesPerSecond } = room.stats;
  const figures = {
    clock: scoreline(room),
    banner: room.all("Wizard").length < 2 ? "Waiting for a rival" : "",
    "input-delay": `${delay.toFixed(0)} ms`,
    guessed,
    rollbacks,
    "round-trip": `${roundTrip.toFixed(0)} ms`,
    bytes: `${bytesPerSecond.toFixed(0)} B/s`,
    watching: room.lobby.members.filter((member) => member.spectator).length,
  };
  for (const [id, figure] of Object.entries(figures)) element(id).textContent = String(figure);
}

/** @param {boolean} spectate */
async function play(spectate) {
  const room = await join("duel", { rules: "../samples.wasm", name: field("name").value, spectate });
  // For trying things from the browser's console.
  Object.assign(window, { room });
  element("game").hidden = false;
  element("netcode").hidden = element("keys").hidden = spectate;
  element("game").oninput = () => applySettings(room);
  element("leave").onclick = () => room.leave();
  applySettings(room);

  const disconnectControls = connectControls(room);
  const paint = createDuelPainter(room);
  room.run((time) => {
    paint(time);
    showFigures(room);
  });
  const reason = await new Promise((resolve) => room.on("close", resolve));
  disconnectControls();
  if (reason.code !== "left") throw reason;
}

element("enter").onsubmit = async (event) => {
  event.preventDefault();
  element("menu").hidden = true;
  element("menu-problem").textContent = "";
  try {
    await play(event.submitter?.id === "watch");
  } catch (error) {
    if (!(error instanceof TickwireError)) throw error;
    element("menu-problem").textContent = error.message;
  }
  element("game").hidden = true;
  element("menu").hidden = false;
};

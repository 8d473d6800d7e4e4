// The network panel: figures, sliders that make the network worse, and switches for the netcode.

import { element, field, slider } from "./dom.js";
import { modeOf } from "./modes.js";

const PATHS = { server: "", relay: " relay", direct: "direct to the host", local: "hosting" };

/**
 * @param {import("/tickwire/tickwire.js").Room} room
 * @returns {() => void} refreshes the figures
 */
export function connectOverlay(room) {
  function apply() {
    room.simulate({ roundTrip: slider("delay", "ms"), jitter: slider("jitter", "ms"), loss: slider("loss", "%") / 100 });
    room.setPrediction(field("prediction").checked);
    room.setInterpolation(field("interpolation").checked && modeOf(room).delay);
  }
  element("network").oninput = apply;
  apply();

  return () => {
    const { roundTrip, correctionsPerSecond, bytesPerSecond } = room.stats;
    element("round-trip").textContent = `${roundTrip.toFixed(0)} ms`;
    element("corrections").textContent = `${correctionsPerSecond.toFixed(0)} /s`;
    element("bytes").textContent =
      bytesPerSecond < 10_000 ? `${bytesPerSecond.toFixed(0)} B/s` : `${(bytesPerSecond / 1000).toFixed(0)} kB/s`;
    element("path").textContent = PATHS[room.path];
    element("transport").hidden = room.path === "direct" || room.path === "local";
    element("transport").textContent = room.transport === "websocket" ? "WebSocket" : "WebTransport";
  };
}

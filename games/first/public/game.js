import { join } from "/tickwire/tickwire.js";
import { draw } from "./draw.js";

onerror = (message) => document.body.prepend(String(message));

const rules = "rules.wasm";
const code = new URLSearchParams(location.search).get("code");
// If that room is full or gone, any other will do.
const room = await join("yard", { code, rules }).catch(() => join("yard", { rules }));
history.replaceState(null, "", `?code=${room.lobby.code}`);
onpagehide = () => room.leave();

const held = { ArrowLeft: 0, ArrowRight: 0, ArrowUp: 0, ArrowDown: 0 };
onkeydown = onkeyup = (event) => {
  Object.assign(held, { [event.key]: Number(event.type === "keydown") });
  room.setInput({ direction: { x: held.ArrowRight - held.ArrowLeft, y: held.ArrowDown - held.ArrowUp } });
};
room.run(() => draw(room));

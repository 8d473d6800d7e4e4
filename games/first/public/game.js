import { join } from "/tickwire/tickwire.js";
import { draw } from "./draw.js";

const code = new URLSearchParams(location.search).get("code");
const room = await join("yard", { code, rules: "rules.wasm" });
history.replaceState(null, "", `?code=${room.lobby.code}`);

const held = { ArrowLeft: 0, ArrowRight: 0, ArrowUp: 0, ArrowDown: 0 };
onkeydown = onkeyup = (event) => {
  Object.assign(held, { [event.key]: Number(event.type === "keydown") });
  room.setInput({ direction: { x: held.ArrowRight - held.ArrowLeft, y: held.ArrowDown - held.ArrowUp } });
};
room.run(() => draw(room));

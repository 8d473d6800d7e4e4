// The rules that made the files beside them. Change none of the three.

import { defineGame, Math } from "/tickwire/rules.js";

export default defineGame({
  name: "heirloom",
  director: {},
  state: { words: "string[]", deck: { type: "u8[]", maxItems: 8, serverOnly: true }, bell: "timer?", rung: "tick" },
  kinds: {
    Walker: {
      at: { type: "vec2", range: [-500, 500], step: 0.125, smooth: true },
      facing: { type: "angle", steps: 256 },
      gold: { type: "u64", ownerOnly: true },
      pose: { type: "enum", variants: ["walk", "idle"] },
    },
    Chest: {
      place: "vec3",
      tilt: "quat",
      weight: "float",
      open: "bool",
      finder: "player?",
      holder: "entity?",
      lock: { type: "struct", fields: { pins: "int", wear: "i16" } },
      items: { type: "map", key: "string", value: "int" },
    },
  },
  input: { direction: { type: "vec2", range: [-1, 1] } },
  commands: { Say: { word: { type: "string", maxBytes: 32 } } },
  timers: { Bell: { left: "int" } },
  control: {
    Walker(walker, { direction }, step) {
      walker.at.x += direction.x * 20 * step.dt;
      walker.pose = direction.x === 0 ? "idle" : "walk";
    },
  },
  opened(room) {
    room.state.deck = room.rng.shuffle([1, 2, 3, 4, 5, 6, 7, 8]);
    room.state.bell = room.after(1, { type: "Bell", left: 100 });
  },
  joined(room, player) {
    const walker = room.spawn("Walker", { facing: Math.random() * 6, gold: "18446744073709551615" }, player);
    room.spawn("Chest", { finder: player, holder: walker.id, lock: { pins: 5, wear: -3 }, items: { gem: 2 } });
  },
  command(room, player, { word }) {
    room.state.words.push(word);
  },
  timer(room, { left }) {
    for (const chest of room.all("Chest")) chest.weight = Math.sin(left) + Math.exp(room.rng.between(0, 2));
    room.state.rung = room.tick;
    room.state.bell = room.after(1, { type: "Bell", left: left - 1 });
  },
});

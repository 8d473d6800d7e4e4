// The add-on's parts, in real Godot.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { slowNetwork } from "../browser/network.js";
import { serve } from "../server.js";
import { godot, project, run } from "./support.js";

const generate = (...flags) => execFileSync("target/debug/tickwire", ["generate", "gdscript", ...flags], { encoding: "utf8" });
const GAMES = ["battle", "duel", "raid"];
const folder = project("games/arena/godot", (folder) => {
  for (const game of GAMES) writeFileSync(join(folder, `${game}_game.gd`), generate("--game", game));
});

test("with no network, damage drives a director through all three phases", async (t) => {
  const scene = godot(t, folder, ["--fixed-fps", "30", "--script", "res://tests/director.gd"]);
  const heard = [4, "peak", 3, ["ammo", 7, 10], "rest", ["medkit", 7, 10], "build_up"];
  assert.deepEqual(await scene.next(), { heard, points: [2], rested: 2, living: 4 });
  await scene.ends();
});

test("values keep their extremes, a callback predicts, an owner moves, and mistakes are named", async (t) => {
  const { url } = await serve(t, "tickwire-fixture");
  const player = run(t, folder, "values", [url]);
  assert.deepEqual(await player.next(), Array(14).fill(true));
  const { early, late, corrections } = await player.next();
  assert.ok(early > 0 && late > 60 && corrections === 0, JSON.stringify({ early, late, corrections }));
  assert.equal(await player.next(), 20);
  const causes = [/sample: is missing/, /entity: NaN is not finite/, /OBJECT cannot be sent/, /not_host/, /unknown field `nmae`/, /unknown_game/, /needs_rules/];
  (await player.next()).forEach((refusal, index) => assert.match(refusal, causes[index]));
  await player.ends();
});

test("it has the backend, verified runs, peers, hosting and bulk reads", async (t) => {
  const { url } = await serve(t, "tickwire");
  const player = run(t, folder, "modes", [url]);
  assert.deepEqual(await player.next(), { early: "not_signed_in", saved: "汉", push: 705, towers: true, missing: "not_found" });
  assert.deepEqual(await player.next(), ["best", "earned", "gems", "score"]);
  assert.deepEqual(await player.next(), [true, false, 2, 2]);
  assert.deepEqual(await player.next(), [true, "replaced"]);
  assert.deepEqual(await player.next(), ["local", "relay", "local"]);
  assert.equal(await player.next(), true);
  await player.ends();
});

test("a peer with other rules hears where it came apart", async (t) => {
  const player = run(t, folder, "apart", [(await serve(t, "tickwire-fixture")).url]);
  const { tick, message, ...place } = await player.next();
  assert.deepEqual(place, { entity: 0, field: "Duel.pause" });
  assert.ok(message.startsWith(`tick ${tick} differs in Duel.pause`), message);
  await player.ends(0, /^WARNING: Tickwire: this client has come apart/);
});

test("rules in GDScript are served, hosted, passed on and saved", async (t) => {
  const data = mkdtempSync(join(tmpdir(), "tickwire-"));
  t.after(() => rmSync(data, { recursive: true }));
  const game = run(t, folder, "tally", ["unused", data]);
  const url = await game.next();
  assert.deepEqual(await game.next(), [
    "",
    "Token.turn is no position for a Node3D",
    "Token.pose is no rotation for a Node3D",
    "it has an animation_field, but no animator",
    "':nope' names no property; write such as Bar:value",
    "'.' names no property; write such as Bar:value",
    "'Gone:visible' names no property; write such as Bar:value",
    "Token has no field 'amo'",
  ]);
  const { answers, ...rest } = await game.next();
  [/"total": 3/, /four is unlucky/, /10 is outside 1 to 9/].forEach((answer, index) => assert.match(answers[index], answer));
  assert.deepEqual(rest, { heard: [-1], log: ["joined Ann", "slid 10.0", "wallet.change done"], gold: 3, hidden: false, body: [3, 90] });
  assert.equal(await game.next(), "game_failed");
  assert.deepEqual(await game.next(), [[null, 7], "local", 6]);
  assert.deepEqual(await game.next(), [
    6,
    "a room in lockstep or rollback needs rules that are deterministic, and so in Rust",
    "the rules res://rulez.gd must be a script that compiles and extends TickwireRules",
  ]);
  const types = generate("--game", "tally", "--url", url);
  assert.ok(types.includes("var turn: Quaternion") && !types.includes("secret"));
  game.tell();
  assert.equal(await game.line("closed "), "true");
  await game.ends(0, /^ERROR: Tickwire: Token: there is no field `colour`.*\n(\s.*\n)*SCRIPT ERROR: Out of bounds.*\n(\s.*\n)*$/);
});

test("saves that are on their way as the game quits are stored", async (t) => {
  const { url, port } = await serve(t, "tickwire");
  const player = run(t, folder, "last_save", [(await slowNetwork(t, port, 100)).url]);
  const headers = { authorization: `Bearer ${await player.next()}` };
  await player.ends();
  const saved = await fetch(`${url}/v1/saves/read`, { method: "POST", headers, body: '{"slot": "2"}' });
  assert.equal((await saved.json()).data, "last");
});

test("an exported level agrees with Godot's physics", async (t) => {
  const scene = run(t, folder, "level");
  for (const solids of [13, 3]) {
    const { hits, ...tally } = await scene.next();
    assert.deepEqual(tally, { solids, differ: 0, entered: 0 });
    assert.ok(hits > 80, `${hits} hits`);
  }
  assert.equal(await scene.next(), "Hill: a HeightMapShape3D cannot be exported");
  await scene.ends();
});

test("generated types compile", async (t) => {
  for (const game of GAMES) await godot(t, folder, ["--check-only", "--script", `res://${game}_game.gd`]).ends();
});

test("the editor's help has each class, and the manual shows the sample's rules", async (t) => {
  const help = mkdtempSync(join(tmpdir(), "tickwire-"));
  t.after(() => rmSync(help, { recursive: true }));
  await godot(t, folder, ["--doctool", help, "--gdscript-docs", "res://addons/tickwire"]).ends();
  assert.match(readFileSync(join(help, "TickwireRoom.xml"), "utf8"), /<method name="send">[^]*?Sends a command/);
  assert.match(readFileSync(join(help, "TickwireDirector.xml"), "utf8"), /<signal name="spawn_requested">[^]*?Spawn this many/);
  assert.ok(readFileSync("docs/godot.md", "utf8").includes(readFileSync("clients/godot/samples/yard/rules.gd", "utf8")));
});

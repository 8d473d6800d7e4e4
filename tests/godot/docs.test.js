// The docs' GDScript. Each block is compiled, and those of godot.md are run, since the compiler lets an unknown method pass.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { block, blocks } from "../docs.js";
import { dedicated, godot, project, run } from "./support.js";

const gd = (words) => block("gdscript", "godot.md", words);
const GIVEN = 'extends "tests/docs_given.gd"';
const indented = (code) => code.replaceAll(/^(?=.)/gm, "\t");

/** A block is a script, some members of one, or some statements. Lines keep their numbers. */
function scriptOf({ code, line }) {
  if (/^extends /m.test(code)) return "\n".repeat(line) + code;
  if (/^(static )?func /m.test(code)) return GIVEN + "\n".repeat(line) + code;
  return `${GIVEN}\nfunc fragment() -> void:${"\n".repeat(line - 1)}${indented(code)}`;
}

const bell = gd("func _command");
const [client, reward] = gd("call_service").split(/^(?=# The rules)/m);
const scripts = {
  "main.gd": gd("extends Node2D"),
  "plain_rules.gd": gd("extends TickwireRules"),
  "rules.gd": `extends "plain_rules.gd"
static func _declare() -> Dictionary:
\treturn super().merged({${bell.match(/^# +(commands = .*)/m)[1]}}, true)
func _joined(player: int) -> void:
\tsuper(player)
${indented(reward)}
${bell}`,
  "rewarded.gd": `${GIVEN}\nfunc visit() -> Array:\n${indented(client)}\treturn [room.status, wallet.ok]`,
  "directed.gd": `${GIVEN}\n${gd("$Director")}`,
};
for (const it of blocks.filter(({ language }) => language === "gdscript")) scripts[`block_${basename(it.page, ".md")}_${it.line}.gd`] = scriptOf(it);

const folder = project("clients/godot/samples/yard");
for (const [name, code] of Object.entries(scripts)) writeFileSync(join(folder, name), code);

test("each block compiles, and the director's spawns enemies and drops supplies", async (t) => {
  const scene = godot(t, folder, ["--fixed-fps", "10", "--script", "res://tests/docs_offline.gd"]);
  assert.equal(await scene.next(), "compiled");
  assert.deepEqual(await scene.next(), [true, [1, 10]]);
  await scene.ends();
});

test("the main scene plays by the rules, the bell rings for a while, and the reward is paid once", async (t) => {
  const server = await dedicated(t, folder, "--data", join(folder, "data"));
  const player = run(t, folder, "docs_online", [server.url]);
  assert.equal(await player.next(), "Room CODE");
  assert.deepEqual(await player.next(), ["Rung", "it is ringing already"]);
  assert.deepEqual([await player.next(), await player.next()], Array(2).fill(["joined", true]));
  assert.deepEqual(await player.next(), { gold: 10 });
  await player.ends();
  assert.equal(server.errors, "");
});

// Any project either loads and plays, or is quickly refused by the name of a file. SEEDS=0..100000 tries more of them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Script, createContext } from "node:vm";

import { generator, mutated } from "./fuzz/mutate.js";
import { load, play } from "./fuzz/play.js";

const [FIRST, END] = (process.env.SEEDS ?? "0..200").split("..").map(Number);
/** Of this process's own time, so that a busy machine fails no case. */
const SLOW_MS = 2000;
const HANG_MS = 20_000;

/** @returns {Set<string> | undefined} the zones that were played, unless it was refused */
function attempt(files, seed) {
  let hooks;
  try {
    hooks = load(files);
  } catch (error) {
    const isClear = error.name === "Error" && /^(data\/\w+\.json|js\/plugins\.js):? \w/.test(error.message);
    if (isClear) return undefined;
    throw error;
  }
  return play(hooks, generator(seed));
}

test("the project that is damaged plays on both maps while it is whole", () => {
  assert.deepEqual([...attempt(mutated(0).files, 0)], ["world", "Map001", "Map002"]);
});

test("a damaged project plays, or is refused with its file and the cause", (t) => {
  // Only a script can be stopped in the middle of a loop.
  const [script, context] = [new Script("run()"), createContext()];
  let played = 0;
  for (let seed = FIRST; seed < END; seed++) {
    const { files, changes } = mutated(seed);
    const before = process.cpuUsage();
    try {
      context.run = () => attempt(files, seed);
      if (script.runInContext(context, { timeout: HANG_MS })) played++;
      const spentMs = process.cpuUsage(before).user / 1000;
      assert(spentMs < SLOW_MS, `it took ${spentMs} ms`);
    } catch (error) {
      assert.fail(`SEEDS=${seed}..${seed + 1} (${changes.join("; ")}): ${error.stack.slice(0, 1000)}`);
    }
  }
  t.diagnostic(`${played} played, and ${END - FIRST - played} were refused`);
});

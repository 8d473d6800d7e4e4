// What programs may rely on, one item a line. A recorded line that is gone is a broken promise.
// RECORD=1 adds what is new. A line is removed only by hand, where its successor takes all that it took.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { c, csharp, gdscript, javascript } from "./languages.js";
import { flags, routes } from "./program.js";
import { rpgmaker } from "./rpgmaker.js";
import { rust } from "./rust.js";

for (const [name, read] of Object.entries({ rust, c, javascript, gdscript, csharp, rpgmaker, flags, routes })) {
  test(`the public surface is as recorded: ${name}`, async (t) => {
    const file = `tests/surface/recorded/${name}.txt`;
    const [recorded, present] = [readFileSync(file, "utf8").split("\n").filter(Boolean), await read(t)].map((lines) => new Set(lines));
    const lacking = (lines, others) => [...lines].filter((line) => !others.has(line));
    if (process.env.RECORD) writeFileSync(file, `${[...new Set([...recorded, ...present])].sort().join("\n")}\n`);
    assert.deepEqual(lacking(recorded, present), [], "these were promised, and have gone or changed");
    if (!process.env.RECORD) assert.deepEqual(lacking(present, recorded), [], "to promise these, run: RECORD=1 scripts/test surface");
  });
}

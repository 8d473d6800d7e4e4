// The docs' first game, as the docs print it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { assertNoProblems, open, serve } from "./support.js";

const read = (name) => readFileSync(`games/first/${name}`, "utf8");
const WITHOUT_DRAWING = ["src/lib.rs", "src/main.rs", "public/game.js", "public/index.html"];

test("the docs print each file as it is, in 73 lines at most without the drawing", () => {
  const docs = readFileSync("docs/first-game.md", "utf8");
  for (const name of [...WITHOUT_DRAWING, "public/draw.js"]) assert.ok(docs.includes(`\n${read(name)}\`\`\``), name);
  assert.ok(WITHOUT_DRAWING.map(read).join("").split("\n").length - 1 <= 73);
});

test("the README's Rust is from this game", () => {
  const [, code] = readFileSync("README.md", "utf8").match(/```rust\n([^]*?)```/);
  for (const item of code.split("\n\n")) assert.ok(read("src/lib.rs").includes(item), item);
});

/** The left edge of what is painted in pure red (channel 0) or blue (channel 2), or -1. */
function leftEdge(channel) {
  const { data } = document.querySelector("canvas").getContext("2d").getImageData(0, 260, 520, 1);
  return Math.floor(data.findIndex((value, index) => index % 4 === channel && value > 0) / 4);
}

test("a friend opens the link, and sees the other's runner move", async (t) => {
  const server = await serve(t, "yard", { cwd: "games/first" });
  const ann = await open(t, server.url);
  await ann.waitForURL(/code=/);
  const bob = await open(t, ann.url());
  await bob.waitForFunction(`(${leftEdge})(2) > 0`);
  await ann.keyboard.down("ArrowLeft");
  await ann.waitForFunction(`(${leftEdge})(0) === 0`);
  await bob.waitForFunction(`(${leftEdge})(2) === 0`);
  for (const page of [ann, bob]) page.problems = page.problems.filter((line) => !line.includes("willReadFrequently"));
  assertNoProblems(ann, bob);
});

test("reloading takes no extra seat, and a dead code leads to a new room", async (t) => {
  const server = await serve(t, "yard", { cwd: "games/first" });
  const ann = await open(t, `${server.url}/?code=AAAAA`);
  for (let reloads = 0; reloads < 3; reloads++) {
    await ann.waitForFunction(`(${leftEdge})(0) > 0`);
    await ann.reload();
  }
  await ann.waitForFunction(`(${leftEdge})(0) > 0 && (${leftEdge})(2) === -1`, null, { timeout: 20_000 });
  assert.doesNotMatch(ann.url(), /AAAAA/);
});

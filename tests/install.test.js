// Tickwire as strangers get it: installed outside the checkout, from its crates and from git.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { assertNoProblems, open, serve } from "./browser/support.js";

const folder = mkdtempSync(join(tmpdir(), "tickwire-"));
after(() => rmSync(folder, { recursive: true }));

// The builds share their dependencies, unoptimised.
const target = resolve("target/install");
const env = { ...process.env, CARGO_TARGET_DIR: target, CARGO_PROFILE_DEV_OPT_LEVEL: "0", CARGO_PROFILE_DEV_DEBUG: "false", CARGO_INCREMENTAL: "0" };
const run = (command, args, cwd = folder) => execFileSync(command, args, { cwd, env });

function install(name, source) {
  run("cargo", ["install", "--quiet", "--debug", "--root", name, ...source]);
  return join(folder, name, "bin/tickwire");
}

/** Two pages join, with the rules, and one sees the other's entity. */
async function assertPlays(t, program, { game, kind, rules, cwd = folder }) {
  const { url } = await serve(t, program, { cwd });
  const pages = [await open(t, url), await open(t, url)];
  for (const page of pages) {
    await page.evaluate(async ([game, rules]) => void (window.room = await (await import("/tickwire/tickwire.js")).join(game, { rules, room: "test" })), [game, rules]);
  }
  await pages[0].waitForFunction((kind) => (room.update(), room.predicting && room.all(kind).length === 2), kind);
  assertNoProblems(...pages);
}

const ARENA = { game: "arena", kind: "Hero", rules: "/samples.wasm" };

test("from its crates it plays the arena, and starts a game in Rust", async (t) => {
  run("cargo", ["package", "--quiet", "--workspace", "--no-verify", "--allow-dirty"], ".");
  const crates = readdirSync(join(target, "package")).filter((file) => file.endsWith(".crate") && !file.endsWith("-0.0.0.crate"));
  crates.forEach((file) => run("tar", ["xzf", join(target, "package", file)]));
  const unpacked = Object.fromEntries(crates.map((file) => [file.replace(/-\d.*/, ""), join(folder, file.replace(".crate", ""))]));
  for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
    for (const path of Object.values(unpacked)) assert.deepEqual(readFileSync(join(path, licence)), readFileSync(licence));
  }
  // In the place of a registry.
  const patches = Object.entries(unpacked).map(([name, path]) => `${name}.path = ${JSON.stringify(path)}`);
  mkdirSync(join(folder, ".cargo"));
  writeFileSync(join(folder, ".cargo/config.toml"), ["[patch.crates-io]", ...patches].join("\n"));
  t.after(() => rmSync(join(folder, ".cargo"), { recursive: true }));

  const program = install("from-crates", ["--path", unpacked["tickwire-cli"]]);
  await assertPlays(t, program, ARENA);

  const cwd = join(folder, "coins");
  run(program, ["new", "coins", "--lang", "rust"]);
  for (const words of ["run --quiet -- build --target web", "test --quiet"]) run("cargo", words.split(" "), cwd);
  await assertPlays(t, join(target, "debug/game-coins"), { game: "coins", kind: "Runner", rules: "rules.wasm", cwd });
});

test("from the last commit it plays the arena", async (t) => {
  await assertPlays(t, install("from-git", ["--locked", "--git", pathToFileURL(".").href, "tickwire-cli"]), ARENA);
});

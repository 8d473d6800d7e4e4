// The Godot samples, each as its own dedicated server and three players.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { slowNetwork } from "../browser/network.js";
import { assertNoProblems, open, serve, shows, snap } from "../browser/support.js";
import { lastingPort } from "../server.js";
import { dedicated, godot, project, run } from "./support.js";

const arena = project("games/arena/godot");
const yard = project("clients/godot/samples/yard");

for (const [rules, folder, kind] of [["the arena's Rust rules", arena, "Hero"], ["rules in GDScript", yard, "Runner"]]) {
  test(`three players share a room over a round trip of 100 ms, with ${rules}`, async (t) => {
    const server = await dedicated(t, folder);
    const network = await slowNetwork(t, server.port, 100);
    const players = [0, 1, 2].map(() => run(t, folder, "player", [network.url, kind]));
    const reports = () => Promise.all(players.map((player) => player.next()));
    const tell = (...lines) => players.forEach((player, index) => player.tell(lines[index]));

    const arrivals = await reports();
    const names = arrivals[0].names.toSorted();
    for (const it of arrivals) assert.deepEqual([it.names.toSorted(), it.predicting], [names, true]);

    tell();
    for (const { waited, stills, stats } of await reports()) {
      t.diagnostic(JSON.stringify({ waited, stills, corrections: stats.corrections, roundTrip: stats.round_trip }));
      // The round trip is 6 frames. A busy machine may starve a few of the 360 that are watched.
      assert.ok(waited <= 3 && stills <= 18 && stats.round_trip >= 100);
      assert.equal(stats.corrections, 0);
    }
    tell();
    assert.deepEqual(await reports(), Array(3).fill({ moved: 0 }));

    tell("stay", "stay", "leave");
    assert.deepEqual(await players[2].next(), { reason: "left" });
    const [first, second, leaver] = await reports();
    assert.deepEqual([first.length, second.toSorted(), leaver], [2, first.toSorted(), []]);
    tell();
    await Promise.all(players.map((player) => player.ends()));
    assert.equal(server.errors, "");
  });
}

test("a server quits cleanly, and one that cannot start says why", async (t) => {
  await godot(t, yard, ["--server", "--port", "0", "--quit-after", "30"]).ends();
  const { port } = await dedicated(t, yard);
  await godot(t, yard, ["--server", `--port=${port}`]).ends(1, /^error: port \d+ is already in use/);
  await godot(t, yard, ["--server", "--port", "nine"]).ends(1, /^error: --port needs a number, not 'nine'/);
});

test("a signal closes a server's rooms, and one with no accounts says so", async (t) => {
  for (const signal of ["SIGTERM", "SIGINT"]) {
    const server = await dedicated(t, yard);
    const player = run(t, yard, "stopped", [server.url]);
    assert.match(await player.next(), /needs --data/);
    server.kill(signal);
    assert.equal(await player.next(), "server_stopping");
    await Promise.all([server.ends(), player.ends()]);
  }
});

for (const [rules, folder, game, kind] of [["Rust", arena, "arena", "Hero"], ["GDScript", yard, "yard", "Runner"]]) {
  test(`a room with rules in ${rules} outlives SIGTERM`, async (t) => {
    const flags = ["--port", String(await lastingPort()), "--data", join(folder, "data")];
    const server = await dedicated(t, folder, ...flags);
    const player = run(t, folder, "restarted", [server.url, game, kind]);
    const mine = await player.next();
    server.kill("SIGTERM");
    await server.ends();
    const next = await dedicated(t, folder, ...flags);
    assert.deepEqual(await player.next(), ["reconnecting", "joined", mine]);
    await player.ends();
    assert.equal(next.errors, "");
  });
}

test("a server that cannot save its rooms closes them, and exits with an error", async (t) => {
  const data = join(yard, "spoilt");
  const server = await dedicated(t, yard, "--port", String(await lastingPort()), "--data", data);
  const player = run(t, yard, "stopped", [server.url]);
  await player.next();
  writeFileSync(join(data, "rooms.server.db"), "no database ".repeat(100));
  server.kill("SIGTERM");
  await server.ends(1, /rooms\.server\.db.*not a database/);
  assert.equal(await player.next(), "server_stopping");
});

test("the arena's types are as `generate` writes them", () => {
  const written = execFileSync("target/debug/tickwire", ["generate", "gdscript", "--game", "arena"], { encoding: "utf8" });
  assert.equal(readFileSync("games/arena/godot/arena_game.gd", "utf8"), written);
});

test("Godot in a window and Chromium share a room", async (t) => {
  const screen = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => screen.kill());
  const display = `:${String((await once(screen.stdout, "data"))[0]).trim()}`;
  const { url } = await serve(t, "tickwire");
  const picture = process.env.SCREENSHOTS ? [resolve(join(process.env.SCREENSHOTS, "godot-arena.png"))] : [];
  const player = run(t, arena, "windowed", [url, ...picture], { display });
  const { code, transport } = await player.next();
  assert.equal(transport, "webtransport");

  const page = await open(t, url);
  await page.fill("#name", "Browser");
  await page.fill("#code", code);
  await page.press("#code", "Enter");
  await page.click("#ready");
  await shows(page, "#lines", "Hello from Godot");
  await page.evaluate(() => room.chat("Hello from Chromium"));
  await page.waitForFunction(() => room.all("Gem").length > 8);
  player.tell();
  const { heroes, chat } = await player.next();
  await snap(page, "godot-browser");
  const seen = await page.evaluate(() => room.all("Hero").map(({ id, position }) => ({ id, ...position })));
  assert.deepEqual(heroes, seen.map((hero, index) => ({ ...hero, colour: ["38e1ff", "ff5c8a"][index] })));
  assert.match(chat, /Browser: Hello from Chromium/);
  assertNoProblems(page);
  player.tell();
});

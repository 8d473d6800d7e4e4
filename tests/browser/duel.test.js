// The duel's page, and the replay viewer on what the server recorded of it.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { assertNoProblems, open, serve, shows, snap } from "./support.js";

async function enter(t, server, name, button) {
  const page = await open(t, `${server.url}/duel/`);
  await page.fill("#name", name);
  await page.click(button);
  await page.waitForSelector("#game");
  await page.evaluate(() => {
    window.events = [];
    room.on("event", ({ type, side }) => window.events.push(`${type} ${side}`));
  });
  return page;
}

test("two pages duel in both modes, a third joins late to watch, and the replay shows it all", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "tickwire-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const server = await serve(t, "tickwire", { flags: ["--record", folder] });
  const ann = await enter(t, server, "Ann", "#play");
  const bob = await enter(t, server, "<b>Bob", "#play");
  await ann.fill("#delay", "100");
  await ann.keyboard.down("Space");
  await shows(bob, "#clock", "1 : 0");
  await ann.keyboard.up("Space");

  const watcher = await enter(t, server, "Cy", "#watch");
  await shows(watcher, "#clock", "1 : 0");
  await shows(ann, "#watching", "1");
  await bob.check("#lockstep");
  await bob.keyboard.down("Space");
  await watcher.waitForFunction(() => room.all("Bolt").length > 1);
  await snap(ann, "duel");
  await bob.keyboard.up("Space");
  const pages = [ann, bob, watcher];
  for (const page of pages) await page.waitForFunction(() => window.events.includes("Hit 1"));
  assert.deepEqual(await Promise.all(pages.map((page) => page.evaluate(() => room.netcode))), ["rollback", "lockstep", "rollback"]);
  assert.ok((await ann.evaluate(() => room.stats.rollbacks)) > 0);
  assert.equal(await watcher.evaluate(() => room.stats.rollbacks), 0);

  server.stop();
  for (const page of pages) await shows(page, "#menu-problem", "the server is stopping");
  const ends = await Promise.all(pages.map((page) => page.evaluate(() => ({ ...room.certain, events: window.events }))));
  assert.deepEqual(ends[1], ends[0]);
  assert.deepEqual(ends[2], { ...ends[0], events: ends[0].events.slice(1) });
  assertNoProblems(...pages);

  const viewer = await open(t, `${(await serve(t, "tickwire")).url}/replay/`);
  const buffer = readFileSync(join(folder, readdirSync(folder)[0]));
  const choose = (buffer) => viewer.setInputFiles("#file", { name: `${buffer.length}.twreplay`, mimeType: "application/octet-stream", buffer });
  await choose(buffer);
  await shows(viewer, "#about", "It ends as the server is stopping");
  await viewer.selectOption("#speed", "16");
  await viewer.waitForFunction(() => room.tick === room.lastTick);
  assert.deepEqual(await viewer.evaluate(() => room.certain), { tick: ends[0].tick, checksum: ends[0].checksum });
  await viewer.click("#pause");
  const tick = ends[0].tick - 20;
  await viewer.fill("#seek", String(tick));
  await shows(viewer, "#board", "<b>Bob");
  await snap(viewer, "replay");
  assert.deepEqual(await viewer.evaluate(() => [room.tick, room.paused, room.all("Wizard").length]), [tick, true, 2]);

  await choose(buffer.subarray(0, -400));
  await shows(viewer, "#about", "It was cut off after tick");
  await choose(Buffer.concat([Buffer.from("TWRP\x07"), buffer]));
  await shows(viewer, "#problem", "the replay has format 7");
  assertNoProblems(viewer);
});

test("a page without the rules can neither join the duel nor show a replay", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "tickwire-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const server = await serve(t, "tickwire", { flags: ["--record", folder] });
  const page = await open(t, `${server.url}/replay/`);
  const refusal = await page.evaluate(async () => {
    const { join } = await import("/tickwire/tickwire.js");
    const arena = await join("arena", { name: "Ann" });
    await arena.start();
    while (arena.stats.tick < 100) await new Promise(requestAnimationFrame);
    return join("duel").catch(({ code }) => code);
  });
  assert.equal(refusal, "needs_rules");
  const file = join(folder, readdirSync(folder)[0]);
  const message = await page.evaluate(async (bytes) => {
    const { watch } = await import("/tickwire/tickwire.js");
    return watch(new Uint8Array(bytes)).catch(({ message }) => message);
  }, [...readFileSync(file)]);
  assert.equal(message, "this needs the rules of `arena` (the client has: none)");

  await page.setInputFiles("#file", file);
  await page.waitForFunction(() => window.room?.tick === window.room?.lastTick && window.room?.all("Hero").length === 4);
  await snap(page, "replay-arena");
  assertNoProblems(page);
});

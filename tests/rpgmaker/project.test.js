// What the server says of a project that it cannot run.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { readSettings } from "../../clients/rpgmaker/src/shared/settings.js";
import { event, map } from "./data.js";
import { makeProject, openWorld, tickwire, write } from "./support.js";

const ROOM = map(["...", "...", "..."]);
const serve = (folder) => tickwire("serve", "--rpgmaker", folder, "--port", "0", "--data", join(folder, "server"));
const says = (pattern) => (error) => (assert.match(error.stderr, pattern), assert.doesNotMatch(error.stderr, /\.server\.js/), true);

test("a missing map names its file", async (t) => {
  const folder = makeProject(t, { maps: [ROOM, ROOM] });
  rmSync(join(folder, "data/Map002.json"));
  await assert.rejects(serve(folder), says(/data\/Map002\.json is missing/));
});

test("a broken file is named, with what is wrong in it", async (t) => {
  const second = (contents) => ({ files: { "data/Map002.json": contents } });
  const cases = [
    [second(JSON.stringify(ROOM).slice(0, 90)), /data\/Map002\.json is broken/],
    [second({ ...ROOM, width: 4 }), /data\/Map002\.json is broken: its data must be a list of 72 tiles/],
    [second({ ...ROOM, tilesetId: 9 }), /data\/Map002\.json is broken: its tileset, 9, is not in data\/Tilesets\.json/],
    [second(map(["."], [event(0, 0, {}, { moveSpeed: 9 })])), /data\/Map002\.json is broken: event 1 has no proper moveSpeed on page 2/],
    [second({ ...ROOM, note: "x".repeat(8_000_000) }), /data\/Map002\.json is too large/],
    [{ system: { startX: 3 } }, /starts the player outside data\/Map001\.json/],
    [{ parameters: { "Shared Switches": "1, two" } }, /js\/plugins\.js: Tickwire's parameter Shared Switches has "two"/],
    [{ parameters: { World: "x".repeat(33) } }, /parameter World has 33 characters, and may have 32/],
    [{ parameters: { "Chat Key": "Space" } }, /parameter Chat Key is "Space"/],
  ];
  for (const [project, pattern] of cases) await assert.rejects(serve(makeProject(t, { maps: [ROOM, ROOM], ...project })), says(pattern));
});

test("a plugin that is off or absent, and a shared number that the project lacks, are warned of", async (t) => {
  const log = async (project) => {
    const world = await openWorld(t, { maps: [ROOM], ...project });
    await world.stop();
    return world.log.join("\n");
  };
  const listing = (plugins) => ({ files: { "js/plugins.js": `var $plugins = ${JSON.stringify(plugins)};` } });
  const system = { switches: Array(21).fill(""), variables: Array(21).fill("") };
  assert.match(await log(listing([])), /does not list Tickwire/);
  assert.match(await log(listing([{ name: "Tickwire", status: false }])), /has Tickwire turned off/);
  const beyond = await log({ system, parameters: { "Shared Switches": "20", "Shared Variables": "3, 21" } });
  assert.match(beyond, /Shared Variables goes up to 21, but data\/System\.json has 20/);
  assert.doesNotMatch(beyond, /Shared Switches|Plugin Manager/);
});

test("a playtest says that there is no server, and an old plugin how to build a new one", async (t) => {
  const world = await openWorld(t, { maps: [ROOM] });
  await world.stop();
  const ann = await world.boot("Ann");
  const reads = (text) => ann.until((text) => SceneManager._scene instanceof Scene_Map && driver.chat().join("").includes(text), text);
  await ann.run(() => ((global.isPlaytest = true), driver.newGame()));
  await reads("no server answers at ws://127.0.0.1");
  write(world.folder, { "tickwire/rules.js": 'import { defineWorld } from "/tickwire/rpgmaker/world.js"; export default defineWorld({ hero: { hp: "u8" } });' });
  await world.start();
  await reads("run tickwire build --target rpgmaker");
});

test("rules that MV could not run are refused as the plugin is built", async (t) => {
  const rules = 'import { defineWorld } from "/tickwire/rpgmaker/world.js";\nexport default defineWorld({ version: null ?? 1 });';
  const folder = makeProject(t, { maps: [ROOM], files: { "tickwire/rules.js": rules } });
  await assert.rejects(tickwire("build", "--target", "rpgmaker", "--project", folder), says(/tickwire\/rules\.js:2: \?\? is newer than ES2017/));
});

test("lists of switches are read as people type them, within their limits", () => {
  const shared = (list) => [...readSettings({ "Shared Switches": list }).shared].join();
  for (const list of ["1-3, 7", " 0001 - 0003;7 ", "１～３、７", "1..3 7 2"]) assert.equal(shared(list), "s1,s2,s3,s7");
  for (const list of ["0", "3-1", "1-", "1.5", "10000"]) assert.throws(() => shared(list), /Shared Switches has "/);
  assert.throws(() => shared("1-1001"), /has more than 1000 numbers/);
  assert.throws(() => readSettings({ Movement: "grid" }), /Movement is "grid", and must be one of: tile, pixel/);
});

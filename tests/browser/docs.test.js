// The docs' JavaScript, run in a page against real servers. Whoever hosts keeps to the relay: direct paths are tested in `tests/nat`.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";

import { block, edited } from "../docs.js";
import { lastingPort } from "../server.js";
import { assertNoProblems, open, serve } from "./support.js";

const js = (page, words) => block("js", page, words);
const BLANK = '<!doctype html><link rel="icon" href="data:,">';
const limit = { timeout: 30_000 };

const scratch = mkdtempSync(join(tmpdir(), "tickwire-"));
after(() => rmSync(scratch, { recursive: true }));

function folderOf(files) {
  const folder = mkdtempSync(join(scratch, "files-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

// Most tests share a server, and all share a page, since those take longer to start than a block does to run.
const modules = { "rules.wasm": readFileSync("games/first/public/rules.wasm"), "samples.wasm": readFileSync("games/samples/samples.wasm") };
const site = ["--files", folderOf({ "index.html": BLANK, ...modules })];
const stock = await serve({ after }, "tickwire", { flags: [...site, "--hosted", "yard"] });
const page = await open({ after }, "about:blank");

/** Loads the page anew, runs the parts as one module, and gives its default export. They may use `until`. */
async function run({ url }, ...parts) {
  const until = "async function until(holds) { while (!holds()) await new Promise(requestAnimationFrame); }";
  await page.goto(url);
  page.problems = [];
  await page.route("**/block.js", (route) => route.fulfill({ contentType: "text/javascript", body: [...parts, until].join("\n") }), { times: 1 });
  const failure = new Promise((_, reject) => page.once("pageerror", reject));
  const result = await Promise.race([failure, page.evaluate(async () => (await import("/block.js")).default)]);
  assertNoProblems(page);
  return result;
}

/** The game of javascript.md, with another `rules.server.js`. */
function yardWith(server, rules = js("javascript.md", "defineGame(")) {
  const imports = 'import { defineServer } from "/tickwire/rules.js"; import game from "./rules.js";';
  return folderOf({ "rules.js": rules, "rules.server.js": `${imports}\n${server}`, "public/index.html": BLANK });
}

test("web.md's hero moves", limit, async () => {
  const before = "const lines = [], console = { log: (...line) => lines.push(line) };";
  const then = "await until(() => lines.at(-1)?.[1] > lines[0]?.[1] + 10); export default [lines[0][0], room.predicting];";
  assert.deepEqual(await run(stock, before, js("web.md", "room.run("), then), [true, true]);
});

test("services.md's guest claims an award, reads the shop, joins and hears a push", limit, async () => {
  const before = "const lines = [], console = { log: (line) => lines.push(line) };";
  const then = `
    await services.call("race.start");
    await until(() => lines.length > 0);
    export default [typeof lines[0], shop.length > 0, room.status, localStorage.getItem("secret") === services.secret];`;
  assert.deepEqual(await run(stock, before, js("services.md", "connect("), then), ["number", true, "joined", true]);
});

test("director.md's frame spawns enemies and drops supplies", limit, async () => {
  const before = `
    const hero = { health: 20, position: { x: 0, y: 0 } }, doors = [{ x: 20, y: 0 }, { x: 90, y: 0 }], enemies = [], drops = [];
    const canSee = () => false, spawnEnemy = (at) => enemies.push(at), drop = (kind, at) => drops.push([kind, at]);`;
  const then = `
    for (let second = 0; second < 120; second++) {
      if (second > 10 && second < 30) hero.onHit();
      frame(1);
    }
    export default [enemies[0], drops.find(([kind]) => kind === "medkit")];`;
  const seen = await run(stock, before, js("director.md", "createDirector("), then);
  assert.deepEqual(seen, [{ x: 20, y: 0 }, ["medkit", { x: 0, y: 0 }]]);
});

test("hosting.md's friend joins by the code, and its world is saved and hosted again", limit, async () => {
  const relayed = (call) => [`${call}("yard", {`, `${call}("yard", { relayOnly: true,`];
  const hosting = edited(js("hosting.md", "lobby.code"), relayed("host"), relayed("join"), ['"k7rd-w2mb"', 'room.lobby.code.toLowerCase().replace(/..../, "$&-")']);
  const between = `
    import { connect } from "/tickwire/tickwire.js";
    const services = await connect(), rules = "rules.wasm", { secret } = await services.guest();
    let base = 0;`;
  const saving = edited(js("hosting.md", "saves.write"), relayed("host"));
  const then = 'export default [same.path, base, again.all("Runner").length >= 2];';
  assert.deepEqual(await run(stock, hosting, between, saving, then), ["relay", 1, true]);
});

test("peers.md's peer changes its mode", limit, async () => {
  const before = 'import { join } from "/tickwire/tickwire.js"; const room = await join("duel", { rules: "samples.wasm" });';
  const then = "export default room.netcode;";
  assert.equal(await run(stock, before, js("peers.md", "setNetcode"), then), "rollback");
});

test("replays.md's viewer plays from the middle of a recording", limit, async (t) => {
  const replays = folderOf({});
  const recorder = await serve(t, "yard", { flags: [...site, "--record", replays] });
  await run(recorder, 'import { join } from "/tickwire/tickwire.js"; const room = await join("yard"); await until(() => room.stats.tick > 20);');
  await recorder.end("SIGTERM");
  const before = `
    const file = new File([new Uint8Array([${readFileSync(join(replays, readdirSync(replays)[0])).join()}])], "yard.twreplay");
    const ticks = [], draw = () => ticks.push(replay.tick);`;
  const then = "await until(() => ticks.at(-1) === replay.lastTick); export default [ticks[0] >= 10, replay.speed];";
  assert.deepEqual(await run(stock, before, js("replays.md", "watch("), then), [true, 4]);
});

test("runs.md's run is played to its end, and paid", limit, async (t) => {
  const game = yardWith(`export default defineServer(game, {
    backend: { runs: { longestSeconds: 1 } },
    handlers: {
      "run.start": { access: "player", run: (call) => call.startRun() },
      "run.finish": { access: "player", run: (call, { log }) => call.me.add("gems", call.finishRun(log).closed ? 7 : 1) },
    },
  });`);
  const client = edited(js("runs.md", "play("), ["rules.wasm", "rules.js"]);
  assert.equal(await run(await serve(t, "tickwire", { flags: ["--game", game] }), "const draw = () => {};", client, "export default gems;"), 7);
});

test("social.md's server finds a match for six, and its client joins it", limit, async (t) => {
  const game = yardWith(`export default defineServer(game, { ${js("social.md", "matchmaking:")} });`);
  const before = `
    import { connect, join as reallyJoin } from "/tickwire/tickwire.js";
    let joining, services;
    const join = (...given) => (joining = reallyJoin(...given));
    for (let player = 1; player <= 6; player++) {
      services = await connect();
      await services.guest();
      if (player < 6) await services.call("match.find", { mode: "ranked", properties: { map: "ice" } });
    }`;
  const then = "await until(() => joining); export default (await joining).status;";
  assert.equal(await run(await serve(t, "tickwire", { flags: ["--game", game] }), before, js("social.md", "match.find"), then), "joined");
});

test("restarts.md's migration takes over a room of older rules", limit, async (t) => {
  const rules = (rest) => `import { defineGame } from "/tickwire/rules.js"; export default defineGame({ name: "cave", ${rest} });`;
  const older = rules(`version: 1, kinds: { Hero: { hp: "int" }, Rat: {} }, opened(room) { room.spawn("Hero", { hp: 7 }); room.spawn("Rat"); }`);
  const game = yardWith("export default defineServer(game, {});", older);
  const server = await serve(t, "tickwire", { flags: ["--game", game], port: await lastingPort() });
  const enter = 'import { join } from "/tickwire/tickwire.js"; const room = await join("cave", { room: "deep" });';
  await run(server, enter);
  cpSync(yardWith(js("restarts.md", "migrate("), rules('version: 2, kinds: { Hero: { health: "int", stamina: "int" } }')), game, { recursive: true });
  await server.restart("SIGTERM");
  assert.deepEqual(await run(server, enter, 'export default room.all("Hero").map((it) => [it.health, it.stamina]);'), [[7, 100]]);
});

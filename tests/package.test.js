// The npm package, as a TypeScript project gets it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

// It runs in this process, so that the package is packed once.
import "./docs.test.js";
import { project, run } from "./packed.js";

function typeErrors(source) {
  writeFileSync(join(project, "game.ts"), `import { join, TickwireError, type Room } from "tickwire";\n${source}`);
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "game.ts"];
  return spawnSync(resolve("node_modules/.bin/tsc"), flags, { cwd: project, encoding: "utf8" }).stdout;
}

test("it can be imported, and carries its modules", () => {
  const script = 'console.log(Object.keys(await import("tickwire")).join())';
  assert.equal(run("node", ["--input-type=module", "--eval", script]), "TickwireError,connect,createDirector,host,join,listRooms,loadTable,play,restoreDirector,resume,watch");
  for (const name of ["client", "director", "script"]) assert.ok(existsSync(join(project, `node_modules/tickwire/src/${name}.wasm`)));
});

test("exported tables fit their TypeScript types", () => {
  writeFileSync(join(project, "items.csv"), 'id,"a""b",kind,tags\nint,float?,enum(x|"y"),string[]\n1,,x,a|b');
  run(resolve("target/debug/tickwire"), ["tables", "export", "items.csv", "--out", "."]);
  const rows = `import type { ItemsRow } from "./tables.js";
    const rows: ItemsRow[] = ${readFileSync(join(project, "items.json"), "utf8")};`;
  assert.equal(typeErrors(rows), "");
  assert.match(typeErrors(`${rows} rows[0].kind = "z";`), /'"z"' is not assignable/);
});

test("a game's generated types fit its room", () => {
  run(resolve("target/debug/tickwire"), ["generate", "typescript", "--game", "raid", "--out", "raid.ts"]);
  const right = `import type { GameRoom } from "./raid.js";
    const room = (await join("raid")) as unknown as GameRoom;
    room.setInput({ attack: true, direction: room.all("Hero")[0].position });
    room.send({ type: "Choose", class: room.state.party[0].class });
    room.on("event", (event) => event.type === "Slain" && event.at.x);
    room.on("chat", ({ text }) => text.trim());`;
  assert.equal(typeErrors(right), "");
  assert.match(typeErrors(`${right} room.send({ type: "Choose", class: "Bard" });`), /"Bard"/);
  assert.match(typeErrors(`${right} room.mine("Chest")!.boon.trim();`), /possibly 'null' or 'undefined'/);
  assert.match(typeErrors(`${right} room.state.director;`), /'director' does not exist/);
});

test("its types pass a right program, and catch a wrong one", () => {
  const right = `
    const room: Room = await join("arena", { name: "Ann", code: new URLSearchParams("").get("code") });
    room.on("chat", ({ text }) => text.trim());
    room.on("close", (reason: TickwireError) => reason.code.trim());`;
  assert.equal(typeErrors(right), "");
  assert.match(typeErrors(`${right} room.on("chatter", () => {});`), /"chatter"/);
  assert.match(typeErrors(`${right} room.lobby.members[0].ready.trim();`), /'trim' does not exist/);
});

test("a new game's types pass it and the manual's game, and catch mistakes", () => {
  run(resolve("target/debug/tickwire"), ["new", "starter"]);
  const errors = () => spawnSync(resolve("node_modules/.bin/tsc"), ["-p", "starter/jsconfig.json"], { cwd: project, encoding: "utf8" }).stdout;
  assert.equal(errors(), "");
  const listings = [...readFileSync("docs/javascript.md", "utf8").matchAll(/`(rules[\w.]+)`:\n\n```js\n([^]*?)```/g)];
  for (const [, name, source] of listings) writeFileSync(join(project, "starter", name), source);
  assert.deepEqual([listings.length, errors()], [3, ""]);
  const wrong = listings[0][2].replace("runner.hp +=", "runner.health +=").replace('type: "Healed"', 'type: "Cured"');
  writeFileSync(join(project, "starter/rules.js"), `import rows from "./tables/t.table.js";\n${wrong}setTimeout(rows);`);
  assert.match(errors(), /^[^\n]*'health'[^]*"Cured"[^]*'setTimeout'/);
});

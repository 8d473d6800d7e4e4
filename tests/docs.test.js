// Each block of JavaScript in the docs, against the packed package's types. `browser/docs.test.js` runs the clients among them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";

import { blocks } from "./docs.js";
import { project } from "./packed.js";

const CHECKED = ["js", "csharp", "gdscript", "rust", "rust,no_run"];
const OTHERS = ["console", "csv", "html", "json", "sh", "text", "toml", "yaml"];

/** What the pages leave to the reader's own game. */
const GIVEN = `
  type Point = { x: number; y: number };
  declare const room: import("/tickwire/tickwire.js").Room;
  declare const services: Awaited<ReturnType<typeof import("/tickwire/tickwire.js").connect>>;
  declare const game: import("/tickwire/rules.js").Game;
  declare const file: File, rules: string, secret: string;
  declare let base: number;
  declare const hero: { health: number; position: Point; onHit(): void }, enemies: object[], doors: Point[];
  declare function draw(): void;
  declare function canSee(player: Point, door: Point): boolean;
  declare function spawnEnemy(at: Point): void;
  declare function drop(kind: string, at: Point): void;`;
const IMPORTS = 'import { host, join } from "/tickwire/tickwire.js"; import { defineServer } from "/tickwire/rules.js";';

/** A block with no imports is a fragment, and one that begins with a key is a part of a server. Lines keep their numbers. */
function moduleOf({ code, line }) {
  const body = /^\w+:/.test(code) ? `defineServer(game, { ${code} });` : code;
  return `${/^import /m.test(code) ? "" : IMPORTS}${"\n".repeat(line)}${body}`;
}

/** A listing keeps the name that the page gives it, so that the next can import it. */
const nameOf = ({ lead, code, line }) => (lead.match(/^`([\w./]+\.js)`:$/) ?? code.match(/^\/\/ ([\w./]+\.js)\n/))?.[1] ?? `${line}.js`;

function write(path, text) {
  mkdirSync(dirname(join(project, path)), { recursive: true });
  writeFileSync(join(project, path), text, { flag: "wx" });
}

test("no block escapes its check by another name for its language", () => {
  const strays = blocks.filter(({ language }) => ![...CHECKED, ...OTHERS].includes(language));
  assert.deepEqual(strays.map(({ page, line, language }) => `${page}:${line} is in "${language}"`), []);
});

test("the docs' JavaScript fits the types", () => {
  for (const it of blocks.filter(({ language }) => language === "js")) write(join("pages", it.page, nameOf(it)), moduleOf(it));
  write("pages/given.d.ts", GIVEN);
  const paths = {
    "/tickwire/tickwire.js": ["../node_modules/tickwire/types/tickwire.d.ts"],
    "/tickwire/rpgmaker/*": [resolve("clients/rpgmaker/src/*")],
    "/tickwire/*": [resolve("clients/web/src/*"), resolve("crates/tickwire-quickjs/js/*")],
  };
  // As in a new game's jsconfig.json, null needs no check. Nor do the pages give their parameters types.
  const compilerOptions = { paths, strictNullChecks: false, noImplicitAny: false };
  const include = [".", resolve("clients/rpgmaker/src/server/project.d.ts")];
  write("pages/tsconfig.json", JSON.stringify({ extends: resolve("tsconfig.json"), compilerOptions, include, exclude: [] }));
  const { stdout, status } = spawnSync(resolve("node_modules/.bin/tsc"), ["-p", "pages"], { cwd: project, encoding: "utf8" });
  assert.equal(stdout, "");
  assert.equal(status, 0);
});

// The server's real modules in this process, loaded afresh for each project, and a stand-in for the rooms that run them.

import { readFileSync } from "node:fs";
import { posix } from "node:path";

import { IMPORT, convert } from "../../../clients/rpgmaker/src/pack/module.server.js";
import { tokenize } from "../../../clients/rpgmaker/src/pack/tokens.server.js";
import { HUB, SCHEMA } from "../../../clients/rpgmaker/src/shared/schema.js";
import * as rules from "../../../clients/web/src/rules.js";

const ROOT = "/tickwire/rpgmaker/";
const compiled = new Map();

/** Node would import each module once, and they remember the files that they have read. */
function compile(name) {
  const source = readFileSync(new URL(`../../../clients/rpgmaker/src/${name.slice(ROOT.length)}`, import.meta.url), "utf8");
  const code = convert(source, tokenize(source), (specifier) => posix.resolve(posix.dirname(name), specifier));
  return compiled.set(name, new Function(IMPORT, "console", `${code}\n//# sourceURL=${name}`)).get(name);
}

/** @returns {(name: string) => object} a module's exports, by its path within `src`, as they are for a project of these files */
export function modulesOf(files) {
  const project = { readFile: (path) => files[path] ?? null, listFiles: () => Object.keys(files) };
  const modules = new Map([["/tickwire/rules.js", rules], ["/tickwire/project.server.js", project]]);
  const get = (name) => modules.get(name) ?? modules.set(name, (compiled.get(name) ?? compile(name))(get, { warn() {} })).get(name);
  return (name) => get(ROOT + name);
}

const OBJECTS = readFileSync(new URL("../engine/battlers.cjs", import.meta.url), "utf8");

/** Does what the server does as it starts, and throws what that would. */
export function load(files) {
  const get = modulesOf({ ...files, "js/rpg_objects.js": OBJECTS });
  const { hooks } = get("defaults/rules.server.js").default;
  get("world.server.js").loadObjects();
  get("tools.server.js").check();
  return hooks;
}

const PLAYER = 1;
const typeOf = (field) => field.type ?? field;
const blank = (field) => (typeOf(field).endsWith("?") ? null : typeOf(field).endsWith("[]") ? [] : ({ bool: false, string: "", vec2: { x: 0, y: 0 } }[typeOf(field)] ?? field.variants?.[0] ?? 0));
const blanks = (fields) => Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, blank(field)]));

const FITS = {
  ...Object.fromEntries(["u8", "u16", "u16?", "u32", "i8", "i32"].map((type) => [type, Number.isSafeInteger])),
  bool: (value) => typeof value === "boolean",
  vec2: ({ x, y }) => Number.isFinite(x + y),
};

/** As the core does when a hook returns, where a misfit ends the room. */
function assertFits(value, field, name) {
  const type = typeOf(field);
  if (value === null && type.endsWith("?")) return;
  if (type === "struct" || type === "struct?") for (const key in field.fields) assertFits(value[key], field.fields[key], key);
  else if (type === "struct[]") for (const item of value) assertFits(item, { ...field, type: "struct" }, name);
  else if (FITS[type]?.(value) === false) throw new Error(`${name} is no ${type}`);
}

/**
 * One player enters, walks, and sends each stock command, on the first two maps.
 * @returns {Set<string>} the zones that they reached
 */
export function play(hooks, below) {
  const [rooms, mail] = [new Map(), []];
  let [here, lastId, input] = [HUB, 0, blanks(SCHEMA.input)];

  function open(zone) {
    const room = {
      zone,
      tick: 0,
      entities: [],
      state: blanks(SCHEMA.state),
      rng: { below, chance: () => below(2) === 0 },
      get players() { return here === zone ? [PLAYER] : []; },
      all: (kind) => room.entities.filter((entity) => entity.kind === kind),
      owned: (_, kind) => room.all(kind)[0],
      asSeenBy: (_, kind) => room.all(kind),
      spawn: (kind, fields, owner) => room.entities[room.entities.push({ ...blanks(SCHEMA.kinds[kind]), ...fields, id: ++lastId, kind, owner }) - 1],
      despawn: (gone) => (room.entities = room.entities.filter((entity) => entity !== gone)),
      inputs: () => [[PLAYER, input]],
      account: () => null,
      isConnected: () => true,
      send() {},
      teleport() {},
      kick: () => (here = undefined),
      post: (to, message) => mail.push(() => run(to, "received", zone, message)),
      travel: (_, to) => mail.push(() => travel(room, to)),
    };
    rooms.set(zone, room);
    hooks.opened(room);
    return room;
  }

  function run(zone, hook, ...args) {
    const room = rooms.get(zone) ?? open(zone);
    const result = hooks[hook](room, ...args);
    for (const entity of room.entities) assertFits(entity, { type: "struct", fields: SCHEMA.kinds[entity.kind] });
    return result;
  }

  function travel(from, to) {
    const traveller = run(from.zone, "pack", PLAYER);
    const message = run(to, "admits", from.zone, traveller);
    if (message) return run(from.zone, "stayed", PLAYER, { message });
    from.entities = from.entities.filter(({ owner }) => !owner);
    run((here = to), "arrived", PLAYER, from.zone, traveller);
  }

  const place = (map, x, y, vehicle = "walk", direction = 6) => ({ place: { map, x, y, direction, speed: 6, vehicle }, running: { map: 1, event: 1 } });
  const change = (key) => ({ key, operation: "set", value: 1 });
  const commands = [
    { type: "tw_Enter", ...place(1, 1, 1), parked: [{ map: 1, x: 2, y: 1 }], values: [] },
    { type: "tw_Place", ...place(1, 1, 0) },
    { type: "tw_Look", image: "Actor3", imageIndex: 0 },
    { type: "tw_Change", changes: ["s1", "v1", "e1A", "e2A", "e3A", "e4A"].map(change) },
    { type: "tw_Talk", event: 2, isTalking: false },
    { type: "tw_Park", vehicle: "boat", map: 1, x: 2, y: 1 },
    { type: "tw_Place", ...place(1, 2, 1, "boat") },
    { type: "tw_Place", ...place(1, 1, 1, "walk", 4) },
    { type: "tw_Place", ...place(2, 1, 1) },
    { type: "tw_Place", ...place(2, 2, 2) },
    { type: "tw_Look", image: "Actor1", imageIndex: 0 },
  ];
  for (const command of commands) {
    if (here) run(here, "command", PLAYER, command);
    input = { ...input, direction: below(10), dash: below(2) === 0, act: below(4) === 0 };
    for (let tick = 0; tick < 6; tick++) {
      for (const deliver of mail.splice(0)) deliver();
      for (const room of rooms.values()) {
        for (const hero of room.all("Hero")) hooks.control.Hero(hero, input, room);
        room.tick++;
        run(room.zone, "tick");
      }
    }
  }
  return new Set(rooms.keys());
}

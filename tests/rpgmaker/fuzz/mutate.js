// A sound project that uses all that the server reads, and seeded damage to it.

import { MOVE, command, database, event, lead, map, route, say, shared, transfer } from "../data.js";

/** @returns {(end: number) => number} whole numbers from 0 to below `end` */
export function generator(seed) {
  let state = seed;
  return (end) => {
    let bits = Math.imul((state = (state + 0x9e3779b9) | 0) ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % end;
  };
}

const call = (id) => command(117, id);
const FREQUENCY = 30;
const IMAGE = 41;

function sound() {
  const moves = [[MOVE.speed, 6], [FREQUENCY, 5], [MOVE.wait, 2], [MOVE.jump, 1, 0], [MOVE.switchOn, 2], [IMAGE, "Actor2", 0], MOVE.left, MOVE.toward];
  const events = [
    event(0, 0, { list: [transfer(2, 1, 1), lead(...moves), call(1), command(202, 0, 0, 1, 2, 1), command(205, 3, route([MOVE.up]))] }),
    shared(2, 0, { moveType: 3, moveRoute: route(moves, { repeat: true, skippable: true }), list: [say("Hello.")] }),
    shared(0, 2, { moveType: 2, trigger: 2, list: [command(203, 0, 0, 1, 1, 0)] }, { moveType: 1, conditions: { switch1Valid: true, variableValid: true } }),
    event(2, 1, { priorityType: 0, image: { tileId: 1536 }, conditions: { selfSwitchValid: true } }),
  ];
  const common = (id, trigger, ...list) => ({ id, trigger, list: [...list, command(0)] });
  const data = {
    ...database({ switches: ["", "", ""], variables: ["", ""], boat: { characterName: "Vehicle", startMapId: 1, startX: 2, startY: 1 } }),
    MapInfos: [null, { id: 1 }, { id: 2 }],
    Map001: map(["..H", "..~", ".#="], events),
    Map002: map(["...", "...", "..."], events.slice(0, 2), { scrollType: 3, note: "<trusted>" }),
    CommonEvents: [null, common(1, 0, call(2), command(322, 1, "Actor3")), common(2, 2, call(1), lead(...moves), transfer(1, 0, 1))],
    Items: [null, { id: 1, note: "<price:3>", effects: [{ code: 44, dataId: 1 }] }],
    Troops: [null, { id: 1, pages: [{ list: [lead(MOVE.down), call(2)] }] }],
  };
  const parameters = { Server: "localhost:9000", World: "world", Movement: "tile", Trust: "events", "Shared Switches": "1-2", "Shared Variables": "1", "Chat Key": "T" };
  // The editor saves 8,192 flags, most of which would only slow each case.
  data.Tilesets = [null, { id: 1, flags: data.Tilesets[1].flags.slice(0, 1544) }];
  return JSON.stringify({
    ...Object.fromEntries(Object.entries(data).map(([name, contents]) => [`data/${name}.json`, contents])),
    "js/plugins.js": [{ name: "Tickwire", status: true, parameters }],
  });
}

const SOUND = sound();

/** Each `[holder, key]` of a project, grouped by its path without the indices, so that a long list is hit no more often than a flag. */
function places(holder, path = "", groups = new Map()) {
  for (const key of path.endsWith("/flags") ? [0, 1536] : Object.keys(holder)) {
    const name = `${path}/${Array.isArray(holder) && !path.endsWith("/parameters") ? "*" : key}${Number.isInteger(holder[key]?.code) ? holder[key].code : ""}`;
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push([holder, key]);
    if (typeof holder[key] === "object" && holder[key]) places(holder[key], name, groups);
  }
  return groups;
}

/** JSON.stringify could not write these, so each is put into the text in place of its name. */
const RAW = {
  "@lists": "[".repeat(20_000) + "]".repeat(20_000),
  "@objects": `${'{"a":'.repeat(5_000)}0${"}".repeat(5_000)}`,
  "@infinity": "1e999",
};
const VALUES = [
  ...[null, null, true, false, "", "1", "length", "constructor", [], [null], [[]], [1, 2], {}, { length: 2 ** 32 - 1 }, { toString: 0 }, { list: 1 }],
  ...[0, -1, 1, 2, 3, 5, 7, 31, 1.5, 255, 256, 65536, 2 ** 31, -(2 ** 31), 2 ** 53, 1e308, ...Object.keys(RAW)],
];
const WORDS = ["<shared>", "< SHARED >", "<trusted>", "<", ">", "<a:", "<__proto__:1>", " ", "\n", "\0", "\ud800", "😀", "ﷺ", "1-1000,", "1-9999 ", "-", "server", "pixel", "$plugins=["];

const MAP = "data/Map001.json";
const COMMON = "data/CommonEvents.json";
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const crowd = (events) => map(["...", "..."], events);
const linked = (count, trigger) => [null, ...upTo(count).map((id) => ({ id, trigger, list: [call((id % count) + 1), transfer(1, id, 0)] }))];
const flipper = shared(0, 0, { moveType: 3, moveRoute: route([[MOVE.switchOn, 1], [MOVE.switchOn + 1, 1]], { repeat: true }) });
const listing = (parameters) => ({ "js/plugins.js": [{ name: "Tickwire", parameters }] });

/** Files that a short run would not make by chance. Most are sound in every part, and costly as a whole. */
const TANGLES = Object.entries({
  "a ring of parallel common events": () => ({ [COMMON]: linked(5000, 2) }),
  "many events that call into a ring": () => ({ [COMMON]: linked(3000, 0), [MAP]: crowd(upTo(3000).map((id) => event(0, 0, { list: [call(id)] }))) }),
  "many calls of one common event": () => ({
    [COMMON]: [null, { id: 1, list: upTo(10_000).map((x) => transfer(1, x, 0)) }],
    [MAP]: crowd([event(0, 0, { list: Array(10_000).fill(call(1)) })]),
  }),
  "many shared events that flip a switch": () => ({ [MAP]: crowd(Array(200).fill(flipper)) }),
  "too many shared events": () => ({ [MAP]: crowd(Array(5000).fill(flipper)) }),
  "many tags that never close": () => ({ "data/Items.json": [null, { id: 1, note: "<a:".repeat(50_000) }] }),
  "many lists of plugins that never close": () => ({ "js/plugins.js": "$plugins=[".repeat(50_000) }),
  "many ranges of switches": () => listing({ "Shared Switches": "1-1000,".repeat(500_000) }),
  "a note that cannot be made into text": () => ({ [MAP]: crowd([{ ...flipper, note: { toString: 0 } }]) }),
  "a shared page without its flags": () => ({ [MAP]: crowd([shared(0, 0, { through: undefined, directionFix: undefined })]) }),
  "a start between two cells": () => ({ "data/System.json": database({ startX: 0.5 }).System, ...listing({ Trust: "server" }) }),
});

/** @returns {{ files: Record<string, string>, changes: string[] }} seed 0 changes nothing, and the next few are the tangles */
export function mutated(seed) {
  const below = generator(seed);
  const pick = (items) => items[below(items.length)];
  const [project, changes] = [JSON.parse(SOUND), []];
  const odd = () => Array.from({ length: 1 + below(3) }, () => pick(WORDS).repeat(pick([1, 1, 1, 1, 40, 50_000]))).join("");

  const [tangle, make] = TANGLES[seed - 1] ?? [];
  const groups = [...places(project)];
  if (tangle) changes.push(tangle);
  Object.assign(project, make?.());
  for (let count = seed <= TANGLES.length ? 0 : pick([1, 1, 1, 2, 3]); count > 0; count--) {
    const isText = below(8) === 0;
    const [path, group] = pick(isText ? groups.filter(([path]) => /note$|plugins.js\/./.test(path)) : groups);
    const [holder, key] = pick(group);
    const [old, roll] = [holder[key], below(8)];
    if (isText) holder[key] = odd();
    else if (roll === 0) delete holder[key];
    else if (roll < 3 && Array.isArray(old)) old.length = below(old.length + 1);
    else if (roll === 1) holder[key] = structuredClone(pick(pick(groups)[1]).reduce((other, name) => other[name]));
    else holder[key] = structuredClone(pick(VALUES));
    changes.push(`${path} = ${JSON.stringify(holder[key])?.slice(0, 60)}`);
  }

  const text = (contents) => JSON.stringify(contents ?? null).replace(/"(@\w+)"/g, (_, name) => RAW[name]);
  const files = Object.fromEntries(Object.entries(project).map(([path, contents]) => [path, (path.startsWith("js/") ? "var $plugins =\n" : "") + text(contents)]));
  if (!tangle && seed % 20 === 10) {
    const path = pick([...Object.keys(files), ...Array(4).fill("js/plugins.js")]);
    const whole = files[path] ?? "";
    files[path] = whole.slice(0, below(whole.length + 1)) + pick(["", odd()]);
    changes.push(`${path} ends with ${JSON.stringify(files[path].slice(-40))}`);
  }
  return { files, changes };
}

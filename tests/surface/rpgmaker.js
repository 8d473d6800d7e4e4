// The RPG Maker plugin: what a project's parameters, events, notes, scripts and rules can name.

import { readdirSync, readFileSync } from "node:fs";

import { header } from "../../clients/rpgmaker/src/pack/header.server.js";
import { makeApi } from "../../clients/rpgmaker/src/plugin/api.js";
import { SCHEMA, isReserved } from "../../clients/rpgmaker/src/shared/schema.js";
import { modulesOf } from "../rpgmaker/fuzz/play.js";

const SOURCE = "clients/rpgmaker/src";
const ENTRY_POINTS = ["world.js", "world.server.js", "testing.server.js"];
const read = (file) => readFileSync(`${SOURCE}/${file}`, "utf8");

/** The parameters and commands, from the comment that the editor reads. Their descriptions may change. */
function annotated() {
  let command, subject;
  return [...header().matchAll(/^ \* @(param|command|arg|type|option|default)\b ?(.*)/gm)].map(([, tag, value]) => {
    if (tag === "param") return (subject = `parameter ${value}`);
    if (tag === "command") return (command = `command ${value}`);
    return tag === "arg" ? (subject = `${command} argument ${value}`) : `${subject}: ${tag} ${value || '""'}`;
  });
}

/** The plugin reads no comments. All its tags are in notes, and go through `hasTag`. */
function tags() {
  const sources = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith(".js")).map(read);
  return [...sources.join().matchAll(/hasTag\((.*?), "(.*?)"\)/g)].map(([, holder, tag]) => `${holder.match(/^\w+/)[0]} note <${tag}>`);
}

const members = (prefix, object) => Object.keys(object).map((name) => prefix + name);

function scripts() {
  const types = JSON.parse(read("plugin/api.js").match(/^const TYPES = (.*);/m)[1]);
  return [...members("script Tickwire.", makeApi({})), ...types.map((type) => `script Tickwire.on ${type}`)];
}

function rules() {
  const get = modulesOf({});
  const exported = ENTRY_POINTS.flatMap((file) => {
    const groups = Object.entries(get(file)).filter(([name, value]) => typeof value === "object" && /^[a-z]/.test(name));
    return [...members(`${file}: `, get(file)), ...groups.flatMap(([name, group]) => members(`${file}: ${name}.`, group))];
  });
  const options = read("world.js").match(/const (SETTINGS|MERGED|known) = .*/g).join().match(/(?<=")\w+(?=")/g);
  const isSeen = ([name, field]) => !isReserved(name) && !field.serverOnly;
  const groups = [["state", SCHEMA.state], ["input", SCHEMA.input], ...Object.entries({ ...SCHEMA.kinds, ...SCHEMA.events }).filter(isSeen)];
  const fields = groups.flatMap(([group, all]) => Object.entries(all).filter(isSeen).map(([name, field]) => `field ${group}.${name}: ${field.type ?? field}`));
  return [...exported, ...options.map((option) => `world.js: defineWorld takes ${option}`), ...fields];
}

export const rpgmaker = () => [...annotated(), ...tags(), ...scripts(), ...rules()];

// What the `tickwire` command calls for an RPG Maker project.

import { bundle } from "./pack/bundle.server.js";
import { header } from "./pack/header.server.js";
import { checkDatabase, checkMap, database, hasFile, hasMap, loadMap, mapName, pluginEntry, settings, startingPlace, table } from "./server/files.server.js";
import { everywhere, permitsFor } from "./server/permits.server.js";

const RULES = "/game/rules.js";
const PLUGIN = "/tickwire/rpgmaker/plugin/main.js";

/** Throws an error that names the first file that is missing or broken, and warns of what would fail in silence. */
export function check() {
  checkDatabase();
  settings();
  everywhere();
  // Not kept, since all of a large game's maps would not fit in memory.
  table("MapInfos").forEach((info, id) => info && id > 0 && permitsFor(id, checkMap(id).events));
  const start = startingPlace();
  if (!hasMap(start.map)) throw new Error(`data/System.json starts the player on ${start.map ? `${mapName(start.map)}, which is not in data/MapInfos.json` : "no map"}`);
  if (!loadMap(start.map).contains(start.x, start.y)) throw new Error(`data/System.json starts the player outside data/${mapName(start.map)}.json`);
  for (const warning of warnings()) console.warn(warning);
}

function* warnings() {
  const entry = pluginEntry();
  if (!entry?.status) yield `js/plugins.js ${entry ? "has Tickwire turned off" : "does not list Tickwire"}, so the game will not go online: turn it on in the Plugin Manager, and save the project`;
  for (const name of ["Switches", "Variables"]) {
    const count = database("System")[name.toLowerCase()]?.length - 1;
    const last = Math.max(...[...settings().shared].filter((key) => key[0] === name[0].toLowerCase()).map((key) => Number(key.slice(1))));
    if (last > count) yield `Tickwire's parameter Shared ${name} goes up to ${last}, but data/System.json has ${count}, and the engine ignores the rest: raise their maximum in the editor`;
  }
}

/**
 * @param {{ modules: Record<string, string>, entries: string[], wasm: string }} parts
 * @returns {string} the plugin
 */
export function pack({ modules, entries, wasm }) {
  const load = bundle(modules, entries, { allowsNewSyntax: hasFile("js/rmmz_objects.js") });
  return `${header()}

(function (load, wasm) {
  load("${PLUGIN}").start(() => load("${RULES}").default, wasm);
})(${load},
"${wasm}");
`;
}

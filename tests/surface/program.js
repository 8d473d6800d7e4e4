// The real program: its commands and flags, and its server's routes, handlers and metrics.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

import { serve } from "../server.js";

function describe(words) {
  const help = execFileSync("target/debug/tickwire", [...words, "-h"], { encoding: "utf8" });
  const commands = help.match(/^Commands:\n([^]*?)\n\n/m)?.[1].match(/(?<=^ {2})(?!help)\S+/gm) ?? [];
  const options = [...help.matchAll(/^ +(?:-\w, )?(--(?!help)[\w-]+|[<[][A-Z_]+[>\]])( <)?(.*)/gm)].flatMap(([, flag, takesValue, rest]) => {
    const values = rest.match(/possible values: (.*?)\]/)?.[1].split(", ");
    return values?.map((value) => `${flag} ${value}`) ?? [takesValue ? `${flag} VALUE` : flag];
  });
  return [...options.map((option) => ["tickwire", ...words, option].join(" ")), ...commands.flatMap((command) => describe([...words, command]))];
}

export const flags = () => describe([]);

/** The console's own routes are not promised. */
const ROUTERS = ["http.rs", "services/routes.rs"];
const FIRST_GAME_NUMBER = 100;

export async function routes(t) {
  // Some handlers exist only on a server that takes tokens. Any text will do as its secret.
  const { url, data } = await serve(t, "tickwire-fixture", { flags: ["--token-secret", "LICENSE-MIT"] });
  const sources = ROUTERS.map((file) => readFileSync(`crates/tickwire-server/src/${file}`, "utf8"));
  const paths = [...sources.join().matchAll(/\.route\(\s*"(.*?)",\s*(\w+)/g)].map(([, path, method]) => `${method.toUpperCase()} ${path}`);

  const description = await (await fetch(`${url}/v1/openapi.json`)).json();
  const fieldsOf = (schema) => Object.keys((schema?.$ref ? description.components.schemas[schema.$ref.split("/").at(-1)] : schema)?.properties ?? {});
  const handlers = Object.entries(description.paths).flatMap(([path, { post }]) => {
    if (!(parseInt(post?.summary) < FIRST_GAME_NUMBER)) return [];
    const [args, reply] = [post.requestBody, post.responses[200]].map((body) => fieldsOf(body?.content["application/json"].schema));
    return [...args.map((field) => `takes ${field}`), ...reply.map((field) => `gives ${field}`)].map((fact) => `POST ${path} ${fact}`);
  });

  const headers = { authorization: `Bearer ${readFileSync(`${data}/console.server.token`, "utf8").trim()}` };
  const metrics = (await (await fetch(`${url}/metrics`, { headers })).text()).match(/(?<=^# TYPE ).*/gm);
  // Some are served only by a cluster, or once they have counted something.
  const declared = readFileSync("crates/tickwire-server/src/console/metrics.rs", "utf8").match(/(?<=register\(\s*")\w+/g);
  const unserved = declared.map((name) => `tickwire_${name}`).filter((name) => !metrics.some((metric) => metric.startsWith(`${name} `)));
  const listed = await (await fetch(`${url}/console/api/handlers`, { headers })).json();
  const numbers = listed.filter(({ number }) => number < FIRST_GAME_NUMBER).map(({ number, name }) => `handler ${name} is ${number}`);
  return [...paths, ...handlers, ...numbers, ...[...metrics, ...unserved].map((metric) => `GET /metrics has ${metric}`)];
}

// A real server, which ends with its test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export async function serve(t, program, { flags = [], cwd } = {}) {
  const options = { cwd, stdio: ["ignore", "pipe", "ignore"] };
  const data = mkdtempSync(join(tmpdir(), "tickwire-"));
  const server = spawn(resolve("target/debug", program), ["serve", "--port", "0", "--data", data, ...flags], options);
  t.after(async () => {
    if (server.kill()) await once(server, "exit");
    rmSync(data, { recursive: true });
  });
  const [line] = await once(createInterface(server.stdout), "line");
  const url = line.split(" ").at(-1);
  return { url, data, port: Number(new URL(url).port), stop: () => server.kill() };
}

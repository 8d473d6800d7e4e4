// Real servers and real pages, which end with their test.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
});
after(() => browser.close());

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

/** A page in a profile of its own. `page.problems` gathers its errors. */
export async function open(t, url, options = {}) {
  // A small page draws sooner, but a picture should be of what a desktop shows.
  const viewport = process.env.SCREENSHOTS ? { width: 1280, height: 720 } : { width: 900, height: 600 };
  const context = await browser.newContext({ viewport, ...options });
  t.after(() => context.close());
  const page = await context.newPage();
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.message));
  page.on("console", (line) => ["error", "warning"].includes(line.type()) && page.problems.push(line.text()));
  await page.goto(url);
  return page;
}

export function assertNoProblems(...pages) {
  assert.deepEqual(pages.flatMap((page) => page.problems), []);
}

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** Leaves a picture in the folder that SCREENSHOTS names, if it names one. */
export async function snap(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

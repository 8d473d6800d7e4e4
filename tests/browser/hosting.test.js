// A page that hosts. Every guest here keeps to the relay: direct paths are tested in `tests/nat`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNoProblems, open, serve } from "./support.js";

async function site(t) {
  const { url, port } = await serve(t, "tickwire-fixture", { flags: ["--files", "target/fixture"] });
  async function page(origin = url) {
    const page = await open(t, origin);
    await page.evaluate(async (url) => {
      const client = await import(`${url}/tickwire/tickwire.js`);
      const base = { rules: `${url}/rules.wasm`, relayOnly: true };
      window.host = async (options) => (window.room = await client.host("workshop", { ...base, ...options }));
      window.join = async (options) => (window.room = await client.join("workshop", { ...base, ...options }));
    }, url);
    return page;
  }
  return { page, port };
}

const hostOn = (page, options) => page.evaluate(async (options) => (await window.host(options)).lobby.code, options);
const joinOn = (page, options) => page.evaluate(async (options) => (await window.join(options)).player, options);

test("the room ticks on while its page's own thread does nothing", async (t) => {
  const { page, port } = await site(t);
  // This page has another origin than the client's files.
  const [ann, bob] = [await page(`http://127.0.0.1:${port}`), await page()];
  await joinOn(bob, { code: await hostOn(ann) });
  assert.deepEqual(await Promise.all([ann, bob].map((it) => it.evaluate(() => window.room.path))), ["local", "relay"]);
  // A dialog stops every timer and message of the page.
  const [dialog] = await Promise.all([ann.waitForEvent("dialog"), ann.evaluate(() => void setTimeout(window.alert))]);
  const tick = await bob.evaluate(() => window.room.stats.tick);
  await bob.waitForFunction((tick) => window.room.stats.tick > tick + 90, tick);
  await dialog.dismiss();
  await ann.evaluate(() => window.room.chat("I am back"));
  assert.equal(await ann.evaluate(() => window.room.path), "local");
  assertNoProblems(ann, bob);
});

test("a world that is saved alone is hosted again, and its player has their character back", async (t) => {
  const { page } = await site(t);
  const [ann, bob] = [await page(), await page()];
  await hostOn(ann, { alone: true, name: "Ann", server: "not a server" });
  await ann.evaluate(() => window.room.setInput({ push: 1 }));
  await ann.waitForFunction(() => window.room.mine("Walker").x > 30);
  const [id, world] = await ann.evaluate(async () => {
    const { room } = window;
    room.leave();
    return [room.mine("Walker").id, await room.save()];
  });
  await joinOn(ann, { name: "Ann", code: await hostOn(bob, { name: "Bob", world }) });
  assert.deepEqual(await ann.evaluate(() => [window.room.mine("Walker").id, window.room.mine("Walker").x > 20]), [id, true]);
  assert.equal(await ann.evaluate(() => window.room.save().catch((error) => error.code)), "not_host");
  assertNoProblems(ann, bob);
});

test("what cannot be hosted is refused by name, and rules that panic pass the room on", async (t) => {
  const { page } = await site(t);
  const [ann, bob] = [await page(), await page()];
  const refusal = (options) => ann.evaluate((options) => window.host(options).catch((error) => error.code), options);
  assert.equal(await refusal({ rules: null }), "needs_rules");
  assert.equal(await refusal({ world: "{}" }), "bad_world");
  assert.equal(await refusal({ inputDelayMs: -1 }), "out_of_range");
  assert.equal(await refusal({ netcode: "lockstep" }), "unsuitable");
  assert.equal(await refusal({ code: "BCDFGHJK" }), "malformed");

  await joinOn(bob, { code: await hostOn(ann) });
  await bob.evaluate(() => window.room.chat("here"));
  const failure = await ann.evaluate(() => window.room.send({ type: "Sabotage", word: "please" }).catch((error) => error.message));
  assert.match(failure, /the hosted room failed: .*sabotage/s);
  await bob.waitForFunction(() => window.room.path === "local" && window.room.status === "joined");
});

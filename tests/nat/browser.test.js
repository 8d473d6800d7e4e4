// Pages behind real NATs, with Chromium's own WebRTC.

import assert from "node:assert/strict";
import { test } from "node:test";

import { shows, snap } from "../pages.js";
import { SERVER, home } from "./network.js";
import { assertAllHeard, assertMeshed, browse, native, paged, serveAll, traffic, until } from "./players.js";

for (const [name, asHost, asGuest] of [
  ["a browser hosts a native guest", paged, native],
  ["a native player hosts a browser", native, paged],
  ["a browser hosts a browser", paged, paged],
]) {
  test(`${name}: directly, by the relay once that is cut, and the other way about once the host is gone`, async (t) => {
    const url = await serveAll(t);
    const host = await asHost(t, home("ordinary"), url);
    const guest = await asGuest(t, home("ordinary"), url, { code: host.code });
    await guest.order("talk");
    await until(guest, ({ path }) => path === "direct");
    const [direct, relayed] = await traffic(guest, host.home.address, SERVER);
    assert.ok(direct >= 55 && relayed < 40, `${direct} packets from the host, ${relayed} from the server`);
    guest.home.cut(host.home.address);
    await until(guest, ({ path }) => path === "relay");
    await assertAllHeard(guest, host);

    await host.kill();
    const { tick } = await until(guest, ({ migrations, status }) => migrations === 1 && status === "joined");
    const { path, code } = await until(guest, (state) => state.tick > tick + 10);
    assert.deepEqual([path, code], ["local", host.code]);
  });
}

test("two pages and a native player exchange lockstep inputs directly", async (t) => {
  const url = await serveAll(t);
  const host = await paged(t, home("ordinary"), url, { game: "orbits" });
  const join = (as) => as(t, home("ordinary"), url, { game: "orbits", code: host.code });
  await assertMeshed(t, [host, await join(paged), await join(native)]);
});

test("the arena's Host button opens a room that a friend joins by its code, and takes over", async (t) => {
  const url = await serveAll(t, "tickwire");
  const [ann, bob] = [await browse(t, home("ordinary"), url), await browse(t, home("ordinary"), url)];
  await ann.fill("#name", "Ann");
  await ann.click("#host");
  await shows(ann, "#path", "hosting");
  const code = await ann.textContent("#room-code");
  await shows(bob, "#rooms li", "hosted");
  await bob.fill("#name", "Bob");
  await bob.fill("#code", code.toLowerCase());
  await snap(bob, "host-menu");
  await bob.press("#code", "Enter");
  await shows(bob, "#path", "direct");
  await ann.click("#add-bot");
  await shows(bob, "#board li", "Bot");
  await snap(bob, "hosted");
  await ann.click("#leave");
  await shows(bob, "#path", "hosting");
  await bob.click("#start");
  await shows(bob, "#clock", "Round 1");
  assert.equal(await bob.textContent("#room-code"), code);
});

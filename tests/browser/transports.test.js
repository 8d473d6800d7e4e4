// WebTransport and its fallback, zones and the battle, in the browser.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { test } from "node:test";

import { assertNoProblems, open, serve } from "./support.js";

const limit = { timeout: 60_000 };

/** A page of the fixture's server, with the client in `window.tickwire`. */
async function blankPage(t, flags = []) {
  const server = await serve(t, "tickwire-fixture", { flags });
  const page = await open(t, `${server.url}/healthz`);
  await page.evaluate(async () => void (window.tickwire = await import("/tickwire/tickwire.js")));
  return page;
}

test("a page plays over WebTransport with no set-up, and large messages cross it", limit, async (t) => {
  const page = await blankPage(t);
  const seen = await page.evaluate(async () => {
    const [room, other] = await Promise.all(
      ["webtransport", "websocket"].map((transport) => window.tickwire.join("workshop", { transport, room: "one" })),
    );
    const sample = { ...room.state.sample, text: "汉".repeat(21_000) };
    const answer = await room.send({ type: "Keep", sample });
    const lobby = (members) => new Promise((resolve) => other.on("lobby", (l) => l.members.length === members && resolve()));
    room.leave();
    await lobby(1);
    return [room.transport, other.transport, answer.sample.text === sample.text];
  });
  assert.deepEqual(seen, ["webtransport", "websocket", true]);
});

test("where UDP is blocked a page falls back to a WebSocket, after trying", limit, async (t) => {
  const [page, hole] = [await blankPage(t), createSocket("udp4")];
  t.after(() => hole.close());
  await once(hole.bind(0, "127.0.0.1"), "listening");
  await page.route("**/tickwire/transport", async (route) => {
    const offer = await (await route.fetch()).json();
    await route.fulfill({ json: { ...offer, port: hole.address().port } });
  });
  const tried = once(hole, "message");
  assert.equal(await page.evaluate(async () => (await window.tickwire.join("workshop")).transport), "websocket");
  await tried;
});

test("a transport that is asked for and cannot be had is named", limit, async (t) => {
  const page = await blankPage(t, ["--no-webtransport"]);
  const refusal = (transport) =>
    page.evaluate((transport) => window.tickwire.join("workshop", { transport }).catch((e) => e.message), transport);
  assert.match(await refusal("webtransport"), /^cannot reach .* by webtransport/);
  assert.equal(await refusal("udp"), 'transport is "webtransport" or "websocket", not "udp"');
});

test("a page follows its player from zone to zone", limit, async (t) => {
  const page = await blankPage(t);
  const story = await page.evaluate(async () => {
    const [, room] = [await window.tickwire.join("realm"), await window.tickwire.join("realm")];
    const story = [];
    room.on("despawn", () => story.push("despawn"));
    for (const zone of ["cave", "town"]) {
      const arrival = new Promise((resolve) => room.on("zone", resolve));
      room.send({ type: "Go", zone });
      story.push(await arrival, room.lobby.zone, room.player, room.mine("Pilgrim").crossings, room.entities.size);
    }
    return story;
  });
  assert.deepEqual(story, ["despawn", "despawn", "cave", "cave", 1, 1, 1, "despawn", "town", "town", 3, 2, 2]);
});

test("the battle is a mode of the arena's page, and its army follows the player", limit, async (t) => {
  const page = await open(t, (await serve(t, "tickwire")).url);
  await page.check("#battle");
  await page.click("#play button");
  await page.waitForFunction(() => window.room?.all("Soldier").length === 2000 && room.stats.delay === 75);
  await page.keyboard.down("KeyW");
  await page.waitForFunction(() => {
    const army = room.all("Soldier").filter(({ side }) => side === room.mine("Captain").side);
    return army.reduce((sum, { position }) => sum + position.y, 0) / army.length < 300;
  });
  assert.match(await page.textContent("#clock"), /^West \d+ · \d+ East$/);
  assertNoProblems(page);
});

test("a click shoots where it points", limit, async (t) => {
  const page = await open(t, (await serve(t, "tickwire")).url);
  await page.click("#play button");
  await page.waitForFunction(() => window.room?.mine("Hero") && room.stats.updates > 10);
  const { x, y, width, height } = await page.locator("#canvas").boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  const { position, aim } = await (await page.waitForFunction(() => room.mine("Hero").reload && room.mine("Hero"))).jsonValue();
  assert.ok(Math.cos(aim - Math.atan2(375 - position.y, 600 - position.x)) > 0.99);
  assertNoProblems(page);
});

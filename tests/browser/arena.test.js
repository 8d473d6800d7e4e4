// The arena's page against the `tickwire` binary, with a round trip of 100 ms.

import assert from "node:assert/strict";
import { test } from "node:test";

import { slowNetwork } from "./network.js";
import { assertNoProblems, open, serve } from "./support.js";

/** The proxy that delays packets carries no UDP. */
const TCP_ONLY = { flags: ["--no-webtransport"] };

async function arrive(t, server, name, options) {
  const network = await slowNetwork(t, server.port, 100);
  const page = Object.assign(await open(t, network.url, options), { network });
  await page.fill("#name", name);
  return page;
}

const seesHeroes = (page, count) => page.waitForFunction((count) => window.room?.all("Hero").length === count, count);

async function twoPlayers(t, names = ["Ann", "Bob"]) {
  const [server, pages] = [await serve(t, "tickwire", TCP_ONLY), []];
  for (const name of names) {
    pages.push(await arrive(t, server, name));
    await pages.at(-1).click("#play button");
    await Promise.all(pages.map((page) => seesHeroes(page, pages.length)));
  }
  return pages;
}

/** A hero spawns clear of walls, so it can go some way in any direction. */
const ownHero = (page) => page.evaluate(() => room.mine("Hero"));

test("two players see each other move, and one who leaves disappears", async (t) => {
  const [ann, bob] = await twoPlayers(t);
  const { id, position } = await ownHero(ann);
  await ann.keyboard.down("KeyD");
  await bob.waitForFunction(([id, x]) => room.entities.get(id).position.x > x + 15, [id, position.x]);
  await ann.waitForFunction(() => room.stats.roundTrip >= 100);
  assert.match(await ann.textContent("#round-trip"), /^\d+ ms$/);

  await ann.click("#leave");
  await seesHeroes(bob, 1);
  await ann.waitForSelector("#menu");
  await ann.click("#play button");
  await seesHeroes(bob, 2);
  await ann.close();
  await seesHeroes(bob, 1);
  assertNoProblems(ann, bob);
});

/** Presses a key just after a drawn frame, and counts the frames until the avatar has moved. */
function framesUntilMoved(page, code) {
  return page.evaluate(async (code) => {
    const frame = () => new Promise(requestAnimationFrame);
    const place = () => JSON.stringify(room.mine("Hero").position);
    for (let still = 0, last; still < 20; last = place(), await frame()) still = last === place() ? still + 1 : 0;
    const [start, began] = [place(), performance.now()];
    dispatchEvent(new KeyboardEvent("keydown", { code }));
    let frames = 0;
    for (; place() === start; frames++) await frame();
    dispatchEvent(new KeyboardEvent("keyup", { code }));
    return { frames, milliseconds: performance.now() - began };
  }, code);
}

test("one's own avatar moves on the next drawn frame, unless prediction is off", async (t) => {
  const [ann] = await twoPlayers(t, ["Ann"]);
  for (const code of ["KeyD", "KeyA", "KeyW", "KeyS"]) assert.equal((await framesUntilMoved(ann, code)).frames, 1);
  await ann.uncheck("#prediction");
  assert.ok((await framesUntilMoved(ann, "KeyD")).milliseconds >= 100);
  assertNoProblems(ann);
});

test("an impossible input moves nothing, whether or not it gets past the client", async (t) => {
  const [ann, bob] = await twoPlayers(t);
  const { id, position } = await ownHero(ann);
  const refusal = await ann.evaluate(() => {
    try {
      room.setInput({ direction: { x: 50, y: 0 } });
    } catch ({ code }) {
      return code;
    }
  });
  assert.equal(refusal, "out_of_range");
  await ann.evaluate(() => room.chat("after the input"));
  await bob.waitForSelector("#lines li");
  assert.deepEqual((await ownHero(ann)).position, position);

  await bob.evaluate((id) => (window.watched = room.entities.get(id)), id);
  await ann.evaluate(() => {
    const { send } = WebSocket.prototype;
    // Input 1000, running at 50 times the allowed speed.
    WebSocket.prototype.send = function () {
      send.call(this, new Uint8Array([0, 232, 3, 6, 0x80, 0x32, 0, 0, 0, 0, 0]));
    };
  });
  await ann.waitForSelector("#menu-problem:has-text('outside its declared range')");
  await seesHeroes(bob, 1);
  assert.deepEqual(await bob.evaluate(() => window.watched.position), position);
  assertNoProblems(ann, bob);
});

test("friends meet by code, get ready and play, with a spectator", async (t) => {
  const server = await serve(t, "tickwire", TCP_ONLY);
  const [ann, bob, wes] = [await arrive(t, server, "Ann"), await arrive(t, server, "Bob"), await arrive(t, server, "Wes")];
  await ann.fill("#room-name", "Den");
  await ann.click("#by-name button");
  const code = await ann.textContent("#room-code:not(:empty)");
  await bob.fill("#code", "nope");
  await bob.click("#by-code button");
  await bob.waitForSelector("#menu-problem:has-text('no room has that code')");
  await bob.fill("#code", ` ${[...code.toLowerCase()].join(" ")}`);
  await bob.click("#by-code button");
  await wes.click("#rooms li:has-text('Den') button:has-text('Watch')");
  await ann.waitForSelector("#spectators:has-text('Wes')");

  await seesHeroes(ann, 2);
  await ann.click("#start");
  await ann.waitForSelector("#problem:has-text('Bob is not ready')");
  await bob.click("#ready");
  await ann.waitForSelector("#board li:has-text('ready')");
  await ann.click("#start");
  await wes.waitForSelector("#clock:has-text('Round 1')");
  await bob.waitForFunction(() => room.all("Gem").length > 0);

  await ann.click("#board button[title=Kick]");
  await bob.waitForSelector("#menu-problem:has-text('the host removed you')");
  assertNoProblems(ann, bob, wes);
});

test("names and chat stay text", async (t) => {
  const [name, line] = ["<img src=x onerror=alert(1)>", "</li><script>alert(2)</script> &amp; 你好 😀"];
  const [ann, bob] = await twoPlayers(t, [name, "Bob"]);
  await ann.fill("#line", line);
  await ann.press("#line", "Enter");
  assert.equal(await bob.textContent("#lines li"), `${name} ${line}`);
  assert.equal(await bob.textContent("#board .name"), name);
  assert.equal(await bob.locator("body img, body script").count(), 0);
  assertNoProblems(ann, bob);
});

test("a player comes back to the same seat after a broken link, and after a reload", async (t) => {
  const [ann, bob] = await twoPlayers(t);
  const { owner, position } = await ownHero(ann);
  ann.network.cut();
  await seesHeroes(bob, 1);
  await ann.waitForSelector("#banner:has-text('Reconnecting')");
  ann.network.mend();
  await seesHeroes(bob, 2);
  await ann.reload();
  await seesHeroes(ann, 2);
  const hero = await ownHero(ann);
  assert.deepEqual([hero.owner, hero.position], [owner, position]);
  assertNoProblems(bob);
});

test("a finger runs and dashes", async (t) => {
  const phone = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
  const ann = await arrive(t, await serve(t, "tickwire", TCP_ONLY), "Ann", phone);
  await ann.tap("#play button");
  await seesHeroes(ann, 1);
  const { position } = await ownHero(ann);
  const screen = await ann.context().newCDPSession(ann);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const [stage, dash] = [await ann.locator("#stage").boundingBox(), await ann.locator("#dash").boundingBox()];
  const finger = { id: 0, x: stage.x + 60, y: stage.y + 60 };
  await touch("touchStart", finger);
  await touch("touchMove", { ...finger, x: finger.x + 50 });
  await ann.waitForFunction((x) => room.mine("Hero").position.x > x + 15, position.x);
  await touch("touchEnd");
  await touch("touchStart", { id: 1, x: dash.x + dash.width / 2, y: dash.y + dash.height / 2 });
  await ann.waitForFunction(() => room.mine("Hero").cooldown > 0);
  assertNoProblems(ann);
});

test("the overlay's sliders make the network worse", async (t) => {
  const [ann] = await twoPlayers(t, ["Ann"]);
  await ann.fill("#delay", "400");
  await ann.waitForFunction(() => parseInt(document.getElementById("round-trip").textContent) > 450);
  await ann.fill("#jitter", "150");
  await ann.waitForFunction(() => room.stats.delay > 120 && room.stats.bytesPerSecond > 0);
  await ann.uncheck("#interpolation");
  await ann.waitForFunction(() => room.stats.delay === 0);
  assertNoProblems(ann);
});

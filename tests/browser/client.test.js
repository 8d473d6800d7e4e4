// The web client's API, against a user's own server and rules.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNoProblems, open, serve } from "./support.js";

/** An empty page with the client in `window.tickwire`, and a way to wait in `window.until`. */
async function workshop(t) {
  const server = await serve(t, "tickwire-fixture", { flags: ["--files", "target/fixture"] });
  const page = await open(t, server.url);
  await page.evaluate(async () => {
    window.tickwire = await import("/tickwire/tickwire.js");
    window.until = async (holds) => {
      while (!holds()) await new Promise((resolve) => setTimeout(resolve, 5));
    };
  });
  return Object.assign(page, { server });
}

const BLANK = {
  ...{ small: 0, unsigned: 0, signed: 0, wide: "0", wide_signed: "0", text: "" },
  ...{ place: { x: 0, y: 0, z: 0 }, mood: "Calm", friend: null, scores: {} },
};
const limit = { timeout: 60_000 };

test("strings of every awkward length and extreme integers arrive unchanged", limit, async (t) => {
  const page = await workshop(t);
  const text = (bytes) => "汉😀".repeat(bytes / 7) + "a".repeat(bytes % 7);
  const samples = [
    ...[0, 31, 32, 127, 128, 255, 256, 65_535].map((bytes) => ({ text: text(bytes) })),
    { text: "\ufeff\0\"\\\n" },
    { small: -128, signed: -(2 ** 31), wide_signed: "-9223372036854775808" },
    { small: 127, unsigned: 2 ** 32 - 1, signed: 2 ** 31 - 1 },
    { wide: "18446744073709551615", wide_signed: "9223372036854775807" },
    { place: { x: 1.5, y: -2, z: 1024 }, mood: "Cross", friend: 3, scores: { 7: [true, false], 255: [] } },
  ].map((fields) => ({ ...BLANK, ...fields }));
  for (const rules of [undefined, "rules.wasm"]) {
    const seen = await page.evaluate(
      async ([samples, rules]) => {
        const [room, seen] = [await window.tickwire.join("workshop", { rules, create: true }), []];
        let heard;
        room.on("event", (event) => (heard = event.sample));
        for (const sample of samples) {
          const answer = await room.send({ type: "Keep", sample });
          seen.push([answer.sample, heard, room.state.sample]);
        }
        return seen;
      },
      [samples, rules],
    );
    assert.deepEqual(seen, samples.map((sample) => [sample, sample, sample]));
  }
  assertNoProblems(page);
});

test("the stock client joins any game unpredicted, and a built module predicts it", limit, async (t) => {
  const page = await workshop(t);
  const outcomes = await page.evaluate(async () => {
    const outcomes = [];
    for (const rules of [undefined, "rules.wasm"]) {
      const room = await window.tickwire.join("workshop", { rules });
      room.run(() => {});
      for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
      room.setInput({ push: 1 });
      await new Promise(requestAnimationFrame);
      outcomes.push([room.predicting, room.mine("Walker").x > 0]);
      await window.until(() => room.mine("Walker").x > 20);
    }
    return outcomes;
  });
  assert.deepEqual(outcomes, [[false, false], [true, true]]);
});

test("listeners hear of spawns, changes, owners, despawns and the end", limit, async (t) => {
  const page = await workshop(t);
  const heard = await page.evaluate(async () => {
    const [ann, heard] = [await window.tickwire.join("workshop"), []];
    const ofWalkers = (type, say) => ann.on(type, (e, ...rest) => e.kind === "Walker" && heard.push(say(e, ...rest)));
    ofWalkers("spawn", ({ owner, mine, secret }) => `spawn ${owner} ${mine} ${secret}`);
    ofWalkers("change", (_, field, value, old) => `change ${field} ${old} to ${value}`);
    ofWalkers("owner", ({ owner }, old) => `owner ${old} to ${owner}`);
    ofWalkers("despawn", ({ owner }) => `despawn ${owner}`);
    const bob = await window.tickwire.join("workshop");
    await ann.send({ type: "Give", entity: ann.mine("Walker").id, to: bob.player });
    bob.leave();
    await window.until(() => ann.all("Walker").length === 0);
    ann.on("close", ({ code }) => heard.push(`close ${code}`));
    await ann.send({ type: "Close", word: "please" });
    await window.until(() => heard.at(-1).startsWith("close"));
    return heard;
  });
  const story = ["spawn 1 true 7", "spawn 2 false undefined", "owner 1 to 2", "change secret 7 to null"];
  assert.deepEqual(heard, [...story, "despawn 2", "despawn 2", "close room_closed"]);
  assertNoProblems(page);
});

test("an owner-moved entity follows its owner, who is put back for speeding", limit, async (t) => {
  const page = await workshop(t);
  const putBackTo = await page.evaluate(async () => {
    const [ann, bob] = [await window.tickwire.join("workshop"), await window.tickwire.join("workshop")];
    const drone = ann.mine("Drone");
    ann.move(drone, { position: { x: 20, y: 5 } });
    await window.until(() => bob.entities.get(drone.id).position.x === 20);
    ann.move(drone, { position: { x: 900, y: 5 } });
    return new Promise((resolve) => ann.on("putBack", ({ position }) => resolve(position)));
  });
  assert.deepEqual(putBackTo, { x: 20, y: 5 });
});

test("a hidden tab keeps its seat with no animation frame and no timer", limit, async (t) => {
  const page = await workshop(t);
  const outcome = await page.evaluate(async () => {
    window.setInterval = window.requestAnimationFrame = () => 0;
    Object.defineProperty(document, "hidden", { value: true });
    const [room, statuses] = [await window.tickwire.join("workshop"), []];
    room.on("status", (status) => statuses.push(status));
    room.on("lobby", () => statuses.push("lobby"));
    room.setInput({ push: 1 });
    // Past the server's patience with a silent link.
    await window.until(() => room.stats.tick > 4 * room.tickRate);
    return [statuses, room.mine("Walker").x];
  });
  assert.deepEqual(outcome, [[], 0]);
});

test("every failure has a code and names its cause", limit, async (t) => {
  const page = await workshop(t);
  const failures = await page.evaluate(async () => {
    const { join, resume, listRooms } = window.tickwire;
    const [room, failures] = [await join("workshop"), []];
    const attempts = [
      () => join("chess"),
      () => listRooms("chess"),
      () => join("workshop", { nmae: "Ann" }),
      () => join("workshop", { code: 12345 }),
      () => room.setReady(),
      () => room.on("event"),
      () => room.move(room.mine("Drone"), { position: { x: 1 } }),
      () => join("workshop", { rules: "missing.wasm" }),
      () => join("workshop", { server: "ftp://x" }),
      () => resume("nonsense"),
      () => room.setInput({ push: NaN }),
      () => room.setInput({ psuh: 1 }),
      () => room.send({ type: "Close" }),
      () => room.send({ type: "Close", word: "now" }),
      () => room.send({ type: "Sabotage", word: "please" }),
      () => room.chat("anyone?"),
    ];
    for (const attempt of attempts) {
      await Promise.resolve().then(attempt).catch(({ code, message }) => failures.push(`${code}: ${message}`));
    }
    return failures;
  });
  const expected = [
    /^unknown_game: .*it has: .*workshop/,
    /^unknown_game: .*it has: .*workshop/,
    /^malformed: join has no option "nmae" \(it has: name, .*, rules, server, transport\)/,
    /^malformed: code must be a string, not number/,
    /^malformed: ready must be a boolean, not undefined/,
    /^malformed: a listener must be a function/,
    /^malformed: position.y: is missing/,
    /^unreachable: cannot load missing.wasm: HTTP 404/,
    /^unreachable: "ftp:\/\/x" is not a server's address/,
    /^malformed: this is not a ticket/,
    /^out_of_range: push: NaN is not finite/,
    /^malformed: there is no field `psuh` \(declared: push, trip\)/,
    /^malformed: Close.word: is missing/,
    /^refused: that is not the word/,
    /^game_failed/,
    /^not_connected/,
  ];
  assert.equal(failures.length, expected.length, failures.join("\n"));
  expected.forEach((pattern, index) => assert.match(failures[index], pattern));
});

test("a panic in the prediction closes the room, and shows in the console", limit, async (t) => {
  const page = await workshop(t);
  const [code, frames] = await page.evaluate(async () => {
    const room = await window.tickwire.join("workshop", { rules: "rules.wasm" });
    room.setInput({ trip: true });
    const { code } = await new Promise((resolve) => room.on("close", resolve));
    return [code, typeof room.stats.frames];
  });
  assert.deepEqual([code, frames, page.problems.length], ["game_failed", "number", 1]);
  assert.match(page.problems[0], /lib\.rs:\d+:\d+:\s+tripped/);
});

test("a page of another origin can load the client and play", limit, async (t) => {
  const [page, other] = [await workshop(t), await serve(t, "tickwire")];
  const seen = await page.evaluate(async (url) => {
    const { join, listRooms } = await import(`${url}/tickwire/tickwire.js`);
    const room = await join("arena", { name: "Ann" });
    return [room.all("Hero").length, (await listRooms("arena")).map(({ code }) => code === room.lobby.code)];
  }, other.url);
  assert.deepEqual(seen, [1, [true]]);
});

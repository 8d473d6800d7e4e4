// Two wasm peers here and two native ones in the fixture, in one room on a bad simulated network.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";

import { Core } from "../clients/web/src/core.js";

const rules = new WebAssembly.Module(readFileSync("target/fixture/rules.wasm"));
const TICKS = Number(process.env.TICKS ?? 25_000);

class Peer {
  notices = [];
  isJoined = false;

  constructor(core, seed) {
    Object.assign(this, { core, seed });
    core.call({ join: { game: "orbits" } }, 0);
  }

  below(end) {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.seed / 2 ** 32) * end);
  }

  /** Returns the datagrams to send. */
  frame(now, arrived) {
    for (const [time, hex] of arrived) this.core.receive(Buffer.from(hex, "hex"), time);
    if (this.isJoined && this.below(10) === 0) {
      this.core.call({ input: { turn: this.below(3) - 1, fire: this.below(3) === 0 } }, now);
      if (this.below(10) === 0) this.core.call({ send: "Scatter" }, now);
    }
    for (const notice of this.core.call({ update: { attended: true } }, now)) {
      if (["status", "close"].includes(notice.is)) this.isJoined = notice.is === "status";
      if (["event", "desync", "close"].includes(notice.is)) this.notices.push(notice);
    }
    const sent = [];
    for (let action; (action = this.core.nextAction()); ) {
      if (action.is === "open") this.core.call({ linkOpened: { datagrams: true } }, now);
      else if (action.is === "send") sent.push(Buffer.from(action.packet).toString("hex"));
    }
    return sent;
  }

  all(is) {
    return this.notices.filter((notice) => notice.is === is);
  }
}

async function play(t, mode, ticks, meddle = () => {}) {
  const native = spawn("target/debug/tickwire-fixture", ["mixed", mode, ticks], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => native.kill());
  const peers = [new Peer(await Core.load(rules), 1), new Peer(await Core.load(rules), 2)];
  let frame = 0;
  for await (const line of createInterface(native.stdout)) {
    const { now, arrived, ...result } = JSON.parse(line);
    if (!arrived) return { peers, ...result };
    meddle(frame++, peers);
    native.stdin.write(`${JSON.stringify(peers.map((peer, index) => peer.frame(now, arrived[index])))}\n`);
  }
  assert.fail("the fixture ended early");
}

function testMode(mode) {
  test(`four peers, native and wasm, agree on ${TICKS} ticks of ${mode}`, async (t) => {
    const { peers, server, hits, ends, events, desyncs, warnings } = await play(t, mode, TICKS);
    assert.equal(server.tick, TICKS);
    assert.deepEqual([...ends, ...peers.map(({ core }) => core.call("certain"))], Array(4).fill(server));
    assert.deepEqual([warnings, desyncs, peers.flatMap((peer) => peer.all("desync"))], [[], [0, 0], []]);
    assert.ok(hits > TICKS / 100);
    assert.deepEqual([...events, ...peers.map((peer) => peer.all("event").length)], Array(4).fill(hits));
    const { rollbacks, starvedUpdates, updates } = peers[0].core.call("stats");
    assert.equal(rollbacks > TICKS / 10, mode === "rollback");
    t.diagnostic(`${rollbacks} rollbacks; stood still on ${starvedUpdates} of ${updates} drawn frames`);
  });

  test(`rules that depend on their machine are named in ${mode}, on the peers that differ`, async (t) => {
    const taint = (frame, [peer]) => frame === 300 && peer.core.call({ send: "Taint" });
    const { peers, server, ends, desyncs, warnings } = await play(t, mode, 900, taint);
    const [first, second] = peers.map((peer) => peer.all("desync")[0]);
    assert.deepEqual(first, second);
    assert.match(first.message, /^tick 3[01]\d differs in Ship\.cargo of entity 1 \(Int\(32\) against Int\(64\)\)$/);
    assert.deepEqual([first.entity, first.field], [1, "Ship.cargo"]);
    assert.deepEqual(peers.map((peer) => peer.all("close")[0].reason.code), ["desync", "desync"]);
    const told = warnings.map((warning) => /reports a desync|has lost its seat/.exec(warning)?.[0]);
    assert.deepEqual(told, ["reports a desync", "reports a desync", "has lost its seat", "has lost its seat"]);
    assert.deepEqual([desyncs, ends], [[0, 0], [server, server]]);
  });
}

// Each waits for its pipe half of the time.
describe("peers", { concurrency: true }, () => ["lockstep", "rollback"].forEach(testMode));

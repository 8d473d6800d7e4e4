// Native players behind real NATs. Each machine's packet counters say which path its frames took.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { SERVER, home } from "./network.js";
import { assertAllHeard, assertMeshed, native, serveAll, traffic, until } from "./players.js";

const on = ({ prefix: [program, ...args] }, ...command) => execFileSync(program, [...args, ...command], { encoding: "utf8" });

for (const [name, hostRouters, guestRouters, path, diagnosis] of [
  ["two ordinary NATs go direct", ["ordinary"], ["ordinary"], "direct", /UDP +passes\nNAT +ordinary.*\nPath +direct/],
  ["a home NAT behind a carrier's goes direct", ["ordinary"], ["ordinary", "ordinary"], "direct", /NAT +ordinary/],
  ["symmetric NATs stay on the relay", ["symmetric"], ["symmetric"], "relay", /UDP +passes\nNAT +symmetric.*\nPath +relay/],
  ["with UDP blocked the game still plays", ["no udp"], ["no udp"], "relay", /UDP +is blocked.*\n.*\nPath +relay/],
]) {
  test(name, async (t) => {
    const url = await serveAll(t);
    const host = await native(t, home(...hostRouters), url);
    const guest = await native(t, home(...guestRouters), url, { code: host.code });
    t.diagnostic(`first frames: ${host.firstFrameMs} ms for the host, ${guest.firstFrameMs} ms for the guest`);
    assert.ok(host.firstFrameMs < 1000 && guest.firstFrameMs < 1000);
    await guest.order("talk");
    // Where a direct path cannot be had, the attempt gets three seconds.
    await until(guest, (state) => (path === "direct" ? state.path === path : state.tick > guest.tick + 90));
    const [direct, relayed] = await traffic(guest, host.home.address, SERVER);
    t.diagnostic(`in 60 ticks: ${direct} packets from the host, ${relayed} from the server`);
    assert.ok(path === "direct" ? direct >= 55 && relayed < 40 : direct === 0 && relayed >= 55);
    assert.equal((await guest.state()).path, path);
    await assertAllHeard(guest, host);
    assert.match(on(guest.home, "target/debug/tickwire", "doctor", "--url", url), diagnosis);
  });
}

test("three lockstep peers exchange inputs directly", async (t) => {
  const url = await serveAll(t);
  const host = await native(t, home("ordinary"), url, { game: "orbits" });
  const join = (...routers) => native(t, home(...routers), url, { game: "orbits", code: host.code });
  await assertMeshed(t, [host, await join("ordinary"), await join("ordinary", "ordinary")]);
});

test("a cut path costs under a second, and no message is lost or doubled", async (t) => {
  const url = await serveAll(t);
  const host = await native(t, home("ordinary"), url);
  const guest = await native(t, home("ordinary"), url, { code: host.code });
  await guest.order("talk");
  await until(guest, ({ path, sent }) => path === "direct" && sent > 10);
  guest.home.cut(host.home.address);
  await until(guest, ({ path }) => path === "relay");
  const [direct, relayed] = await traffic(guest, host.home.address, SERVER);
  assert.ok(direct === 0 && relayed >= 55);
  guest.home.mend();
  const { longestGapMs } = await until(guest, ({ path }) => path === "direct");
  t.diagnostic(`${longestGapMs} ms with no frame`);
  assert.ok(longestGapMs < 1000);
  await assertAllHeard(guest, host);
});

test("a killed host's room resumes within 5 s, and has lost at most 2", async (t) => {
  const url = await serveAll(t);
  const host = await native(t, home("ordinary"), url);
  const join = () => native(t, home("ordinary"), url, { code: host.code });
  const [heir, guest] = [await join(), await join()];
  await until(guest, ({ path, tick }) => path === "direct" && tick > 100);
  await host.kill();
  const { longestGapMs, ticksLost, code } = await until(guest, (it) => it.migrations && it.path === "direct");
  t.diagnostic(`${longestGapMs} ms with no frame, and ${ticksLost} ticks lost`);
  assert.ok(longestGapMs < 5000 && ticksLost <= 60);
  assert.deepEqual([code, (await heir.state()).path], [host.code, "local"]);
  assert.ok((await traffic(guest, heir.home.address))[0] >= 55);
});

test("a host that is cut off from the server, and let back, is a guest", async (t) => {
  const url = await serveAll(t);
  const host = await native(t, home("ordinary"), url);
  const heir = await native(t, home("ordinary"), url, { code: host.code });
  await until(heir, ({ path }) => path === "direct");
  host.home.cut(SERVER);
  await until(heir, ({ path, status }) => path === "local" && status === "joined");
  host.home.mend();
  await until(host, ({ migrations, path }) => migrations === 1 && path === "direct");
  await host.order("talk");
  await until(host, ({ sent }) => sent > 10);
  await assertAllHeard(host, heir);
});

test("coturn's STUN client gets its address", async (t) => {
  const url = await serveAll(t);
  const [{ ports }, machine] = [await (await fetch(`${url}/tickwire/stun`)).json(), home("ordinary")];
  const said = on(machine, "timeout", "10", "turnutils_stunclient", "-p", String(ports[0]), SERVER);
  assert.ok(said.includes(`reflexive addr: ${machine.address}:`), said);
});

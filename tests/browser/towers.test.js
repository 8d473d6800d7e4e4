// The tower defence's page: a run with no network, judged by the real server.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNoProblems, open, serve, shows, snap } from "./support.js";

async function clickField(page, x, y) {
  const point = await page.evaluate(([x, y]) => {
    const canvas = document.querySelector("canvas");
    return new DOMPoint(x, y).matrixTransform(canvas.getContext("2d").getTransform()).toJSON();
  }, [x, y]);
  await page.click("canvas", { position: { x: point.x, y: point.y } });
}

test("a run sends nothing, survives a reload and a dead network, and is paid once", async (t) => {
  const server = await serve(t, "tickwire");
  const page = await open(t, `${server.url}/towers/`);
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket));
  await page.click("#play");
  await shows(page, "#gold", "100");
  await clickField(page, 125, 175);
  await shows(page, "#gold", "70");
  await page.reload();
  await shows(page, "#gold", "70");

  const traffic = [];
  page.on("request", (request) => traffic.push(request.url())).on("websocket", (socket) => traffic.push(socket.url()));
  await page.context().setOffline(true);
  await clickField(page, 125, 125);
  await shows(page, "#problem", "that plot is not free");
  await clickField(page, 175, 175);
  await clickField(page, 225, 75);
  await clickField(page, 275, 175);
  await shows(page, "#problem", "the tower costs 30 gold");
  await page.waitForFunction(() => room.state.score >= 12 && room.all("Enemy").length > 0);
  await page.click("#pause");
  const tick = await page.evaluate(() => room.stats.tick);
  await snap(page, "towers");
  await shows(page, "#pause", "Go on");
  const { log, score, ...rest } = await page.evaluate(() => ({ log: room.log, score: room.state.score, tick: room.stats.tick }));
  assert.deepEqual([rest.tick, traffic, sockets.filter((socket) => !socket.isClosed())], [tick, [], []]);

  await page.click("#retire");
  await shows(page, "#play", "Submit the run");
  page.problems = page.problems.filter((problem) => !problem.includes("ERR_INTERNET_DISCONNECTED"));
  await page.context().setOffline(false);
  await page.click("#play");
  await shows(page, "#result", `The server confirms ${score} points. You earn ${score / 4} gems, and have ${score / 4}.`);
  await shows(page, "#board", `You${score}`);
  await snap(page, "towers-paid");

  const again = await page.evaluate(async (submission) => {
    const services = await (await import("/tickwire/tickwire.js")).connect();
    await services.resume(localStorage.getItem("towers.secret"));
    const code = await services.call("towers.finish", submission).catch(({ code }) => code);
    return [code, (await services.call("wallet.get")).items.gems];
  }, { log, score });
  assert.deepEqual(again, ["already_submitted", score / 4]);
  assertNoProblems(page);
});

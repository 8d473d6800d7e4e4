// Players on a map, and what the server believes of where they are.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { MOVE, command, event, lead, map, say, setSwitch, transfer, underfoot } from "./data.js";
import { openWorld } from "./support.js";

const [DOWN, LEFT, RIGHT, UP] = [2, 4, 6, 8];
const WALLED = ["#########", "#...#...#", "#...#...#", "#########"];
const OPEN = Array(3).fill("............");

/** Sends what the plugin would for a move of the engine's, and gives the refusal, whose warning it takes away. */
const claim = (game, fields) =>
  game.run((fields) => driver.forge("Place", { place: Object.assign({ map: 1, direction: 2, speed: 4, vehicle: "walk" }, fields), running: null }).then(() => "accepted", ({ code }) => /was refused/.test(driver.warnings.pop()) && code), fields);

describe("players", { concurrency: 3 }, () => {
  test("see each other walk, with their images and names, and chat in plain text", async (t) => {
    const world = await openWorld(t, { maps: [map(WALLED)] });
    const [ann, bob] = await Promise.all([world.play("Ann\\C[2]"), world.play("Bob", { engine: "MZ" })]);
    await bob.run(() => (SceneManager.hasFocus = false));
    await ann.walk(RIGHT, DOWN);
    await bob.sees("Ann\\C[2]", 2, 2);
    assert.deepEqual(await bob.run(() => driver.figures().filter(({ image }) => image)), [{ x: 2, y: 2, image: "Actor1", index: 3, label: "Ann\\C[2]" }]);
    assert.deepEqual(await ann.run(() => [$gamePlayer.steps, $gamePlayer.arrivals, Tickwire.stats.corrections, Tickwire.stats.delay]), [2, 2, 0, 75]);

    await ann.run(() => ($gameVariables.setValue(1, "\\V[2] <b>"), driver.command("Say", "I", "have", "\\V[1]")));
    await bob.until(() => driver.chat().includes("Ann\\C[2]: I have \\V[2] <b>"));
    await bob.run(() => PluginManager.commands["Tickwire:Name"]({ name: "Sir \\N[1]" }));
    await ann.sees("Sir Bob", 1, 1);
    assert.deepEqual(await ann.run(() => (driver.command("players", "3"), driver.command("Online", "4"), [$gameVariables.value(3), $gameSwitches.value(4)])), [2, true]);
    await assert.rejects(ann.run(() => driver.command("Shout")), /no plugin command "Shout"/);

    await bob.run(() => SceneManager.goto(Scene_Title));
    await ann.until(() => driver.figures().length === 1);
  });

  test("take their animations and balloons with them as they go", async (t) => {
    const world = await openWorld(t, { maps: [map(OPEN)] });
    const [ann, mv, mz] = await Promise.all([world.play("Ann"), world.play("Bob"), world.play("Cy", { engine: "MZ" })]);
    for (const game of [mv, mz]) {
      await game.sees("Ann", 1, 1);
      await game.run(() => {
        const stage = SceneManager._scene._spriteset;
        const sprite = stage._tilemap.children[driver.figures().findIndex(({ label }) => label === "Ann")];
        const animations = (Utils.RPGMAKER_NAME === "MZ" ? stage : sprite)._animationSprites;
        animations.push({ _targets: [sprite], remove() {} });
        sprite._balloonSprite = Utils.RPGMAKER_NAME === "MV";
        driver.hasEffects = () => animations.length > 0 || sprite._balloonSprite;
      });
    }
    await ann.run(() => SceneManager.goto(Scene_Title));
    await Promise.all([mv, mz].map((game) => game.until(() => !driver.hasEffects())));
  });

  test("cannot pass a wall with a modified game", async (t) => {
    const world = await openWorld(t, { maps: [map(WALLED, [event(1, 2, { list: [lead(MOVE.right, MOVE.right, MOVE.right)] })]), map(OPEN)] });
    const [ann, bob] = await Promise.all([world.play("Ann"), world.play("Bob")]);
    // Her engine and her prediction both believe that there are no walls.
    await ann.run(() => ($dataTilesets[1].flags.fill(0), driver.hold(6)));
    await ann.until(() => Tickwire.stats.corrections > 5);
    await ann.run(() => driver.hold(0));
    await ann.until(() => $gamePlayer._realX === 3);
    await bob.sees("Ann", 3, 1);

    for (const fields of [{ x: 4, y: 1 }, { x: 5, y: 1 }, { map: 2, x: 1, y: 1 }, { map: 9, x: 1, y: 1 }, { x: 3, y: 1, vehicle: "airship" }]) {
      assert.equal(await claim(ann, fields), "refused", JSON.stringify(fields));
    }
    assert.equal(await claim(ann, { x: 3, y: 1, speed: 6 }), "accepted");
    assert.equal(await ann.run(() => Tickwire.hero.speed), 4);
    await assert.rejects(ann.run(() => driver.forge("Look", { image: "Missing", imageIndex: 0 })), /has that image/);
    const entry = { place: { map: 1, x: 6, y: 1, direction: 2, speed: 4, vehicle: "walk" }, parked: [], values: [], running: null };
    // A second entry moves nobody, as the place below shows.
    await ann.run((entry) => driver.forge("Enter", entry), entry);

    await ann.run(() => $gamePlayer.reserveTransfer(2, 5, 1));
    await ann.until(() => driver.warnings.some((text) => text.includes("no event near (3, 1) of Map001 moves the player to (5, 1) of Map002")));
    await ann.settle();
    assert.deepEqual(await ann.place(), [1, 3, 1]);
  });

  test("go through a door without overrunning it, and only from near it", async (t) => {
    const door = event(9, 1, underfoot(transfer(2, 4, 2), lead(MOVE.up), transfer(1, 0, 0)));
    const world = await openWorld(t, { maps: [map(OPEN, [event(9, 2, underfoot(transfer(2, 2, 2))), door]), map(OPEN)] });
    const [ann, bob] = await Promise.all([world.play("Ann"), world.play("Bob")]);
    assert.equal(await claim(ann, { map: 2, x: 2, y: 2 }), "refused");

    await ann.run(() => $gameTemp.setDestination(1, 2));
    await bob.sees("Ann", 1, 2);
    await Promise.all([ann, bob].map((game) => game.run(() => (Input.pressed.add("shift"), driver.hold(6)))));
    await Promise.all([ann, bob].map((game) => game.until(() => $gameMap.mapId() === 2 && !driver.hold(0))));
    await ann.settle();
    assert.deepEqual(await ann.run(() => [Tickwire.hero.map, Tickwire.hero.x, $gamePlayer.steps]), [2, 2, 9]);
    // His door's commands go on in the second map, and bring him back.
    await bob.until(() => Tickwire.hero && Tickwire.hero.map === 1 && Tickwire.hero.x === 0);
    await ann.until(() => Tickwire.players.length === 1);
    assert.deepEqual([await ann.run(() => driver.warnings), await bob.run(() => driver.warnings)], [[], []]);
  });

  test("are stopped by their own events, and led by a cutscene through a wall", async (t) => {
    const scene = [say("This way."), setSwitch(1), command(117, 1)];
    // The route is at the end of a long chain of common events.
    const through = lead([MOVE.speed, 5], MOVE.throughOn, MOVE.right, MOVE.right, MOVE.right, MOVE.throughOff);
    const commons = Array.from({ length: 501 }, (_, id) => (id ? { id, list: [id < 500 ? command(117, id + 1) : through] } : null));
    const guard = event(3, 1, { trigger: 1, list: scene }, { priorityType: 0, conditions: { switch1Valid: true } });
    const world = await openWorld(t, { maps: [map(WALLED, [guard])], files: { "data/CommonEvents.json": commons } });
    const [ann, bob] = await Promise.all([world.play("Ann"), world.play("Bob")]);
    await ann.walk(RIGHT, RIGHT);
    await ann.until(() => $gameMessage.text === "This way.");
    assert.deepEqual(await ann.place(), [1, 2, 1]);
    await ann.run(() => ($gameMessage.text = ""));
    await bob.sees("Ann", 5, 1);
    await ann.settle();
    await ann.walk(DOWN);
    assert.deepEqual(await ann.run(() => [Tickwire.hero.x, Tickwire.hero.y, Tickwire.hero.speed, driver.warnings]), [5, 2, 5, []]);
  });

  test("sail a boat that an event has brought", async (t) => {
    const world = await openWorld(t, { maps: [map([".....", "..~~.", "....."], [event(1, 0, { list: [command(202, 0, 0, 1, 2, 1)] })])] });
    const [ann, bob] = await Promise.all([world.play("Ann"), world.play("Bob")]);
    const act = async (direction) => {
      await ann.walk(direction);
      await ann.run(() => driver.press("ok"));
    };
    assert.equal(await claim(ann, { x: 2, y: 1, direction: RIGHT, vehicle: "boat" }), "refused");
    await act(UP);
    await ann.until(() => $gameMap.vehicles()[0]._mapId === 1);
    await act(RIGHT);
    await bob.until(() => driver.figures().some(({ image, x }) => image === "Vehicle" && x === 2));
    await ann.walk(RIGHT);
    await act(RIGHT);
    await bob.until(() => driver.figures().some(({ image, x }) => image === "Actor1" && x === 4));
    await act(LEFT);
    await ann.until(() => Tickwire.hero.vehicle === "boat" && Tickwire.hero.x === 3);
    assert.deepEqual(await ann.run(() => driver.warnings), []);
  });

  test("move by pixel round a looping map, and scripts may move them where the map says so", async (t) => {
    const world = await openWorld(t, { maps: [map(OPEN, [], { scrollType: 2, note: "<Trusted>" })], parameters: { Movement: "pixel" } });
    const [ann, bob] = await Promise.all([world.play("Ann"), world.play("Bob")]);
    await ann.run(() => driver.hold(7));
    await bob.until(() => driver.figures().some(({ label, x, y }) => label === "Ann" && x > 10 && y === -1 / 8));
    await ann.run(() => (driver.hold(0), $gamePlayer.locate(6, 2)));
    await bob.sees("Ann", 6, 2);
  });

  test("in MZ, start an event with the action button, standing or on the move", async (t) => {
    const world = await openWorld(t, { maps: [map(OPEN, [event(1, 2, { list: [say("Hello.")] })], { scrollType: 2 })], parameters: { Movement: "pixel" } });
    const ann = await world.play("Ann", { engine: "MZ" });
    await ann.run(() => driver.press("ok"));
    await ann.until(() => $gameMessage.text === "Hello.");
    await ann.run(() => ($gameMessage.text = ""));
    await ann.run(() => driver.hold(6));
    await ann.until(() => $gamePlayer.x === 3);
    await ann.run(() => (($gamePlayer.useBoat = () => (global.actedMoving = $gamePlayer.isMoving())), driver.press("ok")));
    await ann.until(() => global.actedMoving);
  });

  test("come out of a cutscene that shares its way in with a door, though the link or the server goes", async (t) => {
    const dream = event(2, 1, underfoot(transfer(2, 5, 1), say("One."), transfer(3, 1, 1), say("Two."), transfer(2, 9, 2), say("Three."), transfer(1, 8, 2)));
    const world = await openWorld(t, { maps: [map(OPEN, [event(1, 2, underfoot(transfer(2, 5, 1))), dream]), map(OPEN), map(OPEN)] });
    const ann = await world.play("Ann");
    const reaches = (text, map) => ann.until((text, map) => $gameMessage.text === text && driver.isSettled() && Tickwire.hero.map === map, text, map);
    const readOn = () => ann.run(() => ($gameMessage.text = ""));
    await ann.walk(RIGHT);
    await reaches("One.", 2);
    await readOn();
    await reaches("Two.", 3);
    await ann.run(() => new Promise((resolve) => (Tickwire.on("status", (isOnline) => isOnline && resolve()), driver.cutLinks())));
    await ann.settle();
    await readOn();
    await reaches("Three.", 2);
    await world.stop();
    await ann.until(() => !Tickwire.isOnline);
    await world.start();
    await ann.settle();
    await readOn();
    await reaches("", 1);
    assert.deepEqual([await ann.place(), await ann.run(() => driver.warnings.filter((text) => text.includes("put the player back")))], [[1, 8, 2], []]);
  });
});

// Turns the player's keys and clicks into input, and has the engine's player follow the predicted hero.
//
// The engine still does all that a step brings: followers, damage floors, encounters and touch events.

import { DX, DY, STRAIGHT, directionOf } from "../shared/directions.js";
import { findMap } from "../shared/map.js";
import { after, around, isMapActive } from "./patch.js";

/** @import { GameMap } from "../shared/map.js" */
/** @import { Hero } from "../shared/schema.js" */
/** @import { Session } from "./session.js" */
/** @import { Leader, Whereabouts } from "./whereabouts.js" */

/** In tiles. A correction fades without ever quite ending. */
const CLOSE_ENOUGH = 1 / 512;
/** The hero does not move on each of the engine's updates when that is catching up. */
const SLIDE_FRAMES = 2;
const ACTION_BUTTON = 0;
const TOUCHES = [1, 2];
/** The most that one step takes off the count to the next encounter. */
const ENCOUNTER_STEP = 2;
const DIAGONALS = [1, 3, 7, 9];

export class Walker {
  /**
   * @param {Session} session
   * @param {Whereabouts} whereabouts
   */
  constructor(session, whereabouts) {
    this.session = session;
    this.whereabouts = whereabouts;
    /** @type {Leader} */
    this.leader = "engine";
    /** Whether the engine has yet to hear that the player has reached their cell. */
    this.owesArrival = false;
    /** By pixel, the frames for which the player still counts as moving. */
    this.sliding = 0;
    this.isPassing = false;
    this.isDashing = false;
    /** What the engine gave the player's update. MZ's `updateNonmoving` ignores the action button without it. */
    this.isSceneActive = false;
    this.acts = false;
    /** The last search for a way to a clicked cell. */
    this.search = { key: "", direction: 0 };

    const player = Game_Player.prototype;
    session.on("status", () => (this.leader = "engine"));
    around(player, "update", (_, update, isSceneActive) => {
      this.leader = whereabouts.leader();
      if (this.leader !== "server") Object.assign(this, { owesArrival: false, sliding: 0 });
      this.isSceneActive = isSceneActive;
      update();
      if ($gameMap.isEventRunning()) this.acts = false;
    });
    around(player, "moveByInput", (self, move) => (this.hero ? this.follow(self, this.hero) : this.leader === "engine" && move()));
    around(player, "updateMove", (_, move) => this.hero || move());
    around(player, "isMoving", (_, isMoving) => (this.hero && this.hero.byPixel ? this.sliding > 0 : isMoving()));
    around(player, "triggerAction", (_, act) => !this.isPassing && act());
    around(player, "isDebugThrough", (_, isThrough) => !this.hero && isThrough());
    around(player, "updateNonmoving", (self, stand, _, ...rest) => (this.hero ? this.stand(self, this.hero, (hasArrived) => stand(hasArrived, ...rest)) : stand()));
    for (const name of ["checkEventTriggerHere", "checkEventTriggerThere"]) {
      after(player, name, (_, triggers) => triggers.includes(ACTION_BUTTON) && (this.acts = true));
    }
  }

  /** The hero, while it leads. */
  get hero() {
    const { hero } = this.session;
    return this.leader === "server" && hero && findMap(hero.map) ? hero : undefined;
  }

  /** What to send on this frame. */
  input() {
    const [{ hero, acts }, player] = [this, $gamePlayer];
    this.acts = false;
    if (!hero || !isMapActive() || !this.isSceneActive) return {};
    const direction = this.wish(player, hero);
    if (!direction) return { act: acts };
    this.isDashing = !player.isInVehicle() && !$gameMap.isDashDisabled() && Boolean(player.isDashButtonPressed() || $gameTemp.isDestinationValid());
    return { direction, dash: this.isDashing, act: acts, tw_from: player.y * $gameMap.width() + player.x, tw_shut: shutWays(player, hero, direction) };
  }

  /**
   * Where the player wants to go from their cell. It is asked while they are still on the way there, so that steps join up.
   * @private
   * @param {any} player
   * @param {Hero} hero
   * @returns {number}
   */
  wish(player, hero) {
    if (!player.canMove() || SceneManager._scene.menuCalling || (this.owesArrival && mustStop(player))) return 0;
    const pressed = hero.byPixel ? Input.dir8 : player.getInputDirection();
    if (pressed > 0) $gameTemp.clearDestination();
    if (!$gameTemp.isDestinationValid()) return pressed;
    const [x, y] = [$gameTemp.destinationX(), $gameTemp.destinationY()];
    const key = [player.x, player.y, x, y].join();
    if (key !== this.search.key || !player.isMoving()) this.search = { key, direction: player.findDirectionTo(x, y) };
    return this.search.direction;
  }

  /**
   * @private
   * @param {any} player
   * @param {Hero} hero
   */
  follow(player, hero) {
    const map = /** @type {GameMap} */ (findMap(hero.map));
    const [wasX, wasY] = [player._realX, player._realY];
    if (!player.pos(hero.x, hero.y)) this.step(player, hero, map);
    const off = map.offset(hero, hero.position);
    player._realX = hero.x + (Math.abs(off.x) < CLOSE_ENOUGH ? 0 : off.x);
    player._realY = hero.y + (Math.abs(off.y) < CLOSE_ENOUGH ? 0 : off.y);
    const hasMoved = Math.abs(player._realX - wasX) + Math.abs(player._realY - wasY) > CLOSE_ENOUGH;
    this.sliding = hasMoved ? SLIDE_FRAMES : Math.max(0, this.sliding - 1);
    if (player.direction() !== hero.direction) player.setDirection(hero.direction);
    player.setMoveSpeed(hero.speed);
    if (player.isMoving()) player.resetStopCount();
    this.whereabouts.followed();

    // By pixel, a cell is reached as it is entered, and the button works on the move.
    if (hero.byPixel && (this.owesArrival || (player.isMoving() && Input.isTriggered("ok")))) player.updateNonmoving(true, this.isSceneActive);
    if (hero.isPushing && !this.owesArrival && player.canMove()) player.checkEventTriggerTouchFront(hero.direction);
  }

  /**
   * @private
   * @param {any} player
   * @param {Hero} hero
   * @param {GameMap} map
   */
  step(player, hero, map) {
    const { x, y } = map.offset(player, hero);
    if (Math.abs(x) > 1 || Math.abs(y) > 1) {
      this.owesArrival = false;
      return player.locate(hero.x, hero.y);
    }
    // A player who walks on never stands still between two cells. It is too late for the button there.
    this.isPassing = true;
    if (this.owesArrival) player.updateNonmoving(true, this.isSceneActive);
    this.isPassing = false;
    player._dashing = this.isDashing;
    player.followers().updateMove();
    player.refreshBushDepth();
    Object.assign(player, { _x: hero.x, _y: hero.y });
    player.increaseSteps();
    this.owesArrival = true;
  }

  /**
   * @private
   * @param {any} player
   * @param {Hero} hero
   * @param {(wasMoving: boolean) => void} stand the engine's own
   */
  stand(player, hero, stand) {
    const hasArrived = this.owesArrival;
    const direction = hasArrived ? 0 : this.wish(player, hero);
    // The engine would be moving by now. Standing, it would forget the cell that was clicked.
    if (direction && (direction !== hero.direction || !hero.isPushing) && !Input.isTriggered("ok")) return;
    this.owesArrival = false;
    player.refreshBushDepth();
    stand(hasArrived);
  }
}

/**
 * Whether something may happen on the cell that the player is stepping into, so that they must not walk straight on.
 * @param {any} player
 */
function mustStop(player) {
  const isAmbushed = player._encounterCount <= ENCOUNTER_STEP && $gameMap.encounterList().length > 0 && player.canEncounter();
  return isAmbushed || $gameMap.eventsXy(player.x, player.y).some((/** @type {any} */ event) => event.isTriggerIn(TOUCHES) && !event.isNormalPriority());
}

/**
 * The ways out of the player's cell that their own engine finds blocked, as by an event that is not shared.
 * @param {any} player
 * @param {Hero} hero
 * @param {number} direction
 */
function shutWays(player, hero, direction) {
  /** @param {number} way */
  const isShut = (way) => {
    if (STRAIGHT.includes(way)) return !player.canPass(player.x, player.y, way);
    return !player.isThrough() && player.isCollidedWithCharacters($gameMap.roundX(player.x + DX[way]), $gameMap.roundY(player.y + DY[way]));
  };
  const parts = [directionOf(DX[direction], 0), directionOf(0, DY[direction])].filter(Boolean);
  return [...parts, ...(hero.byPixel ? DIAGONALS : [])].filter(isShut).reduce((bits, way) => bits | (1 << way), 0);
}

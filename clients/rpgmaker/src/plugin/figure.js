// One entity on the map: a character and a sprite of the engine's, so that other plugins can treat it as any other.
//
// Hundreds may be on the screen. So the engine updates a whole sprite only when its look changes, and on other frames
// it is just moved.

import { STRAIGHT, facing } from "../shared/directions.js";
import { isMZ } from "./patch.js";

/** @import { Look } from "../shared/looks.js" */
/** @import { Entity } from "./seat.js" */

/** In pixels. */
const LABEL = { width: 192, height: 24, size: 16 };
const GAUGE = { width: 32, height: 4 };
/** Frames for which a figure still walks after it last moved, so that a late packet does not break its stride. */
const GRACE = 4;
const STANDING = 1;
const PATTERNS = 4;

/** @type {any} */
let gaugeBitmap;

export class Figure {
  /** @param {Entity} entity */
  constructor(entity) {
    this.entity = entity;
    this.character = new Game_Character();
    this.character.isMoving = () => this.stillFor < GRACE;
    this.character.setPosition(entity.position.x, entity.position.y);
    this.x = entity.position.x;
    this.y = entity.position.y;
    this.stillFor = GRACE;
    /** Frames until its next footfall. */
    this.footfall = 0;
    /** Pixels from its feet to the foot of its cell. */
    this.lift = 0;
    /** @type {Look | undefined} Until the entity changes. */
    this.look = undefined;
    /** @type {any} */
    this.sprite = undefined;
    /** @type {any} The sprite's position, which is slow to reach through the sprite. */
    this.point = undefined;
    /** @type {any} */
    this.label = undefined;
    /** @type {any} */
    this.gauge = undefined;
    this.text = "";
    this.isShown = false;
    this.isStale = true;
    /** Whether other code may act on its character, as with a balloon, a zoom or an animation. */
    this.isLent = entity.kind === "Hero";
  }

  makeSprite() {
    this.sprite = new Sprite_Character(this.character);
    // The tilemap passes over a child that has none.
    this.sprite.update = null;
    // MZ hides a sprite with no image, and its label and gauge with it.
    this.sprite.isEmptyCharacter = () => false;
    this.point = this.sprite.position;
    this.isStale = true;
  }

  /**
   * @param {number} x in tiles
   * @param {number} y
   * @param {number} screenX
   * @param {number} screenY
   */
  draw(x, y, screenX, screenY) {
    const dx = x - this.x;
    const dy = y - this.y;
    this.x = x;
    this.y = y;
    this.stillFor = dx || dy ? 0 : this.stillFor + 1;
    const strides = this.stillFor < GRACE ? --this.footfall <= 0 : this.stillFor === GRACE;
    if (strides) this.stride(dx, dy);
    if (this.isStale || this.isLent) return this.refresh();
    if (strides) this.sprite.updateFrame();
    this.point.set(screenX, screenY - this.lift);
  }

  /** @param {Look} look */
  dress(look) {
    const { image = "", index = 0, label = "", gauge = 1 } = (this.look = look);
    const { character } = this;
    const { direction } = this.entity;
    this.isStale = true;
    if (STRAIGHT.includes(direction)) character.setDirection(direction);
    if (image !== character.characterName() || index !== character.characterIndex()) character.setImage(image, index);
    character.setPriorityType(this.entity.vehicle === "airship" ? 2 : 1);
    if (label !== this.text) {
      this.text = label;
      this.label = this.label || this.attach(new Bitmap(LABEL.width, LABEL.height), 0.5);
      const { bitmap } = this.label;
      bitmap.clear();
      bitmap.fontSize = LABEL.size;
      // Unlike a window, a bitmap reads no escape codes, so a name such as \C[2] stays text.
      bitmap.drawText(label, 0, 0, LABEL.width, LABEL.height, "center");
    }
    if (gauge < 1 && !this.gauge) {
      if (!gaugeBitmap) (gaugeBitmap = new Bitmap(GAUGE.width, GAUGE.height)).fillAll("#7ce860");
      this.gauge = this.attach(gaugeBitmap, 0);
      this.gauge.x = -GAUGE.width / 2;
    }
    if (!this.gauge) return;
    this.gauge.visible = gauge < 1;
    this.gauge.setFrame(0, 0, Math.ceil(GAUGE.width * Math.max(0, Math.min(1, gauge))), GAUGE.height);
  }

  /**
   * Off the map, its animations would throw in MZ, and in MV they and its balloon would stay for good.
   * @param {any} stage
   */
  endEffects(stage) {
    const { sprite } = this;
    if (isMZ()) {
      for (const animation of stage._animationSprites.slice()) if (animation._targets.includes(sprite)) stage.removeAnimation(animation);
    } else {
      sprite.endBalloon();
      for (const animation of sprite._animationSprites.splice(0)) animation.remove();
    }
  }

  /** Lets go of its sprites. */
  strip() {
    const { sprite, label } = this;
    if (sprite && sprite.parent) sprite.parent.removeChild(sprite);
    if (label && isMZ()) label.bitmap.destroy();
    Object.assign(this, { sprite: undefined, label: undefined, gauge: undefined, look: undefined, text: "", isShown: false });
  }

  /**
   * Takes the next picture of its walk, or stands.
   * @private
   * @param {number} dx
   * @param {number} dy
   */
  stride(dx, dy) {
    const { character, entity } = this;
    character._pattern = this.stillFor < GRACE ? (character._pattern + 1) % PATTERNS : STANDING;
    // The engine's own rhythm for that speed. A crowd that set off together drifts apart, which spreads the work over the frames.
    const speed = Math.max(1, Math.min(6, entity.pace || Math.log2(256 * Math.hypot(dx, dy))));
    this.footfall = Math.round(2 * (9 - speed)) + (entity.id % 3) - 1;
    if (!entity.direction) character._direction = facing(dx, dy) || character._direction;
    character.setPosition(this.x, this.y);
    const depth = character.isOnBush() && entity.vehicle !== "airship" ? $gameMap.tileHeight() / 4 : 0;
    if (depth !== character._bushDepth) this.isStale = true;
    character._bushDepth = depth;
  }

  /**
   * Has the engine bring the whole sprite up to date.
   * @private
   */
  refresh() {
    const { character, sprite } = this;
    // The engine takes in a new depth after it has cut the picture, so that needs a second update.
    const isSinking = sprite._bushDepth !== character._bushDepth;
    character.setPosition(this.x, this.y);
    Sprite_Character.prototype.update.call(sprite);
    this.isStale = isSinking || !sprite.bitmap.isReady();
    this.lift = character.shiftY();
    const top = -Math.max(sprite.height, $gameMap.tileHeight());
    if (this.gauge) this.gauge.y = top;
    if (this.label) this.label.y = top - GAUGE.height;
  }

  /**
   * @private
   * @param {any} bitmap
   * @param {number} anchor
   */
  attach(bitmap, anchor) {
    const child = new Sprite(bitmap);
    child.anchor.x = anchor;
    child.anchor.y = 1;
    this.sprite.addChild(child);
    return child;
  }
}

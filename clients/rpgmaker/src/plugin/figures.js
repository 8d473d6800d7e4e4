// Draws other players, and the kinds that a project's rules give a look. None of it is kept on an object that is saved.

import { findMap } from "../shared/map.js";
import { Figure } from "./figure.js";
import { after, around } from "./patch.js";

/** @import { Look, Looks } from "../shared/looks.js" */
/** @import { Entity } from "./seat.js" */
/** @import { Session } from "./session.js" */

/** A figure this many tiles off the screen has no sprite. Below, it can be tall enough to reach in from further. */
const MARGIN = { side: 2, below: 3 };

/**
 * @param {Session} session
 * @param {Looks} looks
 * @param {boolean} showsNames
 * @returns {(entity: Entity) => any} gives an entity's character
 */
export function drawFigures(session, looks, showsNames) {
  /** @type {Map<number, Figure>} */
  const figures = new Map();
  /** @type {any} The spriteset that their sprites are in. */
  let stage;
  let isHidden = false;

  /** @type {(entity: Entity) => Look} */
  function lookOf(entity) {
    const own = looks[entity.kind] ? looks[entity.kind](entity) : {};
    if (entity.kind !== "Hero") return own;
    const member = showsNames && entity.image !== "" && session.members.find(({ id }) => id === entity.owner);
    const look = Object.assign({ image: entity.image, index: entity.imageIndex, label: member ? member.name : "" }, own);
    // The engine draws this player itself.
    return session.isMine(entity) ? Object.assign(look, { image: "" }) : look;
  }

  /** @type {(figure: Figure, isShown: boolean) => void} */
  function show(figure, isShown) {
    if (isShown === figure.isShown) return;
    figure.isShown = isShown;
    if (isShown) {
      if (!figure.sprite) figure.makeSprite();
      stage._characterSprites.push(figure.sprite);
      stage._tilemap.addChild(figure.sprite);
    } else {
      figure.endEffects(stage);
      stage._characterSprites.splice(stage._characterSprites.indexOf(figure.sprite), 1);
      stage._tilemap.removeChild(figure.sprite);
    }
  }

  session.on("spawn", (entity) => (entity.kind === "Hero" || looks[entity.kind]) && figures.set(entity.id, new Figure(entity)));
  session.on("change", ({ id }) => figures.has(id) && (/** @type {Figure} */ (figures.get(id)).look = undefined));
  session.on("lobby", () => figures.forEach((figure) => (figure.look = undefined)));
  session.on("despawn", ({ id }) => {
    const figure = figures.get(id);
    if (!figure) return;
    if (stage) show(figure, false);
    figure.strip();
    figures.delete(id);
  });

  after(Spriteset_Map.prototype, "createCharacters", (spriteset) => ([stage, isHidden] = [spriteset, false]));
  after(Spriteset_Map.prototype, "hideCharacters", () => (isHidden = true));
  // MZ destroys a scene's sprites after this.
  after(Scene_Map.prototype, "terminate", () => {
    figures.forEach((figure) => figure.strip());
    stage = undefined;
  });
  around(Spriteset_Map.prototype, "update", (spriteset, update) => {
    if (spriteset === stage) drawAll();
    update();
  });

  function drawAll() {
    const isHere = !isHidden && session.isOnline && session.seat !== undefined && findMap(session.seat.state.map) !== undefined;
    const [map, hero] = [$gameMap, session.hero];
    const [width, height] = [map.tileWidth(), map.tileHeight()];
    const [right, bottom] = [map.screenTileX() - 1 + MARGIN.side, map.screenTileY() + MARGIN.below];
    figures.forEach((figure) => {
      const { entity } = figure;
      const x = entity === hero ? $gamePlayer._realX : entity.position.x;
      const y = entity === hero ? $gamePlayer._realY : entity.position.y;
      const column = map.adjustX(x);
      const row = map.adjustY(y);
      show(figure, isHere && column > -MARGIN.side && column < right && row > -MARGIN.side && row < bottom);
      if (!figure.isShown) return;
      if (!figure.look) figure.dress(lookOf(entity));
      figure.draw(x, y, Math.round((column + 0.5) * width), Math.round((row + 1) * height));
    });
  }

  return (entity) => {
    if (session.isMine(entity)) return $gamePlayer;
    if (entity.kind === "Npc") return $gameMap.event(entity.event);
    const figure = figures.get(entity.id);
    return figure && Object.assign(figure, { isLent: true }).character;
  };
}

// What differs between the two games that this page plays.

import { createBattlePainter } from "./battle.js";
import { nameOf } from "./dom.js";
import { createPainter } from "./draw.js";

/** @import { Room } from "/tickwire/tickwire.js" */
/** @typedef {{ colour: number, player: number | null, score: number, wins: number }} Contestant */

/**
 * @typedef {object} Mode
 * @property {(room: Room) => (time: number) => void} createPainter
 * @property {true | number} delay how far behind others are drawn
 * @property {(room: Room) => Contestant[]} board
 * @property {(room: Room) => string} clock
 * @property {(room: Room, board: Contestant[]) => string} banner given the board, best first
 */

/** @type {Mode} */
const ARENA = {
  createPainter,
  delay: true,
  board: (room) => [...room.state.board],
  clock({ state: { phase, round, seconds } }) {
    if (phase === "WarmUp") return "Warm-up";
    return `Round ${round} · ${phase === "Round" ? `0:${String(seconds).padStart(2, "0")}` : "over"}`;
  },
  banner(room, board) {
    if (room.state.phase !== "Break" || !board[0]?.score) return "";
    const winners = board.filter(({ score }) => score === board[0].score).map((line) => nameOf(room, line));
    return `Round ${room.state.round} goes to ${winners.join(" and ")}`;
  },
};

/** @type {Mode} */
const BATTLE = {
  createPainter: createBattlePainter,
  delay: 75,
  board: (room) =>
    room.all("Captain").map(({ side, owner }) => ({ colour: side, player: owner, score: room.state.scores[side], wins: 0 })),
  clock: ({ state }) => `West ${state.scores[0]} · ${state.scores[1]} East`,
  banner: () => "",
};

/** @param {Room} room */
export const modeOf = (room) => (room.state.kind === "Battle" ? BATTLE : ARENA);

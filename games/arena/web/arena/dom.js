// Small helpers for the page. Text only ever goes in as text, never as HTML.

export const COLOURS = ["#38e1ff", "#ff5c8a", "#9dff5c", "#ffb13c", "#b78cff", "#ff7a59", "#5cffc9", "#f4f16a"];

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (element(id));

/**
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string | false)[]} children
 */
export function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== false));
  return node;
}

/**
 * @param {string} id
 * @param {() => void} submit
 */
export function onSubmit(id, submit) {
  element(id).onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
}

/**
 * The name of a line of the scoreboard.
 * @param {import("/tickwire/tickwire.js").Room} room
 * @param {{ player: number | null, colour: number }} contestant
 */
export function nameOf(room, { player, colour }) {
  if (player === null) return `Bot ${colour + 1}`;
  return room.lobby.members.find((member) => member.id === player)?.name ?? "";
}

/**
 * A slider's value, which this also shows beside it.
 * @param {string} id
 * @param {string} unit
 */
export function slider(id, unit) {
  const { valueAsNumber, nextElementSibling } = field(id);
  if (nextElementSibling) nextElementSibling.textContent = `${valueAsNumber} ${unit}`;
  return valueAsNumber;
}

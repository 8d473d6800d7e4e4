const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @param {import("/tickwire/tickwire.js").Room} room */
export function draw(room) {
  pen.clearRect(0, 0, canvas.width, canvas.height);
  for (const { position, mine } of room.all("Runner")) {
    pen.fillStyle = mine ? "red" : "blue";
    pen.fillRect(position.x, position.y, 20, 20);
  }
}

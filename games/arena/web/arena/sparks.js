// Short-lived effects. They exist only in this page.

const LIFE = 600;

/** @typedef {{ x: number, y: number, colour: string, label: string, born?: number }} Burst */

export class Sparks {
  /** @type {Burst[]} */
  #bursts = [];

  /**
   * @param {{ x: number, y: number }} at
   * @param {string} colour
   * @param {string} label
   */
  add({ x, y }, colour, label) {
    // A hidden tab gets events but draws nothing.
    this.#bursts = [...this.#bursts.slice(-20), { x, y, colour, label }];
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} time
   */
  draw(pen, time) {
    this.#bursts = this.#bursts.filter((burst) => time - (burst.born ??= time) < LIFE);
    for (const { x, y, colour, label, born = time } of this.#bursts) {
      const age = (time - born) / LIFE;
      const reach = 14 + 46 * (1 - (1 - age) ** 3);
      pen.globalAlpha = 1 - age;
      pen.fillStyle = colour;
      for (let ray = 0; ray < 10; ray++) {
        const angle = x + (ray * Math.PI) / 5;
        pen.fillRect(x + Math.cos(angle) * reach - 2, y + Math.sin(angle) * reach - 2, 4, 4);
      }
      pen.font = "bold 20px system-ui, sans-serif";
      pen.fillText(label, x, y - 44 - 24 * age);
    }
    pen.globalAlpha = 1;
  }
}

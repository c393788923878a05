// Keeps the second tap of a double tap from making the other player's move as well.

/** A tap is the second of a pair if it comes within so many milliseconds and pixels of the first. */
const DOUBLE = { time: 450, distance: 16 };

export class DoubleTaps {
  /** @type {MouseEvent | undefined} */
  #latest;
  /** The tap that made the last move. @type {MouseEvent | undefined} */
  #moving;

  /** @param {HTMLElement} area */
  constructor(area) {
    area.addEventListener("click", (event) => this.#check(event), { capture: true });
  }

  /** Says that the latest tap has made a move. */
  moved() {
    this.#moving = this.#latest;
  }

  /** @param {MouseEvent} event */
  #check(event) {
    const first = this.#moving;
    // A click that a key makes has no count, and no place.
    this.#latest = event.detail > 0 ? event : undefined;
    if (!first || !this.#latest || event.timeStamp - first.timeStamp > DOUBLE.time) return;
    const distance = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY);
    if (distance <= DOUBLE.distance) event.stopPropagation();
  }
}

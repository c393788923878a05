// Makes quick clicks do what they seem to, on a page that is redrawn under them.

/** A tap is the second of a pair if it comes within so many milliseconds and pixels of the first. */
const DOUBLE = { time: 450, distance: 16 };

/** Keeps the second tap of a double tap from making the other player's move as well. */
export class DoubleTaps {
  /** The latest tap, unless a key has been pressed since. @type {MouseEvent | undefined} */
  #latest;
  #hasMoved = false;

  /** @param {HTMLElement} area */
  constructor(area) {
    area.addEventListener("click", (event) => this.#check(event), { capture: true });
    area.addEventListener("keydown", () => (this.#latest = undefined), { capture: true });
  }

  /** Says that the latest tap has made a move. */
  moved() {
    this.#hasMoved = true;
  }

  /** @param {MouseEvent} event */
  #check(event) {
    // A click that a key makes has no count, and no place.
    const tap = event.detail > 0 ? event : undefined;
    if (this.#hasMoved && this.#latest && tap && arePair(this.#latest, tap)) return tap.stopPropagation();
    this.#latest = tap;
    this.#hasMoved = false;
  }
}

/**
 * @param {MouseEvent} first
 * @param {MouseEvent} second
 */
function arePair(first, second) {
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp <= DOUBLE.time && distance <= DOUBLE.distance;
}

/**
 * A browser makes no click on a button or a spot that was replaced while it was pressed, so its successor is given one.
 * A finger needs no help: its mouse events all come together, after it is lifted.
 * @param {HTMLElement} area
 */
export function keepClicks(area) {
  const controlOf = (/** @type {Event} */ { target }) =>
    target instanceof Element ? target.closest("[data-key], [data-spot]") : null;
  const nameOf = (/** @type {Element} */ control) =>
    control.getAttribute("data-key") ?? control.getAttribute("data-spot");
  /** @type {Element | null} */
  let pressed = null;
  let hasClicked = false;
  area.addEventListener("mousedown", (event) => {
    pressed = event.button === 0 ? controlOf(event) : null;
    hasClicked = false;
  });
  area.addEventListener("mouseup", (event) => {
    const released = controlOf(event);
    if (!pressed || pressed.isConnected || !released || nameOf(released) !== nameOf(pressed)) return;
    pressed = null;
    released.dispatchEvent(new MouseEvent("click", event));
    hasClicked = true;
  });
  // Some browsers then click what the two had in common.
  const dropRepeat = (/** @type {MouseEvent} */ event) => {
    if (hasClicked && event.detail > 0) event.stopPropagation();
    hasClicked = false;
  };
  addEventListener("click", dropRepeat, { capture: true });
}

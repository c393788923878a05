// The picture of a position, which takes clicks and keys. It knows no game: only spots, and the moves they make.

import { attempt, html, picture, svg } from "./dom.js";
import { centre, marks, ring } from "./marks.js";
import { full } from "./words.js";

/** @import { MoveValue, View } from "./server.js" */

/** The least and the most pixels for one unit of a picture. A board that cannot fit is scrolled. */
const UNIT = { least: 18, most: 92 };
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  element = html("div", { class: "board" });
  /** @type {import("./marks.js").Spots} */
  #spots = new Map();
  /** @type {import("./server.js").Gesture[]} */
  #gestures = [];
  #overlay = svg("g", { "aria-hidden": true });
  /** @type {MoveValue[]} */
  #values = [];
  /** @type {string[]} */
  #clicks = [];
  /** The position before, whose gestures tell where the last move was made. @type {View | undefined} */
  #before;
  #last = "";
  /** The spot that the Tab key comes to. */
  #cursor = "";
  /** @type {((move: string) => void) | undefined} */
  #onMove;
  /** Says whether the clicks made a whole edit. @type {((spots: string[]) => Promise<boolean>) | undefined} */
  #onEdit;

  constructor() {
    const spotOf = (/** @type {Event} */ { target }) =>
      (target instanceof Element && target.closest("[data-spot]")?.getAttribute("data-spot")) || "";
    this.element.addEventListener("click", (event) => attempt(() => this.#click(spotOf(event))));
    this.element.addEventListener("keydown", (event) => this.#key(event, spotOf(event)));
    this.element.addEventListener("focusin", (event) => {
      this.#cursor = spotOf(event) || this.#cursor;
      this.#draw();
    });
    this.element.addEventListener("focusout", () => this.#overlay.querySelector(".focused")?.remove());
  }

  /**
   * Shows a position, which takes no clicks until it is told what to do with them.
   * @param {View} view
   */
  show(view) {
    const hadFocus = this.element.contains(document.activeElement);
    const follows = this.#before?.turns.length === view.turns.length - 1 && this.#before.first === view.first;
    const last = this.#before?.gestures.find(({ move }) => follows && move === view.turns.at(-1)?.move);
    if (this.#before?.position !== view.position) this.#last = last?.spots.at(-1) ?? "";
    [this.#before, this.#gestures, this.#values, this.#clicks] = [view, view.gestures, [], []];
    this.pause();
    const drawn = view.svg === null ? html("pre", {}, view.text) : picture(view.svg);
    this.element.replaceChildren(drawn);
    const spots = [...drawn.querySelectorAll("g")].filter((shape) => shape.dataset.spot);
    this.#spots = new Map(spots.map((spot) => [spot.dataset.spot ?? "", spot]));
    if (!(drawn instanceof SVGSVGElement)) return;
    drawn.setAttribute("role", "group");
    drawn.setAttribute("aria-label", "The board. The arrow keys move about it, and Enter clicks.");
    drawn.style.minWidth = `${drawn.viewBox.baseVal.width * UNIT.least}px`;
    drawn.style.maxWidth = `${drawn.viewBox.baseVal.width * UNIT.most}px`;
    drawn.lastElementChild?.append(this.#overlay);
    if (!this.#spots.has(this.#cursor)) this.#cursor = view.gestures[0]?.spots[0] ?? spots[0]?.dataset.spot ?? "";
    this.#draw();
    if (hadFocus) this.#spots.get(this.#cursor)?.focus({ preventScroll: true });
  }

  /** Takes no more clicks. */
  pause() {
    [this.#onMove, this.#onEdit] = [undefined, undefined];
  }

  /** @param {(move: string) => void} onMove */
  takeMoves(onMove) {
    this.#onMove = onMove;
    this.#draw();
  }

  /** @param {(spots: string[]) => Promise<boolean>} onEdit */
  takeEdits(onEdit) {
    this.#onEdit = onEdit;
    this.#draw();
  }

  /** @param {MoveValue[]} values Best first. */
  mark(values) {
    this.#values = values;
    this.#draw();
  }

  /** The board as it is shown, as a file that stands alone. */
  async file() {
    const copy = this.element.querySelector("svg")?.cloneNode(true);
    if (!(copy instanceof SVGSVGElement)) throw new Error("This position has no picture.");
    const sheets = ["picture.css", "marks.css"].map(async (name) => (await fetch(name)).text());
    copy.removeAttribute("style");
    copy.prepend(svg("style", {}, ...(await Promise.all(sheets))));
    return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  }

  /** @param {string[]} clicks */
  #beginning(clicks) {
    return this.#gestures.filter(({ spots }) => clicks.every((spot, place) => spots[place] === spot));
  }

  /** @param {string} spot Empty for a click beside every spot. */
  async #click(spot) {
    const clicks = [...this.#clicks, spot];
    const isUndoing = !spot || this.#clicks.includes(spot);
    this.#clicks = [];
    if (this.#onEdit && !isUndoing) {
      this.#draw();
      if (!(await this.#onEdit(clicks))) this.#clicks = clicks;
    } else if (this.#onMove) {
      // A click that continues no move begins another.
      const tries = isUndoing ? [clicks] : [clicks, [spot]];
      const begun = tries.find((it) => this.#beginning(it).length > 0) ?? [];
      const whole = this.#beginning(begun).find(({ spots }) => spots.length === begun.length);
      if (whole) this.#onMove(whole.move);
      else this.#clicks = begun;
    }
    this.#draw();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {string} spot
   */
  #key(event, spot) {
    const arrow = ARROWS[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (arrow) this.#towards(spot, arrow)?.focus();
    else if (event.key === "Enter" || event.key === " ") attempt(() => this.#click(spot));
    else if (event.key === "Escape") attempt(() => this.#click(""));
    else return;
    event.preventDefault();
  }

  /**
   * The nearest spot in a direction, where going sideways counts double.
   * @param {string} spot
   * @param {number[]} direction
   */
  #towards(spot, [right, down]) {
    const from = centre(this.#spots.get(spot));
    const cost = (/** @type {SVGGElement} */ other) => {
      const [x, y] = [centre(other).x - from.x, centre(other).y - from.y];
      const [ahead, aside] = [x * right + y * down, x * down + y * right];
      // Of two that are as near, down takes the right one and up the left, so each undoes the other.
      return ahead > 0.01 ? ahead + 2 * Math.abs(aside) - 0.01 * Math.sign(aside) : Infinity;
    };
    const ranked = [...this.#spots.values()].map((other) => ({ other, cost: cost(other) }));
    return ranked.filter((it) => it.cost < Infinity).sort((a, b) => a.cost - b.cost)[0]?.other;
  }

  #draw() {
    const open = this.#onMove ? this.#beginning(this.#clicks) : [];
    const next = Map.groupBy(open, ({ spots }) => spots[this.#clicks.length]);
    const values = new Map(this.#values.map((value) => [value.move, value]));
    for (const [name, spot] of this.#spots) {
      const [gesture, ...others] = next.get(name) ?? [];
      const value = others.length === 0 && values.get(gesture?.move);
      const parts = [name, spot.dataset.holds, value && full(value), this.#clicks.includes(name) && "picked"];
      spot.setAttribute("role", "button");
      spot.setAttribute("aria-label", parts.filter(Boolean).join(", "));
      spot.setAttribute("tabindex", name === this.#cursor ? "0" : "-1");
      spot.classList.toggle("live", Boolean(gesture ?? this.#onEdit));
    }
    const focused = this.#spots.get(this.#cursor);
    this.#overlay.replaceChildren(
      ring(this.#spots.get(this.#last), "last"),
      ...this.#clicks.map((name) => ring(this.#spots.get(name), "picked")),
      ring(focused?.matches(":focus-visible") ? focused : undefined, "focused"),
      ...marks(this.#spots, open, this.#clicks.length, this.#values),
    );
  }
}

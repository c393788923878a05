// The picture of a position, which takes clicks and keys. It knows no game: only spots, and the moves they make.

import { html, picture, svg } from "./dom.js";
import { centre, marks, ring } from "./marks.js";
import { attempt } from "./trouble.js";
import { full } from "./words.js";

/** @import { MoveValue, View } from "./server.js" */

/** The least and the most pixels for one unit of a picture. A board that cannot fit is scrolled. */
const UNIT = { least: 18, leastForFingers: 28, most: 92 };
const FINGERS = matchMedia("(pointer: coarse), (max-width: 800px)");
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  element = html("div", { class: "board" });
  #name;
  /** @type {import("./marks.js").Spots} */
  #spots = new Map();
  /** @type {import("./server.js").Gesture[]} */
  #gestures = [];
  #overlay = svg("g", { "aria-hidden": true });
  /** @type {MoveValue[]} */
  #values = [];
  /** @type {string[]} */
  #clicks = [];
  /** @type {View | undefined} */
  #view;
  /** The spot that the Tab key comes to. */
  #cursor = "";
  /** @type {((move: string) => void) | undefined} */
  #onMove;
  /** @type {((spot: string) => unknown) | undefined} */
  #onClick;
  /** The spot that the pointer is on. */
  #pointed = "";

  /** @param {string} name What it is called for a reader who cannot see it. */
  constructor(name) {
    this.#name = name;
    const spotOf = (/** @type {Event} */ { target }) =>
      (target instanceof Element && target.closest("[data-spot]")?.getAttribute("data-spot")) || "";
    this.element.addEventListener("click", (event) => attempt(() => this.#click(spotOf(event))));
    this.element.addEventListener("pointerover", (event) => this.#point(spotOf(event)));
    this.element.addEventListener("pointerleave", () => this.#point(""));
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
    this.#view = view;
    this.#gestures = view.gestures;
    this.#values = [];
    this.#clicks = [];
    this.#pointed = "";
    this.pause();
    const drawn = view.svg === null ? html("pre", {}, view.text) : picture(view.svg);
    this.element.replaceChildren(drawn);
    const spots = [...drawn.querySelectorAll("g")].filter((shape) => shape.dataset.spot);
    this.#spots = new Map(spots.map((spot) => [spot.dataset.spot ?? "", spot]));
    if (!(drawn instanceof SVGSVGElement)) return;
    drawn.setAttribute("role", "group");
    drawn.setAttribute("aria-label", `${this.#name}. The arrow keys move about it, and Enter clicks.`);
    const least = FINGERS.matches ? UNIT.leastForFingers : UNIT.least;
    drawn.style.minWidth = `${drawn.viewBox.baseVal.width * least}px`;
    drawn.style.minHeight = `${drawn.viewBox.baseVal.height * least}px`;
    drawn.style.maxWidth = `${drawn.viewBox.baseVal.width * UNIT.most}px`;
    drawn.lastElementChild?.append(this.#overlay);
    if (!this.#spots.has(this.#cursor)) this.#cursor = view.gestures[0]?.spots[0] ?? spots[0]?.dataset.spot ?? "";
    this.#draw();
    this.#scrollTo(this.#spots.get(view.last_spot ?? "") ?? this.#lonePiece());
    this.element.classList.toggle("overflows", this.element.scrollWidth > this.element.clientWidth + 1);
    if (hadFocus) this.#spots.get(this.#cursor)?.focus({ preventScroll: true });
  }

  /** Takes no more clicks. */
  pause() {
    this.#onMove = undefined;
    this.#onClick = undefined;
  }

  /** @param {(move: string) => void} onMove */
  takeMoves(onMove) {
    this.#onMove = onMove;
    this.#draw();
  }

  /**
   * Passes on every click, whether or not it belongs to a move.
   * @param {(spot: string) => unknown} onClick It is given no name for a click beside every spot.
   */
  takeClicks(onClick) {
    this.#onClick = onClick;
    this.#draw();
  }

  /** @param {string[]} spots Those to show as picked. */
  pick(spots) {
    this.#clicks = spots;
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

  /** The one spot that holds something else than all the others, if there is one. */
  #lonePiece() {
    const kinds = [...Map.groupBy(this.#spots.values(), (spot) => spot.dataset.holds).values()];
    return kinds.length === 2 ? kinds.find((spots) => spots.length === 1)?.[0] : undefined;
  }

  /**
   * Brings a spot into view, on a board that is scrolled sideways.
   * @param {SVGGElement | undefined} spot
   */
  #scrollTo(spot) {
    if (!spot) return;
    const frame = this.element.getBoundingClientRect();
    const { left, right } = spot.getBoundingClientRect();
    if (left < frame.left || right > frame.right) this.element.scrollLeft += left - frame.left - frame.width / 2;
  }

  /** @param {string} spot */
  #point(spot) {
    if (spot === this.#pointed) return;
    this.#pointed = spot;
    if (this.#view?.tellings.length) this.#draw();
  }

  /** @param {string} spot Empty for a click beside every spot. */
  #click(spot) {
    if (this.#onClick) return this.#onClick(spot);
    if (!this.#onMove) return;
    const clicks = [...this.#clicks, spot];
    const isUndoing = !spot || this.#clicks.includes(spot);
    // A click that continues no move begins another.
    const tries = isUndoing ? [clicks] : [clicks, [spot]];
    const begun = tries.find((it) => this.#beginning(it).length > 0) ?? [];
    const whole = this.#beginning(begun).find(({ spots }) => spots.length === begun.length);
    this.#clicks = whole ? [] : begun;
    if (whole) this.#onMove(whole.move);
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
    if (!this.#view) return;
    const { terms, last_spot } = this.#view;
    const open = this.#onMove ? this.#beginning(this.#clicks) : [];
    const next = Map.groupBy(open, ({ spots }) => spots[this.#clicks.length]);
    const values = new Map(this.#values.map((value) => [value.move, value]));
    const tellings = new Map(this.#view.tellings.map((telling) => [telling.move, telling]));
    /** The only move that a click on a spot can lead to. */
    const moveAt = (/** @type {string} */ name) => (next.get(name)?.length === 1 && next.get(name)?.[0].move) || "";
    for (const [name, spot] of this.#spots) {
      const value = values.get(moveAt(name));
      const words = tellings.get(moveAt(name))?.words;
      const parts = [
        name,
        spot.dataset.holds,
        words,
        value && full(value, terms),
        this.#clicks.includes(name) && "picked",
      ];
      spot.setAttribute("role", "button");
      spot.setAttribute("aria-label", parts.filter(Boolean).join(", "));
      spot.setAttribute("tabindex", name === this.#cursor ? "0" : "-1");
      spot.classList.toggle("live", next.has(name) || Boolean(this.#onClick));
    }
    const hasFocus = this.#spots.get(this.#cursor)?.matches(":focus-visible");
    const taken = tellings.get(moveAt(this.#pointed || (hasFocus ? this.#cursor : "")))?.takes ?? [];
    this.#overlay.replaceChildren(
      ring(this.#spots.get(last_spot ?? ""), "last"),
      ...taken.map((name) => ring(this.#spots.get(name), "taken")),
      ...this.#clicks.map((name) => ring(this.#spots.get(name), "picked")),
      ring(hasFocus ? this.#spots.get(this.#cursor) : undefined, "focused"),
      ...marks(this.#spots, open, this.#clicks.length, this.#values, terms),
    );
  }
}

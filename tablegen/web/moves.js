// The ways to make a move that are not on the board: a list of buttons, and a box to type in.

import { button, html } from "./dom.js";
import { ask } from "./server.js";
import { attempt, complain } from "./trouble.js";

/** @import { Scene } from "./game.js" */

/** The list stops here. The board still takes every move. */
const LISTED_MOVES = 1000;

/**
 * @param {Scene} scene
 * @param {string[]} moves
 */
export function moveButtons({ view, make }, moves) {
  const words = new Map(view.tellings.map(({ move, words }) => [move, words]));
  const moveButton = (/** @type {string} */ move) =>
    button(words.get(move) ?? move, () => make([move]), { class: "move", "data-key": move });
  const buttons = moves.slice(0, LISTED_MOVES).map(moveButton);
  const more = moves.length - buttons.length;
  return html("div", { class: "row" }, ...buttons, more > 0 && `and ${more} more`);
}

/**
 * A box for any move, since not every one can be clicked or listed. It stays on the page from move to move, so it keeps
 * the focus and whatever is being typed.
 */
export class MoveBox {
  #input = html("input", { "aria-label": "A move", autocapitalize: "none", autocomplete: "off", required: "" });
  element = html("form", { class: "typed" }, this.#input);
  /** The position that takes moves now, if one does. @type {Scene | undefined} */
  #scene;

  constructor() {
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      attempt(() => this.#submit());
    });
  }

  /** @param {Scene} scene */
  takeMoves(scene) {
    this.#scene = scene;
    this.#input.placeholder = scene.view.crowded ? "Too many to list: type a move" : "Or type a move";
  }

  async #submit() {
    if (!this.#scene || this.#scene.signal.aborted) return complain("It is not your turn yet.");
    const { view, signal, make } = this.#scene;
    const typed = this.#input.value;
    const { turns } = await ask("view", { game: view.game, position: view.position, moves: [typed] }, signal);
    // The start of the next move may have been typed already.
    if (this.#input.value.startsWith(typed)) this.#input.value = this.#input.value.slice(typed.length);
    make([turns[0].move]);
  }
}

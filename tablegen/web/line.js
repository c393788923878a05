// The moves of the current line, the buttons that go along it, and its mistakes once it has been reviewed.

import { button, fill, html } from "./dom.js";
import { afresh, along, atPly, go, here, isProgram, numbered, shared, wholeLine } from "./place.js";
import { ask } from "./server.js";
import { attempt } from "./trouble.js";

/** @import { Mistake, Replies, View } from "./server.js" */

/**
 * Goes to the position after so many moves. In play, it goes on past the program's replies.
 * @param {number} ply
 */
function goForwardTo(ply) {
  const { mode, automatic } = here();
  while (mode === "play" && automatic.includes(ply)) ply++;
  go(atPly(ply));
}

/**
 * The ply before the reader's last move, or -1. The line may have changed since `view`, if the clicks are quick.
 * @param {View} view
 */
function lastOwnPly(view) {
  const { moves, automatic, mode } = here();
  const isOwn = (/** @type {number} */ ply) =>
    view.turns[ply] ? !isProgram(view, view.turns[ply].seat) : mode !== "play" || !automatic.includes(ply);
  return moves.findLastIndex((_, ply) => isOwn(ply));
}

/**
 * The buttons that go back and forwards.
 * @param {View} view
 */
export function lineButtons(view) {
  const { moves, undone, main, mode } = here();
  const line = wholeLine();
  const parting = shared(main, line);
  const canReview = mode === "explore" && line.length > 0 && !view.terms.is_puzzle;
  const undo = () => lastOwnPly(view) >= 0 && go(atPly(lastOwnPly(view)));
  const redo = () => here().undone.length > 0 && goForwardTo(here().moves.length + 1);
  return [
    button("Undo", lastOwnPly(view) >= 0 && undo),
    button("Redo", undone.length > 0 && redo),
    button("Restart", moves.length > 0 && (() => go(atPly(0)))),
    parting < main.length && button("Back to the main line", () => go(along(main, parting))),
    canReview && button("Review", () => go({ reviewed: line }, "replaceState")),
    !view.has_start && button(view.terms.is_puzzle ? "New puzzle" : "New game", () => go(afresh(""))),
  ];
}

/** @param {Mistake} mistake */
function mistakeItem({ ply, move, had, left, better }) {
  const before = () => go(along(here().reviewed, ply - 1));
  const instead = better.length > 0 ? ` Better: ${better.join(" or ")}.` : "";
  const step = button(`${numbered(ply - 1)}. ${move}?`, before, { class: "move mistake" });
  return html("li", {}, step, ` turned a ${had} into a ${left}.${instead}`);
}

export class Line {
  #steps = html("div", { class: "row history scrolls", role: "group", "aria-label": "The moves so far" });
  #findings = html("div", { class: "mistakes", role: "status" });
  element = html("div", {}, this.#steps, this.#findings);
  /** @type {View | undefined} */
  #view;
  /** The question that `#review` answers, or will. */
  #asked = "";
  /** @type {Replies["mistakes"] | undefined} */
  #review;
  #reviewing = new AbortController();

  /** @param {View} view */
  show(view) {
    this.#view = view;
    const { reviewed, mode } = here();
    const question = { game: view.game, position: view.first, moves: reviewed };
    const asked = mode === "explore" && reviewed.length > 0 ? JSON.stringify(question) : "";
    if (asked !== this.#asked) {
      this.#asked = asked;
      this.#review = undefined;
      this.#reviewing.abort();
      const { signal } = (this.#reviewing = new AbortController());
      if (asked) attempt(() => this.#ask(question, signal));
    }
    this.#draw();
  }

  /**
   * @param {object} question
   * @param {AbortSignal} signal
   */
  async #ask(question, signal) {
    try {
      this.#review = await ask("mistakes", question, signal);
      this.#asked = JSON.stringify(question);
    } catch (error) {
      if (!signal.aborted) this.#asked = "";
      throw error;
    } finally {
      this.#draw();
    }
  }

  #draw() {
    const { moves, unproved, reviewed } = here();
    const line = wholeLine();
    const mistakes = (this.#review?.mistakes ?? []).filter(({ ply }) => ply <= shared(reviewed, line));
    const words = this.#view ? [...this.#view.turns.map((turn) => turn.words), ...this.#view.undone_words] : [];
    const step = (/** @type {string} */ move, /** @type {number} */ ply) => {
      const isMistake = mistakes.some((mistake) => mistake.ply === ply + 1);
      const remark = `${isMistake ? "?" : ""}${unproved.includes(ply) ? " (unproved)" : ""}`;
      const label = `${numbered(ply)}. ${words[ply] || move}${remark}`;
      return button(label, () => goForwardTo(ply + 1), {
        class: `move${ply < moves.length ? "" : " undone"}${isMistake ? " mistake" : ""}`,
        "data-key": `ply ${ply}`,
        "aria-current": ply + 1 === moves.length ? "step" : undefined,
      });
    };
    fill(this.#steps, line.map(step));
    const current = this.#steps.querySelector("[aria-current]");
    if (current instanceof HTMLElement) this.#steps.scrollTop = current.offsetTop - this.#steps.clientHeight / 2;
    fill(this.#findings, this.#asked ? this.#describeReview() : []);
  }

  #describeReview() {
    if (!this.#review) return [html("p", { class: "soft" }, "Looking for mistakes…")];
    const { mistakes, reviewed_from } = this.#review;
    const unjudged = `There was no time to judge the moves before move ${numbered(reviewed_from - 1)}.`;
    return [
      mistakes.length > 0 && html("ul", {}, ...mistakes.map(mistakeItem)),
      mistakes.length === 0 && reviewed_from === 1 && html("p", {}, "No move changed the result."),
      reviewed_from > 1 && html("p", { class: "soft" }, unjudged),
    ];
  }
}

// A game's page: the board and the moves so far, beside the panel of the chosen mode.

import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { button, fill, html } from "./dom.js";
import { explore } from "./explore.js";
import { afresh, atPly, go, here, link, note } from "./place.js";
import { isProgram, play } from "./play.js";
import { ask, seed } from "./server.js";
import { setUp } from "./setup.js";

/** @import { View } from "./server.js" */

/**
 * What a mode works with. The status is read aloud when it changes.
 * @typedef {{view: View, board: Board, status: HTMLElement, panel: HTMLElement, signal: AbortSignal}} Scene
 */

const MODES = [
  { mode: "explore", label: "Explore", run: explore },
  { mode: "play", label: "Play", run: play },
  { mode: "setup", label: "Set up", run: setUp },
];

export class GamePage {
  #board = new Board();
  #chart = new Chart();
  #title = html("div", { class: "row title" });
  #controls = html("div", { class: "row" });
  #history = html("div", { class: "row history", role: "group", "aria-label": "The moves so far" });
  #status = html("p", { class: "verdict", role: "status" });
  #panel = html("div", { class: "panel" });
  #rules = html("section", { class: "card rules" });
  #columns = html(
    "div",
    { class: "game" },
    html(
      "div",
      { class: "column" },
      html("section", { class: "card" }, this.#board.element, this.#controls, this.#history),
      this.#chart.element,
    ),
    html("div", { class: "column" }, html("section", { class: "card" }, this.#status, this.#panel), this.#rules),
  );

  /**
   * @param {HTMLElement} main
   * @param {AbortSignal} signal
   */
  async show(main, signal) {
    const { game, position, moves, mode } = here();
    this.#board.pause();
    // Buttons made for the last position must not act on this one.
    const stale = (/** @type {Event} */ event) => event.stopPropagation();
    this.#panel.addEventListener("click", stale, { capture: true, signal });
    const view = await ask("view", { game, position, moves, seed: seed() }, signal).catch((error) => {
      if (!signal.aborted) fill(main, [html("p", {}, html("a", { href: "./" }, "See the list of games."))]);
      throw error;
    });
    this.#panel.removeEventListener("click", stale, { capture: true });
    // A link must show the same deal to everybody.
    note({
      game: view.game,
      position: position || !view.has_start ? view.first : "",
      moves: view.turns.map((it) => it.move),
    });
    document.title = `${view.game} - Foregone`;
    if (!this.#columns.isConnected) fill(main, [this.#title, this.#columns]);
    const current = MODES.find((it) => it.mode === mode) ?? MODES[0];
    const tab = (/** @type {typeof current} */ it) =>
      button(it.label, () => go({ mode: it.mode }), { "aria-pressed": it === current });
    fill(this.#title, [html("h1", {}, view.game), html("div", { class: "row" }, ...MODES.map(tab))]);
    fill(this.#rules, [
      html("h2", {}, "Rules"),
      html("p", {}, view.about),
      html("h2", {}, "Position"),
      html("p", {}, html("code", { id: "position" }, view.position)),
    ]);
    this.#board.show(view);
    this.#showLine(view);
    this.#chart.show(view.game, current.run === explore);
    await current.run({ view, board: this.#board, status: this.#status, panel: this.#panel, signal });
  }

  /** @param {View} view */
  #showLine(view) {
    const { moves, undone, unproved } = here();
    // Against the program, going back or forwards stops at the reader's own turns.
    const back = view.turns.findLastIndex(({ seat }) => !isProgram(seat));
    fill(this.#controls, [
      button("Undo", back >= 0 && (() => go(atPly(back)))),
      button("Redo", undone.length > 0 && (() => go(atPly(moves.length + 1)))),
      button("Restart", moves.length > 0 && (() => go(atPly(0)))),
      !view.has_start && button("New deal", () => go(afresh(""))),
      button("Copy link", () => this.#copyLink()),
      button("Save SVG", view.svg !== null && (() => this.#save(view))),
    ]);
    const step = (/** @type {string} */ move, /** @type {number} */ ply) =>
      button(`${ply + 1}. ${move}${unproved.includes(ply) ? " (unproved)" : ""}`, () => go(atPly(ply + 1)), {
        class: ply < moves.length ? "move" : "move undone",
        "aria-current": ply + 1 === moves.length ? "step" : undefined,
      });
    fill(this.#history, [...moves, ...undone].map(step));
  }

  async #copyLink() {
    const address = new URL(link(here()), location.href).href;
    // A page from another machine, over plain HTTP, has no clipboard.
    if (isSecureContext) await navigator.clipboard.writeText(address);
    else prompt("The link to this position:", address);
  }

  /** @param {View} view */
  async #save(view) {
    const href = URL.createObjectURL(await this.#board.file());
    html("a", { href, download: `${view.game.replaceAll(/\W+/g, "-")}.svg` }).click();
    URL.revokeObjectURL(href);
  }
}

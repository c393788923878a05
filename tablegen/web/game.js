// A game's page: the board and the moves so far, beside the panel of the chosen mode.

import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { button, fill, html } from "./dom.js";
import { explore } from "./explore.js";
import { Line, lineButtons } from "./line.js";
import { MoveBox } from "./moves.js";
import { Overview } from "./overview.js";
import { go, here, link, note, onwards } from "./place.js";
import { play } from "./play.js";
import { Unanswered, ask, seed } from "./server.js";
import { Editor } from "./setup.js";
import { DoubleTaps } from "./taps.js";
import { deed, playerIn } from "./words.js";

/** @import { View } from "./server.js" */

/**
 * What a mode works with. The status and the advice are read aloud when they change, and stay in view on a phone.
 * @typedef {object} Scene
 * @property {View} view
 * @property {Board} board
 * @property {HTMLElement} status
 * @property {HTMLElement} advice
 * @property {HTMLElement} panel
 * @property {AbortSignal} signal Aborted once the reader has left the position.
 * @property {(moves: string[]) => void} make Makes moves, unless the reader has left the position.
 * @property {() => void} takeMoves Lets the board and the box for typing make moves.
 */

const MODES = { explore: "Explore", play: "Play", setup: "Set up" };

/**
 * The last move in words.
 * @param {View} view
 */
function news(view) {
  const last = view.turns.at(-1);
  if (!last) return "";
  const ply = view.turns.length - 1;
  const person = view.terms.is_puzzle ? "You" : playerIn(view, last.seat);
  const who = here().automatic.includes(ply) ? "Foregone" : person;
  return `${who} ${deed(last)}${here().unproved.includes(ply) ? " (unproved)" : ""}.`;
}

export class GamePage {
  #board = new Board("The board");
  #chart = new Chart();
  #overview = new Overview();
  #line = new Line();
  #typed = new MoveBox();
  #editor = new Editor(this.#board);
  #title = html("div", { class: "row title" });
  #controls = html("div", { class: "row controls" });
  #notice = html("span", { class: "soft notice", role: "status" });
  #news = html("p", { class: "news" });
  #status = html("p", { class: "verdict" });
  #advice = html("p", { class: "advice" });
  #panel = html("div", { class: "panel" });
  #rules = html("section", { class: "card rules" });
  #columns = html(
    "div",
    { class: "game" },
    html("div", { class: "card summary", role: "status" }, this.#news, this.#status, this.#advice),
    html(
      "div",
      { class: "column wide" },
      html("section", { class: "card" }, this.#board.element, this.#controls, this.#notice, this.#line.element),
      this.#overview.element,
      this.#chart.element,
    ),
    html("div", { class: "column" }, html("section", { class: "card" }, this.#panel, this.#typed.element), this.#rules),
  );
  #taps = new DoubleTaps(this.#columns);
  /** The position on the page. @type {View | undefined} */
  #view;

  /**
   * @param {HTMLElement} main
   * @param {AbortSignal} signal
   */
  async show(main, signal) {
    const { game, position, moves, undone } = here();
    const mode = here().mode in MODES ? here().mode : "explore";
    const isSameGame = this.#view?.game === game;
    this.#board.pause();
    // The editor queues its clicks, so it need not wait for the picture.
    if (mode !== "setup" || !isSameGame) this.#editor.close();
    else if (this.#view?.editing) this.#editor.takeClicks();
    const view = await ask("view", { game, position, moves, undone, seed: seed() }, signal).catch((error) => {
      const keepsGame = signal.aborted || (this.#columns.isConnected && (isSameGame || error instanceof Unanswered));
      if (!keepsGame) fill(main, [html("p", {}, html("a", { href: "./" }, "See the list of games."))]);
      if (!signal.aborted) fill(this.#status, ["The next position could not be shown"]);
      throw error;
    });
    this.#view = view;
    // A link must show the same deal to everybody.
    note({
      game: view.game,
      position: position || !view.has_start ? view.first : "",
      moves: view.turns.map((it) => it.move),
    });
    if (!this.#columns.isConnected) fill(main, [this.#title, this.#columns]);
    this.#showFrame(view, mode);
    const scene = this.#scene(view, signal);
    if (mode === "setup") return this.#editor.show(scene);
    if (mode === "play") return play(scene);
    await explore(scene);
    // Exploring may have built the table that these two read.
    await Promise.all([this.#chart.refresh(), this.#overview.refresh()]);
  }

  /**
   * Shows all that is around the mode's panel.
   * @param {View} view
   * @param {string} mode
   */
  #showFrame(view, mode) {
    document.title = `${view.game} - Foregone`;
    const enter = (/** @type {string} */ mode) => (here().mode === "setup" ? this.#editor.leave(mode) : go({ mode }));
    const tabs = Object.entries(MODES).map(([it, label]) =>
      button(label, () => enter(it), { "aria-pressed": it === mode }),
    );
    fill(this.#title, [html("h1", {}, view.game), html("div", { class: "row" }, ...tabs)]);
    fill(this.#rules, [
      html("h2", {}, "Rules"),
      html("p", {}, view.terms.rules),
      html("h2", {}, "Position"),
      html("p", {}, html("code", { id: "position" }, view.position)),
    ]);
    this.#board.show(view);
    fill(this.#controls, [
      ...(mode === "setup" ? [this.#editor.undoButton()] : lineButtons(view)),
      button("Copy link", () => this.#copyLink()),
      button("Save SVG", view.svg !== null && (() => this.#save(view))),
    ]);
    fill(this.#notice, []);
    fill(this.#news, [news(view)]);
    fill(this.#advice, []);
    this.#line.show(view);
    this.#typed.element.hidden = mode === "setup" || view.end !== null;
    this.#chart.show(view, mode === "explore");
    this.#overview.show(view, mode === "explore");
  }

  /**
   * @param {View} view
   * @param {AbortSignal} signal
   */
  #scene(view, signal) {
    /** @type {Scene} */
    const scene = {
      view,
      board: this.#board,
      status: this.#status,
      advice: this.#advice,
      panel: this.#panel,
      signal,
      make: (moves) => {
        if (signal.aborted) return;
        if (!view.terms.is_puzzle) this.#taps.moved();
        go(onwards(moves));
      },
      takeMoves: () => {
        this.#board.takeMoves((move) => scene.make([move]));
        this.#typed.takeMoves(scene);
      },
    };
    return scene;
  }

  async #copyLink() {
    const address = new URL(link(here()), location.href).href;
    try {
      await navigator.clipboard.writeText(address);
      fill(this.#notice, ["The link is copied."]);
    } catch {
      // The browser may refuse, and a page from another machine, over plain HTTP, has no clipboard.
      prompt("The link to this position:", address);
    }
  }

  /** @param {View} view */
  async #save(view) {
    const href = URL.createObjectURL(await this.#board.file());
    html("a", { href, download: `${view.game.replaceAll(/\W+/g, "-")}.svg` }).click();
    URL.revokeObjectURL(href);
  }
}

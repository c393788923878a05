// Setting up a position: by clicks, which the game interprets, or from text or a saved game.

import { button, fill, html } from "./dom.js";
import { afresh, go, here } from "./place.js";
import { Unanswered, ask } from "./server.js";
import { attempt } from "./trouble.js";
import { ending, toMove } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { Scene } from "./game.js" */
/** @import { Place } from "./place.js" */

/** The server takes no more in one request. */
const MOST_BYTES = 2 ** 20;

/**
 * A file's text, which is in UTF-16 if it starts with that encoding's byte order mark.
 * @param {File} file
 */
async function textOf(file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is larger than 1 MiB, which is the most here.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encodings = new Map([
    ["255,254", "utf-16le"],
    ["254,255", "utf-16be"],
  ]);
  return new TextDecoder(encodings.get(bytes.slice(0, 2).join()) ?? "utf-8").decode(bytes);
}

/** Each click needs the position that the one before made, so the editor does its jobs one at a time, and drops none. */
export class Editor {
  #board;
  /** The first is under way, or has had no answer. @type {(() => unknown)[]} */
  #jobs = [];
  #isWorking = false;
  #closing = new AbortController();
  /** The clicks of an edit that needs another. @type {string[]} */
  #picked = [];
  /** Where each edit was made. @type {Place[]} */
  #earlier = [];
  #pasted = html("textarea", {
    id: "pasted",
    "data-key": "pasted",
    rows: 3,
    spellcheck: false,
    autocapitalize: "none",
  });
  /** What the page itself last put in that box. */
  #offered = "";
  #file = html("input", { type: "file", hidden: "" });

  /** @param {Board} board */
  constructor(board) {
    this.#board = board;
    this.#file.addEventListener("change", () => {
      const [chosen] = this.#file.files ?? [];
      if (chosen) this.#queue(async () => this.#load(await textOf(chosen), "explore"));
      // The same file may be chosen again.
      this.#file.value = "";
    });
  }

  /** @param {Scene} scene */
  show({ view, status, panel }) {
    if (this.#pasted.value === this.#offered) this.#pasted.value = view.position;
    this.#offered = view.position;
    if (view.editing) this.takeClicks();
    fill(status, [view.end ? ending(view) : toMove(view)]);
    const tools = view.tools.map((tool) => button(tool, () => this.#queue(() => this.#click(tool))));
    fill(panel, [
      html("p", { class: "editing" }, view.editing),
      html(
        "div",
        { class: "row" },
        ...tools,
        button("Done", () => this.leave("explore")),
      ),
      html("p", {}, html("label", { for: "pasted" }, "Or paste a position, a list of moves or a saved game:")),
      this.#pasted,
      html(
        "div",
        { class: "row" },
        button("Load", () => this.#queue(() => this.#load(this.#pasted.value, "explore"))),
        button("Open a file…", () => this.#file.click()),
        this.#file,
      ),
    ]);
  }

  takeClicks() {
    this.#board.takeClicks((spot) => this.#queue(() => this.#click(spot)));
    this.#board.pick(this.#picked);
  }

  undoButton() {
    const undo = () => {
      const place = this.#earlier.pop();
      this.#picked = [];
      if (place) go(place);
    };
    return button("Undo", this.#earlier.length > 0 && (() => this.#queue(undo)));
  }

  /**
   * Goes to another mode once every click has been dealt with, and takes along any text that was pasted.
   * @param {string} mode
   */
  leave(mode) {
    const hasText = () => mode !== "setup" && ![this.#offered, ""].includes(this.#pasted.value.trim());
    return this.#queue(() => (hasText() ? this.#load(this.#pasted.value, mode) : go({ mode })));
  }

  /** Forgets the edits, and stops any that is under way. */
  close() {
    this.#closing.abort();
    this.#closing = new AbortController();
    this.#jobs = [];
    this.#picked = [];
    this.#earlier = [];
    this.#pasted.value = this.#offered;
  }

  /** @param {() => unknown} job */
  #queue(job) {
    this.#jobs.push(job);
    return attempt(() => this.#work());
  }

  /** A job that gets no answer stays at the head of the queue, to be tried again. */
  async #work() {
    if (this.#isWorking) return;
    this.#isWorking = true;
    try {
      while (this.#jobs.length > 0) {
        const jobs = this.#jobs;
        try {
          await jobs[0]();
        } catch (error) {
          if (error instanceof Unanswered) throw error;
          await attempt(() => Promise.reject(error));
          this.#pick([]);
          // Whatever was to follow counted on this job.
          jobs.length = 0;
        }
        jobs.shift();
      }
    } finally {
      this.#isWorking = false;
    }
  }

  /** @param {string[]} spots */
  #pick(spots) {
    this.#picked = spots;
    this.#board.pick(spots);
  }

  /** @param {string} spot Empty for a click beside every spot. */
  async #click(spot) {
    if (!spot) return this.#pick([]);
    const place = here();
    const spots = [...this.#picked, spot];
    const question = { game: place.game, position: place.position, moves: place.moves, spots };
    const { position, is_changed } = await ask("edit", question, this.#closing.signal);
    this.#pick(position === null ? spots : []);
    if (position === null || !is_changed) return;
    this.#earlier.push(place);
    go(afresh(position));
  }

  /**
   * @param {string} text
   * @param {string} mode
   */
  async #load(text, mode) {
    const { game, position, after, moves } = await ask("read", { game: here().game, text }, this.#closing.signal);
    go({ game, ...afresh(position, moves), after: String(after), main: moves, reviewed: moves, mode });
  }
}

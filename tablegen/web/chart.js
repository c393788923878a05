// A table's statistics as a bar chart, which is a table too, for readers who cannot see it.

import { fill, html } from "./dom.js";
import { NotCovered, ask } from "./server.js";
import { capital, full } from "./words.js";

/** @import { Statistics } from "./server.js" */

/** @param {Statistics} statistics */
function bars({ population, counts }) {
  const most = Math.max(...counts.map(({ positions }) => Number(positions)));
  const rows = counts.map((count) => {
    const bar = html("div", { class: `bar is-${count.outcome}` });
    bar.style.width = `${(100 * Number(count.positions)) / most}%`;
    const number = BigInt(count.positions).toLocaleString("en");
    return html("tr", {}, html("th", { scope: "row" }, full(count)), html("td", {}, bar), html("td", {}, number));
  });
  return [
    html("p", { class: "soft" }, `${capital(population)}, by the result for the player to move.`),
    html("div", { class: "counts", tabindex: 0 }, html("table", { class: "chart" }, ...rows)),
  ];
}

/** It is counted only when it is opened, since that takes a large table some seconds. */
export class Chart {
  #body = html("div");
  element = html("details", { class: "card statistics" }, html("summary", {}, "The table's statistics"), this.#body);
  #game = "";
  #counting = new AbortController();

  constructor() {
    this.element.addEventListener("toggle", () => this.#count());
  }

  /**
   * @param {string} game
   * @param {boolean} isShown
   */
  show(game, isShown) {
    this.element.hidden = !isShown;
    if (game !== this.#game) [this.#game, this.element.open] = [game, false];
  }

  async #count() {
    this.#counting.abort();
    const { signal } = (this.#counting = new AbortController());
    if (!this.element.open) return;
    fill(this.#body, [html("p", { class: "soft" }, "Counting…")]);
    try {
      fill(this.#body, bars(await ask("statistics", { game: this.#game }, signal)));
    } catch (error) {
      const why =
        error instanceof NotCovered || !(error instanceof Error) ? "this game has no table yet." : error.message;
      if (!signal.aborted) fill(this.#body, [html("p", { class: "soft" }, capital(why))]);
    }
  }
}

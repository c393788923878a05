// A table's statistics as a bar chart, which is a table too, for readers who cannot see it.

import { button, fill, html } from "./dom.js";
import { NotCovered, Unanswered, ask } from "./server.js";
import { attempt } from "./trouble.js";
import { capital, full } from "./words.js";

/** @import { Statistics, Terms, View } from "./server.js" */

/**
 * @param {Statistics} statistics
 * @param {Terms} terms
 */
function bars({ population, counts }, terms) {
  const most = Math.max(...counts.map(({ positions }) => Number(positions)));
  const rows = counts.map((count) => {
    const bar = html("div", { class: `bar is-${count.outcome}` });
    bar.style.width = `${(100 * Number(count.positions)) / most}%`;
    const number = BigInt(count.positions).toLocaleString("en");
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, full(count, terms)),
      html("td", {}, bar),
      html("td", {}, number),
    );
  });
  return [
    html("p", { class: "soft" }, `${capital(population)}, by the result for the player to move.`),
    html("div", { class: "counts scrolls", tabindex: 0 }, html("table", { class: "chart" }, ...rows)),
  ];
}

/** It is counted only when it is opened, since that takes a large table some seconds. */
export class Chart {
  #body = html("div");
  element = html("details", { class: "card statistics" }, html("summary", {}, "The table's statistics"), this.#body);
  /** @type {View | undefined} */
  #view;
  #counting = new AbortController();

  constructor() {
    this.element.addEventListener("toggle", () => {
      fill(this.#body, [html("p", { class: "soft" }, "Counting…")]);
      attempt(() => this.refresh());
    });
  }

  /**
   * @param {View} view
   * @param {boolean} isShown
   */
  show(view, isShown) {
    this.element.hidden = !isShown;
    if (view.game !== this.#view?.game) this.element.open = false;
    this.#view = view;
  }

  /** Asks again, since the table or the rules may have changed. The server keeps its counts until they do. */
  async refresh() {
    this.#counting.abort();
    const { signal } = (this.#counting = new AbortController());
    if (!this.element.open || !this.#view) return;
    const { game, terms } = this.#view;
    try {
      fill(this.#body, bars(await ask("statistics", { game }, signal), terms));
    } catch (error) {
      const why =
        error instanceof NotCovered || !(error instanceof Error) ? "this game has no table yet." : error.message;
      const again = error instanceof Unanswered && button("Count again", () => this.refresh());
      if (!signal.aborted) fill(this.#body, [html("p", { class: "soft" }, capital(why)), again]);
    }
  }
}

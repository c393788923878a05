// A map of many positions at once, in a game that has one, with the lost ones marked.

import { Board } from "./board.js";
import { fill, html } from "./dom.js";
import { afresh, go } from "./place.js";
import { ask } from "./server.js";
import { attempt } from "./trouble.js";

/** @import { View } from "./server.js" */

const KEY = "L marks each position that the player to move loses. To win, move to one. Click a square to go there.";

/** It is drawn only while it is open. */
export class Overview {
  #map = new Board("The map");
  element = html(
    "details",
    { class: "card overview" },
    html("summary", {}, "All the losing positions"),
    html("p", { class: "soft" }, KEY),
    this.#map.element,
  );
  /** @type {View | undefined} */
  #view;
  #drawing = new AbortController();

  constructor() {
    this.element.addEventListener("toggle", () => this.refresh());
  }

  /**
   * @param {View} view
   * @param {boolean} isShown
   */
  show(view, isShown) {
    this.element.hidden = !isShown || !view.has_overview;
    if (view.game !== this.#view?.game) fill(this.#map.element, []);
    this.#view = view;
  }

  refresh() {
    return attempt(() => this.#draw());
  }

  async #draw() {
    this.#drawing.abort();
    const { signal } = (this.#drawing = new AbortController());
    const view = this.#view;
    if (!view || !this.element.open || this.element.hidden) return;
    const { svg } = await ask("overview", { game: view.game, position: view.position }, signal);
    this.#map.show({ ...view, svg, gestures: [], last_spot: null });
    this.#map.takeClicks((position) => position && go(afresh(position)));
  }
}

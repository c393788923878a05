// The home page: each family of games, with its rules and its tables.

import { fill, html, picture } from "./dom.js";
import { link } from "./place.js";
import { ask, families } from "./server.js";
import { attempt } from "./trouble.js";

/** @import { Family, Table } from "./server.js" */

/** More tables of one family than this are folded away. */
const SHOWN_TABLES = 8;

/** @param {Table} table */
function chip({ game, distance, from, pieces, error }) {
  const notes = [distance && "distance", pieces && `${pieces} pieces`, from && "from a position", error && "damaged"];
  const label = [game, ...notes.filter(Boolean)].join(", ");
  return html("a", { class: "chip", href: link({ game, position: from ?? "" }), title: error }, label);
}

/** @param {Table[]} tables */
function shelf(tables) {
  const inOrder = tables.toSorted((a, b) => a.game.localeCompare(b.game, "en", { numeric: true }));
  const list = html("div", { class: "row" }, ...inOrder.map(chip));
  if (tables.length === 0) return html("p", { class: "soft" }, "No tables yet.");
  if (tables.length <= SHOWN_TABLES) return html("div", {}, html("p", { class: "soft" }, "Tables:"), list);
  return html("details", {}, html("summary", { class: "soft" }, `${tables.length} tables`), list);
}

/**
 * @param {Family} family
 * @param {AbortSignal} signal
 */
function card({ name, about, example, reads_files, served, tables }, signal) {
  const href = link({ game: example.game });
  const play = { class: "start", href: link({ game: example.game, mode: "play" }), "aria-label": `Play ${name}` };
  const thumbnail = html("a", { class: "thumbnail", href, tabindex: -1, "aria-hidden": true });
  const draw = async () => thumbnail.append(picture((await ask("view", example, signal)).svg ?? ""));
  // A card does without its picture.
  attempt(() => draw().catch(() => thumbnail.remove()));
  return html(
    "section",
    { class: "card" },
    thumbnail,
    html("div", { class: "row title" }, html("h2", {}, html("a", { href }, name)), html("a", play, "Play")),
    html("p", {}, about),
    shelf(tables),
    reads_files &&
      html("p", { class: "soft" }, "To see yours here, run ", html("code", {}, `foregone serve --game ${name}:FILE`)),
    html("div", { class: "row" }, ...served.map((game) => html("a", { class: "chip", href: link({ game }) }, game))),
  );
}

/**
 * @param {HTMLElement} main
 * @param {AbortSignal} signal
 */
export async function home(main, signal) {
  const cards = (await families(signal)).map((family) => card(family, signal));
  document.title = "Foregone";
  fill(main, [
    html("h1", {}, "Solved games"),
    html(
      "p",
      {},
      "Pick a game to see what every move is worth, or press Play to try it first. For another size, type its name above.",
    ),
    html("div", { class: "families" }, ...cards),
  ]);
}

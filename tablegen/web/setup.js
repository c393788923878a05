// Setting up a position: by clicks, which the game interprets, or from text or a saved game.

import { attempt, button, fill, html } from "./dom.js";
import { afresh, go } from "./place.js";
import { ask } from "./server.js";
import { capital } from "./words.js";

/** @import { Scene } from "./game.js" */

/** The server takes no more in one request. */
const MOST_BYTES = 2 ** 20;

/** @param {Scene} scene */
export async function setUp({ view, board, status, panel, signal }) {
  const edit = async (/** @type {string[]} */ spots) => {
    const { position } = await ask("edit", { game: view.game, position: view.position, spots }, signal);
    if (position !== null) go(afresh(position));
    return position !== null;
  };
  const load = async (/** @type {string} */ text) => {
    const { game, position, moves } = await ask("read", { game: view.game, text }, signal);
    go({ game, ...afresh(position, moves), mode: "explore" });
  };
  const pasted = html("textarea", { id: "pasted", rows: 3, spellcheck: false, autocapitalize: "none" }, view.position);
  const file = html("input", { type: "file", hidden: "" });
  const loadFile = async () => {
    const [chosen] = file.files ?? [];
    if (chosen.size > MOST_BYTES) throw new Error(`${chosen.name} is larger than 1 MiB, which is the most here.`);
    await load(await chosen.text());
  };
  file.addEventListener("change", () => attempt(loadFile));
  if (view.editing) board.takeEdits(edit);
  fill(status, [`${capital(view.to_move)} to move`]);
  fill(panel, [
    html("p", {}, view.editing),
    html(
      "div",
      { class: "row" },
      ...view.tools.map((tool) => button(tool, () => edit([tool]))),
      button("Done", () => go({ mode: "explore" })),
    ),
    html("p", {}, html("label", { for: "pasted" }, "Or paste a position, a list of moves or a saved game:")),
    pasted,
    html(
      "div",
      { class: "row" },
      button("Load", () => load(pasted.value)),
      button("Open a file…", () => file.click()),
      file,
    ),
  ]);
}

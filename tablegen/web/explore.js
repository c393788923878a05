// Exploring: what the position and each move are worth, from a table or else from a short search.

import { attempt, button, fill, html } from "./dom.js";
import { go, onwards } from "./place.js";
import { NotCovered, ask } from "./server.js";
import { brief, capital, ending, full, sentence } from "./words.js";

/** @import { Scene } from "./game.js" */
/** @import { Answer, MoveValue } from "./server.js" */

/** The list stops here. The board still takes every move. */
const LISTED_MOVES = 1000;
/** @type {Record<string, string | undefined>} */
const BASES = { table: "From a table.", search: "From a search.", theory: "From theory." };

/** @param {string[]} moves */
function make(moves) {
  go(onwards(moves));
}

/** @param {string[]} moves */
export function moveButtons(moves) {
  const buttons = moves.slice(0, LISTED_MOVES).map((move) => button(move, () => make([move]), { class: "move" }));
  const more = moves.length - buttons.length;
  return html("div", { class: "row" }, ...buttons, more > 0 && `and ${more} more`);
}

/**
 * A box for any move, since not every one can be clicked or listed.
 * @param {Scene} scene
 */
export function moveBox({ view, signal }) {
  const placeholder = view.crowded ? "Too many to list: type a move" : "Or type a move";
  const input = html("input", {
    placeholder,
    "aria-label": "A move",
    "data-key": "typed",
    autocapitalize: "none",
    required: "",
  });
  const form = html("form", { class: "typed" }, input);
  const submit = async () => {
    const { turns } = await ask("view", { game: view.game, position: view.position, moves: [input.value] }, signal);
    make([turns[0].move]);
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(submit);
  });
  return form;
}

/** @param {MoveValue[]} values Best first. */
function moveList(values) {
  const groups = [...Map.groupBy(values, full).values()].flatMap((equal) => [
    html("h3", {}, html("span", { class: `badge is-${equal[0].outcome}` }, brief(equal[0])), full(equal[0])),
    moveButtons(equal.map(({ move }) => move)),
  ]);
  return html("div", { class: "moves" }, ...groups);
}

/**
 * @param {string[]} line
 * @param {Answer} answer
 */
function bestLine(line, { outcome, distance }) {
  const step = (/** @type {string} */ move, /** @type {number} */ place) =>
    button(move, () => make(line.slice(0, place + 1)), { class: "move", "data-key": `line ${place}` });
  const mayDawdle = distance === undefined && (outcome === "win" || outcome === "loss");
  return html(
    "div",
    {},
    html("h2", {}, "A best line"),
    html("div", { class: "row history line" }, ...line.map(step)),
    mayDawdle && html("p", { class: "soft" }, "Distances are not known, so neither side hurries or resists."),
  );
}

/**
 * @param {Scene} scene
 * @param {Answer} answer
 * @param {import("./dom.js").Child[]} more
 */
function showAnswer(scene, answer, more) {
  const { view, board, status, panel } = scene;
  const listed = new Set(answer.moves.map(({ move }) => move));
  const others = view.moves.filter((move) => !listed.has(move) && !view.crowded);
  /** @type {MoveValue[]} */
  const values = [...answer.moves, ...others.map((move) => ({ move, outcome: /** @type {const} */ ("unknown") }))];
  const grundy = answer.grundy === undefined ? "" : ` Its Grundy value is ${answer.grundy}.`;
  board.mark(answer.outcome === "unknown" ? [] : values);
  fill(status, [sentence(view.to_move, answer)]);
  fill(panel, [
    html("p", { class: "soft" }, `${BASES[answer.basis]}${grundy} Each move's result is for the player who makes it.`),
    moveList(values),
    moveBox(scene),
    answer.best_line && bestLine(answer.best_line, answer),
    ...more,
  ]);
}

/** @param {Scene} scene */
export async function explore(scene) {
  const { view, board, status, panel, signal } = scene;
  const question = { game: view.game, position: view.position };
  const unvalued = (/** @type {string} */ why) => [
    html("p", { class: "soft" }, why),
    html("div", { class: "moves" }, moveButtons(view.moves)),
    moveBox(scene),
  ];
  if (view.end) {
    fill(status, [ending(view.to_move, view.end)]);
    return fill(panel, []);
  }
  board.takeMoves((move) => make([move]));
  fill(status, [`${capital(view.to_move)} to move`]);
  fill(panel, unvalued("Looking it up…"));
  try {
    const known = (await ask("values", question, signal)).answer;
    // An opening book or a kept proof may lack some moves, which a short search may settle.
    if (known.moves_complete || view.crowded) return showAnswer(scene, known, []);
    showAnswer(scene, known, [html("p", { class: "soft" }, "Not every move has been proved. Searching…")]);
  } catch (error) {
    signal.throwIfAborted();
    fill(
      panel,
      unvalued(error instanceof NotCovered ? "No table covers it. Searching…" : "It could not be looked up."),
    );
    if (!(error instanceof NotCovered)) throw error;
  }
  const { answer, note, commands } = await ask("search", question, signal);
  const advice =
    answer?.moves_complete || commands.length === 0
      ? []
      : [html("p", {}, "To go further, run:"), html("pre", {}, commands.join("\n"))];
  if (answer) showAnswer(scene, answer, advice);
  else fill(panel, [...unvalued(`No table covers it, and ${note}.`), ...advice]);
}

// Playing: the values are hidden until the game is over, and then the page says where it was lost.

import { button, fill, html } from "./dom.js";
import { moveButtons } from "./moves.js";
import { afresh, atPly, go, here, isProgram, numbered, onwards } from "./place.js";
import { ask, seed } from "./server.js";
import { attempt } from "./trouble.js";
import { capital, ending, full, playerIn, toMove, winner } from "./words.js";

/** @import { Scene } from "./game.js" */
/** @import { View } from "./server.js" */

const OPPONENTS = { second: "Foregone, moving second", first: "Foregone, moving first", never: "Another person" };
const LEVELS = Object.fromEntries(
  Array.from({ length: 11 }, (_, level) => [level, `${level}${{ 0: " (random)", 10: " (perfect)" }[level] ?? ""}`]),
);
/** The program's move comes no sooner than this, in milliseconds, so that the reader sees two moves and not one. */
const PAUSE = 250;

/**
 * @param {"opponent" | "level"} name
 * @param {Record<string, string>} options
 */
function setting(name, options) {
  const select = html(
    "select",
    { "data-key": name },
    ...Object.entries(options).map(([value, label]) => html("option", { value }, label)),
  );
  select.value = here()[name];
  select.addEventListener("change", () => attempt(() => go({ [name]: select.value }, "replaceState")));
  return html("label", {}, capital(name), select);
}

/** @param {View} view */
function settings({ terms }) {
  if (terms.is_puzzle) return null;
  const level = here().opponent !== "never" && setting("level", LEVELS);
  return html("div", { class: "settings" }, setting("opponent", OPPONENTS), level);
}

/**
 * Shows that the page is waiting for the server, and puts other words there if no answer comes.
 * @template T
 * @param {HTMLElement} place
 * @param {{waiting: string, failed: string}} words
 * @param {Promise<T>} answer
 */
async function awaiting(place, { waiting, failed }, answer) {
  fill(place, [waiting]);
  try {
    return await answer;
  } catch (error) {
    if (error instanceof Error && error.name !== "AbortError") fill(place, [failed]);
    throw error;
  }
}

/** @param {Scene} scene */
async function reply({ view, status, panel, signal }) {
  fill(panel, [settings(view)]);
  const question = { game: view.game, position: view.position, level: Number(here().level), seed: seed() };
  const chosen = Promise.all([ask("choice", question, signal), new Promise((done) => setTimeout(done, PAUSE))]);
  const words = { waiting: "Foregone is thinking…", failed: "Foregone could not move" };
  const [{ move, proved }] = await awaiting(status, words, chosen);
  signal.throwIfAborted();
  const change = onwards([move]);
  change.automatic.push(view.turns.length);
  if (!proved) change.unproved.push(view.turns.length);
  go(change, "replaceState");
}

/** @param {Scene} scene */
async function hint({ view, board, advice, signal }) {
  signal.throwIfAborted();
  const asked = ask("choice", { game: view.game, position: view.position, seed: seed() }, signal);
  const choice = await awaiting(advice, { waiting: "Thinking…", failed: "There is no hint." }, asked);
  const name = view.tellings.find(({ move }) => move === choice.move)?.words ?? choice.move;
  const result = full(choice, view.terms).toLowerCase();
  board.mark([choice]);
  board.element.scrollIntoView({ block: "nearest" });
  fill(advice, [`Hint: ${name} ${choice.proved ? `is best: ${result}` : "looks best (unproved)"}.`]);
}

/** @param {Scene} scene */
function turn(scene) {
  const { view, status, panel } = scene;
  scene.takeMoves();
  fill(status, [toMove(view, isProgram(view, 1 - view.seat) ? " (you)" : "")]);
  fill(panel, [
    button("Hint", () => hint(scene)),
    settings(view),
    html("div", { class: "moves scrolls" }, moveButtons(scene, view.moves)),
  ]);
}

/**
 * The seat that the program had in a game, if it played one side against a person. This goes by who made the last moves,
 * since the opponent may have been changed since.
 * @param {View} view
 */
function programSeat({ turns }) {
  const lastPly = (/** @type {number} */ seat) => turns.findLastIndex((turn) => turn.seat === seat);
  const seats = [0, 1].filter((seat) => here().automatic.includes(lastPly(seat)));
  return seats.length === 1 ? seats[0] : undefined;
}

/** @param {Scene} scene */
async function finish({ view, status, advice, panel, signal }) {
  const program = programSeat(view);
  const subject = program === winner(view) ? "Foregone wins" : "You win";
  fill(status, [ending(view, program === undefined ? undefined : subject)]);
  const again =
    view.turns.length > 0 && button("Play again", () => go({ ...afresh(here().position), after: here().after }));
  const buttons = html("div", { class: "row" }, again);
  fill(panel, [buttons, settings(view)]);
  if (view.turns.length === 0) return;
  const name = (/** @type {number} */ seat) => {
    if (program === undefined) return playerIn(view, seat) ?? "the other player";
    return seat === program ? "Foregone" : "you";
  };
  const { game, first: position } = view;
  const question = { game, position, moves: here().moves, players: [0, 1].map(name), first_number: numbered(0) };
  const waits = { waiting: "Looking back over the game…", failed: "The game could not be reviewed." };
  const { words, ply } = await awaiting(advice, waits, ask("review", question, signal));
  fill(advice, [words]);
  if (ply !== null) buttons.append(button("Show that position", () => go({ ...atPly(ply - 1), mode: "explore" })));
}

/** @param {Scene} scene */
export async function play(scene) {
  if (scene.view.end) await finish(scene);
  else if (isProgram(scene.view, scene.view.seat)) await reply(scene);
  else turn(scene);
}

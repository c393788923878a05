// Playing: the values are hidden until the game is over, and then the page says where it was lost.

import { attempt, button, fill, html } from "./dom.js";
import { moveBox, moveButtons } from "./explore.js";
import { atPly, go, here, onwards } from "./place.js";
import { ask, seed } from "./server.js";
import { capital, ending, full } from "./words.js";

/** @import { Scene } from "./game.js" */

const OPPONENTS = { second: "Foregone, moving second", first: "Foregone, moving first", never: "Another person" };
const LEVELS = Object.fromEntries(
  Array.from({ length: 11 }, (_, level) => [level, `${level}${{ 0: " (random)", 10: " (perfect)" }[level] ?? ""}`]),
);
/** The program's move comes no sooner than this, in milliseconds, so that the reader sees two moves and not one. */
const PAUSE = 250;

/** @param {number} seat */
export function isProgram(seat) {
  return here().mode === "play" && here().opponent === ["first", "second"][seat];
}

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

function settings() {
  return html(
    "div",
    { class: "settings" },
    setting("opponent", OPPONENTS),
    here().opponent !== "never" && setting("level", LEVELS),
  );
}

/** @param {Scene} scene */
async function reply({ view, status, panel, signal }) {
  fill(status, ["Foregone is thinking…"]);
  fill(panel, [settings()]);
  // After a redo, the reply that was undone is made again.
  const [again] = here().undone;
  if (again !== undefined && view.turns.length > 0) return go(onwards([again]), "replaceState");
  const question = { game: view.game, position: view.position, level: Number(here().level), seed: seed() };
  const [{ move, proved }] = await Promise.all([
    ask("choice", question, signal),
    new Promise((done) => setTimeout(done, PAUSE)),
  ]);
  signal.throwIfAborted();
  const change = onwards([move]);
  go({ ...change, unproved: [...change.unproved, ...(proved ? [] : [view.turns.length])] }, "replaceState");
}

/** @param {Scene} scene */
function turn(scene) {
  const { view, board, status, panel, signal } = scene;
  const [last, hinted] = [view.turns.at(-1), html("p", { role: "status", class: "hint" })];
  const guess = here().unproved.includes(view.turns.length - 1) ? " (unproved)" : "";
  const hint = async () => {
    fill(hinted, ["Thinking…"]);
    const choice = await ask("choice", { game: view.game, position: view.position, seed: seed() }, signal);
    board.mark([choice]);
    fill(hinted, [
      choice.proved
        ? `${choice.move} is best: ${full(choice).toLowerCase()}.`
        : `${choice.move} looks best (unproved).`,
    ]);
  };
  board.takeMoves((move) => go(onwards([move])));
  const news = last && isProgram(last.seat) ? `Foregone played ${last.move}${guess}. ` : "";
  fill(status, [`${news}${capital(view.to_move)} to move`]);
  fill(panel, [
    button("Hint", hint),
    hinted,
    settings(),
    html("div", { class: "moves" }, moveButtons(view.moves)),
    moveBox(scene),
  ]);
}

/**
 * @param {Scene} scene
 * @param {import("./server.js").Verdict} end
 */
async function finish({ view, status, panel, signal }, end) {
  const winner = { win: view.seat, loss: 1 - view.seat, tie: null, draw: null, unknown: null }[end.outcome];
  const isDuel = winner !== null && here().opponent !== "never";
  fill(status, [isDuel ? (isProgram(winner) ? "Foregone wins" : "You win") : ending(view.to_move, end)]);
  const lookBack = html("div", { class: "review", role: "status" });
  fill(panel, [lookBack, button("Play again", () => go({ moves: [], undone: [], unproved: [] })), settings()]);
  if (view.turns.length === 0) return;
  fill(lookBack, [html("p", {}, "Looking back over the game…")]);
  const { words, ply } = await ask("review", { game: view.game, position: view.first, moves: here().moves }, signal);
  const show =
    ply !== null &&
    html(
      "p",
      {},
      button("Show that position", () => go({ ...atPly(ply - 1), mode: "explore" })),
    );
  fill(lookBack, [html("p", {}, words), show]);
}

/** @param {Scene} scene */
export async function play(scene) {
  if (scene.view.end) await finish(scene, scene.view.end);
  else if (isProgram(scene.view.seat)) await reply(scene);
  else turn(scene);
}

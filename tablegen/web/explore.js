// Exploring: what the position and each move are worth, from a table or else from a short search.

import { button, fill, html } from "./dom.js";
import { moveButtons } from "./moves.js";
import { NotCovered, ask } from "./server.js";
import { brief, count, ending, full, roughly, sentence, toMove } from "./words.js";

/** @import { Scene } from "./game.js" */
/** @import { Answer, MoveValue, Replies, Step, Terms } from "./server.js" */

/** @type {Record<string, string | undefined>} */
const BASES = { table: "From a table.", search: "From a search.", theory: "From theory." };
const SEARCH_TIME =
  "Nobody can tell how long a search will take: it may be seconds, or far longer than you can wait. " +
  "Ctrl-C stops it and saves its work, and the same command goes on from there.";

/**
 * The results of all the moves, best first. A move that keeps the outcome, but with a worse score or distance, is lesser.
 * @param {Scene} scene
 * @param {Answer} answer
 * @returns {MoveValue[]}
 */
function moveValues({ view }, answer) {
  const listed = new Set(answer.moves.map(({ move }) => move));
  const others = view.moves.filter((move) => !listed.has(move) && !view.crowded);
  const isLesser = (/** @type {MoveValue} */ value) =>
    value.outcome === answer.outcome && full(value, view.terms) !== full(answer.moves[0], view.terms);
  return [
    ...answer.moves.map((value) => ({ ...value, is_lesser: isLesser(value) })),
    ...others.map((move) => ({ move, outcome: /** @type {const} */ ("unknown") })),
  ];
}

/**
 * @param {Scene} scene
 * @param {MoveValue[]} values Best first.
 */
function moveList(scene, values) {
  const { terms } = scene.view;
  const hasLesser = values.some((value) => value.is_lesser);
  const group = (/** @type {MoveValue[]} */ equal, /** @type {number} */ place) => {
    const [value] = equal;
    const kind = `badge is-${value.outcome}${value.is_lesser ? " is-lesser" : ""}`;
    const rank = (value.is_lesser && ", not the best") || (hasLesser && place === 0 && ", the best") || "";
    const size = html("span", { class: "soft" }, count(equal.length, ["move", "moves"]) + rank);
    return [
      html("h3", {}, html("span", { class: kind }, brief(value, terms)), full(value, terms), size),
      moveButtons(
        scene,
        equal.map(({ move }) => move),
      ),
    ];
  };
  const groups = [...Map.groupBy(values, (value) => full(value, terms)).values()];
  return html("div", { class: "moves scrolls" }, ...groups.flatMap(group));
}

/**
 * @param {Scene} scene
 * @param {Step[]} line
 * @param {Answer} answer
 */
function bestLine({ view, make }, line, { outcome, distance }) {
  const moves = line.map(({ move }) => move);
  const step = (/** @type {Step} */ { label }, /** @type {number} */ place) =>
    button(label, () => make(moves.slice(0, place + 1)), { class: "move", "data-key": `line ${place}` });
  const mayDawdle = distance === undefined && !view.terms.score_unit && (outcome === "win" || outcome === "loss");
  return html(
    "div",
    {},
    html("h2", {}, "A best line"),
    html("div", { class: "row history line scrolls" }, ...line.map(step)),
    mayDawdle && html("p", { class: "soft" }, "Distances are not known, so there may be a quicker win."),
  );
}

/**
 * How to read the list of moves.
 * @param {Terms} terms
 */
function key({ is_puzzle, score_unit }) {
  if (is_puzzle) return "Each count includes the move itself.";
  const scores = score_unit ? `, with the ${score_unit[1]} that they take from here on` : "";
  return `Each move's result is for the player who makes it${scores}.`;
}

/**
 * @param {Scene} scene
 * @param {{answer: Answer, line?: Step[]}} known
 * @param {import("./dom.js").Child} further
 */
function showAnswer(scene, { answer, line = [] }, further) {
  const { view, board, status, panel } = scene;
  const values = moveValues(scene, answer);
  const grundy = answer.grundy === undefined ? "" : ` Its Grundy value is ${answer.grundy}.`;
  board.mark(answer.outcome === "unknown" ? [] : values);
  fill(status, [sentence(view, answer)]);
  fill(panel, [
    further,
    html("h2", {}, "Moves"),
    html("p", { class: "soft" }, `${BASES[answer.basis]}${grundy} ${key(view.terms)}`),
    moveList(scene, values),
    line.length > 0 && bestLine(scene, line, answer),
  ]);
}

/**
 * Lists the moves with no results.
 * @param {Scene} scene
 * @param {string} why
 * @param {import("./dom.js").Child} [further]
 */
function showMoves(scene, why, further) {
  const moves = html("div", { class: "moves scrolls" }, moveButtons(scene, scene.view.moves));
  fill(scene.panel, [html("p", { class: "soft" }, why), further, moves]);
}

/**
 * The commands that would go further than the server's search did.
 * @param {Replies["search"]} searched
 */
function commandsFor({ commands, build_seconds, where }) {
  const command = (/** @type {string} */ text, /** @type {number} */ place) => {
    const builds = place === 0 && build_seconds !== null;
    const time = builds ? `This builds a table, in ${roughly(build_seconds)}. Then reload the page.` : SEARCH_TIME;
    return [html("pre", { class: "scrolls", tabindex: 0 }, text), html("p", { class: "soft" }, time)];
  };
  const heading = html("h2", {}, commands.length > 1 ? "To go further, run one of these" : "To go further, run this");
  return html("div", { class: "further" }, heading, where && html("p", {}, where), ...commands.flatMap(command));
}

/**
 * A link to a part of the page, which leaves the address as it is.
 * @param {HTMLElement} target
 * @param {string} words
 */
function linkTo(target, words) {
  const link = html("a", { href: "#" }, words);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    target.scrollIntoView({ block: "center" });
  });
  return link;
}

/**
 * @param {Scene} scene
 * @param {object} question
 */
async function search(scene, question) {
  const searched = await ask("search", question, scene.signal);
  const { answer, note, commands } = searched;
  const further = !answer?.moves_complete && commands.length > 0 && commandsFor(searched);
  if (further) fill(scene.advice, [linkTo(further, "A command can go further.")]);
  if (answer) showAnswer(scene, { answer }, further);
  else showMoves(scene, `No table covers it, and ${note}.`, further);
}

/** @param {Scene} scene */
export async function explore(scene) {
  const { view, status, panel, signal } = scene;
  const question = { game: view.game, position: view.position };
  if (view.end) {
    fill(status, [ending(view)]);
    return fill(panel, [html("p", { class: "soft" }, "There are no more moves.")]);
  }
  scene.takeMoves();
  fill(status, [toMove(view)]);
  showMoves(scene, "Looking it up…");
  try {
    const known = await ask("values", question, signal).catch((error) => {
      if (!(error instanceof NotCovered)) throw error;
    });
    if (known?.answer.moves_complete || (known && view.crowded)) return showAnswer(scene, known, null);
    // An opening book or a kept proof may lack some moves, which a short search may settle.
    if (known) showAnswer(scene, known, html("p", { class: "soft" }, "Not every move is proved. Searching…"));
    else showMoves(scene, "No table covers it. Searching…");
    await search(scene, question);
  } catch (error) {
    signal.throwIfAborted();
    showMoves(scene, "It could not be looked up.");
    throw error;
  }
}

// Results in words, and in the short form that fits on a cell.

/** @import { Terms, Verdict, View } from "./server.js" */

const LETTERS = { win: "W", loss: "L", tie: "T", draw: "D", unknown: "?" };
const NAMES = { win: "Win", loss: "Loss", tie: "Tie", draw: "Draw", unknown: "Not proved" };
/** What a game calls the mover when both players have the same moves. */
const EITHER = "player";

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {number} number
 * @param {string[]} unit The words for one and for several.
 */
export function count(number, [one, several]) {
  return `${number} ${number === 1 ? one : several}`;
}

/**
 * A verb in the form that goes with a player's name, which may be a plural.
 * @param {string | undefined} name
 * @param {string} verb
 */
function does(name = "", verb) {
  return /[^s]s$/.test(name) ? verb : `${verb}s`;
}

/** @param {number} number */
function moves(number) {
  return count(number, ["move", "moves"]);
}

/**
 * @param {Verdict} verdict
 * @param {Terms} terms
 */
export function brief({ outcome, score, distance }, { is_puzzle }) {
  if (is_puzzle && outcome === "win" && distance !== undefined) return String(distance);
  return `${LETTERS[outcome]}${score ?? distance ?? ""}`.replace("-", "−");
}

/**
 * @param {Verdict} verdict
 * @param {Terms} terms
 */
function details({ score, distance }, { score_unit }) {
  const plies = distance === undefined ? "" : ` in ${count(distance, ["ply", "plies"])}`;
  if (score === undefined) return plies;
  return plies + (score_unit ? `, taking ${count(score, score_unit)}` : `, score ${score}`.replace("-", "−"));
}

/**
 * @param {Verdict} verdict
 * @param {Terms} terms
 */
export function full(verdict, terms) {
  const { outcome, distance } = verdict;
  if (!terms.is_puzzle || outcome === "unknown") return NAMES[outcome] + details(verdict, terms);
  if (outcome !== "win") return "Cannot be solved";
  return distance === undefined ? "Can be solved" : `Can be solved in ${moves(distance)}`;
}

/**
 * The name of the player in a seat, unless that is not the mover and has made no move.
 * @param {View} view
 * @param {number} seat
 */
export function playerIn({ to_move, turns, seat: mover }, seat) {
  if (to_move === EITHER) return `Player ${seat + 1}`;
  const name = seat === mover ? to_move : turns.findLast((turn) => turn.seat === seat)?.player;
  return name && capital(name);
}

/**
 * Whose turn it is.
 * @param {View} view
 * @param {string} who More about the player, such as " (you)".
 */
export function toMove(view, who = "") {
  return view.terms.is_puzzle ? "Your move" : `${playerIn(view, view.seat)}${who} to move`;
}

/**
 * @param {View} view
 * @param {Verdict} verdict
 */
export function sentence(view, verdict) {
  if (view.terms.is_puzzle) return full(verdict, view.terms);
  if (verdict.outcome === "unknown") return `${toMove(view)}: not proved`;
  const verb = does(view.to_move, verdict.outcome === "loss" ? "lose" : verdict.outcome);
  const how = verdict.outcome === "draw" ? ", by playing for ever" : "";
  return `${toMove(view)} ${verb}${how}${details(verdict, view.terms)}`;
}

/**
 * The seat that has won a finished game, if one has.
 * @param {View} view
 */
export function winner({ end, seat }) {
  if (end?.outcome === "win") return seat;
  return end?.outcome === "loss" ? 1 - seat : undefined;
}

/**
 * The score of a finished game, with this seat's first.
 * @param {View} view
 * @param {number} seat
 */
function finalScore({ end, points, terms, seat: mover }, seat) {
  if (points && terms.score_unit) {
    const [own, other] = seat === mover ? points : points.toReversed();
    return `, with ${count(own, terms.score_unit)} to ${other}`;
  }
  return end?.score ? `, with a score of ${Math.abs(end.score)}` : "";
}

/**
 * How a finished game came out.
 * @param {View} view
 * @param {string} [subject] The winner with the verb, where they have a better name than their side's.
 */
export function ending(view, subject) {
  const { end, terms, turns } = view;
  if (terms.is_puzzle) {
    if (end?.outcome !== "win") return "This puzzle cannot be solved";
    return turns.length > 0 ? `Solved in ${moves(turns.length)}` : "Solved";
  }
  const seat = winner(view);
  if (seat === undefined) return `The game is a ${end?.outcome}${finalScore(view, view.seat)}`;
  const name = playerIn(view, seat) ?? `${playerIn(view, view.seat)}'s opponent`;
  return (subject ? `${subject} as ${name}` : `${name} ${does(name, "win")}`) + finalScore(view, seat);
}

/**
 * What a move did, such as "played c3" or "took 2 puppies".
 * @param {View["turns"][number]} turn
 */
export function deed({ move, words }) {
  return words || `played ${move}`;
}

/**
 * An estimate, in the largest unit that it fills.
 * @param {number} seconds
 */
export function roughly(seconds) {
  const units = Object.entries({ day: 86400, hour: 3600, minute: 60, second: 1 });
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? ["second", 1];
  return `about ${count(Math.max(1, Math.round(seconds / length)), [unit, `${unit}s`])}`;
}

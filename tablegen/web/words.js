// Results in words, and in the short form that fits on a cell.

/** @import { Verdict } from "./server.js" */

const LETTERS = { win: "W", loss: "L", tie: "T", draw: "D", unknown: "?" };
const NAMES = { win: "Win", loss: "Loss", tie: "Tie", draw: "Draw", unknown: "Not proved" };
const VERBS = { win: "wins", loss: "loses", tie: "ties", draw: "draws, by playing for ever", unknown: "" };

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {Verdict} verdict */
export function brief({ outcome, score, distance }) {
  return `${LETTERS[outcome]}${score ?? distance ?? ""}`.replace("-", "−");
}

/** @param {Verdict} verdict */
function details({ score, distance }) {
  const plies = distance === undefined ? "" : ` in ${distance} ${distance === 1 ? "ply" : "plies"}`;
  return plies + (score === undefined ? "" : `, score ${score}`.replace("-", "−"));
}

/** @param {Verdict} verdict */
export function full(verdict) {
  return NAMES[verdict.outcome] + details(verdict);
}

/**
 * @param {string} mover
 * @param {Verdict} verdict
 */
export function sentence(mover, verdict) {
  if (verdict.outcome === "unknown") return `${capital(mover)} to move: not proved`;
  return `${capital(mover)} to move ${VERBS[verdict.outcome]}${details(verdict)}`;
}

/**
 * @param {string} mover
 * @param {Verdict} end
 */
export function ending(mover, end) {
  const result =
    end.outcome === "draw" || end.outcome === "tie"
      ? ""
      : ` for ${mover === "player" ? "the player to move" : capital(mover)}`;
  return `The game is over: a ${end.outcome}${result}`;
}

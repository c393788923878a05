// Asks the server, and names what it answers.

/**
 * @typedef {object} Verdict
 * @property {"win" | "loss" | "tie" | "draw" | "unknown"} outcome
 * @property {number} [score]
 * @property {number} [distance]
 * @property {number} [grundy]
 *
 * @typedef {Verdict & {move: string}} MoveValue
 * @typedef {Verdict & {basis: string, moves: MoveValue[], moves_complete: boolean, best_line?: string[]}} Answer
 * @typedef {{move: string, spots: string[]}} Gesture
 *
 * @typedef {object} View
 * @property {string} game
 * @property {string} about
 * @property {boolean} has_start
 * @property {string} first The position before the moves.
 * @property {{move: string, player: string, seat: number}[]} turns
 * @property {string} position
 * @property {string} to_move
 * @property {number} seat Seat 0 made the first move.
 * @property {string[]} moves
 * @property {boolean} crowded There are too many moves to list, and `moves` has only a few.
 * @property {Verdict | null} end
 * @property {string} text
 * @property {string | null} svg
 * @property {Gesture[]} gestures
 * @property {string} editing
 * @property {string[]} tools
 *
 * @typedef {{population: string, counts: (Verdict & {positions: string})[]}} Statistics
 *
 * @typedef {object} Replies
 * @property {View} view
 * @property {{game: string, position: string, moves: string[]}} read
 * @property {{position: string | null}} edit
 * @property {{answer: Answer}} values
 * @property {{answer: Answer | null, note: string | null, commands: string[]}} search
 * @property {MoveValue & {proved: boolean}} choice
 * @property {{words: string, ply: number | null}} review
 * @property {Statistics} statistics
 *
 * @typedef {{game: string, method: string, distance: boolean, from?: string, pieces?: number, error?: string}} Table
 * @typedef {{game: string, position: string}} Example
 * @typedef {{name: string, about: string, example: Example, reads_files: boolean, served: string[], tables: Table[]}} Family
 */

/** The server's answer that no table covers a position. */
export class NotCovered extends Error {}

/**
 * @param {string} address
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function request(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached. Is foregone serve running?");
  });
  const body = await response.json();
  options.signal?.throwIfAborted();
  if (!response.ok) throw response.status === 404 ? new NotCovered(body.error) : new Error(body.error);
  return body;
}

/**
 * @template {keyof Replies} T
 * @param {T} topic
 * @param {object} question
 * @param {AbortSignal} signal Stops the server's work too.
 * @returns {Promise<Replies[T]>}
 */
export function ask(topic, question, signal) {
  return request(`explorer/${topic}`, { method: "POST", body: JSON.stringify(question), signal });
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Family[]>}
 */
export function families(signal) {
  return request("api/games", { signal });
}

export function seed() {
  return Math.floor(Math.random() * 2 ** 32);
}

// Asks the server, and names what it answers.

/**
 * @typedef {object} Verdict
 * @property {"win" | "loss" | "tie" | "draw" | "unknown"} outcome
 * @property {number} [score]
 * @property {number} [distance]
 * @property {number} [grundy]
 *
 * @typedef {Verdict & {move: string, is_lesser?: boolean}} MoveValue
 * @typedef {Verdict & {basis: string, moves: MoveValue[], moves_complete: boolean}} Answer
 * @typedef {{move: string, label: string}} Step
 * @typedef {{move: string, spots: string[]}} Gesture
 *
 * @typedef {object} Terms
 * @property {string} rules
 * @property {boolean} is_puzzle
 * @property {string[] | null} score_unit What a score counts, as one and as several.
 *
 * @typedef {object} View
 * @property {string} game
 * @property {Terms} terms
 * @property {boolean} has_start
 * @property {string} first The position before the moves.
 * @property {{move: string, player: string, seat: number, words: string}[]} turns
 * @property {string[]} undone_words What the moves that were taken back did, in a game with words for them.
 * @property {string} position
 * @property {string} to_move
 * @property {number} seat Seat 0 made the first move.
 * @property {string[]} moves
 * @property {boolean} crowded There are too many moves to list, and `moves` has only a few.
 * @property {{move: string, words: string, takes: string[]}[]} tellings Moves in words, and the spots that they clear.
 * @property {Verdict | null} end
 * @property {number[] | null} points Those taken by the player to move, and by the other.
 * @property {boolean} has_overview
 * @property {string} text
 * @property {string | null} svg
 * @property {Gesture[]} gestures
 * @property {string | null} last_spot Where the last move was made.
 * @property {string} editing
 * @property {string[]} tools
 *
 * @typedef {{population: string, counts: (Verdict & {positions: string})[]}} Statistics
 *
 * @typedef {{ply: number, move: string, had: string, left: string, better: string[]}} Mistake
 *
 * @typedef {object} Search
 * @property {Answer | null} answer
 * @property {string | null} note
 * @property {string[]} commands
 * @property {number | null} build_seconds The estimate for the first command, if that builds a table.
 * @property {string | null} where What else the commands need.
 *
 * @typedef {object} Replies
 * @property {View} view
 * @property {{game: string, position: string, after: number, moves: string[]}} read
 * @property {{position: string | null, is_changed: boolean}} edit
 * @property {{answer: Answer, line: Step[]}} values
 * @property {Search} search
 * @property {MoveValue & {proved: boolean}} choice
 * @property {{words: string, ply: number | null}} review
 * @property {{mistakes: Mistake[], reviewed_from: number}} mistakes
 * @property {{svg: string}} overview
 * @property {Statistics} statistics
 *
 * @typedef {{game: string, method: string, distance: boolean, from?: string, pieces?: number, error?: string}} Table
 * @typedef {{game: string, position: string}} Example
 * @typedef {{name: string, about: string, example: Example, reads_files: boolean, served: string[], tables: Table[]}} Family
 */

/** The server's answer that no table covers a position. */
export class NotCovered extends Error {}

/** A request that got no answer, or found the server busy or in trouble. It may work another time. */
export class Unanswered extends Error {}

/**
 * @param {string} address
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function request(address, options) {
  const response = await fetch(address, options).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  options.signal?.throwIfAborted();
  if (!response) throw new Unanswered("The server cannot be reached. Is foregone serve running?");
  if (body === undefined) throw new Unanswered(`The server's answer cannot be read (status ${response.status}).`);
  if (response.status >= 500) throw new Unanswered(body.error);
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

// Where the reader is. All that a link needs is in the address, and the rest is in the history's state.

/**
 * @typedef {object} Place
 * @property {string} game Empty on the home page.
 * @property {string} position
 * @property {string} after How many moves of a saved game came before the position.
 * @property {string[]} moves Moves from the position.
 * @property {string} mode `explore`, `play` or `setup`.
 * @property {string} opponent In play, when the program moves: `first`, `second` or `never`.
 * @property {string} level
 * @property {string[]} undone Moves taken back, which can be made again.
 * @property {string[]} main A line that is kept while others are tried, such as a pasted game.
 * @property {string[]} reviewed The line whose mistakes are marked.
 * @property {number[]} automatic The plies, from 0, that the program played.
 * @property {number[]} unproved Those at which it had to guess.
 */

const USUAL = { game: "", position: "", after: "0", mode: "explore", opponent: "second", level: "10" };
const NAMES = /** @type {(keyof typeof USUAL)[]} */ (Object.keys(USUAL));
const NO_HISTORY = { undone: [], main: [], reviewed: [], automatic: [], unproved: [] };

/** @returns {Place} */
export function here() {
  const query = new URLSearchParams(location.search);
  const given = Object.fromEntries(NAMES.map((name) => [name, query.get(name) ?? USUAL[name]]));
  return { ...USUAL, ...given, moves: query.getAll("move"), ...NO_HISTORY, ...history.state };
}

/** @param {Partial<Place>} place */
export function link(place) {
  const query = new URLSearchParams();
  for (const name of NAMES) {
    const value = place[name] ?? USUAL[name];
    if (value !== USUAL[name]) query.set(name, value);
  }
  for (const move of place.moves ?? []) query.append("move", move);
  return `?${query.toString().replaceAll("%3A", ":").replaceAll("%2F", "/").replaceAll("%2C", ",")}`;
}

/**
 * Changes the address, and nothing on the page.
 * @param {Partial<Place>} change
 * @param {"pushState" | "replaceState"} how
 */
export function note(change, how = "replaceState") {
  const place = { ...here(), ...change };
  const { undone, main, reviewed, automatic, unproved } = place;
  history[how]({ undone, main, reviewed, automatic, unproved }, "", link(place));
}

/**
 * @param {Partial<Place>} change
 * @param {"pushState" | "replaceState"} how
 */
export function go(change, how = "pushState") {
  note(change, how);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * The change that begins a new line of play.
 * @param {string} position
 * @param {string[]} moves
 * @returns {Partial<Place>}
 */
export function afresh(position, moves = []) {
  return { position, after: "0", moves, ...NO_HISTORY };
}

/**
 * The number that a ply, counted from 0, has in its game.
 * @param {number} ply
 */
export function numbered(ply) {
  return (Number(here().after) || 0) + ply + 1;
}

/** The moves so far, and those that were taken back. */
export function wholeLine() {
  return [...here().moves, ...here().undone];
}

/**
 * How many moves two lines begin with in common.
 * @param {string[]} line
 * @param {string[]} other
 */
export function shared(line, other) {
  const parting = line.findIndex((move, ply) => move !== other[ply]);
  return parting < 0 ? line.length : parting;
}

/**
 * The change that makes a line the current one, at the position after so many of its moves.
 * @param {string[]} line
 * @param {number} ply
 */
export function along(line, ply) {
  const same = shared(line, wholeLine());
  const still = (/** @type {number[]} */ plies) => plies.filter((ply) => ply < same);
  const { automatic, unproved } = here();
  return { moves: line.slice(0, ply), undone: line.slice(ply), automatic: still(automatic), unproved: still(unproved) };
}

/**
 * The change that goes back or forwards to the position after so many moves.
 * @param {number} ply
 */
export function atPly(ply) {
  return along(wholeLine(), ply);
}

/**
 * The change that makes moves. What was undone is kept if they are its next moves. Otherwise, in exploring, it becomes
 * the main line if there is none.
 * @param {string[]} more
 */
export function onwards(more) {
  const { moves, undone, main, mode } = here();
  const made = [...moves, ...more];
  const line = [wholeLine(), main].find((line) => shared(made, line) === made.length);
  const isLeft = !line && mode === "explore" && main.length === 0 && shared(undone, more) < undone.length;
  const change = along(line ?? made, made.length);
  const others = (/** @type {number[]} */ plies) => plies.filter((ply) => ply < moves.length || ply >= made.length);
  return {
    ...change,
    main: isLeft ? wholeLine() : main,
    automatic: others(change.automatic),
    unproved: others(change.unproved),
  };
}

/**
 * Whether the program is to play for a seat.
 * @param {import("./server.js").View} view
 * @param {number} seat
 */
export function isProgram({ terms }, seat) {
  return here().mode === "play" && !terms.is_puzzle && here().opponent === ["first", "second"][seat];
}

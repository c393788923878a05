// Where the reader is. All that a link needs is in the address, and the rest is in the history's state.

/**
 * @typedef {object} Place
 * @property {string} game Empty on the home page.
 * @property {string} position
 * @property {string[]} moves Moves from the position.
 * @property {string} mode `explore`, `play` or `setup`.
 * @property {string} opponent In play, when the program moves: `first`, `second` or `never`.
 * @property {string} level
 * @property {string[]} undone Moves taken back, which can be made again.
 * @property {number[]} unproved The plies, from 0, at which the program had to guess.
 */

const USUAL = { game: "", position: "", mode: "explore", opponent: "second", level: "10" };
const NAMES = /** @type {(keyof typeof USUAL)[]} */ (Object.keys(USUAL));

/** @returns {Place} */
export function here() {
  const query = new URLSearchParams(location.search);
  const given = Object.fromEntries(NAMES.map((name) => [name, query.get(name) ?? USUAL[name]]));
  return { ...USUAL, ...given, moves: query.getAll("move"), undone: [], unproved: [], ...history.state };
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
  history[how]({ undone: place.undone, unproved: place.unproved }, "", link(place));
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
 */
export function afresh(position, moves = []) {
  return { position, moves, undone: [], unproved: [] };
}

/**
 * The change that makes moves. What was undone is kept if they are its next moves.
 * @param {string[]} more
 */
export function onwards(more) {
  const { moves, undone, unproved } = here();
  const follows = more.every((move, place) => undone[place] === move);
  return {
    moves: [...moves, ...more],
    undone: follows ? undone.slice(more.length) : [],
    unproved: unproved.filter((ply) => follows || ply < moves.length),
  };
}

/**
 * The change that goes back or forwards to the position after so many moves.
 * @param {number} ply
 */
export function atPly(ply) {
  const line = [...here().moves, ...here().undone];
  return { moves: line.slice(0, ply), undone: line.slice(ply) };
}

// Draws on a picture: the results of moves, and rings around spots.

import { svg } from "./dom.js";
import { brief } from "./words.js";

/** @import { Gesture, MoveValue, Terms } from "./server.js" */
/** @typedef {Map<string, SVGGElement>} Spots */

/** Two spots closer than this are neighbours, and a move between them is marked on the way. */
const NEAR = 1.5;

/** @param {SVGGElement | undefined} spot */
export function centre(spot) {
  const { x, y, width, height } = spot?.getBBox() ?? new DOMRect();
  return { x: x + width / 2, y: y + height / 2, height };
}

/**
 * A win is round and a loss is square. A win that is not the best is hollow.
 * @param {{x: number, y: number}} at
 * @param {MoveValue} value
 * @param {number} scale
 * @param {Terms} terms
 */
function badge({ x, y }, value, scale, terms) {
  const [text, rx] = [brief(value, terms), value.outcome === "loss" ? 0.04 : 0.21];
  const width = Math.max(0.42, 0.2 * text.length + 0.14);
  const outline = svg("rect", { x: -width / 2, y: -0.21, width, height: 0.42, rx });
  const transform = `translate(${x} ${y}) scale(${scale})`;
  return svg(
    "g",
    { class: `mark is-${value.outcome}${value.is_lesser ? " is-lesser" : ""}`, transform },
    outline,
    svg("text", {}, text),
  );
}

/**
 * A mark for each spot that can be clicked next, with the best result that it leads to. Before any click, a move
 * between neighbours gets a mark of its own.
 * @param {Spots} spots
 * @param {Gesture[]} gestures Those that begin with the clicks so far.
 * @param {number} clicks
 * @param {MoveValue[]} values Best first.
 * @param {Terms} terms
 */
export function marks(spots, gestures, clicks, values, terms) {
  const ranks = new Map(values.map((value, rank) => [value.move, rank]));
  const rank = (/** @type {Gesture} */ gesture) => ranks.get(gesture.move) ?? Infinity;
  const middle = (/** @type {string} */ name) => centre(spots.get(name));
  const isStep = (/** @type {Gesture} */ { spots: names }) => {
    const [from, to] = names.map(middle);
    return names.length === 2 && Math.hypot(from.x - to.x, from.y - to.y) < NEAR;
  };
  const stepwise = clicks === 0 && gestures.every(isStep);
  /** @type {Map<string, SVGElement>} */
  const drawn = new Map();
  for (const gesture of gestures.toSorted((a, b) => rank(a) - rank(b))) {
    const [value, next] = [values.at(rank(gesture)), gesture.spots[clicks]];
    // A move that any of several single clicks makes is marked once, on the first of them.
    const key = stepwise || gesture.spots.length === 1 ? gesture.move : next;
    const at = middle(next);
    if (drawn.has(key)) continue;
    if (stepwise) {
      // Past the middle, so that two diagonal moves that cross do not share a place.
      const to = middle(gesture.spots[1]);
      const share = Math.abs((to.x - at.x) * (to.y - at.y)) > 0.9 ? 0.66 : 0.58;
      [at.x, at.y] = [at.x + (to.x - at.x) * share, at.y + (to.y - at.y) * share];
    } else if (spots.get(next)?.querySelector("text")) {
      at.y += Math.max(0.38, at.height / 2 - 0.16);
    }
    if (value) drawn.set(key, badge(at, value, stepwise ? 0.68 : 1, terms));
    else if (clicks > 0)
      drawn.set(key, svg("g", { class: "mark is-next" }, svg("circle", { cx: at.x, cy: at.y, r: 0.12 })));
  }
  return [...drawn.values()].reverse();
}

/**
 * @param {SVGGElement | undefined} spot
 * @param {"last" | "picked" | "focused" | "taken"} why
 */
export function ring(spot, why) {
  return svg("g", { class: `ring ${why}` }, spot?.firstElementChild?.cloneNode());
}

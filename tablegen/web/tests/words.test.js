// The page tells the truth about the rules, the turn and the winner, in plain words.

import assert from "node:assert/strict";
import { test } from "node:test";

import { hasty, visit } from "./harness.js";
import { click, count, open, press, query, text, verdict } from "./user.js";

/** White packs pieces round its own queen. */
const QUEEN_IS_SURROUNDED = String.raw`wS1; bS1 wS1-; wQ -wS1; bQ bS1-; wA1 \wQ; bA1 bQ-; wA2 /wQ; bA2 bA1-; wA3 -wQ;
  bA3 bA2-; wG1 wQ/; bG1 bA3-; wG2 wA2-`.split(/;\s+/);

test("the rules follow the variant, the goal and the number of suits", async (t) => {
  const page = await visit(t, query("hex:2"));
  for (const [game, rules] of [
    ["hex:2", /own two sides wins/],
    ["hex:2+misere", /own two sides loses/],
    ["nim+misere", /last move loses/],
    ["subtraction:2,3,7:30", /2, 3 or 7/],
    ["mnk:3x3:3+misere", /3 in a row.* loses/],
    ["positional:@example+maker-breaker", /Maker wins.*Breaker wins/],
    ["bridge:2+misere", /one suit.*fewer tricks wins/],
    ["bridge:2:3", /3 suits.*follow suit.*more tricks wins/],
    ["slide:2x2+blank-first", /top left/],
    ["pawns:3+forced-capture+misere", /must.*far rank loses/],
    ["pawns:5x2+chess", /en passant/],
  ]) {
    await open(page, query(game, { mode: "setup" }));
    assert.match(await text(page, ".rules p"), rules, game);
  }
});

test("a finished game names its winner and the score, and marks what won it", async (t) => {
  // Each game is reviewed too, and no search could finish that for Hive.
  const page = await visit(t, query("hex:2"), { server: hasty });
  for (const [game, position, moves, result, marked] of [
    ["hex:2", "", ["a1", "b1", "a2"], "Black wins", 2],
    ["hex:2+misere", "", ["a1", "b1", "a2"], "White wins", 2],
    ["mnk:3x3:3", "", ["a1", "a2", "b1", "b2", "c1"], "Black wins", 3],
    ["pawns:3", "", ["b1b2", "a3a2", "b2c3"], "White wins, with a score of 2", 1],
    ["hive", "", QUEEN_IS_SURROUNDED, "Black wins", 1],
    ["toads:3:1", "", ["1-2", "3-1", "2-3"], "Toads win", 0],
    ["nim", "1,1", ["->0,1", "->0,0"], "Player 2 wins", 0],
    ["nim+misere", "1,1", ["->0,1", "->0,0"], "Player 1 wins", 0],
    ["bridge:3", "West A K 2, East Q J T", ["A", "T", "K", "J", "2", "Q"], "West wins, with 2 tricks to 1", 0],
    ["bridge:2", "KJ AQ w", ["K", "Q", "J", "A"], "The game is a tie, with 1 trick to 1", 0],
  ]) {
    await open(page, query(game, { position, moves, mode: "play", opponent: "never" }));
    assert.equal(await verdict(page), result, game);
    assert.equal(await count(page, ".board .marked"), marked, game);
  }
});

test("a puzzle has moves and no opponent, and is solved or cannot be", async (t) => {
  const page = await visit(t, query("slide:2x2", { position: "1 2 0 3" }));
  assert.equal(await verdict(page), "Can be solved in 1 move");
  await press(page, "Play");
  assert.equal(await count(page, "select"), 0);
  await click(page, "3");
  assert.equal(await verdict(page), "Solved in 1 move");
  await open(page, query("slide:2x2", { position: "2 1 3 0" }));
  assert.equal(await verdict(page), "This puzzle cannot be solved");
});

test("two people who have the same moves are told whose turn it is, and who lost the game", async (t) => {
  const page = await visit(t, query("nim", { position: "1,1", mode: "play", opponent: "never" }));
  assert.equal(await verdict(page), "Player 1 to move");
  await click(page, "1:1");
  assert.equal(await verdict(page), "Player 2 to move");
  await click(page, "2:1");
  assert.match(await text(page, ".advice"), /^The game was lost from the start for Player 1/);
});

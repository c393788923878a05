// Each kind of game and of table works in all three modes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { hasty, visit } from "./harness.js";
import { click, clickAnyMove, count, position, press, query, text, texts, verdict } from "./user.js";

const RESULT = /to move (win|lose|tie)/;

for (const [game, edited] of [
  ["pawns:4+forced-capture", "b2"],
  ["pawns:4+misere", "b2"],
  ["pawns:6x3+chess", "b3"],
  ["connect4:4x4", "d4"],
  ["toads:7:2", "7"],
]) {
  test(`${game} works in all three modes`, async (t) => {
    const page = await visit(t, query(game));
    assert.match(await verdict(page), RESULT);
    assert.ok((await count(page, ".board .mark")) > 0);
    await press(page, "Play");
    await clickAnyMove(page);
    assert.match(await text(page, ".news"), /^Foregone [^(]+$/);
    await press(page, "Set up");
    const before = await position(page);
    await click(page, edited);
    await press(page, "Done");
    assert.notEqual(await position(page), before);
    assert.match(await verdict(page), RESULT);
    assert.equal(await text(page, "#trouble"), "");
  });
}

test("an opening book that comes with the program works in all three modes", async (t) => {
  const page = await visit(t, query("hex:7"), { server: hasty });
  assert.equal(await verdict(page), "Black to move wins");
  assert.match(await text(page, ".panel"), /From a table/);
  assert.deepEqual(await texts(page, ".moves h3"), ["WWin27 moves", "LLoss22 moves"]);
  const winning = await texts(page, ".moves .row:first-of-type button");
  await click(page, "a1");
  assert.equal(await verdict(page), "White to move wins");

  await press(page, "Set up");
  await press(page, "Clear the board");
  await click(page, "d4");
  if ((await verdict(page)) !== "White to move") await press(page, "Change who is to move");
  await press(page, "Done");
  assert.equal(await verdict(page), "White to move loses");

  await visit(t, query("hex:7", { mode: "play", opponent: "first" }));
  const [, move] = (await text(page, ".news")).match(/^Foregone played (\w+)\.$/);
  assert.ok(winning.includes(move), move);
});

test("an opening book that is built while the server runs is used at once", async (t) => {
  // This game is too large for the server to solve by itself.
  const game = "pawns:8x5+chess";
  execFileSync(process.env.FOREGONE, ["solve", game, "--plies", "1", "--dir", hasty.folder, "--quiet"]);
  const page = await visit(t, query(game), { server: hasty });
  assert.match(await verdict(page), RESULT);
  assert.match(await text(page, ".panel"), /From a table/);
  await press(page, "Play");
  await clickAnyMove(page);
  assert.match(await text(page, ".news"), /^Foregone played/);
  await press(page, "Set up");
  await press(page, "Clear the board");
  await click(page, "a7");
  await press(page, "Done");
  assert.match(await position(page), /^5\/P4\//);
  assert.equal(await text(page, "#trouble"), "");
});

// The page tells the truth in plain words, to every reader and on every screen.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";

import axe from "axe-core";

import { PHONE, becomes, clickAnyMove, position, press, query, settled, start, text, verdict } from "./harness.js";

const { folder, visit } = await start({}, []);
// This game is too large for the server to solve by itself, so it is answered from an opening book and by search.
const WITH_BOOK = "pawns:8x5+chess";
execFileSync(process.env.FOREGONE, ["solve", WITH_BOOK, "--plies", "1", "--dir", folder, "--quiet"]);

/** Goes to another address in a page that is open. */
async function open(page, address) {
  await page.goto(new URL(address, page.url()).href);
  await settled(page);
}

test("the rules follow the variant, the goal and the number of suits", async (t) => {
  const page = await visit(t, "");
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
  const page = await visit(t, "");
  for (const [game, position, moves, result, marked] of [
    ["hex:2", "", ["a1", "b1", "a2"], "Black wins", 2],
    ["hex:2+misere", "", ["a1", "b1", "a2"], "White wins", 2],
    ["mnk:3x3:3", "", ["a1", "a2", "b1", "b2", "c1"], "Black wins", 3],
    ["pawns:3", "", ["b1b2", "a3a2", "b2c3"], "White wins, with a score of 2", 1],
    ["nim", "1,1", ["->0,1", "->0,0"], "Player 2 wins", 0],
    ["nim+misere", "1,1", ["->0,1", "->0,0"], "Player 1 wins", 0],
    ["bridge:3", "West A K 2, East Q J T", ["A", "T", "K", "J", "2", "Q"], "West wins, with 2 tricks to 1", 0],
    ["bridge:2", "KJ AQ w", ["K", "Q", "J", "A"], "The game is a tie, with 1 trick to 1", 0],
  ]) {
    await open(page, query(game, { position, moves, mode: "play", opponent: "never" }));
    assert.equal(await verdict(page), result, game);
    assert.equal(await page.locator(".board .marked").count(), marked, game);
  }
});

test("a puzzle has moves and no opponent, and is solved or cannot be", async (t) => {
  const page = await visit(t, query("slide:2x2", { position: "1 2 0 3" }));
  assert.equal(await verdict(page), "Can be solved in 1 move");
  await press(page, "Play");
  assert.equal(await page.locator("select").count(), 0);
  await page.locator('[data-spot="3"]').click();
  assert.equal(await verdict(page), "Solved in 1 move");
  await open(page, query("slide:2x2", { position: "2 1 3 0" }));
  assert.equal(await verdict(page), "This puzzle cannot be solved");
});

test("bridge counts tricks, says who you are, and keeps the last trick in view", async (t) => {
  const page = await visit(t, query("bridge:2", { position: "KJ AQ w" }));
  assert.equal(await verdict(page), "West to move loses, taking 0 tricks");
  await open(page, query("bridge:2", { position: "KJ AQ w", moves: ["K", "A", "Q"], mode: "play" }));
  assert.equal(await verdict(page), "West (you) to move");
  assert.match(await text(page, ".board svg"), /K\s+A\s+last trick\s+led\s+Q/);
});

test("the home page offers play from the start, with no result shown", async (t) => {
  const page = await visit(t, "");
  await page.getByRole("link", { name: "Play pawns" }).click();
  await becomes(page, "ppp/3/PPP w");
  assert.equal(await verdict(page), "White (you) to move");
});

test("the advice works as it is printed, from any folder", async (t) => {
  const page = await visit(t, query("hex:11"));
  const command = await text(page, ".further pre");
  assert.equal(command, `foregone prove hex:11x11 start --all-moves --dir ${folder}`);
  assert.match(await text(page, ".further"), /how long/);
  const env = { PATH: `${dirname(process.env.FOREGONE)}:${process.env.PATH}` };
  const run = () => execFileSync("sh", ["-c", `${command} --time-limit 1s --quiet`], { cwd: "/", env, stdio: "pipe" });
  assert.throws(run, ({ stdout }) => stdout.includes("unknown"));
  assert.ok(readdirSync(folder).some((name) => name.startsWith("hex_11x11")));
});

test("all the losing positions of Wythoff's game are shown at once", async (t) => {
  const page = await visit(t, query("wythoff:7", { position: "6,6" }));
  await page.getByText("All the losing positions").click();
  const lost = page.locator(".overview .marked");
  await lost.first().waitFor();
  const spots = await lost.evaluateAll((shapes) => shapes.map((shape) => shape.dataset.spot));
  assert.deepEqual(spots.sort(), ["0,0", "1,2", "2,1", "3,5", "4,7", "5,3", "7,4"]);
  await page.locator('.overview [data-spot="3,5"]').click();
  await becomes(page, "3,5");
});

test("the best moves are told from those that only keep the result", async (t) => {
  const page = await visit(t, query("slide:2x2", { position: "1 2 0 3" }));
  assert.deepEqual(await page.locator(".moves h3 .soft").allTextContents(), [
    "1 move, the best",
    "1 move, not the best",
  ]);
  assert.equal(await page.locator(".board .mark.is-lesser").count(), 1);
});

test("on a phone the result and the last move stay in view, and a finger can hit every target", async (t) => {
  const page = await visit(t, query("nim", { position: "40,40,39", moves: ["->40,40,38"] }), PHONE);
  await page.locator(".rules").scrollIntoViewIfNeeded();
  for (const line of [".verdict", ".news"]) {
    const { y, height } = await page.locator(line).boundingBox();
    assert.ok(y >= 0 && y + height < PHONE.height / 4, line);
  }
  const smallest = (shapes) =>
    Math.min(...shapes.map((shape) => shape.getBoundingClientRect()).flatMap((box) => [box.width, box.height]));
  assert.ok((await page.locator(".board .live").evaluateAll(smallest)) >= 24);
  assert.ok((await page.locator("main button:visible").evaluateAll(smallest)) >= 43.9);
  assert.equal(
    await page
      .locator(".board")
      .first()
      .evaluate((board) => board.scrollWidth - board.clientWidth),
    0,
  );
});

test("every mode passes an accessibility check", async (t) => {
  const page = await visit(t, "");
  const check = async (where) => {
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => globalThis.axe.run());
    const faults = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    assert.deepEqual(faults, [], where);
  };
  await check("home");
  for (const mode of ["explore", "play", "setup"]) {
    await open(page, query("pawns:3", { mode, moves: ["b1b2", "a3b2"] }));
    await check(mode);
  }
});

for (const game of ["pawns:4+forced-capture", "pawns:4+misere", "pawns:6x3+chess", "connect4:4x4", WITH_BOOK]) {
  test(`${game} works in all three modes`, async (t) => {
    const page = await visit(t, query(game));
    assert.match(await verdict(page), /to move (wins|loses|ties)/);
    await press(page, "Play");
    await clickAnyMove(page);
    assert.match(await text(page, ".news"), /^Foregone /);
    await press(page, "Set up");
    const before = await position(page);
    await page.locator(".board .live").nth(7).click({ force: true });
    await page.waitForFunction(
      (before) => globalThis.document.querySelector("#position").textContent !== before,
      before,
    );
    await press(page, "Done");
    await page
      .getByText(/wins|loses|tie/)
      .first()
      .waitFor();
    assert.equal(await text(page, "#trouble"), "");
  });
}

// The explorer as a person uses it: each mode, links, the keyboard and files.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";

import { hasty, patient, visit } from "./harness.js";
import { click, clickAnyMove, clickOn, count, enter, follow, keys, movesMade, open, openFile, paste } from "./user.js";
import { pointAt, position, press, query, settled, spot, text, texts, unfold, verdict } from "./user.js";

test("a game is opened by its name, with a size or without", async (t) => {
  const page = await visit(t, "");
  for (const [typed, shown] of [
    ["hex:2", "../.. b"],
    ["Pawns", "ppp/3/PPP w"],
  ]) {
    await enter(page, "A game's name", typed);
    assert.equal(await position(page), shown);
  }
});

test("the home page offers play from the start, with no result shown", async (t) => {
  const page = await visit(t, "");
  await follow(page, "Play pawns");
  assert.equal(await position(page), "ppp/3/PPP w");
  assert.equal(await verdict(page), "White (you) to move");
});

test("every move's result is on the board in letters, and in the list, best first", async (t) => {
  const page = await visit(t, query("hex:3"));
  assert.equal(await verdict(page), "Black to move wins");
  assert.equal((await texts(page, ".board .mark")).sort().join(""), "LLLLWWWWW");
  assert.deepEqual(await texts(page, ".moves h3"), ["WWin5 moves", "LLoss4 moves"]);
  assert.equal(await page.locator(spot("b2")).getAttribute("aria-label"), "b2, empty, Win");
  // A line is cut short if it is slow to find.
  while ((await verdict(page)).includes("to move")) await clickOn(page, ".line button:last-child");
  assert.equal(await verdict(page), "Black wins");
});

test("the best moves are told from those that only keep the result", async (t) => {
  const page = await visit(t, query("slide:2x2", { position: "1 2 0 3" }));
  assert.deepEqual(await texts(page, ".moves h3 .soft"), ["1 move, the best", "1 move, not the best"]);
  assert.equal(await count(page, ".board .mark.is-lesser"), 1);
});

test("all the losing positions of Wythoff's game are shown at once", async (t) => {
  const page = await visit(t, query("wythoff:7", { position: "6,6" }));
  await unfold(page, ".overview", ".marked");
  const lost = await page.locator(".overview .marked").evaluateAll((shapes) => shapes.map((it) => it.dataset.spot));
  assert.deepEqual(lost.sort(), ["0,0", "1,2", "2,1", "3,5", "4,7", "5,3", "7,4"]);
  await click(page, "3,5");
  assert.equal(await position(page), "3,5");
});

for (const [game, position, result] of [
  ["hex:4", "", /^Foregone wins/],
  ["bridge:5", "AKQ43 JT985 w", /win/],
]) {
  test(`${game} is played to the end by clicking, with the values hidden`, async (t) => {
    const page = await visit(t, query(game, { position, mode: "play" }));
    while ((await verdict(page)).includes("to move")) {
      assert.equal(await count(page, ".badge, .mark:not(.is-next), .statistics:not([hidden])"), 0);
      await clickAnyMove(page);
    }
    assert.match(await verdict(page), result);
    assert.match(await text(page, ".advice"), /^The game was lost (by \w+ at move|from the start for)/);
  });
}

test("play has hints and undo, and shows where the game was lost", async (t) => {
  const page = await visit(t, query("hex:2", { mode: "play" }));
  await press(page, "Hint");
  assert.match(await text(page, ".advice"), /(b1|a2) is best: win/);
  await click(page, "a1");
  await press(page, "Undo");
  assert.equal(await position(page), "../.. b");
  await press(page, "Redo");
  await clickAnyMove(page);
  assert.match(await text(page, ".advice"), /lost by you at move 1, a1: b1 or a2 would have kept the win/);
  await press(page, "Show that position");
  assert.equal(await verdict(page), "Black to move wins");
});

test("on a large board the program's moves are labelled unproved, and exploring names the command", async (t) => {
  const page = await visit(t, query("hex:11", { mode: "play", opponent: "first" }), { server: hasty });
  assert.match(await text(page, ".news"), /^Foregone played \w+ \(unproved\)/);
  await press(page, "Explore");
  assert.equal(await verdict(page), "White to move: not proved");
  assert.match(await text(page, ".further pre"), /^foregone prove hex:11x11 /);
});

test("the advice works as it is printed, from any folder", async (t) => {
  const page = await visit(t, query("hex:11"), { server: hasty });
  const command = await text(page, ".further pre");
  assert.equal(command, `foregone prove hex:11x11 start --all-moves --dir ${hasty.folder}`);
  assert.match(await text(page, ".further"), /how long/);
  const env = { PATH: `${dirname(process.env.FOREGONE)}:${process.env.PATH}` };
  const line = `${command} --time-limit 50ms --threads 1 --json --quiet`;
  const answer = JSON.parse(spawnSync("sh", ["-c", line], { cwd: "/", env }).stdout);
  assert.deepEqual([answer.game, answer.outcome], ["hex:11x11", "unknown"]);
});

test("the advice holds the whole of a long game", async (t) => {
  const page = await visit(t, query("hive", { mode: "play", opponent: "never" }), { server: hasty });
  // Each player adds pieces to their end of a row.
  const pieces = ["S1", "Q", "S2", "B1", "B2", "G1", "G2", "G3", "A1", "A2", "A3", "M", "L", "P"];
  const moves = pieces.flatMap((piece, turn) =>
    turn === 0 ? ["wS1", "bS1 wS1-"] : [`w${piece} -w${pieces[turn - 1]}`, `b${piece} b${pieces[turn - 1]}-`],
  );
  await open(page, query("hive", { moves }));
  assert.ok((await text(page, ".further pre")).includes(`'${await position(page)}' --all-moves`));
});

test("a link survives a reload, and back, undo and redo retrace the moves", async (t) => {
  const page = await visit(t, query("pawns:3"));
  await click(page, "b1", "b2", "a3", "b2");
  const link = await page.evaluate(() => location.search);
  await page.reload();
  await settled(page);
  assert.equal(await position(page), "1pp/1p1/P1P w");
  await page.evaluate(
    () =>
      new Promise((done) => {
        addEventListener("popstate", () => done());
        history.back();
      }),
  );
  await settled(page);
  assert.equal(await position(page), "ppp/1P1/P1P b");
  await press(page, "Undo");
  assert.equal(await position(page), "ppp/3/PPP w");
  await press(page, "Redo");
  assert.equal(await position(page), "ppp/1P1/P1P b");
  assert.equal(await position(await visit(t, link)), "1pp/1p1/P1P w");
});

test("Copy link says that it has", async (t) => {
  const page = await visit(t, query("hex:3"));
  await page.evaluate(() => {
    navigator.clipboard.writeText = async (text) => void (globalThis.copied = text);
  });
  await press(page, "Copy link");
  assert.equal(await text(page, ".notice"), "The link is copied.");
  assert.equal(await page.evaluate(() => globalThis.copied), `${patient.url}?game=hex:3x3`);
});

test("a position is set up by clicks, or pasted, or read from SGF", async (t) => {
  const page = await visit(t, query("hex:3", { mode: "setup" }));
  await click(page, "b2");
  assert.equal(await position(page), ".../.b./... b");
  await click(page, "b2");
  await press(page, "Done");
  assert.equal(await position(page), ".../.w./... b");
  assert.equal(await verdict(page), "Black to move loses");
  await press(page, "Set up");
  await paste(page, "1. A1, 2. B2\n", "Load");
  assert.equal(await position(page), "b../.w./... b");
  await press(page, "Set up");
  await openFile(page, Buffer.from("\ufeff(;FF[4]GM[11]SZ[4]\r\n;B[b3];W[c2])"));
  assert.equal(await position(page), "..../..w./.b../.... b");
  await press(page, "Undo");
  assert.equal(await position(page), "..../..../.b../.... w");

  await open(page, query("bridge:2", { position: "KJ AQ w", mode: "setup" }));
  await click(page, "J");
  assert.equal(await count(page, ".ring.picked"), 1);
  await click(page, "A");
  assert.equal(await position(page), "AK QJ w");
});

test("it works from the keyboard", async (t) => {
  const page = await visit(t, query("hex:3"));
  const focused = () => page.evaluate(() => document.activeElement.dataset.spot ?? document.activeElement.textContent);
  await keys(page, ...Array(7).fill("Tab"));
  assert.equal(await focused(), "a1");
  await keys(page, "ArrowDown", "ArrowRight", "Enter", "ArrowUp", " ");
  assert.equal(await position(page), ".w./.b./... b");
  await keys(page, "Tab", "Enter", "Enter");
  assert.deepEqual([await position(page), await focused()], [".../.../... b", "Undo"]);
});

test("a move can be typed, where there are too many to list", async (t) => {
  const page = await visit(t, query("nim", { position: "1000000,5" }));
  await enter(page, "A move", "->7,5");
  assert.equal(await position(page), "7,5");
});

test("moves are typed, listed and previewed in the game's own words", async (t) => {
  const page = await visit(t, query("puppies-kittens:20", { position: "7,10", mode: "play", opponent: "never" }));
  await pointAt(page, spot("1:5"));
  await page.locator(".ring.taken").first().waitFor();
  assert.equal(await count(page, ".ring.taken"), 3);
  await page.getByRole("button", { name: "take 2 puppies", exact: true }).click();
  await settled(page);
  assert.equal(await text(page, ".news"), "Player 1 took 2 puppies.");
  await enter(page, "A move", "Take 2 kittens");
  assert.equal(await position(page), "5 puppies, 8 kittens");
  assert.deepEqual(await movesMade(page), ["1. took 2 puppies", "2. took 2 kittens"]);
});

test("a best line, a review and the moves taken back are in the game's own words too", async (t) => {
  const page = await visit(t, query("puppies-kittens:20", { position: "1,3", moves: ["->0,3", "->0,1"] }));
  assert.deepEqual(await texts(page, ".line button"), ["take 1 kitten"]);
  await press(page, "Restart");
  await press(page, "Review");
  assert.deepEqual(await movesMade(page), ["1. took 1 puppy?", "2. took 2 kittens?"]);
  assert.equal(await text(page, ".mistakes li"), "1. take 1 puppy? turned a win into a loss. Better: take 1 kitten.");
});

test("a deal that is typed as owners gets faces, if the suit has enough", async (t) => {
  const page = await visit(t, query("bridge:7", { position: "EWEW w" }));
  assert.equal(await position(page), "KJ AQ w");
  await press(page, "Set up");
  await paste(page, "WEWE e 3");
  assert.equal(await position(page), "AQ KJ e K");
  assert.deepEqual(await movesMade(page), ["1. K"]);
  // The moves of a link keep their meaning.
  await open(page, query("bridge:7", { position: "EWEW w", moves: ["3"] }));
  assert.equal(await position(page), "EWEW w 3");
  await open(page, query("bridge:7", { position: "EW".repeat(7) + " w" }));
  assert.match(await text(page, ".board svg"), /14/);
});

test("the last move is ringed on the board, however the position was reached", async (t) => {
  const page = await visit(t, query("hex:3"), { server: hasty });
  for (const [game, position, moves, rings] of [
    ["hex:3", "", ["a1", "b2"], 1],
    ["pawns:3", "", ["b1b2"], 1],
    ["hive:QA", "", ["wA1", "bA1 wA1-"], 1],
    ["hive", "", ["wA1", "bA1 wA1-", "wQ -wA1", "bQ bA1-", "wS1 \\wA1"], 1],
    ["hive", "", ["wA1", "bA1 wA1-", "wQ -wA1", "bQ bA1-", "wS1 wQ/"], 1],
    ["slide:2x2", "1 2 0 3", ["1"], 1],
    ["octal:0.77:9", "9", ["take 1 from heap 1, leaving 2 and 6"], 0],
  ]) {
    await open(page, query(game, { position, moves }));
    assert.deepEqual([await text(page, "#trouble"), await count(page, ".ring.last *")], ["", rings], game);
  }
});

test("in Connect Four a click anywhere in a column drops a disc, and so do the list's words", async (t) => {
  const page = await visit(t, query("connect4:4x4", { mode: "play", opponent: "never" }));
  await click(page, "a1", "a1", "b4");
  await enter(page, "A move", await text(page, ".moves button:last-child"));
  assert.equal(await position(page), "..../..../y.../rr.y r");
});

test("bridge counts tricks, says who you are, and keeps the last trick in view", async (t) => {
  const page = await visit(t, query("bridge:2", { position: "KJ AQ w" }));
  assert.equal(await verdict(page), "West to move loses, taking 0 tricks");
  await open(page, query("bridge:2", { position: "KJ AQ w", moves: ["K", "A", "Q"], mode: "play" }));
  assert.equal(await verdict(page), "West (you) to move");
  assert.match(await text(page, ".board svg"), /K\s+A\s+last trick\s+led\s+Q/);
});

test("the board is saved as SVG, and the statistics are a chart", async (t) => {
  const page = await visit(t, query("hex:4"));
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save SVG")]);
  const saved = readFileSync(await download.path(), "utf8");
  assert.ok(saved.startsWith("<svg") && saved.includes(".picture .light") && saved.includes("mark is-win"));
  await unfold(page, ".statistics", ".chart");
  assert.equal(await text(page, ".chart tr"), "Win6,675,566");
});

test("text from a file stays text", async (t) => {
  const page = await visit(t, "");
  await follow(page, "graph:odd.txt");
  assert.match(await page.locator(spot("c&d")).getAttribute("aria-label"), /^c&d,/);
  assert.equal(await position(page), "a&amp");
  assert.match(await text(page, ".board svg"), /a&amp/);
});

test("text from a position stays text", async (t) => {
  const page = await visit(t, query("hex:3", { position: "<img/src=x>" }));
  assert.match(await text(page, "#trouble"), /<img\/src=x>|2 rows/);
  await open(page, query("<b>bold</b>"));
  assert.match(await text(page, "#trouble"), /<b>bold<\/b>/);
  assert.equal(await count(page, "#trouble *, main img, main b"), 0);
});

// Clicks and keys do what they seem to, even when they are quick and the network is slow or fails.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { delayed, failNext, quickly } from "./controls.js";
import { patient, visit } from "./harness.js";
import { button, choose, click, clickAnyMove, clickOn, count, enter, keys, movesMade, open, openFile } from "./user.js";
import { paste, position, press, query, settled, spot, tap, text, texts, unfold, verdict } from "./user.js";

const FOR_TWO = { mode: "play", opponent: "never" };

/** Makes clicks one after another, all before the server's first answer. */
async function hurry(page, ...selectors) {
  const tapAll = async () => {
    for (const selector of selectors) await tap(page, selector);
  };
  await delayed(page, () => quickly(page, tapAll));
  await settled(page);
}

test("who has won does not change with the opponent that is chosen afterwards", async (t) => {
  const page = await visit(t, query("pawns:3", { mode: "play" }));
  while ((await verdict(page)).includes("to move")) await clickAnyMove(page);
  const result = await verdict(page);
  assert.match(result, /^Foregone wins as Black, with a score of [12]$/);
  for (const opponent of ["first", "never"]) {
    await choose(page, "Opponent", opponent);
    assert.equal(await verdict(page), result);
    assert.match(await text(page, ".advice"), /^The game was lost from the start for you/);
  }
});

test("after an undo the program chooses again, at its new level", async (t) => {
  const page = await visit(t, query("mnk:3x3:3", { mode: "play", level: 0 }));
  // After a corner, only the centre keeps the tie.
  const reply = async () => {
    await click(page, "a1");
    const news = await text(page, ".news");
    await press(page, "Undo");
    return news;
  };
  assert.match(await reply(), /^Foregone played (?!b2)/);
  await choose(page, "Level", "10");
  assert.equal(await reply(), "Foregone played b2.");
});

test("a typed or listed move leaves the focus where no key changes the opponent", async (t) => {
  const page = await visit(t, query("hex:4", { mode: "play" }));
  await enter(page, "A move", "a1");
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), "A move");
  await page.locator(".moves button").first().focus();
  await delayed(page, () => page.keyboard.press("Enter"));
  await settled(page);
  await keys(page, "ArrowDown", "a");
  assert.equal(await page.getByLabel("Opponent").inputValue(), "second");
  assert.equal((await movesMade(page)).length, 4);
});

test("set-up takes every quick click, in order, and can undo them", async (t) => {
  const page = await visit(t, query("pawns:3", { mode: "setup" }));
  await hurry(page, spot("b2"), spot("b2"), spot("a2"));
  assert.equal(await position(page), "ppp/Pp1/PPP w");
  await press(page, "Undo");
  assert.equal(await position(page), "ppp/1p1/PPP w");
  await hurry(page, spot("c2"), button("Done"));
  assert.equal(await position(page), "ppp/1pP/PPP w");
  assert.match(await verdict(page), /^White to move wins/);
});

test("Undo and Redo take every quick click", async (t) => {
  const page = await visit(t, query("hex:3", { moves: ["a1", "b1", "c1", "a2"] }));
  await hurry(page, button("Undo"), button("Undo"), button("Undo"));
  assert.equal(await position(page), "b../.../... w");
  await hurry(page, button("Redo"), button("Redo"));
  assert.equal(await position(page), "bwb/.../... w");
});

test("a click counts though the page is redrawn while the mouse is down", async (t) => {
  const page = await visit(t, query("pawns:3", { mode: "setup" }));
  const clickTwice = async (selector) => {
    await delayed(page, async () => {
      await tap(page, selector);
      await page.mouse.down();
    });
    await settled(page);
    await page.mouse.up();
    await settled(page);
  };
  await clickTwice(spot("b2"));
  assert.equal(await position(page), "ppp/1p1/PPP w");
  await clickTwice(button("Undo"));
  assert.equal(await position(page), "ppp/3/PPP w");
});

test("a double tap makes one move, and not the other player's too", async (t) => {
  // Here a click in one place is a move for each player in turn.
  const page = await visit(t, query("connect4:4x4", FOR_TWO));
  for (const target of [spot("a4"), ".moves button"]) {
    await quickly(page, async () => {
      await clickOn(page, target);
      await clickOn(page);
    });
    assert.equal((await movesMade(page)).length, 1, "the first move was shown before the second tap");
    await clickOn(page);
    assert.equal((await movesMade(page)).length, 2, "the second tap was slow");
    await open(page, query("connect4:4x4", FOR_TWO));
    await hurry(page, target, undefined);
    assert.equal((await movesMade(page)).length, 1, "both taps came before the answer");
    await open(page, query("connect4:4x4", FOR_TWO));
  }
});

test("two quick taps in one place are no double tap if a click or a key comes between them", async (t) => {
  const page = await visit(t, query("pawns:3", FOR_TWO));
  await quickly(page, () => click(page, "b1", "b2", "a3", "b2"));
  assert.equal(await position(page), "1pp/1p1/P1P w");
  await open(page, query("connect4:4x4", FOR_TWO));
  await quickly(page, async () => {
    await clickOn(page, spot("a4"));
    await enter(page, "A move", "2");
    await clickOn(page, spot("a4"));
  });
  assert.equal((await movesMade(page)).length, 3);
});

test("Done takes what was pasted, or says what is wrong with it and keeps it", async (t) => {
  const page = await visit(t, query("hex:3", { mode: "setup" }));
  await paste(page, "a1 z9");
  assert.match(await text(page, "#trouble"), /z9/);
  assert.equal(await page.locator("#pasted").inputValue(), "a1 z9");
  await paste(page, "a1 b2");
  assert.equal(await position(page), "b../.w./... b");
});

test("a pasted game is reviewed with its own numbers, and survives another move being tried", async (t) => {
  const page = await visit(t, query("hex:3", { mode: "setup" }));
  const sgf = "(;FF[4]GM[11]SZ[3];B[a1];W[swap-pieces];B[c3];W[b2];B[a2])";
  await openFile(page, Buffer.from(`\ufeff${sgf}`, "utf16le"));
  assert.deepEqual(await movesMade(page), ["3. c3?", "4. b2", "5. a2"]);
  assert.match(await text(page, ".mistakes li"), /^3\. c3\? turned a win into a loss\. Better: \w\d/);
  await clickOn(page, ".mistakes button");
  assert.equal(await position(page), "w../.../... b");
  await click(page, "b2");
  assert.deepEqual(await movesMade(page), ["3. b2"]);
  await press(page, "Back to the main line");
  assert.deepEqual(await movesMade(page), ["3. c3?", "4. b2", "5. a2"]);
});

test("set-up says why no second pawn can be put across", async (t) => {
  const page = await visit(t, query("pawns:3", { position: "3/1p1/P2 w", mode: "setup" }));
  await hurry(page, spot("a3"), spot("b3"));
  assert.equal(await position(page), "Pp1/1p1/P2 w");
  assert.match(await text(page, ".editing"), /The pawn on a3 has crossed the board/);
  await open(page, query("pawns:3", { position: "PPP/1p1/3 b", mode: "setup" }));
  assert.match(await text(page, ".editing"), /impossible: the pawns on a3, b3, c3 have crossed/);
});

test("a second click in Hive's set-up puts a piece back in the hand", async (t) => {
  const page = await visit(t, query("hive:QA", { position: "wA1 bA1 wA1- wQ /wA1", mode: "setup" }));
  const inHand = `${spot("wQ")}[data-holds$="in the hand"]`;
  assert.equal(await count(page, inHand), 0);
  await hurry(page, spot("wQ"), spot("wQ"));
  assert.equal(await count(page, inHand), 1);
});

for (const status of [null, 502]) {
  test(`a request that fails ${status ? "at a proxy" : "outright"} loses nothing, and can be tried again`, async (t) => {
    const page = await visit(t, query("hex:3", { mode: "play" }));
    const fail = (topic) => failNext(page, topic, status);
    await fail("view");
    await click(page, "a1");
    assert.equal(await count(page, ".board svg"), 1);
    await fail("choice");
    await press(page, "Try again");
    assert.equal(await verdict(page), "Foregone could not move");
    await press(page, "Try again");
    assert.equal((await movesMade(page)).length, 2);

    await fail("choice");
    await press(page, "Hint");
    assert.equal(await text(page, ".advice"), "There is no hint.");
    await press(page, "Try again");
    assert.match(await text(page, ".advice"), /^Hint: \w\d is best/);

    await fail("values");
    await press(page, "Explore");
    await press(page, "Try again");
    assert.equal(await verdict(page), "Black to move loses");

    await press(page, "Set up");
    await press(page, "Clear the board");
    await fail("edit");
    await click(page, "c3");
    await press(page, "Try again");
    assert.equal(await position(page), ".../.../..b b");
    assert.equal(await text(page, "#trouble"), "");
  });
}

test("a wrong name in the box leaves the game on the page", async (t) => {
  const page = await visit(t, query("hex:3", { moves: ["b2"] }));
  await enter(page, "A game's name", "hexx:3");
  assert.match(await text(page, "#trouble"), /hexx/);
  assert.equal(await position(page), ".../.b./... w");
});

test("the statistics follow an edit of the game's file", async (t) => {
  const page = await visit(t, query("graph:maze.txt"));
  const counts = () => texts(page, ".chart td:last-child");
  await unfold(page, ".statistics", ".chart");
  assert.deepEqual(await counts(), ["1", "1"]);
  writeFileSync(join(patient.folder, "maze.txt"), "a b\nb c\nc d\n");
  await clickOn(page, ".moves button");
  const total = (await counts()).reduce((sum, count) => sum + Number(count), 0);
  assert.equal(total, 4);
});

// Clicks and keys do what they seem to, even when they are quick and the network is slow or fails.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { becomes, click, network, position, press, query, settled, start, tap, text, verdict } from "./harness.js";

const { folder, visit } = await start({ "maze.txt": "a b\n" }, ["--game", "graph:maze.txt"]);
const SLOW = { delay: 200 };
const history = (page) => page.locator(".history:not(.line) button").allTextContents();

async function choose(page, setting, value) {
  await page.getByLabel(setting).selectOption(value);
  await settled(page);
}

async function type(page, move) {
  await page.getByLabel("A move", { exact: true }).fill(move);
  const before = page.url();
  await page.keyboard.press("Enter");
  await page.waitForFunction((before) => globalThis.location.href !== before, before);
  await settled(page);
}

test("who has won does not change with the opponent that is chosen afterwards", async (t) => {
  const page = await visit(t, query("pawns:3", { mode: "play" }));
  while ((await verdict(page)).includes("to move")) {
    await page.locator(".moves button").first().press("Enter");
  }
  const result = await verdict(page);
  assert.match(result, /^Foregone wins as Black, with a score of [12]$/);
  for (const opponent of ["first", "never"]) {
    await choose(page, "Opponent", opponent);
    assert.equal(await verdict(page), result);
    assert.match(await text(page, ".advice"), /^The game was lost from the start for you/);
  }
});

test("after an undo the program chooses again, at its new level", async (t) => {
  // After the centre, a corner keeps the tie and an edge loses.
  const page = await visit(t, query("mnk:3x3:3", { mode: "play", opponent: "never", moves: ["b2", "a2"] }));
  await press(page, "Restart");
  await choose(page, "Opponent", "second");
  await click(page, "b2");
  assert.match(await text(page, ".news"), /^Foregone played [ac][13]\.$/);
});

test("a typed or listed move leaves the focus where no key changes the opponent", async (t) => {
  const page = await visit(t, query("hex:4", { mode: "play" }));
  await network(page, SLOW);
  await type(page, "a1");
  assert.equal(await page.evaluate(() => globalThis.document.activeElement.ariaLabel), "A move");
  await page.locator(".moves button").first().press("Enter");
  await settled(page);
  for (const key of ["ArrowDown", "a"]) await page.keyboard.press(key);
  await settled(page);
  assert.equal(await page.getByLabel("Opponent").inputValue(), "second");
  assert.equal((await history(page)).length, 4);
});

test("set-up takes every quick click, in order, and can undo them", async (t) => {
  const page = await visit(t, query("pawns:3", { mode: "setup" }));
  await network(page, SLOW);
  await tap(page, "b2", 2);
  await tap(page, "a2");
  await becomes(page, "ppp/Pp1/PPP w");
  await press(page, "Undo");
  await becomes(page, "ppp/1p1/PPP w");
  await tap(page, "c2");
  await press(page, "Done");
  await page.getByText("White to move wins").waitFor();
  assert.equal(await position(page), "ppp/1pP/PPP w");
});

test("a click in set-up counts though the picture changes while the button is down", async (t) => {
  const page = await visit(t, query("pawns:3", { mode: "setup" }));
  await network(page, SLOW);
  await tap(page, "b2");
  await page.mouse.down();
  await becomes(page, "ppp/1P1/PPP w");
  await page.mouse.up();
  await becomes(page, "ppp/1p1/PPP w");
});

test("a double tap makes one move, and not the other player's too", async (t) => {
  const page = await visit(t, query("nim", { position: "1,1,9", mode: "play", opponent: "never" }));
  // The first button of the list is a move for each player in turn.
  const { x, y } = await page.locator(".moves button").first().boundingBox();
  await page.evaluate(
    async ([clientX, clientY]) => {
      const { document, MouseEvent } = globalThis;
      const options = { bubbles: true, detail: 1, clientX, clientY };
      const [first, second] = [new MouseEvent("click", options), new MouseEvent("click", options)];
      document.querySelector(".moves button").dispatchEvent(first);
      while (document.querySelector("main").ariaBusy === "true") await new Promise((done) => setTimeout(done, 5));
      document.querySelector(".moves button").dispatchEvent(second);
    },
    [x, y],
  );
  assert.equal(await verdict(page), "Player 2 to move");
  await network(page, SLOW);
  // Both taps are made in the page, so that no pause of the test's can come between them.
  await page.locator('[data-spot="3:9"]').evaluate((token) => {
    for (const detail of [1, 2]) {
      const { x: clientX, y: clientY } = token.getBoundingClientRect();
      token.dispatchEvent(new globalThis.MouseEvent("click", { bubbles: true, detail, clientX, clientY }));
    }
  });
  assert.equal(await verdict(page), "Player 1 to move");
  assert.equal((await history(page)).length, 2);
});

test("Done takes what was pasted, or says what is wrong with it and keeps it", async (t) => {
  const page = await visit(t, query("hex:3", { mode: "setup" }));
  await page.locator("#pasted").fill("a1 z9");
  await press(page, "Done");
  await page.locator("#trouble").getByText("z9").waitFor();
  assert.equal(await page.locator("#pasted").inputValue(), "a1 z9");
  await page.locator("#pasted").fill("a1 b2");
  await press(page, "Done");
  await becomes(page, "b../.w./... b");
});

test("a pasted game is reviewed with its own numbers, and survives another move being tried", async (t) => {
  const page = await visit(t, query("hex:3", { mode: "setup" }));
  const sgf = "(;FF[4]GM[11]SZ[3];B[a1];W[swap-pieces];B[c3];W[b2];B[a2])";
  const buffer = Buffer.from(`\ufeff${sgf}`, "utf16le");
  await page.locator("[type=file]").setInputFiles({ name: "game.sgf", mimeType: "text/plain", buffer });
  await page.locator(".mistakes li").first().waitFor();
  assert.deepEqual(await history(page), ["3. c3?", "4. b2", "5. a2"]);
  assert.match(await text(page, ".mistakes li"), /^3\. c3\? turned a win into a loss\. Better: \w\d/);
  await page.locator(".mistakes button").click();
  await becomes(page, "w../.../... b");
  await click(page, "b2");
  assert.deepEqual(await history(page), ["3. b2"]);
  await press(page, "Back to the main line");
  assert.deepEqual(await history(page), ["3. c3?", "4. b2", "5. a2"]);
});

test("set-up says why no second pawn can be put across", async (t) => {
  const page = await visit(t, query("pawns:3", { position: "3/1p1/P2 w", mode: "setup" }));
  await tap(page, "a3");
  await tap(page, "b3");
  await becomes(page, "Pp1/1p1/P2 w");
  assert.match(await text(page, ".editing"), /The pawn on a3 has crossed the board/);
  const pasted = await visit(t, query("pawns:3", { position: "PPP/1p1/3 b", mode: "setup" }));
  assert.match(await text(pasted, ".editing"), /impossible: the pawns on a3, b3, c3 have crossed/);
});

test("a second click in Hive's set-up puts a piece back in the hand", async (t) => {
  const page = await visit(t, query("hive:QA", { position: "wA1 bA1 wA1- wQ /wA1", mode: "setup" }));
  await network(page, SLOW);
  await tap(page, "wQ", 2);
  await page.locator('[data-spot="wQ"][data-holds$="in the hand"]').waitFor();
});

for (const status of [undefined, 502]) {
  test(`a request that fails ${status ? "at a proxy" : "outright"} loses nothing, and can be tried again`, async (t) => {
    const page = await visit(t, query("hex:3", { mode: "play" }));
    await network(page, { failing: "view", status });
    await click(page, "a1");
    assert.equal(await page.locator(".board svg").count(), 1);
    await network(page, { failing: "choice" });
    await press(page, "Try again");
    assert.equal(await verdict(page), "Foregone could not move");
    await press(page, "Try again");
    assert.equal((await history(page)).length, 2);

    await network(page, { failing: "choice" });
    await press(page, "Hint");
    await page.getByText("There is no hint.").waitFor();
    await press(page, "Try again");
    await page.getByText(/^Hint: \w\d is best/).waitFor();

    await network(page, { failing: "values" });
    await press(page, "Explore");
    await press(page, "Try again");
    assert.equal(await verdict(page), "Black to move loses");

    await press(page, "Set up");
    await press(page, "Clear the board");
    await becomes(page, ".../.../... b");
    await network(page, { failing: "edit" });
    await tap(page, "c3");
    await press(page, "Try again");
    await becomes(page, ".../.../..b b");
    assert.equal(await text(page, "#trouble"), "");
  });
}

test("a wrong name in the box leaves the game on the page", async (t) => {
  const page = await visit(t, query("hex:3", { moves: ["b2"] }));
  await page.locator('input[name="game"]').fill("hexx:3");
  await page.keyboard.press("Enter");
  await page.locator("#trouble").getByText("hexx").waitFor();
  assert.equal(await position(page), ".../.b./... w");
});

test("the statistics follow an edit of the game's file", async (t) => {
  const page = await visit(t, query("graph:maze.txt"));
  const counts = () => page.locator(".chart td:last-child").allTextContents();
  await page.getByText("The table's statistics").click();
  await page.locator(".chart").waitFor();
  assert.deepEqual(await counts(), ["1", "1"]);
  writeFileSync(join(folder, "maze.txt"), "a b\nb c\nc d\n");
  await page.locator(".moves button").first().click();
  await settled(page);
  const total = (await counts()).reduce((sum, count) => sum + Number(count), 0);
  assert.equal(total, 4);
});

test("moves are typed, listed and previewed in the game's own words", async (t) => {
  const page = await visit(t, query("puppies-kittens:20", { position: "7,10", mode: "play", opponent: "never" }));
  await page.locator('[data-spot="1:5"]').hover();
  assert.equal(await page.locator(".ring.taken").count(), 3);
  await press(page, "take 2 puppies");
  assert.equal(await text(page, ".news"), "Player 1 took 2 puppies.");
  await type(page, "Take 2 kittens");
  assert.equal(await position(page), "5 puppies, 8 kittens");
  assert.deepEqual(await history(page), ["1. took 2 puppies", "2. took 2 kittens"]);
});

test("Copy link says that it has", async (t) => {
  const page = await visit(t, query("hex:3"));
  await page.evaluate(() => {
    globalThis.navigator.clipboard.writeText = async (text) => void (globalThis.copied = text);
  });
  await press(page, "Copy link");
  await page.getByText("The link is copied.").waitFor();
  assert.equal(await page.evaluate(() => globalThis.copied), page.url());
});

// The explorer as a person uses it, in a headless browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { PHONE, becomes, click, clickAnyMove, position, press, settled, start, text, verdict } from "./harness.js";

const { url, visit } = await start({ "odd.txt": "a&amp c&d\n" }, ["--game", "graph:odd.txt"]);
const marks = (page) => page.locator(".board .mark").allTextContents();

test("the home page leads to each game, and each takes a move by clicks at a phone's width", async (t) => {
  const page = await visit(t, "", PHONE);
  const names = await page.locator(".families h2 a").allTextContents();
  assert.deepEqual(names.slice(0, 3), ["hex", "pawns", "bridge"]);
  for (const name of names) {
    await page.goto(url);
    await page.getByRole("link", { name, exact: true }).click();
    await page.locator(".board svg").waitFor();
    assert.equal(await page.locator(".history button:not(.line *)").count(), 0, name);
    const before = await position(page);
    await clickAnyMove(page);
    assert.notEqual(await position(page), before, name);
    assert.equal(await text(page, "#trouble"), "", name);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width, name);
  }
});

test("a game is opened by its name, with a size or without", async (t) => {
  const page = await visit(t, "");
  for (const [typed, shown] of [
    ["hex:2", "../.. b"],
    ["Pawns", "ppp/3/PPP w"],
  ]) {
    await page.locator('input[name="game"]').fill(typed);
    await page.keyboard.press("Enter");
    await becomes(page, shown);
  }
});

test("every move's result is on the board in letters, and in the list, best first", async (t) => {
  const page = await visit(t, "?game=hex:3");
  assert.equal(await verdict(page), "Black to move wins");
  assert.equal((await marks(page)).sort().join(""), "LLLLWWWWW");
  assert.deepEqual(await page.locator(".moves h3").allTextContents(), ["WWin5 moves", "LLoss4 moves"]);
  assert.equal(await page.locator('[data-spot="b2"]').getAttribute("aria-label"), "b2, empty, Win");
  await page.locator(".line button").last().click();
  assert.equal(await verdict(page), "Black wins");
});

for (const [game, result] of [
  ["hex:4", /^Foregone wins/],
  ["pawns:3", /^Foregone wins/],
  ["bridge:5&position=AKQ43+JT985+w", /win/],
]) {
  test(`${game} is played to the end by clicking, with the values hidden`, async (t) => {
    const page = await visit(t, `?game=${game}&mode=play`);
    while ((await verdict(page)).includes("to move")) {
      assert.equal(await page.locator(".badge, .mark:not(.is-next), .statistics:visible").count(), 0);
      await clickAnyMove(page);
    }
    assert.match(await verdict(page), result);
    assert.match(await text(page, ".advice"), /^The game was lost (by \w+ at move|from the start for)/);
  });
}

test("play has hints and undo, and shows where the game was lost", async (t) => {
  const page = await visit(t, "?game=hex:2&mode=play");
  await press(page, "Hint");
  await page.getByText(/(b1|a2) is best: win/).waitFor();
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
  const page = await visit(t, "?game=hex:11&mode=play&opponent=first");
  assert.match(await text(page, ".news"), /^Foregone played \w+ \(unproved\)/);
  await press(page, "Explore");
  assert.equal(await verdict(page), "White to move: not proved");
  assert.match(await text(page, ".panel pre"), /^foregone prove hex:11x11 /);
});

test("a link survives a reload, and back, undo and redo retrace the moves", async (t) => {
  const page = await visit(t, "?game=pawns:3");
  await click(page, "b1", "b2");
  await click(page, "a3", "b2");
  await page.reload();
  assert.equal(await position(page), "1pp/1p1/P1P w");
  assert.equal(await position(await visit(t, new URL(page.url()).search)), "1pp/1p1/P1P w");
  await page.goBack();
  await becomes(page, "ppp/1P1/P1P b");
  await press(page, "Undo");
  assert.equal(await position(page), "ppp/3/PPP w");
  await press(page, "Redo");
  assert.equal(await position(page), "ppp/1P1/P1P b");
});

test("a position is set up by clicks, or pasted, or read from SGF", async (t) => {
  const page = await visit(t, "?game=hex:3&mode=setup");
  await click(page, "b2");
  await becomes(page, ".../.b./... b");
  await click(page, "b2");
  await becomes(page, ".../.w./... b");
  await press(page, "Done");
  assert.equal(await verdict(page), "Black to move loses");
  await press(page, "Set up");
  await page.locator("#pasted").fill("1. A1, 2. B2\n");
  await press(page, "Load");
  await becomes(page, "b../.w./... b");
  await press(page, "Set up");
  const buffer = Buffer.from("\ufeff(;FF[4]GM[11]SZ[4]\r\n;B[b3];W[c2])");
  await page.locator("[type=file]").setInputFiles({ name: "game.sgf", mimeType: "text/plain", buffer });
  await becomes(page, "..../..w./.b../.... b");
  await press(page, "Undo");
  assert.equal(await position(page), "..../..../.b../.... w");

  const cards = await visit(t, "?game=bridge:2&position=KJ+AQ+w&mode=setup");
  await click(cards, "J");
  await cards.locator(".ring.picked").waitFor();
  await click(cards, "A");
  await becomes(cards, "AK QJ w");
});

test("it works from the keyboard", async (t) => {
  const page = await visit(t, "?game=hex:3");
  const focused = () => page.evaluate(() => document.activeElement.dataset.spot ?? document.activeElement.textContent);
  const type = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
  };
  await type(...Array(7).fill("Tab"));
  assert.equal(await focused(), "a1");
  await type("ArrowDown", "ArrowRight", "Enter", "ArrowUp", " ");
  assert.equal(await position(page), ".w./.b./... b");
  await type("Tab", "Enter", "Enter");
  assert.deepEqual([await position(page), await focused()], [".../.../... b", "Undo"]);
});

test("a move can be typed, where there are too many to list", async (t) => {
  const page = await visit(t, "?game=nim&position=1000000,5");
  await page.getByLabel("A move", { exact: true }).fill("->7,5");
  await page.keyboard.press("Enter");
  await becomes(page, "7,5");
});

/** The file that a button saves. Firefox's driver tells of no download, so there it is read as it is handed over. */
async function savedFile(page, name) {
  if (process.env.BROWSER !== "firefox") {
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
    return readFileSync(await download.path(), "utf8");
  }
  await page.evaluate(() => {
    const create = URL.createObjectURL;
    globalThis.saved = new Promise((done) => {
      URL.createObjectURL = (blob) => {
        done(blob.text());
        return create(blob);
      };
    });
  });
  await press(page, name);
  return page.evaluate(() => globalThis.saved);
}

test("the board is saved as SVG, and the statistics are a chart", async (t) => {
  const page = await visit(t, "?game=hex:4");
  const saved = await savedFile(page, "Save SVG");
  assert.ok(saved.startsWith("<svg") && saved.includes(".picture .light") && saved.includes("mark is-win"));
  await page.getByText("The table's statistics").click();
  assert.equal(await page.locator(".chart tr").first().textContent(), "Win6,675,566");
});

test("text from a file stays text", async (t) => {
  const page = await visit(t, "");
  await page.getByRole("link", { name: "graph:odd.txt" }).click();
  assert.equal(
    await page
      .locator('[data-spot="c&d"]')
      .getAttribute("aria-label")
      .then((label) => label.split(",")[0]),
    "c&d",
  );
  assert.equal(await position(page), "a&amp");
  assert.match(await text(page, ".board svg"), /a&amp/);
});

test("text from a position stays text", async (t) => {
  const page = await visit(t, `?game=hex:3&position=${encodeURIComponent("<img/src=x>")}`);
  assert.match(await text(page, "#trouble"), /<img\/src=x>|2 rows/);
  await page.goto(`${url}?game=${encodeURIComponent("<b>bold</b>")}`);
  assert.match(await text(page, "#trouble"), /<b>bold<\/b>/);
  assert.equal(await page.locator("#trouble *, main img, main b").count(), 0);
});

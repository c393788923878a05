// The page works on a phone, and for a reader who cannot see it.

import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { PHONE, hasty, visit } from "./harness.js";
import { clickAnyMove, count, movesMade, open, query, spot, text, texts } from "./user.js";

/** The shortest side of any element that a selector finds, in pixels. */
function smallest(page, selector) {
  return page.locator(selector).evaluateAll((targets) => {
    const boxes = targets.map((target) => target.getBoundingClientRect());
    return Math.min(...boxes.flatMap((box) => [box.width, box.height]));
  });
}

test("the home page leads to each game's start, and each takes a move by clicks at a phone's width", async (t) => {
  const page = await visit(t, "", { server: hasty, viewport: PHONE });
  assert.deepEqual((await texts(page, ".families h2 a")).slice(0, 3), ["hex", "pawns", "bridge"]);
  const links = await page.locator(".families h2 a").evaluateAll((links) => links.map((link) => link.search));
  for (const link of links) {
    await open(page, link);
    assert.deepEqual(await movesMade(page), [], link);
    await clickAnyMove(page);
    assert.equal(await text(page, "#trouble"), "", link);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width, link);
  }
});

test("on a phone the result and the last move stay in view, and a finger can hit every target", async (t) => {
  const page = await visit(t, query("nim", { position: "40,40,39", moves: ["->40,40,38"] }), { viewport: PHONE });
  await page.locator(".rules").scrollIntoViewIfNeeded();
  for (const line of [".verdict", ".news"]) {
    const { y, height } = await page.locator(line).boundingBox();
    assert.ok(y >= 0 && y + height < PHONE.height / 4, line);
  }
  assert.ok((await smallest(page, ".board .live")) >= 24);
  assert.ok((await smallest(page, "main button:visible")) >= 43.9);
  const overflow = (board) => board.scrollWidth - board.clientWidth;
  assert.equal(await page.locator(".board").first().evaluate(overflow), 0);
  await open(page, query("grundy:20", { position: "13,4" }));
  assert.ok((await smallest(page, ".board .live")) >= 24);
  assert.equal(await page.locator(".board").first().evaluate(overflow), 0);
});

test("a board too wide for a phone says so, and opens with its piece in view", async (t) => {
  const page = await visit(t, query("queens-move:20", { position: "t3" }), { viewport: PHONE });
  assert.equal(await count(page, ".board.overflows"), 1);
  const { x, width } = await page.locator(spot("t3")).boundingBox();
  assert.ok(x > 0 && x + width < PHONE.width, `${x}`);
});

test("every mode passes an accessibility check", async (t) => {
  const page = await visit(t, "");
  await page.evaluate(() => void globalThis.controls.restoreTimers());
  await page.evaluate(axe.source);
  const check = async (where) => {
    const violations = await page.evaluate(async () => {
      const { violations } = await globalThis.axe.run({ resultTypes: ["violations"] });
      return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    });
    assert.deepEqual(violations, [], where);
  };
  await check("home");
  for (const mode of ["explore", "play", "setup"]) {
    await open(page, query("pawns:3", { mode, moves: ["b1b2", "a3b2"] }));
    await check(mode);
  }
});

// What a person does with a page, and sees on it. Each act but `tap` returns when the page has answered it.

import assert from "node:assert/strict";

/** A wait that lasts this many milliseconds is taken for a hang. */
export const HANG = 120_000;

/** The address of a game after some moves. */
export function query(game, { moves = [], ...more } = {}) {
  return `?${new URLSearchParams([["game", game], ...Object.entries(more), ...moves.map((move) => ["move", move])])}`;
}

/** Waits until the page has all that it asked for. It is busy from within the handler of the click or key that asks. */
export function settled(page) {
  const wait = (limit) =>
    new Promise((done, fail) => {
      const main = document.querySelector("main");
      const check = () => main.getAttribute("aria-busy") === "false" && done();
      new MutationObserver(check).observe(main, { attributeFilter: ["aria-busy"] });
      check();
      AbortSignal.timeout(limit).onabort = () => fail(new Error(`${location.search} stays busy`));
    });
  return page.evaluate(wait, HANG);
}

/** Goes to another address as the Back button would, which is quicker than loading the page again. */
export async function open(page, address) {
  await page.evaluate((address) => {
    history.pushState(null, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
  }, address);
  await settled(page);
}

/** Clicks a link, and waits for the page that it loads. */
export async function follow(page, name) {
  await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name, exact: true }).click()]);
  await settled(page);
}

export function texts(page, selector) {
  return page.evaluate((selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent), selector);
}

export const text = async (page, selector) => (await texts(page, selector))[0];
export const count = async (page, selector) => (await texts(page, selector)).length;
export const position = (page) => text(page, "#position");
export const verdict = (page) => text(page, ".verdict");
export const movesMade = (page) => texts(page, ".history:not(.line) button");

export const spot = (name) => `[data-spot="${name}"]`;
export const button = (label) => `button[data-key="${label}"]`;

/** Moves the mouse to the middle of the first element that a selector finds. */
export async function pointAt(page, selector) {
  const [x, y] = await page.evaluate((selector) => {
    const target = document.querySelector(selector);
    if (!target?.checkVisibility()) throw new Error(`${selector} is not on the page`);
    const middle = () => {
      const { x, y, width, height } = target.getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    };
    if (!target.contains(document.elementFromPoint(...middle()))) target.scrollIntoView({ block: "center" });
    return middle();
  }, selector);
  await page.mouse.move(x, y);
}

/** Clicks as a hand does, with no wait for the page. With no selector, it clicks where the mouse is. */
export async function tap(page, selector) {
  if (selector) await pointAt(page, selector);
  await page.mouse.down();
  await page.mouse.up();
}

export async function clickOn(page, selector) {
  await tap(page, selector);
  await settled(page);
}

export function press(page, label) {
  return clickOn(page, button(label));
}

export async function click(page, ...spots) {
  for (const name of spots) await clickOn(page, spot(name));
}

/** Makes some move by clicking the board. */
export async function clickAnyMove(page) {
  const before = await position(page);
  for (let clicks = 0; (await position(page)) === before; clicks++) {
    assert.ok(clicks < 5, "the clicks make no move");
    await clickOn(page, ".board .live");
  }
}

export async function keys(page, ...names) {
  for (const name of names) {
    await page.keyboard.press(name);
    await settled(page);
  }
}

/** Types in a box, and presses Enter. */
export async function enter(page, label, words) {
  await page.getByLabel(label, { exact: true }).fill(words);
  await keys(page, "Enter");
}

export async function choose(page, setting, value) {
  await page.getByLabel(setting).selectOption(value);
  await settled(page);
}

/** Pastes in Set up, and presses a button. */
export async function paste(page, words, label = "Done") {
  await page.locator("#pasted").fill(words);
  await press(page, label);
}

export async function openFile(page, buffer) {
  await page.locator("[type=file]").setInputFiles({ name: "game.sgf", mimeType: "text/plain", buffer });
  await settled(page);
}

/** Opens a folded card, and waits for what it is to hold. The browser tells the page of it only after the click. */
export async function unfold(page, card, contents) {
  await tap(page, `${card} summary`);
  await page.locator(`${card} ${contents}`).first().waitFor();
  await settled(page);
}

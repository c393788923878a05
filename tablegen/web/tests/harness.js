// A server on a folder of its own, and a browser to look at it. FOREGONE names the program. The browser is Chromium,
// or Firefox with BROWSER=firefox; CHROMIUM and FIREFOX give their paths.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";
// An older Playwright, since the newer sends commands that Firefox ESR does not know.
import { firefox } from "playwright-for-firefox";

export const PHONE = { width: 375, height: 740 };
function launch() {
  const find = (names) =>
    execFileSync("sh", ["-c", `command -v ${names.join(" || command -v ")}`], { encoding: "utf8" }).trim();
  if (process.env.BROWSER === "firefox") {
    // This channel drives an ordinary Firefox, by WebDriver BiDi.
    const executablePath = process.env.FIREFOX ?? find(["firefox-esr", "firefox"]);
    return firefox.launch({ channel: "moz-firefox", executablePath });
  }
  const executablePath = process.env.CHROMIUM ?? find(["chromium"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Runs in the page. It delays each request by `network.delay` milliseconds, and fails the next one whose address ends
 * in `network.failing`: with no answer, or with a proxy's page if `network.status` is set.
 */
function unreliableNetwork() {
  const network = (globalThis.network = { delay: 0 });
  const reliable = fetch;
  globalThis.fetch = async (address, options) => {
    if (network.delay) await new Promise((done) => setTimeout(done, network.delay));
    if (!network.failing || !address.endsWith(network.failing)) return reliable(address, options);
    network.failing = undefined;
    if (network.status) return new Response("<h1>Bad Gateway</h1>", { status: network.status });
    throw new TypeError("Failed to fetch");
  };
}

/** Changes the settings of that network. */
export function network(page, settings) {
  return page.evaluate((settings) => void Object.assign(globalThis.network, settings), settings);
}

/** Starts both, with these files in the server's folder, for as long as the tests run. */
export async function start(files, options) {
  const folder = mkdtempSync(join(tmpdir(), "foregone-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const line = ["serve", "--port", "0", "--json", "--quiet", "--dir", folder, "--search-time", "500ms", ...options];
  const server = spawn(process.env.FOREGONE, line, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  const { url } = JSON.parse(await once(server.stdout, "data"));
  const browser = await launch();
  after(async () => {
    await browser.close();
    server.kill();
    rmSync(folder, { recursive: true });
  });

  /** Opens an address. The test fails if the page throws, breaks its policy, or asks another server for anything. */
  async function visit(test, query, viewport = { width: 1200, height: 860 }) {
    const page = await browser.newPage({ viewport });
    await page.addInitScript(unreliableNetwork);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security/i.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().includes(url) || faults.push(request.url()));
    test.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(url + query);
    await settled(page);
    return page;
  }
  return { url, folder, visit };
}

/** Waits until the page has all that it asked for. */
export function settled(page) {
  return page.locator('main[aria-busy="false"]').waitFor();
}

export async function text(page, selector) {
  await settled(page);
  return page.locator(selector).first().textContent();
}

export const position = (page) => text(page, "#position");
export const verdict = (page) => text(page, ".verdict");

/** Waits until the page shows this position. */
export function becomes(page, shown) {
  return page.locator("#position").getByText(shown, { exact: true }).waitFor();
}

/** The address of a game after some moves. */
export function query(game, { moves = [], ...more } = {}) {
  return `?${new URLSearchParams([["game", game], ...Object.entries(more), ...moves.map((move) => ["move", move])])}`;
}

/** Clicks a spot as a hand does, with no wait for the page. */
export async function tap(page, spot, times = 1) {
  const middle = (name) => {
    const { x, y, width, height } = globalThis.document.querySelector(`[data-spot="${name}"]`).getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [x, y] = await page.evaluate(middle, spot);
  for (let count = 0; count < times; count++) await page.mouse.click(x, y);
}

export async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).first().click();
  await settled(page);
}

export async function click(page, ...spots) {
  for (const spot of spots) await page.locator(`[data-spot="${spot}"]`).click();
  await settled(page);
}

/** Makes some move by clicking the board. */
export async function clickAnyMove(page) {
  const before = page.url();
  for (let clicks = 0; page.url() === before; clicks++) {
    assert.ok(clicks < 5, "the clicks make no move");
    // A quick click where the last move was made counts as part of a double tap.
    if (clicks > 1) await page.waitForTimeout(450);
    // A spot may lie under a piece, which lets the click through.
    await page.locator(".board .live").first().click({ force: true });
  }
  await settled(page);
}

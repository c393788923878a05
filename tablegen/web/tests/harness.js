// A server on a folder of its own, and a browser to look at it. FOREGONE names the program, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";

/** Starts both, with these files in the server's folder, for as long as the tests run. */
export async function start(files, options) {
  const folder = mkdtempSync(join(tmpdir(), "foregone-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const line = ["serve", "--port", "0", "--json", "--quiet", "--dir", folder, "--search-time", "500ms", ...options];
  const server = spawn(process.env.FOREGONE, line, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  const { url } = JSON.parse(await once(server.stdout, "data"));
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  after(async () => {
    await browser.close();
    server.kill();
    rmSync(folder, { recursive: true });
  });

  /** Opens an address. The test fails if the page throws, breaks its policy, or asks another server for anything. */
  async function visit(test, query, viewport = { width: 1200, height: 860 }) {
    const page = await browser.newPage({ viewport });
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
  return { url, visit };
}

/** Waits until the page has all that it asked for. */
export function settled(page) {
  return page.locator('main[aria-busy="false"]').waitFor();
}

export async function text(page, selector) {
  await settled(page);
  return page.locator(selector).first().textContent();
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
    assert.ok(clicks < 4, "the clicks make no move");
    // A spot may lie under a piece, which lets the click through.
    await page.locator(".board .live").first().click({ force: true });
  }
  await settled(page);
}

// Two servers, each on a folder of its own, and a browser to look at them. No test depends on the machine's speed: see
// also controls.js. FOREGONE names the program.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { launch } from "./browser.js";
import { installControls } from "./controls.js";
import { HANG, settled } from "./user.js";

export const DESKTOP = { width: 1200, height: 860 };
export const PHONE = { width: 375, height: 740 };
/** The graphs that each server is given. */
const FILES = { "maze.txt": "a b\n", "odd.txt": "a&amp c&d\n" };

async function serve(searchTime) {
  const folder = mkdtempSync(join(tmpdir(), "foregone-"));
  // With one thread, the tables that count as quick to build are the same on every machine.
  const options = ["--port", "0", "--json", "--quiet", "--threads", "1", "--dir", folder, "--search-time", searchTime];
  for (const [name, text] of Object.entries(FILES)) {
    writeFileSync(join(folder, name), text);
    options.push("--game", `graph:${name}`);
  }
  const stdio = ["ignore", "pipe", "inherit"];
  const server = spawn(process.env.FOREGONE, ["serve", ...options], { cwd: folder, stdio });
  process.on("exit", () => server.kill());
  const { url } = JSON.parse(await once(server.stdout, "data"));
  const stop = async () => {
    server.kill();
    await once(server, "exit");
    rmSync(folder, { recursive: true, force: true });
  };
  return { url, folder, stop };
}

/** Its searches run until they have a proof, so it is for small games. */
export const patient = await serve("1h");
/** Its searches give up almost at once, so a test may count only on its tables, and on what no search could prove. */
export const hasty = await serve("20ms");

const browser = await launch();
const context = await browser.newContext({ viewport: DESKTOP });
context.setDefaultTimeout(HANG);
await context.addInitScript(installControls);
// A new page for each test would take longer than the test.
const page = await context.newPage();
const faults = [];
const isOurs = (address) => [patient, hasty].some(({ url }) => address.includes(url));
page.on("pageerror", (error) => faults.push(error.message));
page.on("console", (message) => /Content.Security/i.test(message.text()) && faults.push(message.text()));
page.on("request", (request) => isOurs(request.url()) || faults.push(request.url()));

after(async () => {
  await browser.close();
  await Promise.all([patient.stop(), hasty.stop()]);
});

/** Loads an address. The test fails if the page throws, breaks its policy, or asks another server for anything. */
export async function visit(test, query, { server = patient, viewport = DESKTOP } = {}) {
  test.after(() => assert.deepEqual(faults.splice(0), []));
  if (page.viewportSize().width !== viewport.width) await page.setViewportSize(viewport);
  // Going to the address that the page has already would keep its state.
  if (page.url() === server.url + query) await page.goto("about:blank");
  await page.goto(server.url + query);
  await settled(page);
  return page;
}

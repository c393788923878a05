// Starts Chromium, or Firefox with BROWSER=firefox. CHROMIUM and FIREFOX give their paths. Neither browser can look up a
// name or use a proxy, so its own updates and reports go nowhere.

import { spawnSync } from "node:child_process";

function find(...names) {
  for (const name of names) {
    const path = spawnSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).stdout.trim();
    if (path) return path;
  }
  throw new Error(`the tests need ${names.join(" or ")}, which is not on the PATH`);
}

async function launchFirefox() {
  // An older Playwright, since the newer sends commands that Firefox ESR does not know.
  const { firefox } = await import("playwright-for-firefox");
  return firefox.launch({
    // This channel drives an ordinary Firefox, by WebDriver BiDi.
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? find("firefox-esr", "firefox"),
    firefoxUserPrefs: {
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "network.trr.mode": 5,
      "network.captive-portal-service.enabled": false,
      "dom.ipc.processPrelaunch.enabled": false,
      // Otherwise it refuses changes of address that come faster than a person could make them.
      "dom.navigation.navigationRateLimit.count": 0,
    },
  });
}

async function launchChromium() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? find("chromium"),
    // Playwright adds --disable-background-networking and its kin.
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

export const launch = process.env.BROWSER === "firefox" ? launchFirefox : launchChromium;

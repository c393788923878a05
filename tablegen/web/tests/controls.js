// Puts a page's network, clock and dice in the hands of the test.

/** Runs in the page, before its own scripts. */
export function installControls() {
  const controls = (globalThis.controls = { held: null, failing: null, status: null, quickPresses: null });

  const reliable = fetch;
  globalThis.fetch = async (address, options) => {
    if (controls.held) await new Promise((release) => controls.held.push(release));
    if (!controls.failing || !address.endsWith(controls.failing)) return reliable(address, options);
    controls.failing = null;
    if (controls.status) return new Response("<h1>Bad Gateway</h1>", { status: controls.status });
    throw new TypeError("Failed to fetch");
  };

  // Each press of the mouse comes a second after the last or, where they are quick, a tenth of that.
  let now = 0;
  const times = new WeakMap();
  const press = () => (now += controls.quickPresses !== null && controls.quickPresses++ > 0 ? 100 : 1000);
  addEventListener("mousedown", press, { capture: true });
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      if (!times.has(this)) times.set(this, now);
      return times.get(this);
    },
  });
  addEventListener("click", (event) => event.timeStamp, { capture: true });

  // No pause is waited for.
  const later = setTimeout;
  controls.restoreTimers = () => (globalThis.setTimeout = later);
  globalThis.setTimeout = (work) => later(work);

  // The Park-Miller generator.
  let state = 1;
  Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function set(page, settings) {
  return page.evaluate((settings) => void Object.assign(globalThis.controls, settings), settings);
}

/** Fails the next request on a topic: with no answer, or with a proxy's page if there is a status. */
export function failNext(page, topic, status = null) {
  return set(page, { failing: topic, status });
}

/** Does something on a network so slow that no request is answered until it is done. */
export async function delayed(page, act) {
  await set(page, { held: [] });
  await act();
  await page.evaluate(() => {
    const { controls } = globalThis;
    for (const release of controls.held) release();
    controls.held = null;
  });
}

/** Does something with clicks that follow each other at the speed of a double tap. */
export async function quickly(page, act) {
  await set(page, { quickPresses: 0 });
  await act();
  await set(page, { quickPresses: null });
}

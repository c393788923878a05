// Shows the page that the address names, and again whenever the address changes.

import { html } from "./dom.js";
import { GamePage } from "./game.js";
import { home } from "./home.js";
import { afresh, go, here } from "./place.js";
import { ask, families } from "./server.js";
import { keepClicks } from "./taps.js";
import { attempt, complain } from "./trouble.js";

const main = document.querySelector("main") ?? html("main");
const gamePage = new GamePage();
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  complain("");
  await attempt(() => (here().game ? gamePage.show(main, signal) : home(main, signal)), show);
}

const opener = document.querySelector("form");
opener?.addEventListener("submit", (event) => {
  event.preventDefault();
  const game = String(new FormData(opener).get("game")).trim();
  attempt(async () => {
    // A family's name alone opens the game of its example. A name that is wrong leaves the page as it is.
    const family = (await families(leaving.signal)).find(({ name }) => name === game.toLowerCase());
    const view = await ask("view", { game: family?.example.game ?? game }, leaving.signal);
    go({ game: view.game, ...afresh("") });
  });
});
keepClicks(main);
addEventListener("popstate", show);
await show();

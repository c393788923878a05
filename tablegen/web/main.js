// Shows the page that the address names, and again whenever the address changes.

import { attempt, complain, html } from "./dom.js";
import { GamePage } from "./game.js";
import { home } from "./home.js";
import { afresh, go, here } from "./place.js";
import { families } from "./server.js";

const main = document.querySelector("main") ?? html("main");
const gamePage = new GamePage();
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  complain("");
  main.ariaBusy = "true";
  await attempt(() => (here().game ? gamePage.show(main, signal) : home(main, signal)));
  if (!signal.aborted) main.ariaBusy = "false";
}

const opener = document.querySelector("form");
opener?.addEventListener("submit", (event) => {
  event.preventDefault();
  const game = String(new FormData(opener).get("game")).trim();
  attempt(async () => {
    // A family's name alone opens its example.
    const family = (await families(leaving.signal)).find(({ name }) => name === game.toLowerCase());
    go({ game: family?.example.game ?? game, ...afresh(family?.example.position ?? "") });
  });
});
addEventListener("popstate", show);
await show();

// Tells the reader what has gone wrong, and offers to try again where that may help. The page is marked as busy for as
// long as anything is being attempted.

import { Unanswered } from "./server.js";

let attempts = 0;

/** @param {1 | -1} change */
function countAttempt(change) {
  attempts += change;
  document.querySelector("main")?.setAttribute("aria-busy", String(attempts > 0));
}

/**
 * Shows a complaint at the top of the page, or takes the last one away.
 * @param {string} message
 * @param {() => unknown} [retry]
 */
export function complain(message, retry) {
  const trouble = document.querySelector("#trouble");
  trouble?.replaceChildren(message);
  if (!retry) return;
  const again = Object.assign(document.createElement("button"), { type: "button", textContent: "Try again" });
  again.dataset.key = "Try again";
  again.addEventListener("click", () => {
    complain("");
    attempt(retry);
  });
  trouble?.append(again);
}

/**
 * Runs `work`, and shows its failure, unless that is only that the reader has moved on.
 * @param {() => unknown} work
 * @param {() => unknown} retry What to offer if the server gave no answer.
 */
export async function attempt(work, retry = work) {
  countAttempt(1);
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Error) || error.name === "AbortError") return;
    complain(error.message, error instanceof Unanswered ? retry : undefined);
  } finally {
    countAttempt(-1);
  }
}

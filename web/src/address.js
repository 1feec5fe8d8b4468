// Keeps the state in the address, in the browser's history and across a reload.

import { toFragment } from "./link.js";

/** Browsers limit how often the address may change. */
const DELAY = 400;
const STORED = "dagopt";

let timer = 0;
/** Counts the changes, so that a link that took long to compress cannot replace a newer one. */
let changes = 0;

/** The entry of the history holds the state itself too, since that may be too long for a link. @param {State} state */
async function write(state) {
  const change = changes;
  const fragment = await toFragment(state);
  if (change === changes) history.replaceState(state, "", fragment ?? location.href.split("#")[0]);
}

export function forgetPending() {
  changes += 1;
  clearTimeout(timer);
}

/** @param {State} state */
export function remember(state) {
  forgetPending();
  timer = window.setTimeout(() => write(state), DELAY);
}

/** Lets the Back button return to this state. @param {State} state */
export function leave(state) {
  forgetPending();
  history.replaceState(state, "");
  history.pushState(null, "");
}

/** The address lags behind the typing, so a page that goes stores its state at once. @param {State} state */
export function store(state) {
  try {
    sessionStorage.setItem(STORED, JSON.stringify({ address: location.href, state }));
  } catch {
    // Storage is full or forbidden. The history has all but the last moment.
  }
}

/** The state with which this entry of the history was left, if any. @returns {State | undefined} */
export function recall() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (entry?.type === "navigate") return undefined;
  try {
    const { address, state } = JSON.parse(sessionStorage.getItem(STORED) ?? "{}");
    if (address === location.href) return state;
  } catch {
    // Storage is forbidden.
  }
  return history.state ?? undefined;
}

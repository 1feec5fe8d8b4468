// Keeps the state in the browser's entries of history, and so in the address and across a reload.

import { toFragment } from "./link.js";

/** Browsers limit how often the address may change. */
const DELAY = 400;
const STORED = "dagopt";

/**
 * What an entry holds. It has the state itself, since that may be too long for a link.
 * @typedef {{id: string, state?: State, isLost?: boolean}} Entry
 */

/** The last state of each entry, by its id. An entry can be written only while the browser is at it. @type {Map<string, State>} */
const latest = new Map();
/** The entries that lag behind their last state. A page that goes leaves them in the session's storage. @type {Map<string, Entry>} */
const lagging = new Map();
let id = "";
let timer = 0;

try {
  for (const entry of JSON.parse(sessionStorage.getItem(STORED) ?? "[]")) lagging.set(entry.id, entry);
} catch {
  // Storage is forbidden. The entries have all but the last moment.
}

/** @param {Entry} entry @param {string} fragment */
function write(entry, fragment) {
  const address = location.href.split("#")[0] + fragment;
  try {
    history.replaceState(entry, "", address);
  } catch {
    // The state is too large. An older one must not pass for it.
    history.replaceState({ id: entry.id, isLost: true }, "", address);
  }
}

async function catchUp() {
  const entry = lagging.get(id);
  if (!entry?.state) return;
  const fragment = await toFragment(entry.state);
  // The state or the entry may have changed while the link was being compressed.
  if (lagging.get(id) !== entry) return;
  write(entry, fragment ?? "");
  lagging.delete(id);
}

/** Makes a state that of the present entry. @param {State} state */
export function remember(state) {
  latest.set(id, state);
  lagging.set(id, { id, state });
  clearTimeout(timer);
  timer = window.setTimeout(catchUp, DELAY);
}

/** Leaves the address as it came until the next change, so that a faulty link can be mended. */
export function keepAddress() {
  lagging.delete(id);
}

/** Begins a new entry, so that Back returns to the present state. @param {State} state that of the new entry */
export function beginEntry(state) {
  const left = lagging.get(id);
  if (left) write(left, "");
  lagging.delete(id);
  history.pushState(null, "");
  id = String(Math.random());
  write({ id, state }, "");
}

/** What is known of the entry at which the browser has arrived. A new one has no state. @returns {Entry} */
export function arrive() {
  if (!history.state?.id) history.replaceState({ id: String(Math.random()) }, "");
  id = history.state.id;
  if (latest.has(id)) return { id, state: latest.get(id) };
  // A text that was too large for the storage may still be in the entry, without its last changes.
  return { ...history.state, ...lagging.get(id) };
}

addEventListener("pagehide", () => {
  const entries = [...lagging.values()];
  for (const kept of [entries, entries.map((entry) => ({ id: entry.id, isLost: true }))]) {
    try {
      return sessionStorage.setItem(STORED, JSON.stringify(kept));
    } catch {
      // Storage is full, and may still have room to say so.
    }
  }
});

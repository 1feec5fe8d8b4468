// Wires the controls to the worker, and its answers to the display.

import { byId, element } from "./dom.js";
import { Engine } from "./engine.js";
import { Display } from "./results.js";
import { fromFragment, readState, setLive, toFragment, writeState } from "./state.js";
import { inOrder, translate, word } from "./words.js";

const FIRST_EXAMPLE = "ring.tac";
/** @type {Record<string, string>} */
const NOTATIONS = { tac: "tac", bril: "bril", ll: "llvm" };
/** What shows an example best. @type {Record<string, Partial<State>>} */
const SETTINGS = {
  "expression.tac": { view: "tree" },
  "factor.tac": { level: "2", view: "tree" },
  "loop.tac": { view: "flow" },
  "squares.bril": { level: "2" },
  "polynomial.ll": { level: "2" },
};
/** Browsers limit how often the address may change. */
const ADDRESS_DELAY = 400;

const form = document.forms[0];
const menu = /** @type {HTMLSelectElement} */ (byId("examples"));
const display = new Display((name, isLive) => {
  setLive(name, isLive);
  update();
});
const engine = new Engine(
  (state, answer) => {
    display.show(state, answer);
    if (JSON.stringify(state) === JSON.stringify(readState())) form.ariaBusy = "false";
  },
  (share) => {
    byId("work").hidden = share === undefined;
    if (share) byId("progress").setAttribute("value", String(share));
    else byId("progress").removeAttribute("value");
  },
);
let addressTimer = 0;

/** @param {string} key */
function tell(key) {
  byId("notice").textContent = word(key);
}

function update() {
  const state = readState();
  translate(state.language);
  tell("");
  form.ariaBusy = "true";
  engine.ask(state);
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => history.replaceState(null, "", toFragment(state)), ADDRESS_DELAY);
}

/** @param {Partial<State>} state */
function load(state) {
  writeState(state);
  for (const editor of [display.source, display.answer]) editor.mark([], []);
  display.fit();
  update();
}

/** @param {string} name @returns {Partial<State>} */
function example(name) {
  const [from, state] = [NOTATIONS[name.replace(/.*\./, "")], readState()];
  const view = state.view === "flow" ? "dag" : state.view;
  const to = from === "tac" ? state.to : "same";
  return { source: EXAMPLES[name], from, to, view, level: "1", answer: "", live: [], dead: [], ...SETTINGS[name] };
}

function openLink() {
  const state = fromFragment(location.hash);
  const isBad = !state && location.hash !== "";
  load(state ?? example(FIRST_EXAMPLE));
  if (isBad) {
    clearTimeout(addressTimer);
    tell("badLink");
  }
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    tell("copied");
  } catch {
    tell("notCopied");
  }
}

for (const name of inOrder(Object.keys(EXAMPLES))) {
  menu.appendChild(element("option", { value: name })).dataset.word = name;
}
form.addEventListener("input", ({ target }) => (target === menu ? load(example(menu.value)) : update()));
byId("source").addEventListener("input", () => (menu.value = ""));
byId("copy").addEventListener("click", () => copy(byId("code").textContent));
byId("share").addEventListener("click", () => {
  history.replaceState(null, "", toFragment(readState()));
  copy(location.href);
});
byId("cancel").addEventListener("click", () => {
  engine.cancel();
  form.ariaBusy = "false";
  document.body.classList.add("stale");
  tell("cancelled");
});
addEventListener("hashchange", openLink);

if (navigator.language.startsWith("zh")) writeState({ language: "zh", style: "chinese" });
openLink();

// Holds the state, and wires the controls to it, it to the worker, and the worker's answers to the display.

import { forgetPending, leave, recall, remember, store } from "./address.js";
import { byId, element, save } from "./dom.js";
import { Editor } from "./editor.js";
import { Engine } from "./engine.js";
import { EXAMPLE_NAMES, FIRST_EXAMPLE, NOTATIONS, example } from "./examples.js";
import { fromFragment, toFragment } from "./link.js";
import { makeMovable } from "./panes.js";
import { Display } from "./results.js";
import { DEFAULTS, isSame, showState } from "./state.js";
import { translate, word } from "./words.js";

const form = document.forms[0];
const menu = /** @type {HTMLSelectElement} */ (byId("examples"));
const picker = /** @type {HTMLInputElement} */ (byId("file"));
let state = DEFAULTS;

const source = new Editor(
  byId("source"),
  (text, isAnother, restored) => {
    if (restored) answer.setText(restored.answer);
    // A switch belongs to the program in which it was made.
    update({ ...(restored ?? state), source: text, ...(isAnother && !restored ? { live: [], dead: [] } : {}) });
  },
  (key) => {
    source.light(key ? [key] : []);
    display.pictures.light(key ? [key] : []);
  },
);
const answer = new Editor(byId("answer"), (text) => update({ ...state, answer: text }));
const display = new Display(source, answer, (change) => update({ ...state, ...change(state) }));
const engine = new Engine(
  (asked, answer) => {
    display.showReply({ state: asked, answer }, state);
    if (isSame(asked, state)) form.ariaBusy = "false";
  },
  (share) => {
    byId("work").hidden = share === undefined;
    if (share) byId("progress").setAttribute("value", String(share));
    else byId("progress").removeAttribute("value");
  },
);

/** @param {string} text @param {Node[]} buttons */
function tell(text, ...buttons) {
  byId("notice").replaceChildren(...(text ? [text, " ", ...buttons] : []));
}

/** The one way in which the state changes. @param {State} next */
function update(next) {
  state = next;
  translate(state.language);
  showState(state);
  menu.value = EXAMPLE_NAMES.find((name) => example(name, state).source === state.source) ?? "";
  tell("");
  display.showState(state);
  form.ariaBusy = "true";
  engine.ask(state);
  remember(state);
}

/** @param {State} next @param {boolean} canUndo */
function load(next, canUndo) {
  source.setText(next.source, canUndo ? [state, next] : undefined);
  answer.setText(next.answer);
  update(next);
}

/** Replaces the program, so that both Undo and Back return to the one before. @param {State} next */
function replace(next) {
  leave(state);
  load(next, true);
}

/** @param {State | undefined} known the state of this entry of the history @param {boolean} canUndo */
async function open(known, canUndo) {
  forgetPending();
  if (known) return load({ ...DEFAULTS, ...known }, canUndo);
  const [fragment, link] = [location.hash, await fromFragment(location.hash)];
  load(link?.state ?? (canUndo ? state : example(FIRST_EXAMPLE, state)), canUndo);
  const notices = link ? [link.isCut && word("cutLink"), link.bad.length > 0 && word("badFields", link.bad.join(", "))] : [fragment && word("badLink")];
  // The address stays as it came, so that it can be mended.
  if (notices.some(Boolean)) forgetPending();
  tell(notices.filter(Boolean).join(" "));
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    tell(word("copied"));
  } catch {
    tell(word("notCopied"));
  }
}

function cancel() {
  if (form.ariaBusy !== "true") return;
  engine.cancel();
  form.ariaBusy = "false";
  tell(word("cancelled"), element("button", { type: "button", id: "again", onclick: () => update(state) }, word("again")));
}

/** @param {File} file */
async function openFile(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
    const from = NOTATIONS[file.name.replace(/.*\./, "").toLowerCase()] ?? "tac";
    replace({ ...state, source: text, from, to: from === state.from ? state.to : "same", answer: "", wrt: "", live: [], dead: [] });
  } catch {
    tell(word("notText", file.name));
  }
}

for (const name of EXAMPLE_NAMES) menu.appendChild(element("option", { value: name })).dataset.word = name;
for (const id of ["across", "down"]) makeMovable(byId(id));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target === menu) return replace(example(menu.value, state));
  const { name, value, type, checked } = /** @type {HTMLInputElement} */ (target);
  if (name) update({ ...state, [name]: type === "checkbox" ? (checked ? "yes" : "no") : value });
});
byId("copy").addEventListener("click", () => {
  const code = display.code(state);
  if (code) copy(code);
});
byId("share").addEventListener("click", async () => {
  const fragment = await toFragment(state);
  if (fragment) copy(location.href.split("#")[0] + fragment);
  else tell(word("longLink"));
});
byId("open").addEventListener("click", () => picker.click());
picker.addEventListener("change", async () => {
  if (picker.files?.[0]) await openFile(picker.files[0]);
  picker.value = "";
});
byId("save").addEventListener("click", () => save(state.source, `program.${Object.keys(NOTATIONS).find((key) => NOTATIONS[key] === state.from)}`));
byId("cancel").addEventListener("click", cancel);
addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && !byId("work").hidden && cancel());
addEventListener("popstate", () => open(history.state ?? undefined, true));
addEventListener("pagehide", () => store(state));

translate(state.language);
open(recall(), false);

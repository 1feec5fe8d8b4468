// Wires the controls to the state, the state to the worker, and the worker's answers to the display.

import { arrive, beginEntry, keepAddress, remember } from "./address.js";
import { changeOf, showControls } from "./controls.js";
import { byId, element } from "./dom.js";
import { Editor } from "./editor.js";
import { Engine } from "./engine.js";
import { EXAMPLE_NAMES, FIRST_EXAMPLE, example } from "./examples.js";
import { catchDrops, opened, saveSource } from "./files.js";
import { fromFragment, toFragment } from "./link.js";
import { makeMovable } from "./panes.js";
import { Display } from "./results.js";
import { DEFAULTS, isSameProgram } from "./state.js";
import { Timeline } from "./timeline.js";
import { translate, word } from "./words.js";

/** How far each key moves in the timeline, with Ctrl or Command. Shift turns it round. */
const UNDO_KEYS = new Map([["z", -1], ["y", 1]]);
/** The same from a menu, or from shaking a phone. */
const UNDO_INPUTS = new Map([["historyUndo", -1], ["historyRedo", 1]]);

const form = document.forms[0];
const menu = /** @type {HTMLSelectElement} */ (byId("examples"));
const picker = /** @type {HTMLInputElement} */ (byId("file"));
const timeline = new Timeline();

const source = new Editor(byId("source"), onCodeEdit, (key) => {
  source.light(key ? [key] : []);
  display.pictures.light(key ? [key] : []);
});
const answer = new Editor(byId("answer"), ({ text, typing }) => change({ answer: text }, typing));
const display = new Display(source, answer, (fieldsFor) => change(fieldsFor(timeline.state)));
const engine = new Engine(
  (reply) => {
    display.showReply(reply, timeline.state);
    if (reply.state === timeline.state) form.ariaBusy = "false";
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

/** Makes all of the page follow the present state. */
function show() {
  const { state } = timeline;
  translate(state.language);
  showControls(state);
  source.setText(state.source);
  answer.setText(state.answer);
  menu.value = EXAMPLE_NAMES.find((name) => example(name, state).source === state.source) ?? "";
  byId("undo").ariaDisabled = String(!timeline.canMove(-1));
  byId("redo").ariaDisabled = String(!timeline.canMove(1));
  tell("");
  display.showState(state);
  form.ariaBusy = "true";
  engine.ask(state);
  remember(state);
}

/** @param {Partial<State>} fields @param {Typing} [typing] */
function change(fields, typing) {
  const state = { ...timeline.state, ...fields };
  // A look at another view must not cost what can be redone.
  if (("view" in fields || "analysis" in fields) && timeline.canMove(1)) timeline.amend(state);
  else timeline.add(state, typing);
  show();
}

/** The switches go only when another program replaces all of the code. @param {Edit} edit */
function onCodeEdit({ text, replacesAll, typing }) {
  const { live, dead } = timeline.state;
  const dropsSwitches = live.length + dead.length > 0 && replacesAll && text.trim() !== "" && !isSameProgram(timeline.lastCode, text);
  if (!dropsSwitches) return change({ source: text }, typing);
  change({ source: text, live: [], dead: [] }, typing);
  tell(word("switchesDropped"));
}

/** Brings in another program, so that Back returns to the one before, as Undo does. @param {Partial<State>} fields */
function replace(fields) {
  timeline.goTo({ ...timeline.state, ...fields });
  beginEntry(timeline.state);
  show();
}

/** @param {number} by -1 for Undo, and 1 for Redo */
function move(by) {
  if (!timeline.canMove(by)) return;
  const { program } = timeline;
  timeline.move(by);
  // No entry of the browser's is overwritten with another program, so a reload cannot lose one.
  if (timeline.program !== program) beginEntry(timeline.state);
  show();
}

/** Shows the entry of the browser's history that has become the present one. */
async function openEntry() {
  const { state, isLost } = arrive();
  const fragment = location.hash;
  const link = state ? undefined : await fromFragment(fragment);
  if (fragment !== location.hash) return;
  timeline.goTo(state ?? link?.state ?? timeline.state ?? example(FIRST_EXAMPLE, DEFAULTS));
  show();
  const notices = [];
  if (isLost) notices.push(word("lostText"));
  if (link?.isCut) notices.push(word("cutLink"));
  if (link?.bad.length) notices.push(word("badFields", link.bad.join(", ")));
  if (!state && !link && fragment) notices.push(word("badLink"));
  if (notices.length > 0) keepAddress();
  tell(notices.join(" "));
}

/** @param {File} file @param {boolean} isAnswer */
async function openFile(file, isAnswer) {
  const fields = await opened(file, timeline.state);
  if (typeof fields === "string") tell(fields);
  else if (isAnswer) change({ answer: fields.source });
  else replace(fields);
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
  display.showNoReply(timeline.state);
  form.ariaBusy = "false";
  tell(word("cancelled"), element("button", { type: "button", id: "again", onclick: show }, word("again")));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.isComposing) return;
  if (event.key === "Escape" && !byId("work").hidden) cancel();
  // On a keyboard without Latin letters, a shortcut goes by the place of its key.
  const letter = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const by = UNDO_KEYS.get(letter.toLowerCase());
  if (by && (event.ctrlKey || event.metaKey) && !event.altKey) {
    event.preventDefault();
    move(event.shiftKey ? -by : by);
  }
}

for (const name of EXAMPLE_NAMES) menu.appendChild(element("option", { value: name })).dataset.word = name;
for (const id of ["across", "down"]) makeMovable(byId(id));
// On a phone the settings would fill the first screen, so they are folded away.
const isWide = matchMedia("(width > 50rem)");
isWide.onchange = () => byId("folder").toggleAttribute("open", isWide.matches);
byId("folder").toggleAttribute("open", isWide.matches);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", (event) => {
  const control = /** @type {HTMLInputElement} */ (event.target);
  const { isComposing } = /** @type {InputEvent} */ (event);
  if (event.target === menu) replace(example(menu.value, timeline.state));
  else if (control.name) change(changeOf(control), control.type === "text" ? { field: control.name, isComposing } : undefined);
});
form.addEventListener("beforeinput", (event) => {
  const by = UNDO_INPUTS.get(event.inputType);
  if (!by) return;
  event.preventDefault();
  move(by);
});
byId("undo").addEventListener("click", () => move(-1));
byId("redo").addEventListener("click", () => move(1));
byId("copy").addEventListener("click", () => copy(byId("code").textContent));
byId("share").addEventListener("click", async () => {
  const fragment = await toFragment(timeline.state);
  if (fragment) copy(location.href.split("#")[0] + fragment);
  else tell(word("longLink"));
});
byId("open").addEventListener("click", () => picker.click());
picker.addEventListener("change", async () => {
  if (picker.files?.[0]) await openFile(picker.files[0], false);
  picker.value = "";
});
catchDrops((file, place) => openFile(file, byId("check").contains(place)));
byId("save").addEventListener("click", () => saveSource(timeline.state));
byId("cancel").addEventListener("click", cancel);
addEventListener("keydown", onKey);
addEventListener("popstate", openEntry);

translate(DEFAULTS.language);
openEntry();

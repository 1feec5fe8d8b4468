// Shows the one result. While it is not that of the present state, it is dimmed and nothing of it can be taken.

import { choiceName, showRefusals } from "./controls.js";
import { byId, element } from "./dom.js";
import { notationOf, placesOf, showFaults } from "./faults.js";
import { Names } from "./names.js";
import { PICTURES, Pictures } from "./pictures.js";
import { effective, switched } from "./state.js";
import { Steps } from "./steps.js";
import { word } from "./words.js";

/** @typedef {import("./editor.js").Editor} Editor */

/** @param {string} name @param {string} figure */
const count = (name, figure) => element("li", {}, `${name} `, element("b", {}, figure));

/** Whether the view is a page of `explain`. @param {State} state */
const isTold = ({ view }) => view === "steps" || view === "analysis";

/** Whether there is an answer to give a verdict on. @param {State} state */
const isChecked = ({ view, answer }) => view === "check" && answer.trim() !== "";

export class Display {
  /** The last answer without a fault, and its state. @type {{state: State, answer: Results} | undefined} */
  #result;
  #isCurrent = false;
  #steps = new Steps();

  /** @param {Editor} source @param {Editor} answer @param {(change: (state: State) => Partial<State>) => void} onChange */
  constructor(source, answer, onChange) {
    this.source = source;
    this.answer = answer;
    this.onChange = onChange;
    this.names = new Names((name) => onChange((state) => switched(state, name)));
    this.pictures = new Pictures((name) => this.names.chip(name)?.click(), (keys) => source.light(keys));
    // A selection that was made before the result went out of date outlasts the style that forbids one.
    addEventListener("copy", (event) => {
      const isSelected = (/** @type {string} */ id) => getSelection()?.containsNode(byId(id), true);
      if (!this.#isCurrent && ["code", "page"].some(isSelected)) event.preventDefault();
    });
  }

  /** Shows at once what a new state changes, before its answer is there. @param {State} state */
  showState(state) {
    this.#isCurrent = this.#result?.state === state;
    const current = this.#isCurrent ? this.#result?.answer : undefined;
    byId("pictures").hidden = !(state.view in PICTURES);
    byId("steps").hidden = !isTold(state);
    byId("analyses").hidden = state.view !== "analysis";
    byId("check").hidden = state.view !== "check";
    document.body.classList.toggle("stale", !current);
    if (this.#result?.state.view !== state.view) this.pictures.show(state.view, [], false);
    byId("copy").toggleAttribute("disabled", !current?.code.text);
    byId("save-steps").toggleAttribute("disabled", !current?.parts[0].text);
    this.pictures.allowSaving(this.#isCurrent);
    this.names.showState(state);
    this.#showVerdict(isChecked(state) ? current : undefined);
  }

  /** Takes away what was said of an older text, when no answer will come. @param {State} state */
  showNoReply(state) {
    this.#showMessages({ state, answer: { faults: [] } });
  }

  /** @param {Reply} reply @param {State} state the present one, which may be newer */
  showReply(reply, state) {
    const { answer } = reply;
    // Undo may have returned to the state of the result, which a late reply must not displace.
    if (!("faults" in answer) && (reply.state === state || !this.#isCurrent)) {
      this.#result = { state: reply.state, answer };
      this.#showResults(reply.state, answer);
    }
    this.showState(state);
    // What is typed meanwhile moves the places, and has an answer of its own on the way.
    if (reply.state === state) this.#showMessages(reply);
  }

  /** @param {State} state @param {Results} results */
  #showResults(state, { code, counts, minimality, names, parts, showsOptimized }) {
    byId("code").textContent = code.text ?? "";
    showFaults(byId("code-faults"), code.faults ?? []);
    const shown = counts.filter(([kind, before, after]) => before + after > 0 || kind === "operations");
    byId("counts").replaceChildren(...shown.map(([kind, before, after]) => count(word(kind), `${before} → ${after}`)));
    byId("minimality").textContent = minimality;
    this.names.show(names);
    document.body.classList.toggle("pictureless", state.view in PICTURES && parts.every((part) => part.faults));
    this.pictures.show(state.view, parts, showsOptimized);
    if (isTold(state)) {
      this.#steps.show(parts[0].text ?? "", state.source);
      showFaults(byId("steps-faults"), parts[0].faults ?? []);
    }
  }

  /** @param {Reply} reply */
  #showMessages({ state, answer }) {
    const { faults, warnings, notes, refusals } = { faults: [], warnings: [], notes: [], refusals: {}, ...answer };
    showRefusals(refusals);
    // The derivatives are statements of another text.
    const statements = !this.#isCurrent || effective(state).wrt.trim() !== "" ? [] : this.pictures.statements();
    const starts = this.source.mark([...placesOf("fault", faults), ...placesOf("warning", warnings), ...statements.map((key) => /** @type {[string, string]} */ (["statement", key]))]);
    showFaults(byId("source-faults"), faults, this.source, starts);
    showFaults(byId("warnings"), warnings, this.source, starts.slice(faults.length));
    byId("notes").replaceChildren(...notes.map((note) => element("p", {}, note)));
    const from = faults.length > 0 ? notationOf(state.source) : undefined;
    if (from && from !== state.from) {
      const name = choiceName("from", from);
      const offer = element("button", { type: "button", id: "offer", onclick: () => this.onChange(() => ({ from, to: "same" })) }, word("readAs", name));
      byId("source-faults").replaceChildren(element("p", {}, word("looksLike", name), " ", offer));
    } else if (faults.length > 0 && starts[0] !== undefined && this.source.isNew) {
      this.source.reveal(starts[0], false);
    }
    this.source.isNew = false;
    this.#showAnswerMessages("parts" in answer && isChecked(state) ? answer.parts[0] : {});
  }

  /** @param {Part} verdict */
  #showAnswerMessages({ faults = [], warnings = [] }) {
    const starts = this.answer.mark([...placesOf("fault", faults), ...placesOf("warning", warnings)]);
    showFaults(byId("answer-faults"), [...faults, ...warnings], this.answer, starts);
  }

  /** @param {Results | undefined} results */
  #showVerdict(results) {
    const { text = "", isEquivalent, isProved, isMinimal, operations } = results?.parts[0] ?? {};
    const [, before, after] = results?.counts[0] ?? [];
    byId("verdict").textContent = isMinimal ? `${text}\n${word("isMinimal")}` : text;
    byId("verdict").className = isProved ? "right" : isEquivalent ? "tested" : "wrong";
    const figures = Object.entries({ original: before, yours: operations, dagopt: after });
    byId("scores").replaceChildren(...(text ? figures.map(([who, figure]) => count(word(who), `${figure} ${word("operations")}`)) : []));
  }
}

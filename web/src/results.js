// Shows the library's answers. Whatever came from another input than the present one is dimmed, or not shown at all.

import { byId, element } from "./dom.js";
import { notationOf, placesOf, showFaults } from "./faults.js";
import { Names } from "./names.js";
import { PICTURES, Pictures } from "./pictures.js";
import { control, isSame, isSameCode, switched } from "./state.js";
import { Steps } from "./steps.js";
import { word } from "./words.js";

/** @typedef {import("./editor.js").Editor} Editor */

/** @param {string} name @param {string} figure */
const count = (name, figure) => element("li", {}, `${name} `, element("b", {}, figure));

/** Whether the view is a page of `explain`. @param {State} state */
const isTold = ({ view }) => view === "steps" || view === "analysis";

export class Display {
  /** The last answer without a fault, which stays after one. @type {{state: State, answer: Results} | undefined} */
  #good;
  /** @type {Reply | undefined} */
  #last;
  #steps = new Steps();

  /** @param {Editor} source @param {Editor} answer @param {(change: (state: State) => Partial<State>) => void} onChange */
  constructor(source, answer, onChange) {
    this.source = source;
    this.answer = answer;
    this.onChange = onChange;
    this.names = new Names((name) => onChange((state) => switched(state, name)));
    this.pictures = new Pictures((name) => this.names.chip(name)?.click(), (keys) => source.light(keys));
  }

  /** The optimized code, if it is that of the present input. @param {State} state */
  code(state) {
    return (this.#good && isSameCode(this.#good.state, state) && this.#good.answer.code.text) || undefined;
  }

  /** Shows at once what a new state changes, before its answer is there. @param {State} state */
  showState(state) {
    const isCurrent = this.#last !== undefined && isSame(this.#last.state, state);
    byId("pictures").hidden = !(state.view in PICTURES);
    byId("steps").hidden = !isTold(state);
    byId("analyses").hidden = state.view !== "analysis";
    byId("check").hidden = state.view !== "check";
    byId("copy").toggleAttribute("disabled", this.code(state) === undefined);
    document.body.classList.toggle("stale", !isCurrent || this.#last?.answer !== this.#good?.answer);
    if (!isCurrent) this.#showVerdict({}, 0, 0);
    if (this.#good?.state.view !== state.view) this.pictures.show(state, []);
  }

  /** @param {Reply} reply @param {State} state the present one, which may be newer */
  showReply(reply, state) {
    const { answer } = (this.#last = reply);
    if (!("faults" in answer)) this.#good = { state: reply.state, answer };
    this.showState(state);
    if (!("faults" in answer)) this.#showResults(reply.state, answer, state);
    // What is typed meanwhile moves the places, and has an answer of its own on the way.
    if (reply.state.source === state.source) this.#showMessages(reply);
  }

  /** @param {State} asked @param {Results} results @param {State} state */
  #showResults(asked, { code, counts, minimality, names, outputs, parts }, state) {
    byId("code").textContent = code.text ?? "";
    showFaults(byId("code-faults"), code.faults ?? []);
    const shown = counts.filter(([kind, before, after]) => before + after > 0 || kind === "operations");
    byId("counts").replaceChildren(...shown.map(([kind, before, after]) => count(word(kind), `${before} → ${after}`)));
    byId("minimality").textContent = minimality;
    for (const option of control("to").querySelectorAll("option")) option.disabled = !outputs.includes(option.value);
    this.names.show(names);
    if (asked.view !== state.view) return;
    document.body.classList.toggle("pictureless", asked.view in PICTURES && parts.every((part) => part.faults));
    this.pictures.show(asked, parts);
    if (isTold(asked)) {
      this.#steps.show(parts[0].text ?? "", asked.source);
      showFaults(byId("steps-faults"), parts[0].faults ?? []);
    } else if (asked.view === "check" && isSame(asked, state)) {
      const { faults = [], ...verdict } = asked.answer.trim() === "" ? {} : parts[0];
      showFaults(byId("answer-faults"), faults, this.answer, this.answer.mark(placesOf("fault", faults)));
      this.#showVerdict(verdict, counts[0][1], counts[0][2]);
    }
  }

  /** @param {Reply} reply */
  #showMessages({ state, answer }) {
    const { faults, warnings, notes } = { faults: [], warnings: [], notes: [], ...answer };
    // The derivatives are statements of another text.
    const statements = faults.length > 0 || state.wrt.trim() !== "" ? [] : this.pictures.statements();
    const starts = this.source.mark([...placesOf("fault", faults), ...placesOf("warning", warnings), ...statements.map((key) => /** @type {[string, string]} */ (["statement", key]))]);
    showFaults(byId("source-faults"), faults, this.source, starts);
    showFaults(byId("warnings"), warnings, this.source, starts.slice(faults.length));
    byId("notes").replaceChildren(...notes.map((note) => element("p", {}, note)));
    const from = faults.length > 0 ? notationOf(state.source) : undefined;
    if (from && from !== state.from) {
      const name = control("from").querySelector(`[value=${from}]`)?.textContent;
      const offer = element("button", { type: "button", id: "offer", onclick: () => this.onChange(() => ({ from, to: "same", wrt: "" })) }, word("readAs", name));
      byId("source-faults").replaceChildren(element("p", {}, word("looksLike", name), " ", offer));
    } else if (faults.length > 0 && starts[0] !== undefined && this.source.isNew) {
      this.source.reveal(starts[0], false);
    }
    this.source.isNew = false;
  }

  /** @param {Part} verdict @param {number} before @param {number} after */
  #showVerdict({ text = "", isEquivalent, isProved, isMinimal, operations }, before, after) {
    byId("verdict").textContent = isMinimal ? `${text}\n${word("isMinimal")}` : text;
    byId("verdict").className = isProved ? "right" : isEquivalent ? "tested" : "wrong";
    const figures = Object.entries({ original: before, yours: operations, dagopt: after });
    byId("scores").replaceChildren(...(text ? figures.map(([who, figure]) => count(word(who), `${figure} ${word("operations")}`)) : []));
  }
}

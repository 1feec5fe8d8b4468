// Shows an answer of the library.

import { byId, element } from "./dom.js";
import { Editor } from "./editor.js";
import { Viewer } from "./viewer.js";
import { word } from "./words.js";

/** The words for each view's pictures. @type {Record<string, string[]>} */
const PICTURES = { dag: ["dag"], tree: ["trees", "dag"], flow: ["flow"] };

/** @param {Element} node */
const statementsOf = (node) => (node.getAttribute("data-spans") ?? "").split(" ").filter(Boolean);

/** @param {Element | null} place @param {Fault[]} faults @param {(number | null | undefined)[]} lines */
function showFaults(place, faults, lines = []) {
  const paragraph = (/** @type {Fault} */ { message, help }, /** @type {number} */ index) => {
    const line = lines[index] ? word("line").replace("#", String(lines[index])) : "";
    return element("p", {}, element("b", {}, line), message, element("small", {}, help ?? ""));
  };
  place?.replaceChildren(...faults.map(paragraph));
}

/** @param {string} name @param {string} figure */
const count = (name, figure) => element("li", {}, `${name} `, element("b", {}, figure));

export class Display {
  #view = "";

  /** @param {(name: string, isLive: boolean) => void} onLive */
  constructor(onLive) {
    this.onLive = onLive;
    this.source = new Editor(byId("source"), (key) => this.#light(key ? [key] : []));
    this.answer = new Editor(byId("answer"));
    const template = /** @type {HTMLTemplateElement} */ (byId("viewer"));
    this.viewers = PICTURES.tree.map(() => {
      const figure = byId("pictures").appendChild(document.importNode(template.content.children[0], true));
      return new Viewer(/** @type {HTMLElement} */ (figure), (name) => this.#chip(name)?.click());
    });
    byId("pictures").addEventListener("pointerover", ({ target }) => {
      const node = /** @type {Element} */ (target).closest(".node");
      this.#light(node ? statementsOf(node) : [], node);
    });
    byId("pictures").addEventListener("pointerleave", () => this.#light([]));
  }

  fit() {
    this.viewers.forEach((viewer) => viewer.fit());
  }

  /** After a fault the last good results stay. @param {State} state @param {Answer} answer */
  show(state, answer) {
    const faults = "faults" in answer ? answer.faults : [];
    document.body.classList.toggle("stale", faults.length > 0);
    if (!("faults" in answer)) {
      byId("code").textContent = answer.code.text ?? "";
      showFaults(byId("code-faults"), answer.code.faults ?? []);
      const counts = answer.counts.filter(([kind, before, after]) => before + after > 0 || kind === "operations");
      byId("counts").replaceChildren(...counts.map(([kind, before, after]) => count(word(kind), `${before} → ${after}`)));
      this.#showNames(answer.names);
      this.#showView(state, answer);
    }
    // What is typed meanwhile moves the spans, and has an answer of its own on the way.
    if (state.source === this.source.area.value) {
      const statements = new Set([...byId("pictures").querySelectorAll(".node")].flatMap(statementsOf));
      showFaults(byId("faults"), faults, this.source.mark(faults, [...statements]));
    }
  }

  /** Lights statements, and their nodes or else one node. @param {string[]} keys @param {Element | null} only */
  #light(keys, only = null) {
    this.source.light(keys);
    for (const node of byId("pictures").querySelectorAll(".node")) {
      node.classList.toggle("current", only ? node === only : statementsOf(node).some((key) => keys.includes(key)));
    }
  }

  /** @param {string} name */
  #chip(name) {
    return [...byId("names").querySelectorAll("button")].find((chip) => chip.textContent === name);
  }

  /** @param {Results["names"]} names */
  #showNames(names) {
    const focused = byId("names").querySelector(":focus")?.textContent;
    const chips = document.createDocumentFragment();
    for (const [name, isLive] of names) {
      const onclick = () => this.onLive(name, !isLive);
      chips.append(element("button", { type: "button", ariaPressed: String(isLive), onclick }, name));
    }
    byId("names").replaceChildren(chips);
    byId("liveness").hidden = names.length === 0;
    if (focused) this.#chip(focused)?.focus();
  }

  /** @param {State} state @param {Results} results */
  #showView(state, { parts, counts }) {
    if (state.view !== this.#view) this.fit();
    this.#view = state.view;
    const pictures = PICTURES[state.view] ?? [];
    byId("pictures").hidden = pictures.length === 0;
    byId("steps").hidden = state.view !== "steps";
    byId("check").hidden = state.view !== "check";
    this.viewers.forEach((viewer, index) => {
      const { text = "", faults = [] } = index < pictures.length ? parts[index] : {};
      viewer.figure.hidden = index >= pictures.length;
      viewer.figure.querySelector("h2")?.replaceChildren(word(pictures[index] ?? ""));
      viewer.show(text, pictures[index]);
      showFaults(viewer.figure.querySelector(".faults"), faults);
    });
    if (state.view === "steps") {
      const [page, text] = [/** @type {HTMLIFrameElement} */ (byId("page")), parts[0].text ?? ""];
      // A new frame adds no entry to the browser's history.
      if (page.srcdoc !== text) page.replaceWith(Object.assign(page.cloneNode(), { srcdoc: text }));
      showFaults(byId("steps-faults"), parts[0].faults ?? []);
    } else if (state.view === "check" && state.answer === this.answer.area.value) {
      this.#showVerdict(state.answer.trim() === "" ? {} : parts[0], counts[0]);
    }
  }

  /** @param {Part} verdict @param {Results["counts"][0]} counts */
  #showVerdict({ text = "", faults = [], isEquivalent, operations }, [kind, before, after]) {
    showFaults(byId("answer-faults"), faults, this.answer.mark(faults, []));
    byId("verdict").textContent = text;
    byId("verdict").className = isEquivalent ? "right" : "wrong";
    const figures = Object.entries({ original: before, yours: operations, dagopt: after });
    const items = figures.map(([who, figure]) => count(word(who), `${figure} ${word(kind)}`));
    byId("scores").replaceChildren(...(text ? items : []));
  }
}

// The page of `explain`, shown inside this one. It has styles of its own, and prints with the rest.

import { stepThrough } from "../../crates/teach/src/explain/page.js";
import { byId, element, save } from "./dom.js";

export class Steps {
  #root = byId("page").attachShadow({ mode: "open" });
  #page = "";
  #source = "";
  #listening = new AbortController();
  #step = () => 0;

  constructor() {
    byId("save-steps").addEventListener("click", () => save(this.#page, "steps.html"));
  }

  /** The step stays as long as the source does. @param {string} page from the library, which escapes all text @param {string} source */
  show(page, source) {
    if (page === this.#page) return;
    const first = source === this.#source ? this.#step() : 0;
    [this.#page, this.#source] = [page, source];
    this.#listening.abort();
    this.#listening = new AbortController();
    const { body } = new DOMParser().parseFromString(page, "text/html");
    this.#root.replaceChildren(element("style", {}, STEPS_STYLE), ...[...body.children].filter((part) => part.tagName !== "SCRIPT"));
    if (page !== "") this.#step = stepThrough(this.#root, byId("page"), { first, signal: this.#listening.signal });
  }
}

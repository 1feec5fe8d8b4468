// The switches that make names live or dead. Together they are one stop for the Tab key, and arrows move among them.

import { byId, element } from "./dom.js";
import { isLive } from "./state.js";

/** More would only slow the page down. */
const MOST_NAMES = 1000;
/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export class Names {
  #place = byId("names");
  #current = "";
  /** @type {Switch[]} */
  #names = [];

  /** @param {(name: Switch) => void} onSwitch */
  constructor(onSwitch) {
    this.onSwitch = onSwitch;
    this.#place.addEventListener("keydown", (event) => {
      const chips = [...this.#place.querySelectorAll("button")];
      const next = chips[chips.findIndex((chip) => chip === event.target) + STEPS[event.key]];
      if (next) event.preventDefault();
      next?.focus();
    });
    this.#place.addEventListener("focusin", ({ target }) => this.#makeCurrent(/** @type {Element} */ (target).textContent));
  }

  /** @param {string} name */
  chip(name) {
    return [...this.#place.querySelectorAll("button")].find((chip) => chip.textContent === name);
  }

  /** @param {string} name */
  #makeCurrent(name) {
    const current = this.chip((this.#current = name)) ?? this.#place.firstElementChild;
    for (const chip of this.#place.querySelectorAll("button")) chip.tabIndex = chip === current ? 0 : -1;
  }

  /** @param {State} state */
  showState(state) {
    this.#place.querySelectorAll("button").forEach((chip, index) => (chip.ariaPressed = String(isLive(state, this.#names[index]))));
  }

  /** @param {Switch[]} names */
  show(names) {
    this.#names = names;
    const hadFocus = this.#place.contains(document.activeElement);
    const chip = (/** @type {Switch} */ name) => element("button", { type: "button",  onclick: () => this.onSwitch(name) }, name.name);
    this.#place.replaceChildren(...names.slice(0, MOST_NAMES).map(chip));
    byId("liveness").hidden = names.length === 0;
    this.#makeCurrent(this.#current);
    if (hadFocus) this.chip(this.#current)?.focus();
  }
}

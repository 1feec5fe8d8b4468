// The pictures of a view, side by side or one above the other, whichever shows them larger.

import { byId } from "./dom.js";
import { showFaults } from "./faults.js";
import { Viewer } from "./viewer.js";
import { word } from "./words.js";

/** The words for each view's pictures. @type {Record<string, string[]>} */
export const PICTURES = { dag: ["dag"], tree: ["trees", "dag"], flow: ["flow"] };
/** Their words where they show the optimized code. @type {Record<string, string>} */
const OPTIMIZED = { dag: "optimizedDag", flow: "optimizedFlow" };
/** No picture gets less than this share of the room, which its buttons need. */
const LEAST_SHARE = 0.3;

/** @param {Element} node */
const statementsOf = (node) => (node.getAttribute("data-spans") ?? "").split(" ").filter(Boolean);

export class Pictures {
  #place = byId("pictures");

  /** @param {(name: string) => void} onName @param {(keys: string[]) => void} onPoint gets the statements of a node */
  constructor(onName, onPoint) {
    const template = /** @type {HTMLTemplateElement} */ (byId("viewer"));
    const figure = () => /** @type {HTMLElement} */ (this.#place.appendChild(document.importNode(template.content.children[0], true)));
    this.viewers = PICTURES.tree.map(() => new Viewer(figure(), onName));
    const point = (/** @type {Element | null} */ node) => {
      onPoint(node ? statementsOf(node) : []);
      this.light([], node);
    };
    this.#place.addEventListener("pointerover", ({ target }) => point(/** @type {Element} */ (target).closest(".node")));
    this.#place.addEventListener("pointerleave", () => point(null));
    new ResizeObserver(() => this.#arrange()).observe(this.#place);
  }

  /** @param {string} view @param {Part[]} parts none while there is no answer for this view @param {boolean} showsOptimized */
  show(view, parts, showsOptimized) {
    const names = PICTURES[view] ?? [];
    this.viewers.forEach((viewer, index) => {
      const { text = "", faults = [] } = (index < names.length && parts[index]) || {};
      const title = (showsOptimized && OPTIMIZED[names[index]]) || names[index];
      viewer.figure.hidden = index >= names.length;
      viewer.figure.querySelector("h2")?.replaceChildren(word(title ?? "dag"));
      viewer.show(text, names[index]);
      showFaults(viewer.figure.querySelector(".faults"), faults);
    });
    this.#arrange();
  }

  /** @param {boolean} isAllowed */
  allowSaving(isAllowed) {
    for (const viewer of this.viewers) viewer.allowSaving(isAllowed);
  }

  #arrange() {
    const sizes = this.viewers.filter((viewer) => !viewer.figure.hidden).map(({ size }) => size.map((side) => side || 1));
    const room = [this.#place.clientWidth, this.#place.clientHeight];
    const total = (/** @type {number} */ axis) => sizes.reduce((sum, size) => sum + size[axis], 0);
    const scale = (/** @type {number} */ axis) => Math.min(room[axis] / total(axis), ...sizes.map((size) => room[1 - axis] / size[1 - axis]));
    const axis = scale(1) > scale(0) ? 1 : 0;
    this.#place.classList.toggle("stacked", axis === 1);
    sizes.forEach((size, index) => (this.viewers[index].figure.style.flexGrow = String(Math.max(LEAST_SHARE, size[axis] / total(axis)) / LEAST_SHARE)));
    this.viewers.forEach((viewer) => viewer.frame());
  }

  /** Each statement that has a node, as `start-end` in bytes. */
  statements() {
    return [...new Set([...this.#place.querySelectorAll(".node")].flatMap(statementsOf))];
  }

  /** Lights the nodes of some statements, or else one node. @param {string[]} keys @param {Element | null} only */
  light(keys, only = null) {
    for (const node of this.#place.querySelectorAll(".node")) {
      node.classList.toggle("current", only ? node === only : statementsOf(node).some((key) => keys.includes(key)));
    }
  }
}

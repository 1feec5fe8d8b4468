// A text area over a copy of its text, in which faults are underlined and statements lit.

import { element } from "./dom.js";

/** Where each byte of a text's UTF-8 lies in the string. @param {string} text */
function indices(text) {
  const indices = [];
  let index = 0;
  for (const character of text) {
    const code = character.codePointAt(0) ?? 0;
    for (const least of [0, 0x80, 0x800, 0x10000]) if (code >= least) indices.push(index);
    index += character.length;
  }
  return [...indices, index];
}

export class Editor {
  /** @type {{start: number, end: number, key: string, mark: HTMLElement}[]} */
  #marks = [];

  /** @param {HTMLElement} frame @param {(key: string | undefined) => void} onPoint gets the statement pointed at */
  constructor(frame, onPoint = () => {}) {
    this.area = /** @type {HTMLTextAreaElement} */ (frame.querySelector("textarea"));
    this.copy = /** @type {HTMLElement} */ (frame.querySelector("pre"));
    this.area.addEventListener("input", () => this.mark([], []));
    this.area.addEventListener("pointerleave", () => onPoint(undefined));
    this.area.addEventListener("pointermove", ({ clientX, clientY }) => {
      const under = document.elementsFromPoint(clientX, clientY);
      onPoint(this.#marks.find(({ mark }) => under.includes(mark))?.key);
    });
    for (const type of ["keyup", "click"]) {
      this.area.addEventListener(type, () => {
        const caret = this.area.selectionStart;
        onPoint(this.#marks.find(({ start, end }) => start <= caret && caret <= end)?.key);
      });
    }
  }

  /**
   * Marks the faults of the present text, or else its statements. Returns the line of each fault.
   * @param {Fault[]} faults @param {string[]} statements each as `start-end`, in bytes
   */
  mark(faults, statements) {
    const text = this.area.value;
    const at = faults.length + statements.length > 0 ? indices(text) : [];
    const keys = faults.length > 0 ? faults.flatMap(({ span }) => (span ? [span.join("-")] : [])) : statements;
    const ranges = keys.map((key) => {
      const [start, end] = key.split("-").map((byte) => at[Number(byte)] ?? text.length);
      return { key, start, end };
    });
    const content = document.createDocumentFragment();
    let done = 0;
    this.#marks = [];
    for (const { key, start, end } of ranges.sort((a, b) => a.start - b.start)) {
      if (start < done) continue;
      const isBlank = text.slice(start, end).trim() === "";
      const className = faults.length > 0 ? `fault${isBlank ? " blank" : ""}` : "statement";
      const mark = element("span", { className }, isBlank ? "" : text.slice(start, end));
      content.append(text.slice(done, start), mark);
      this.#marks.push({ key, start, end, mark });
      done = isBlank ? start : end;
    }
    // The copy gives the text area its height, and a last line break alone would not count.
    this.copy.replaceChildren(content, `${text.slice(done)}\n`);
    this.area.setAttribute("aria-invalid", String(faults.length > 0));
    return faults.map(({ span }) => span && text.slice(0, at[span[0]]).split("\n").length);
  }

  /** @param {string[]} keys */
  light(keys) {
    for (const { key, mark } of this.#marks) mark.classList.toggle("current", keys.includes(key));
  }
}

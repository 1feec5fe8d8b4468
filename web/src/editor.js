// A CodeMirror editor, in which faults are underlined and statements lit. It has no history of its own.

import { defaultKeymap } from "@codemirror/commands";
import { Annotation, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";

/** A mark in the text: of a fault, a warning or a statement. @typedef {{key: string, from: number, to: number, kind: string}} Mark */
/** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
const decorate = StateEffect.define();
/** Marks a change that the page made, and so need not hear of. @type {import("@codemirror/state").AnnotationType<boolean>} */
const isOwn = Annotation.define();

const decorations = StateField.define({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((effect) => effect.is(decorate))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Where each byte of a text's UTF-8 lies in the string. @param {string} text */
function indices(text) {
  const indices = [];
  let index = 0;
  for (const character of text) {
    const code = character.codePointAt(0) ?? 0;
    for (const least of [0, 0x80, 0x800, 0x10000]) if (code >= least) indices.push(index);
    index += character.length;
  }
  indices.push(index);
  return indices;
}

/** The one change that turns a text into another, without what they share at either end. @param {string} old @param {string} text */
function difference(old, text) {
  const shorter = Math.min(old.length, text.length);
  let from = 0;
  while (from < shorter && old[from] === text[from]) from += 1;
  let shared = 0;
  while (from + shared < shorter && old[old.length - 1 - shared] === text[text.length - 1 - shared]) shared += 1;
  return { from, to: old.length - shared, insert: text.slice(from, text.length - shared) };
}

export class Editor {
  #text = "";
  /** @type {Mark[]} */
  #marks = [];
  #lit = "";
  /** Whether the text has come in whole since its last answer. Only then may a fault scroll it: typing must not. */
  isNew = true;

  /**
   * @param {HTMLElement} frame
   * @param {(edit: Edit) => void} onEdit
   * @param {(key: string | undefined) => void} onPoint gets the statement pointed at
   */
  constructor(frame, onEdit, onPoint = () => {}) {
    const point = (/** @type {number | null} */ at) => onPoint(this.#marks.find(({ from, to, kind }) => kind === "statement" && at !== null && from <= at && at <= to)?.key);
    const listener = EditorView.updateListener.of(({ transactions, docChanged, selectionSet, state, startState, changes }) => {
      const isEvent = (/** @type {string} */ name) => transactions.some((change) => change.isUserEvent(name));
      if (docChanged) this.#marks = [];
      if (transactions.some((change) => change.annotation(isOwn))) return;
      if (docChanged) {
        let removed = 0;
        changes.iterChangedRanges((from, to) => (removed += to - from));
        const replacesAll = removed === startState.doc.length;
        const isTyped = !["input.paste", "input.drop", "move.drop", "delete.cut"].some(isEvent);
        const isComposing = isEvent("input.type.compose") && !isEvent("input.type.compose.start");
        this.isNew ||= replacesAll || !isTyped;
        // JSON would carry half a surrogate pair, which is not text to the library.
        this.#text = state.doc.toString().replace(/\p{Surrogate}/gu, "\ufffd");
        onEdit({ text: this.#text, replacesAll, typing: isTyped ? { field: frame.id, isComposing } : undefined });
      } else if (selectionSet) {
        queueMicrotask(() => point(state.selection.main.head));
      }
    });
    const attributes = EditorView.contentAttributes.of({ "aria-labelledby": `${frame.id}-title`, "aria-describedby": `${frame.id}-faults`, tabindex: "0" });
    const extensions = [lineNumbers(), keymap.of(defaultKeymap), EditorView.lineWrapping, decorations, attributes, listener];
    this.view = new EditorView({ parent: frame, extensions });
    frame.addEventListener("pointermove", ({ clientX: x, clientY: y }) => point(this.view.posAtCoords({ x, y })));
    frame.addEventListener("pointerleave", () => point(null));
  }

  /** The caret goes to the end of a small change, and to the top of another program. @param {string} text */
  setText(text) {
    if (text === this.#text) return;
    const changes = difference(this.#text, text);
    const isAnother = 2 * changes.insert.length > text.length && changes.insert.includes("\n");
    this.#text = text;
    this.isNew = true;
    const selection = { anchor: isAnother ? 0 : changes.from + changes.insert.length };
    this.view.dispatch({ changes, selection, scrollIntoView: this.view.hasFocus, effects: decorate.of(Decoration.none), annotations: isOwn.of(true) });
    if (isAnother) this.view.scrollDOM.scrollTop = 0;
  }

  /**
   * Marks places of the present text, each given as `start-end` in bytes. Returns where each begins.
   * @param {[kind: string, key: string | undefined][]} places
   */
  mark(places) {
    const text = this.view.state.doc.toString();
    const at = places.length > 0 ? indices(text) : [];
    const marks = places.map(([kind, key]) => {
      if (key === undefined) return undefined;
      const [start, to] = key.split("-").map((byte) => at[Number(byte)] ?? text.length);
      // A fault at the end of a line is shown on what comes before it.
      return { kind, key, from: text.slice(start, to).trim() === "" ? Math.max(0, text.slice(0, start).trimEnd().length - 1) : start, to };
    });
    this.#marks = marks.filter((mark) => mark !== undefined);
    this.#lit = "";
    this.#decorate([]);
    this.view.contentDOM.setAttribute("aria-invalid", String(places.some(([kind]) => kind === "fault")));
    return marks.map((mark) => mark?.from);
  }

  /** @param {string[]} keys */
  light(keys) {
    if (this.#lit !== (this.#lit = keys.join())) this.#decorate(keys);
  }

  /** @param {string[]} lit */
  #decorate(lit) {
    const range = (/** @type {Mark} */ { kind, key, from, to }) => Decoration.mark({ class: lit.includes(key) ? `${kind} current` : kind }).range(from, to);
    // A statement shows nothing until it is lit, and redrawing the text takes time.
    const shown = this.#marks.filter(({ kind, key, from, to }) => from < to && (kind !== "statement" || lit.includes(key)));
    if (shown.length + this.view.state.field(decorations).size > 0) this.view.dispatch({ effects: decorate.of(Decoration.set(shown.map(range), true)) });
  }

  /** @param {number} at */
  lineOf(at) {
    return this.view.state.doc.lineAt(at).number;
  }

  /** Scrolls to a place. With `takesFocus`, the caret goes there too. @param {number} at @param {boolean} takesFocus */
  reveal(at, takesFocus) {
    const anchor = Math.min(at, this.view.state.doc.length);
    this.view.dispatch({ effects: EditorView.scrollIntoView(anchor, { y: "center" }), selection: takesFocus ? { anchor } : undefined });
    if (takesFocus) this.view.focus();
  }
}

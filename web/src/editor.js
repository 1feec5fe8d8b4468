// A CodeMirror editor, in which faults are underlined and statements lit.

import { defaultKeymap, history, historyKeymap, invertedEffects, isolateHistory } from "@codemirror/commands";
import { Annotation, StateEffect, StateField, Transaction } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";

/** A mark in the text: of a fault, a warning or a statement. @typedef {{key: string, from: number, to: number, kind: string}} Mark */
/** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
const decorate = StateEffect.define();
/** What else a replacement of the text changed, so that undoing it restores that too. @type {import("@codemirror/state").StateEffectType<State[]>} */
const replace = StateEffect.define();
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

export class Editor {
  /** @type {Mark[]} */
  #marks = [];
  #lit = "";
  /** Whether the text has come in whole since its last answer. Only then may a fault scroll it: typing must not. */
  isNew = true;

  /**
   * @param {HTMLElement} frame
   * @param {(text: string, isAnother: boolean, restored: State | undefined) => void} onEdit hears whether the text is
   *   now another program, and of the state that undoing or redoing a replacement brings back
   * @param {(key: string | undefined) => void} onPoint gets the statement pointed at
   */
  constructor(frame, onEdit, onPoint = () => {}) {
    const point = (/** @type {number | null} */ at) => onPoint(this.#marks.find(({ from, to, kind }) => kind === "statement" && at !== null && from <= at && at <= to)?.key);
    const listener = EditorView.updateListener.of(({ transactions, docChanged, selectionSet, state, startState, changes }) => {
      const restored = transactions.flatMap((change) => change.effects).findLast((effect) => effect.is(replace))?.value[1];
      if (docChanged) this.#marks = [];
      if (transactions.some((change) => change.annotation(isOwn))) return;
      if (docChanged || restored) {
        let removed = 0;
        changes.iterChangedRanges((from, to) => (removed += to - from));
        const isPasted = transactions.some((change) => change.isUserEvent("input.paste") || change.isUserEvent("input.drop"));
        const isAnother = isPasted || 2 * removed > startState.doc.length;
        this.isNew ||= isAnother;
        // JSON would carry half a surrogate pair, which is not text to the library.
        onEdit(state.doc.toString().replace(/\p{Surrogate}/gu, "\ufffd"), isAnother, restored);
      } else if (selectionSet) {
        queueMicrotask(() => point(state.selection.main.head));
      }
    });
    const undoing = invertedEffects.of((change) => change.effects.filter((effect) => effect.is(replace)).map(({ value }) => replace.of([value[1], value[0]])));
    const attributes = EditorView.contentAttributes.of({ "aria-labelledby": `${frame.id}-title`, "aria-describedby": `${frame.id}-faults`, tabindex: "0" });
    const extensions = [lineNumbers(), history(), keymap.of([...defaultKeymap, ...historyKeymap]), EditorView.lineWrapping, decorations, undoing, attributes, listener];
    this.view = new EditorView({ parent: frame, extensions });
    frame.addEventListener("pointermove", ({ clientX: x, clientY: y }) => point(this.view.posAtCoords({ x, y })));
    frame.addEventListener("pointerleave", () => point(null));
  }

  /**
   * @param {string} text
   * @param {State[] | undefined} states the page's state before and after, if Undo is to bring the first one back
   */
  setText(text, states = undefined) {
    const { doc } = this.view.state;
    if (!states && doc.toString() === text) return;
    this.isNew = true;
    const annotations = [isOwn.of(true), states ? isolateHistory.of("full") : Transaction.addToHistory.of(false)];
    const effects = [decorate.of(Decoration.none), ...(states ? [replace.of(states)] : [])];
    this.view.dispatch({ changes: { from: 0, to: doc.length, insert: text }, selection: { anchor: 0 }, scrollIntoView: true, effects, annotations });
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

// Errors and warnings, each with a way to its place.

import { element } from "./dom.js";
import { word } from "./words.js";

/** What the other notations look like. @type {[string, RegExp][]} */
const SIGNS = [
  ["llvm", /^\s*(define|declare)\b.*@|^(; ModuleID|target triple|source_filename)/m],
  ["bril-json", /^\s*\{\s*"(functions|imports)"/],
  ["bril", /^\s*@[\w.]+\s*[({:]/m],
];

/** The notation that a text seems to be in. @param {string} text */
export const notationOf = (text) => SIGNS.find(([, sign]) => sign.test(text))?.[0] ?? (/[{}]/.test(text) ? undefined : "tac");

/**
 * @param {Element | null} place @param {Fault[]} faults
 * @param {import("./editor.js").Editor} [editor] @param {(number | undefined)[]} starts where each lies in the editor
 */
export function showFaults(place, faults, editor = undefined, starts = []) {
  const paragraph = (/** @type {Fault} */ { message, help }, /** @type {number} */ index) => {
    const start = starts[index];
    const link = editor && start !== undefined && element("button", { type: "button", className: "line", onclick: () => editor.reveal(start, true) }, word("line", editor.lineOf(start)));
    return element("p", {}, link || "", message, element("small", {}, help ?? ""));
  };
  place?.replaceChildren(...faults.map(paragraph));
}

/** @param {string} kind @param {Fault[]} faults @returns {[string, string | undefined][]} */
export const placesOf = (kind, faults) => faults.map(({ span }) => [kind, span?.join("-")]);

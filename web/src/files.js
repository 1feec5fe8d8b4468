// Opens and saves the user's code as a file.

import { save } from "./dom.js";
import { UNDECLARED } from "./state.js";
import { word } from "./words.js";

/** The notation of each extension. Any other file is three-address code. */
const NOTATIONS = new Map([["tac", "tac"], ["bril", "bril"], ["json", "bril-json"], ["ll", "llvm"]]);
/** The page cannot read these languages, and would give their operators other meanings: `7/2` is 3 in C. */
const SOURCE_FILE = /\.(c|h|cc|cpp|cxx|hh|hpp|cu|f|for|ftn|f77|f90|f95|f03|f08|py|m|wl|rs|java|js|go|jl)$/i;

/** @param {string} name */
export const notationOfFile = (name) => NOTATIONS.get(name.match(/\.(\w+)$/)?.[1].toLowerCase() ?? "") ?? "tac";

/** The text of a file. A reader knows UTF-16 by its byte order mark. @param {File} file @returns {Promise<string | null>} */
function textOf(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(/** @type {string | null} */ (reader.result));
    reader.readAsText(file);
  });
}

/** The change that opening a file makes to a state, or else why it cannot be opened. @param {File} file @param {State} state */
export async function opened(file, state) {
  if (SOURCE_FILE.test(file.name)) return word("sourceFile", file.name);
  const text = await textOf(file);
  if (text === null || text.includes("\ufffd")) return word("notText", file.name);
  const from = notationOfFile(file.name);
  return { ...UNDECLARED, source: text.replace(/\r\n?/g, "\n"), file: file.name, from, to: from === state.from ? state.to : "same" };
}

/** @param {State} state */
export function saveSource({ source, file, from }) {
  const extension = [...NOTATIONS.keys()].find((key) => NOTATIONS.get(key) === from);
  // The name must still tell the notation when the file is opened again.
  save(source, file !== "" && notationOfFile(file) === from ? file : `${file.replace(/\.\w+$/, "") || "program"}.${extension}`);
}

/** A file that is dropped anywhere on the page goes to `onFile`, and not into an editor. @param {(file: File, place: Element) => void} onFile */
export function catchDrops(onFile) {
  for (const kind of /** @type {const} */ (["dragover", "drop"])) {
    const listener = (/** @type {DragEvent} */ event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (kind === "drop" && event.dataTransfer.files.length > 0) onFile(event.dataTransfer.files[0], /** @type {Element} */ (event.target));
    };
    addEventListener(kind, listener, { capture: true });
  }
}

// The state as a link. docs/playground.md describes both versions.

import { allows } from "./controls.js";
import { DEFAULTS } from "./state.js";

/** Mail and chat programs cut a longer link, and some browsers refuse one. */
const LONGEST_LINK = 100_000;
/** No text that is longer than this fits a link, however well it compresses. */
const LONGEST_TEXT = 1000 * LONGEST_LINK;

/** The name of a file is no part of a link, which could otherwise choose what "Save" writes. @param {string} name */
const isField = (name) => Object.hasOwn(DEFAULTS, name) && name !== "file";

/** @param {BlobPart} bytes @param {CompressionStream | DecompressionStream} stream */
const through = (bytes, stream) => new Response(new Blob([bytes]).stream().pipeThrough(stream));

/** @param {State} state @returns {Promise<string | undefined>} nothing if it would be too long */
export async function toFragment(state) {
  if (state.source.length + state.answer.length > LONGEST_TEXT) return undefined;
  const fields = new URLSearchParams(Object.entries(state).filter(([name]) => isField(name)).map(([name, value]) => [name, String(value)]));
  const packed = new Uint8Array(await through(String(fields), new CompressionStream("deflate")).arrayBuffer());
  if ((packed.length * 4) / 3 > LONGEST_LINK) return undefined;
  const digits = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
  return `#v=2&z=${digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** @param {string} digits @returns {Promise<string | undefined>} nothing if they are damaged or cut off */
async function unpacked(digits) {
  try {
    const bytes = Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) text += piece.value;
    return text;
  } catch {
    return undefined;
  }
}

/**
 * A field that is missing or bad has its default.
 * @param {string} fragment
 * @returns {Promise<{state: State, bad: string[], isCut: boolean} | undefined>} nothing if it cannot be read at all
 */
export async function fromFragment(fragment) {
  const outer = new URLSearchParams(fragment.slice(1));
  const version = outer.get("v");
  const query = version === "1" ? fragment.slice(1) : version === "2" ? await unpacked(outer.get("z") ?? "") : undefined;
  if (query === undefined) return undefined;
  const fields = new URLSearchParams(query);
  fields.delete("v");
  const isBad = (/** @type {string[]} */ [name, value]) => !isField(name) || !allows(name, value);
  const [live, dead] = ["live", "dead"].map((key) => (fields.get(key) ?? "").split(",").filter(Boolean));
  const state = { ...DEFAULTS, ...Object.fromEntries([...fields].filter((field) => !isBad(field))), live, dead };
  // The editor has one kind of line end, and places in the text must be the same for it and for the library.
  const [source, answer] = [state.source, state.answer].map((text) => text.replace(/\r\n?/g, "\n"));
  // The page began a link of version 1 with these fields, and ended it with the answer.
  const isCut = /%.?$/.test(query) || (/^v=1&live=[^&]*&dead=[^&]*&from=/.test(query) && !fields.has("answer"));
  return { state: { ...state, source, answer }, bad: [...fields].filter(isBad).map(([name]) => name), isCut };
}

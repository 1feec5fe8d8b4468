// The page's state: in its controls, and in a link. docs/playground.md describes the link.

const VERSION = "1";
/** @type {Choice[]} */
const CHOICES = ["from", "level", "arith", "algebra", "to", "style", "language", "view"];
const FIELDS = /** @type {const} */ ([...CHOICES, "source", "answer"]);

/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (document.forms[0].elements.namedItem(name));

/** @param {string} name @param {string} value */
function offers(name, value) {
  const options = document.querySelectorAll(`select[name=${name}] option, input[name=${name}]`);
  return [...options].some((option) => option.getAttribute("value") === value);
}

let names = { live: /** @type {string[]} */ ([]), dead: /** @type {string[]} */ ([]) };

export function readState() {
  // JSON would carry half a surrogate pair, which is not text to the library.
  const clean = (/** @type {string} */ text) => text.replace(/\p{Surrogate}/gu, "\ufffd");
  return /** @type {State} */ ({ ...names, ...Object.fromEntries(FIELDS.map((name) => [name, clean(control(name).value)])) });
}

/** A choice that its control does not offer is left as it is. @param {Partial<State>} state */
export function writeState(state) {
  names = { live: state.live ?? names.live, dead: state.dead ?? names.dead };
  for (const name of FIELDS) {
    const value = state[name];
    if (value !== undefined && (name === "source" || name === "answer" || offers(name, value))) {
      control(name).value = value;
    }
  }
}

/** @param {string} name @param {boolean} isLive */
export function setLive(name, isLive) {
  const [live, dead] = [names.live, names.dead].map((list) => list.filter((other) => other !== name));
  (isLive ? live : dead).push(name);
  names = { live, dead };
}

/** @param {State} state */
export function toFragment(state) {
  const fields = FIELDS.map((name) => [name, state[name]]);
  return `#${new URLSearchParams([["v", VERSION], ["live", state.live.join()], ["dead", state.dead.join()], ...fields])}`;
}

/** @param {string} fragment @returns {Partial<State> | undefined} nothing for a link of an unknown version */
export function fromFragment(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  if (fields.get("v") !== VERSION) return undefined;
  const [live, dead] = ["live", "dead"].map((key) => (fields.get(key) ?? "").split(",").filter(Boolean));
  return { source: "", answer: "", algebra: "stable", ...Object.fromEntries(fields), live, dead };
}

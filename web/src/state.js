// The page's one state, and the controls that show it.

const isChinese = navigator.language.startsWith("zh");

/** @type {State} */
export const DEFAULTS = {
  from: "tac",
  level: "1",
  arith: "real",
  algebra: "stable",
  to: "same",
  registers: "2",
  style: isChinese ? "chinese" : "dragon",
  language: isChinese ? "zh" : "en",
  view: "dag",
  analysis: "reaching",
  prove: "no",
  wrt: "",
  live: [],
  dead: [],
  source: "",
  answer: "",
};

/** @type {Choice[]} */
export const CHOICES = ["from", "level", "arith", "algebra", "to", "registers", "style", "language", "view", "analysis", "prove"];
/** @type {(keyof State)[]} The fields that the search depends on. crates/web/src/search.rs has the same list. */
const SEARCHED = ["source", "from", "arith", "live", "dead", "level", "algebra", "wrt", "prove"];

/** @param {State} a @param {State} b @param {(keyof State)[]} fields */
const agree = (a, b, fields) => fields.every((field) => String(a[field]) === String(b[field]));

/** @param {State} a @param {State} b */
export const isSame = (a, b) => agree(a, b, /** @type {(keyof State)[]} */ (Object.keys(DEFAULTS)));
/** @param {State} a @param {State} b */
export const isSameSearch = (a, b) => agree(a, b, SEARCHED);
/** Whether the optimized code is the same. @param {State} a @param {State} b */
export const isSameCode = (a, b) => agree(a, b, [...SEARCHED, "to", "registers"]);

/** Whether a control has this choice. @param {string} name @param {string} value */
export function offers(name, value) {
  const options = document.querySelectorAll(`select[name=${name}] option, input[name=${name}]`);
  return name === "prove" ? ["yes", "no"].includes(value) : [...options].some((option) => option.getAttribute("value") === value);
}

/** @param {string} name */
export const control = (name) => /** @type {HTMLInputElement} */ (document.forms[0].elements.namedItem(name));

/** Sets the controls, and hides those that have no say. @param {State} state */
export function showState(state) {
  for (const name of /** @type {const} */ ([...CHOICES, "wrt"])) {
    if (name === "prove") control(name).checked = state.prove === "yes";
    else if (control(name).value !== state[name]) control(name).value = state[name];
  }
  const isPlain = state.from === "tac";
  const isReal = isPlain && state.arith === "real";
  const shown = { arith: isPlain, algebra: Number(state.level) > 1, registers: state.to === "asm", wrt: isReal || state.wrt !== "", prove: isReal };
  for (const [name, isShown] of Object.entries(shown)) control(name).closest("label")?.toggleAttribute("hidden", !isShown);
}

/**
 * The lists after a name is switched. A name that is as the program has it stands in neither.
 * @param {State} state @param {Results["names"][0]} name
 */
export function switched(state, [name, , byDefault]) {
  const isSwitched = (byDefault ? state.dead : state.live).includes(name);
  const [live, dead] = [state.live, state.dead].map((list) => list.filter((other) => other !== name));
  if (!isSwitched) (byDefault ? dead : live).push(name);
  return { live, dead };
}

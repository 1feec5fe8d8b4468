// The page's one state: its fields, their defaults, and which of them apply.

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
  anyway: "no",
  arrayFirst: "no",
  wrt: "",
  pure: "",
  live: [],
  dead: [],
  source: "",
  answer: "",
  file: "",
};

/** The fields that belong to one program, as they are when another takes its place. */
export const UNDECLARED = { answer: "", wrt: "", pure: "", anyway: "no", live: [], dead: [] };

/** @type {(keyof State)[]} The fields that the search depends on. crates/web/src/search.rs has the same list. */
const SEARCHED = ["source", "from", "arith", "pure", "anyway", "arrayFirst", "live", "dead", "level", "algebra", "wrt", "prove"];

/** @param {State} a @param {State} b */
export const isSameSearch = (a, b) => SEARCHED.every((field) => String(a[field]) === String(b[field]));

/** For each setting that does not apply, the word that says why. @param {State} state @returns {Map<string, string>} */
export function idleSettings(state) {
  const reasons = new Map();
  if (state.from !== "tac") {
    for (const name of ["arith", "pure", "anyway", "arrayFirst", "wrt", "prove"]) reasons.set(name, "needsTac");
  } else if (state.arith !== "real") {
    for (const name of ["wrt", "prove"]) reasons.set(name, "needsReal");
  }
  if (Number(state.level) < 2) reasons.set("algebra", "needsAlgebra");
  if (state.to !== "asm") reasons.set("registers", "needsMachine");
  return reasons;
}

/** A setting that does not apply keeps its value for later, and meanwhile counts as its default. @param {State} state @returns {State} */
export function effective(state) {
  const idle = idleSettings(state);
  return { ...state, ...Object.fromEntries(Object.entries(DEFAULTS).filter(([name]) => idle.has(name))) };
}

/** @param {State} state @param {Switch} name */
export const isLive = (state, { name, isLiveByDefault }) => (isLiveByDefault ? !state.dead.includes(name) : state.live.includes(name));

/**
 * The lists after a name is switched. A name that is as the program has it stands in neither.
 * @param {State} state @param {Switch} changed
 */
export function switched(state, changed) {
  const { name, isLiveByDefault } = changed;
  const [live, dead] = [state.live, state.dead].map((list) => list.filter((other) => other !== name));
  if (isLive(state, changed) === isLiveByDefault) (isLiveByDefault ? dead : live).push(name);
  return { live, dead };
}

/** Whether most lines of the shorter text are in the other too. @param {string} old @param {string} text */
export function isSameProgram(old, text) {
  const [oldLines, lines] = [old, text].map((whole) => new Set(whole.replace(/[^\S\n]/g, "").split("\n").filter(Boolean)));
  const shared = [...lines].filter((line) => oldLines.has(line));
  return 2 * shared.length > Math.min(oldLines.size, lines.size);
}

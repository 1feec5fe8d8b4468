// The controls that show the state. Each has the name of its field.

import { byId, element } from "./dom.js";
import { effective, idleSettings } from "./state.js";
import { word } from "./words.js";

/** @type {Setting[]} */
const SETTINGS = ["from", "level", "arith", "algebra", "to", "registers", "style", "language", "view", "analysis", "prove", "anyway", "arrayFirst", "wrt", "pure"];

/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (document.forms[0].elements.namedItem(name));

/** The text of one choice of a menu. @param {string} name @param {string} value */
export function choiceName(name, value) {
  const option = /** @type {HTMLOptionElement} */ (control(name).querySelector(`[value="${value}"]`));
  return option.text;
}

/** Whether a field can have this value. @param {string} name @param {string} value */
export function allows(name, value) {
  if (control(name)?.type === "checkbox") return ["yes", "no"].includes(value);
  const choices = [...document.querySelectorAll(`select[name=${name}] option, [type=radio][name=${name}]`)];
  return choices.length === 0 || choices.some((choice) => choice.getAttribute("value") === value);
}

/** The change that the user has made to a control. @param {HTMLInputElement} control @returns {Partial<State>} */
export function changeOf({ name, value, type, checked }) {
  if (type === "checkbox") return { [name]: checked ? "yes" : "no" };
  return { [name]: value };
}

/** Sets the controls. One that does not apply is disabled, and says why. @param {State} state */
export function showControls(state) {
  const [shown, reasons] = [effective(state), idleSettings(state)];
  for (const name of SETTINGS) {
    const [field, reason] = [control(name), reasons.get(name)];
    if (field.type === "checkbox") field.checked = shown[name] === "yes";
    else if (field.value !== shown[name]) field.value = shown[name];
    if (field instanceof RadioNodeList) continue;
    field.disabled = reason !== undefined;
    field.closest("label")?.querySelector("small")?.remove();
    if (reason) field.closest("label")?.append(element("small", {}, word(reason)));
  }
  byId("summary").textContent = /** @type {const} */ (["level", "arith", "to"]).map((name) => choiceName(name, shown[name])).join(" · ");
}

/** Disables the outputs that would be refused. Each says why in the menu. @param {Results["refusals"]} refusals */
export function showRefusals(refusals) {
  for (const option of control("to").querySelectorAll("option")) {
    const fault = refusals[option.value]?.[0];
    option.disabled = fault !== undefined;
    option.title = fault ? [fault.message, fault.help].filter(Boolean).join("\n") : "";
    if (fault) option.label = `${option.text} – ${fault.message}`;
    else option.removeAttribute("label");
  }
}

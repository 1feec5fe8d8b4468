// Steps through the construction. Each picture is drawn once, complete; a step only hides and marks parts of it.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const steps = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".step"))];
const pictures = [...byId("pictures").children];
/** How much larger than its own size a picture may be shown. */
const MAGNIFICATION = 1.4;
let current = 0;

/** @param {Element} element @param {string} name */
const numberOf = (element, name) => Number(element.getAttribute(`data-${name}`));

/** Makes a picture show the state after a step. @param {Element} picture @param {HTMLElement} step */
function mark(picture, step) {
  const place = numberOf(step, "place");
  const nodes = (step.dataset.nodes ?? "").split(" ");
  const removals = steps.filter((other) => other.matches(".removal") && other.dataset.picture === step.dataset.picture);
  const dead = removals.filter((other) => numberOf(other, "place") <= place).map((other) => other.dataset.nodes);
  for (const part of picture.querySelectorAll("[data-step]")) {
    part.classList.toggle("later", numberOf(part, "step") > place);
  }
  for (const name of picture.querySelectorAll("[data-removed]")) {
    name.classList.toggle("removed", numberOf(name, "removed") <= place);
  }
  for (const node of picture.querySelectorAll(".node")) {
    const id = String(numberOf(node, "node"));
    node.classList.toggle("current", nodes.includes(id));
    node.classList.toggle("dead", dead.includes(id));
  }
}

/** A step's title and its sentences. @param {HTMLElement} step */
function story(step) {
  const title = document.createElement("h3");
  title.textContent = step.children[0].textContent;
  return [title, step.children[1].cloneNode(true)];
}

/** @param {number} index */
function show(index) {
  steps[current].removeAttribute("aria-current");
  current = Math.max(0, Math.min(index, steps.length - 1));
  const [step, code] = [steps[current], byId("code")];
  step.setAttribute("aria-current", "step");
  // Only the list scrolls, so that the picture stays where the reader is looking.
  code.scrollTop = step.offsetTop - code.clientHeight / 2;
  pictures.forEach((picture, at) => picture.toggleAttribute("hidden", at !== numberOf(step, "picture")));
  mark(pictures[numberOf(step, "picture")], step);
  byId("story").replaceChildren(...story(step));
  byId("position").textContent = `${current + 1} / ${steps.length}`;
  byId("back").toggleAttribute("disabled", current === 0);
  byId("forward").toggleAttribute("disabled", current === steps.length - 1);
}

/** One figure for each statement, and one for all the dead roots of a block. */
function fillSheet() {
  if (byId("sheet").hasChildNodes()) return;
  let caption = document.createElement("figcaption");
  steps.forEach((step, index) => {
    caption.append(...story(step));
    if (step.matches(".removal") && steps[index + 1]?.matches(".removal")) return;
    const figure = document.createElement("figure");
    const picture = /** @type {Element} */ (pictures[numberOf(step, "picture")].cloneNode(true));
    picture.removeAttribute("hidden");
    picture.removeAttribute("style");
    mark(picture, step);
    figure.append(caption, picture);
    byId("sheet").append(figure);
    caption = document.createElement("figcaption");
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  /** @type {Record<string, number>} */
  const targets = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: steps.length - 1 };
  if (event.key in targets && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    show(targets[event.key]);
  }
}

for (const picture of pictures) {
  picture.setAttribute("style", `max-width: ${MAGNIFICATION * Number(picture.getAttribute("width"))}px`);
}
if (steps.length > 0) {
  steps.forEach((step, index) => step.addEventListener("click", () => show(index)));
  byId("back").addEventListener("click", () => show(current - 1));
  byId("forward").addEventListener("click", () => show(current + 1));
  byId("all").addEventListener("change", fillSheet);
  addEventListener("keydown", onKey);
  addEventListener("beforeprint", fillSheet);
  matchMedia("print").addEventListener("change", fillSheet);
  show(0);
}

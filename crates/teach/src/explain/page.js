// Steps through the construction. Each picture is drawn once, complete; a step only hides and marks parts of it.
// The playground imports this too.

/** How much larger than its own size a picture may be shown. */
const MAGNIFICATION = 1.4;
/** At this share of its own size, its labels can still be read. */
const LEGIBLE = 0.75;
const ZOOM_STEP = 1.3;
/** How often it can be zoomed in, or out. */
const MOST_ZOOMS = 6;

/** @param {Element} element @param {string} name */
const numberOf = (element, name) => Number(element.getAttribute(`data-${name}`));

/** Makes a picture show the state after a step. @param {Element} picture @param {HTMLElement} step @param {HTMLElement[]} steps */
function mark(picture, step, steps) {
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

/** Scrolls a frame to the nodes of the present step. @param {HTMLElement} frame */
function centre(frame) {
  const node = [...frame.querySelectorAll("svg:not([hidden]) .node.current")].at(-1)?.getBoundingClientRect();
  const room = frame.getBoundingClientRect();
  if (node) frame.scrollBy(node.x + node.width / 2 - room.x - room.width / 2, node.y + node.height / 2 - room.y - room.height / 2);
}

/** A step's title and its sentences. @param {HTMLElement} step */
function story(step) {
  const title = document.createElement("h3");
  title.textContent = step.children[0].textContent;
  return [title, step.children[1].cloneNode(true)];
}

/**
 * One figure for each statement, and one for all the dead roots of a block.
 * @param {HTMLElement} sheet @param {HTMLElement[]} steps @param {Element[]} pictures
 */
function fillSheet(sheet, steps, pictures) {
  if (sheet.hasChildNodes()) return;
  let caption = document.createElement("figcaption");
  steps.forEach((step, index) => {
    caption.append(...story(step));
    if (step.matches(".removal") && steps[index + 1]?.matches(".removal")) return;
    const figure = document.createElement("figure");
    const picture = /** @type {Element} */ (pictures[numberOf(step, "picture")].cloneNode(true));
    picture.removeAttribute("hidden");
    mark(picture, step, steps);
    figure.append(caption, picture);
    sheet.append(figure);
    caption = document.createElement("figcaption");
  });
}

/**
 * Brings an explanation to life. Returns a function that gives the number of the step that is shown.
 * @param {Document | ShadowRoot} root
 * @param {EventTarget} keyboard where the arrow keys are heard
 * @param {{first?: number, signal?: AbortSignal}} options the step to begin at, and when to stop listening
 */
export function stepThrough(root, keyboard, { first = 0, signal } = {}) {
  const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (root.getElementById(id));
  const steps = [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(".step"))];
  const pictures = [...(root.getElementById("pictures")?.children ?? [])];
  const fill = () => fillSheet(byId("sheet"), steps, pictures);
  let current = 0;
  let zooms = 0;

  /** @param {number} index */
  function show(index) {
    steps[current].removeAttribute("aria-current");
    current = Math.max(0, Math.min(index, steps.length - 1));
    const [step, code] = [steps[current], byId("code")];
    step.setAttribute("aria-current", "step");
    // Only the list scrolls, so that the picture stays where the reader is looking.
    code.scrollTop = step.offsetTop - code.clientHeight / 2;
    pictures.forEach((picture, at) => picture.toggleAttribute("hidden", at !== numberOf(step, "picture")));
    mark(pictures[numberOf(step, "picture")], step, steps);
    byId("story").replaceChildren(...story(step));
    byId("position").textContent = `${current + 1} / ${steps.length}`;
    // A disabled button would lose the keyboard's focus.
    byId("back").ariaDisabled = String(current === 0);
    byId("forward").ariaDisabled = String(current === steps.length - 1);
    centre(byId("pictures"));
  }

  /** @param {number} by */
  function zoom(by) {
    zooms = Math.max(-MOST_ZOOMS, Math.min(zooms + by, MOST_ZOOMS));
    byId("pictures").style.setProperty("--zoom", String(ZOOM_STEP ** zooms));
    centre(byId("pictures"));
  }

  /** @param {Event} event */
  function onKey(event) {
    const { key, altKey, ctrlKey, metaKey } = /** @type {KeyboardEvent} */ (event);
    /** @type {Record<string, number>} */
    const targets = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: steps.length - 1 };
    // The arrows scroll a wide table that has the focus.
    const scrolls = event.composedPath().some((part) => part instanceof Element && part.matches(".wide"));
    if (key in targets && !scrolls && !altKey && !ctrlKey && !metaKey) {
      event.preventDefault();
      show(targets[key]);
    }
  }

  for (const picture of root.querySelectorAll("svg")) {
    const [width, height] = ["width", "height"].map((side) => Number(picture.getAttribute(side)));
    picture.style.setProperty("--least-width", `${LEGIBLE * width}px`);
    picture.style.setProperty("--least-height", `${LEGIBLE * height}px`);
    picture.style.setProperty("--most-width", `${MAGNIFICATION * width}px`);
  }
  if (steps.length > 0) {
    steps.forEach((step, index) => step.addEventListener("click", () => show(index)));
    byId("back").addEventListener("click", () => show(current - 1));
    byId("forward").addEventListener("click", () => show(current + 1));
    byId("smaller").addEventListener("click", () => zoom(-1));
    byId("larger").addEventListener("click", () => zoom(1));
    byId("all").addEventListener("change", fill);
    keyboard.addEventListener("keydown", onKey, { signal });
    addEventListener("beforeprint", fill, { signal });
    matchMedia("print").addEventListener("change", fill, { signal });
    show(first);
  }
  return () => current;
}

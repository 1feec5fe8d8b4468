// One picture, to pan, zoom and download. The browser scrolls it, so at its edge a finger goes on to scroll the page.

import { element, save } from "./dom.js";

const ZOOM_STEP = 1.3;
/** How far a picture can be magnified, and how far it can be shrunk below the size at which it fits. */
const LARGEST = 8;
const SMALLEST_SHARE = 0.5;
/** The wheel zooms by a factor of e for so many pixels. */
const WHEEL_PIXELS = 400;
/** How much larger than its own size a picture is shown at first. */
const MAGNIFICATION = 1.4;
/** A picture is at first no smaller than this, at which its labels can still be read. */
const LEGIBLE = 0.72;
/** A press that moves less than this is a click. */
const CLICK_SLACK = 4;
const PNG_SCALE = 3;
/** Browsers refuse a much larger canvas. */
const PNG_PIXELS = 16_000_000;
const PNG_SIDE = 16_000;

export class Viewer {
  #svg = "";
  #name = "";
  /** The pixels of the page for one of the picture. */
  #scale = 1;
  /** Whether the user has chosen that. */
  #isZoomed = false;
  /** How far the mouse has moved since it was pressed. */
  #travel = 0;
  size = [0, 0];

  /** @param {HTMLElement} figure @param {(name: string) => void} onName gets an attached name that was clicked */
  constructor(figure, onName) {
    this.figure = figure;
    this.stage = /** @type {HTMLElement} */ (figure.querySelector(".stage"));
    this.sheet = /** @type {HTMLElement} */ (this.stage.firstElementChild);
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.#zoom(ZOOM_STEP),
      "=": () => this.#zoom(ZOOM_STEP),
      "-": () => this.#zoom(1 / ZOOM_STEP),
      0: () => this.#zoom(this.#fitted() / this.#scale),
      svg: () => save(this.#svg, `${this.#name}.svg`),
      png: () => this.#savePng(),
    };
    for (const button of figure.querySelectorAll("button")) button.addEventListener("click", actions[button.value]);
    this.stage.addEventListener("keydown", (event) => {
      if (event.key in actions && !event.ctrlKey && !event.metaKey && !event.altKey) {
        event.preventDefault();
        actions[event.key]();
      }
    });
    this.stage.addEventListener("wheel", (event) => {
      // Where the page itself scrolls, the wheel is needed for that.
      if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
      event.preventDefault();
      this.#zoom(Math.exp(-event.deltaY / WHEEL_PIXELS), event.clientX, event.clientY);
    });
    this.#followMouse();
    this.#followFingers();
    this.stage.addEventListener("click", ({ target }) => {
      const name = /** @type {Element} */ (target).closest(".name")?.textContent;
      if (name && this.#travel < CLICK_SLACK) onName(name);
    });
    }

  #followMouse() {
    let isPressed = false;
    this.stage.addEventListener("pointerdown", ({ pointerType, button }) => {
      isPressed = pointerType === "mouse" && button === 0;
      this.#travel = 0;
    });
    addEventListener("pointerup", () => (isPressed = false));
    addEventListener("pointermove", ({ movementX, movementY }) => {
      if (!isPressed) return;
      this.#travel += Math.hypot(movementX, movementY);
      this.stage.scrollBy(-movementX, -movementY);
    });
  }

  #followFingers() {
    let lastGap = 0;
    const pinch = (/** @type {TouchEvent} */ event) => {
      if (event.touches.length !== 2) return;
      const [a, b] = [event.touches[0], event.touches[1]];
      const gap = Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
      if (event.cancelable) event.preventDefault();
      if (event.type === "touchmove") this.#zoom(gap / lastGap, (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
      lastGap = gap;
    };
    this.stage.addEventListener("touchstart", pinch);
    this.stage.addEventListener("touchmove", pinch);
  }

  /** @param {boolean} isAllowed */
  allowSaving(isAllowed) {
    for (const button of this.figure.querySelectorAll(".save")) button.toggleAttribute("disabled", !isAllowed || this.#svg === "");
  }

  /** @param {string} svg from the library, which escapes all text; empty for none @param {string} name of its file */
  show(svg, name) {
    this.#name = name;
    for (const button of this.figure.querySelectorAll("button")) button.disabled = svg === "";
    if (svg === this.#svg) return;
    // The picture is laid out only once, after `frame` has given it its size.
    this.sheet.style.display = "none";
    this.sheet.innerHTML = this.#svg = svg;
    const size = ["width", "height"].map((side) => Number(this.sheet.querySelector("svg")?.getAttribute(side) ?? 0));
    // Where the last picture was zoomed to means nothing in one of another size.
    this.#isZoomed &&= String(size) === String(this.size);
    this.size = size;
  }

  /** Shows the whole picture or, if that would be too small to read, its beginning. Keeps what the user has chosen. */
  frame() {
    this.#resize(this.#isZoomed ? this.#scale : Math.max(LEGIBLE, this.#fitted()));
    this.sheet.style.display = "";
  }

  #fitted() {
    return Math.min(MAGNIFICATION, this.stage.offsetWidth / this.size[0], this.stage.offsetHeight / this.size[1]) || 1;
  }

  /** @param {number} scale */
  #resize(scale) {
    this.#scale = scale;
    [this.sheet.style.width, this.sheet.style.height] = this.size.map((side) => `${Math.floor(scale * side) - 1}px`);
  }

  /** The point given, or else the middle, stays where it is. @param {number} factor @param {number[]} point */
  #zoom(factor, ...point) {
    const [stage, before] = [this.stage, this.sheet].map((box) => box.getBoundingClientRect());
    const [x, y] = point.length > 0 ? point : [stage.left + stage.width / 2, stage.top + stage.height / 2];
    const scale = Math.max(SMALLEST_SHARE * this.#fitted(), Math.min(this.#scale * factor, LARGEST));
    const growth = scale / this.#scale;
    this.#isZoomed = true;
    this.#resize(scale);
    const after = this.sheet.getBoundingClientRect();
    this.stage.scrollBy(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
  }

  async #savePng() {
    const name = this.#name;
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(this.#svg)}` });
    await image.decode();
    const { naturalWidth: width, naturalHeight: height } = image;
    const scale = Math.min(PNG_SCALE, Math.sqrt(PNG_PIXELS / (width * height)), PNG_SIDE / Math.max(width, height));
    const canvas = element("canvas", { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => blob && save(blob, `${name}.png`));
  }
}

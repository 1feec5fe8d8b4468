// One picture, to pan, zoom and download.

import { element, save } from "./dom.js";

const ZOOM_STEP = 1.3;
const ZOOM_RANGE = [0.5, 40];
const PAN_STEP = 40;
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
  #view = { x: 0, y: 0, scale: 1 };
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  #travel = 0;
  #isMoved = false;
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
      0: () => this.fit(),
      ArrowLeft: () => this.#pan(PAN_STEP, 0),
      ArrowRight: () => this.#pan(-PAN_STEP, 0),
      ArrowUp: () => this.#pan(0, PAN_STEP),
      ArrowDown: () => this.#pan(0, -PAN_STEP),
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
      event.preventDefault();
      this.#zoom(Math.exp(-event.deltaY / 400), event.clientX, event.clientY);
    });
    this.stage.addEventListener("pointerdown", ({ pointerId, clientX, clientY, button }) => {
      if (button === 0) this.#pointers.set(pointerId, { x: clientX, y: clientY });
      this.#travel = 0;
    });
    this.stage.addEventListener("click", ({ target }) => {
      const name = /** @type {Element} */ (target).closest(".name")?.textContent;
      if (name && this.#travel < CLICK_SLACK) onName(name);
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    addEventListener("pointerup", ({ pointerId }) => this.#pointers.delete(pointerId));
    addEventListener("pointercancel", ({ pointerId }) => this.#pointers.delete(pointerId));
  }

  /** @param {string} svg from the library, which escapes all text; empty for none @param {string} name of its file */
  show(svg, name) {
    this.#name = name;
    for (const button of this.figure.querySelectorAll("button")) button.disabled = svg === "";
    if (svg === this.#svg) return;
    // The picture is laid out only once, after `frame` has given it its size.
    this.sheet.style.display = "none";
    this.sheet.innerHTML = this.#svg = svg;
    const picture = this.sheet.querySelector("svg");
    const size = ["width", "height"].map((side) => Number(picture?.getAttribute(side)));
    // Where the last picture was zoomed to means nothing in one of another size.
    this.#isMoved &&= String(size) === String(this.size);
    this.size = size;
    picture?.style.setProperty("max-width", `${MAGNIFICATION * size[0]}px`);
  }

  /** Shows the whole picture or, if that would be too small to read, its beginning. Keeps what the user has chosen. */
  frame() {
    const { clientWidth: width, clientHeight: height } = this.stage;
    this.sheet.style.display = "";
    if (this.#isMoved) return;
    const fitted = Math.min(width / this.size[0], height / this.size[1]);
    const scale = fitted > 0 ? Math.max(1, LEGIBLE / fitted) : 1;
    const [x, y] = [width, height].map((side, axis) => (scale > 1 ? Math.max(0, this.size[axis] * LEGIBLE - side) / 2 : 0));
    this.#view = { x, y, scale };
    this.#pan(0, 0);
    this.#isMoved = false;
  }

  fit() {
    this.#view = { x: 0, y: 0, scale: 1 };
    this.#pan(0, 0);
  }

  /** @param {number} dx @param {number} dy */
  #pan(dx, dy) {
    const { x, y, scale } = (this.#view = { ...this.#view, x: this.#view.x + dx, y: this.#view.y + dy });
    this.#isMoved = true;
    this.sheet.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.stage.classList.toggle("zoomed", scale > 1);
  }

  /** The point given, or else the middle, stays where it is. @param {number} factor @param {number[]} point */
  #zoom(factor, ...point) {
    const { left, top, width, height } = this.stage.getBoundingClientRect();
    const [x, y] = point.length > 0 ? [point[0] - left - width / 2, point[1] - top - height / 2] : [0, 0];
    const scale = Math.max(ZOOM_RANGE[0], Math.min(this.#view.scale * factor, ZOOM_RANGE[1]));
    const shrink = 1 - scale / this.#view.scale;
    this.#view.scale = scale;
    this.#pan((x - this.#view.x) * shrink, (y - this.#view.y) * shrink);
  }

  /** One pointer pans, and two pinch. @param {PointerEvent} event */
  #drag({ pointerId, clientX: x, clientY: y }) {
    const last = this.#pointers.get(pointerId);
    if (!last) return;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    this.#pointers.set(pointerId, { x, y });
    this.#travel += Math.hypot(x - last.x, y - last.y);
    if (other) {
      const before = Math.hypot(last.x - other.x, last.y - other.y);
      this.#zoom(Math.hypot(x - other.x, y - other.y) / Math.max(before, 1), other.x, other.y);
    } else {
      this.#pan(x - last.x, y - last.y);
    }
  }

  async #savePng() {
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(this.#svg)}` });
    await image.decode();
    const { naturalWidth: width, naturalHeight: height } = image;
    const scale = Math.min(PNG_SCALE, Math.sqrt(PNG_PIXELS / (width * height)), PNG_SIDE / Math.max(width, height));
    const canvas = element("canvas", { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => blob && save(blob, `${this.#name}.png`));
  }
}

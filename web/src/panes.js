// Lets the borders between the panes be dragged, or moved with the arrow keys.

/** In percent of the page. */
const RANGE = [15, 85];
/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -5, ArrowUp: -5, ArrowRight: 5, ArrowDown: 5 };

/** @param {HTMLElement} border whose id names the style's variable */
export function makeMovable(border) {
  const place = (/** @type {number} */ share) => {
    border.ariaValueNow = String(Math.round(Math.max(RANGE[0], Math.min(share, RANGE[1]))));
    border.parentElement?.style.setProperty(`--${border.id}`, `${border.ariaValueNow}%`);
  };
  border.addEventListener("keydown", ({ key }) => key in STEPS && place(Number(border.ariaValueNow) + STEPS[key]));
  border.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    border.setPointerCapture(event.pointerId);
  });
  border.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    const room = border.parentElement?.getBoundingClientRect();
    if (!room || !border.hasPointerCapture(pointerId)) return;
    place(100 * (border.ariaOrientation === "vertical" ? (clientX - room.left) / room.width : (clientY - room.top) / room.height));
  });
}

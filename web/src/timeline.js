// The one history: every state that the page has had. Undo and Redo move by one step, and Back and Forward by many.

/** Typing with no longer pause than this, in milliseconds, is one step. */
const PAUSE = 500;
/** The oldest steps are forgotten once all the texts together are longer than this. */
const MOST_CHARACTERS = 50_000_000;

export class Timeline {
  /** @type {State[]} */
  #steps = [];
  #at = -1;
  /** The field into which the user is typing, and when. */
  #typing = { field: "", time: 0 };

  get state() {
    return this.#steps[this.#at];
  }

  /** @param {number} by -1 for Undo, and 1 for Redo */
  canMove(by) {
    return this.#at + by in this.#steps;
  }

  /** @param {number} by */
  move(by) {
    if (this.canMove(by)) this.#at += by;
    this.#typing.field = "";
  }

  /** Returns to a state, or adds it if it has been forgotten. @param {State} state */
  goTo(state) {
    if (this.#steps.includes(state)) this.move(this.#steps.indexOf(state) - this.#at);
    else this.add(state);
  }

  /** @param {State} state @param {Typing} [typing] */
  add(state, { field, isComposing } = { field: "", isComposing: false }) {
    const time = performance.now();
    const goesOn = field !== "" && field === this.#typing.field && (isComposing || time - this.#typing.time < PAUSE);
    this.#typing = { field, time };
    this.#steps.length = goesOn ? this.#at : this.#at + 1;
    this.#steps.push(state);
    let characters = 0;
    const lastForgotten = this.#steps.findLastIndex(({ source, answer }) => (characters += source.length + answer.length) > MOST_CHARACTERS);
    // One step can always be undone.
    this.#steps.splice(0, Math.min(lastForgotten + 1, this.#steps.length - 2));
    this.#at = this.#steps.length - 1;
  }
}

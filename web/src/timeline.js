// The one history: every state that the page has had. Undo and Redo move by one step, and Back and Forward by many.

/** Typing with no longer pause than this, in milliseconds, is one step. */
const PAUSE = 500;
/** The oldest steps are forgotten once all the texts together are longer than this. */
const MOST_CHARACTERS = 50_000_000;

export class Timeline {
  /** The steps with one `program` are edits of the same example, file or link. @type {{state: State, program: symbol}[]} */
  #steps = [];
  #at = -1;
  /** The field into which the user is typing, and when. */
  #typing = { field: "", time: 0 };

  get state() {
    return this.#steps[this.#at]?.state;
  }

  get program() {
    return this.#steps[this.#at]?.program;
  }

  /** The present code or, if that has been deleted, the last before it. */
  get lastCode() {
    return this.#steps.findLast(({ state }, index) => index <= this.#at && state.source.trim() !== "")?.state.source ?? "";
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

  /** Returns to a state. One that is not among the steps is added, as another program. @param {State} state */
  goTo(state) {
    const index = this.#steps.findIndex((step) => step.state === state);
    if (index >= 0) return this.move(index - this.#at);
    this.add(state);
    this.#steps[this.#at].program = Symbol();
  }

  /** Changes the present step, and keeps those that can be redone. @param {State} state */
  amend(state) {
    this.#steps[this.#at].state = state;
  }

  /** @param {State} state @param {Typing} [typing] */
  add(state, { field, isComposing } = { field: "", isComposing: false }) {
    const [time, program] = [performance.now(), this.program];
    const goesOn = field !== "" && field === this.#typing.field && (isComposing || time - this.#typing.time < PAUSE);
    this.#typing = { field, time };
    this.#steps.length = goesOn ? this.#at : this.#at + 1;
    this.#steps.push({ state, program });
    let characters = 0;
    const lastForgotten = this.#steps.findLastIndex((step) => (characters += step.state.source.length + step.state.answer.length) > MOST_CHARACTERS);
    // One step can always be undone.
    this.#steps.splice(0, Math.min(lastForgotten + 1, this.#steps.length - 2));
    this.#at = this.#steps.length - 1;
  }
}

// Hands requests to the worker one at a time. Only the newest is worth waiting for.

import { effective, isSameSearch } from "./state.js";

/** After this many milliseconds, work is shown as in progress and gives way to a request for another search. */
const PATIENCE = 250;

const packed = Uint8Array.from(atob(WASM_GZIP_BASE64), (byte) => byte.charCodeAt(0));
const wasm = new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
const script = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

export class Engine {
  /** @type {Promise<Worker> | undefined} */
  #worker;
  /** @type {State | undefined} */
  #running;
  /** @type {State | undefined} */
  #waiting;
  #timer = 0;
  #isSlow = false;

  /**
   * @param {(reply: Reply) => void} onReply
   * @param {(share: number | undefined) => void} onProgress `undefined` once nothing slow is running
   */
  constructor(onReply, onProgress) {
    this.onReply = onReply;
    this.onProgress = onProgress;
  }

  /** @param {State} state */
  ask(state) {
    if (this.#isSlow && this.#running && !isSameSearch(effective(this.#running), effective(state))) this.cancel();
    this.#waiting = state;
    this.#next();
  }

  /** WebAssembly cannot be interrupted, so the worker goes. */
  cancel() {
    this.#worker?.then((worker) => {
      worker.onmessage = null;
      worker.terminate();
    });
    this.#worker = this.#waiting = undefined;
    this.#finish();
  }

  #finish() {
    clearTimeout(this.#timer);
    this.#running = undefined;
    this.#isSlow = false;
    this.onProgress(undefined);
  }

  #next() {
    const state = this.#waiting;
    if (this.#running || !state) return;
    [this.#running, this.#waiting] = [state, undefined];
    this.#worker ??= wasm.then((bytes) => {
      const worker = new Worker(script);
      worker.onmessage = ({ data }) => this.#receive(data);
      worker.postMessage(bytes);
      return worker;
    });
    this.#worker.then((worker) => worker.postMessage(effective(state)));
    this.#timer = window.setTimeout(() => {
      this.#isSlow = true;
      this.onProgress(0);
      if (this.#waiting) this.ask(this.#waiting);
    }, PATIENCE);
  }

  /** @param {{share?: number, answer?: Answer, crash?: string}} message */
  #receive({ share, answer, crash }) {
    const state = this.#running;
    if (share !== undefined || !state) {
      if (this.#isSlow) this.onProgress(share);
      return;
    }
    const waiting = this.#waiting;
    if (crash) this.cancel();
    this.#waiting = waiting;
    this.#finish();
    this.#next();
    this.onReply({ state, answer: answer ?? { faults: [{ message: `dagopt stopped unexpectedly: ${crash}` }] } });
  }
}

// Runs the library off the page's thread. The first message is the WebAssembly, and each later one a request.

/** @typedef {{memory: WebAssembly.Memory, buffer(length: number): number, respond(): number}} Library */

/** @type {Promise<Library>} */
let library;
let reported = 0;

/** @param {number} share */
function progress(share) {
  if (Math.abs(share - reported) >= 0.01) postMessage({ share: (reported = share) });
}

/** @param {Library} library @param {State} state @returns {Answer} */
function respond({ memory, buffer, respond }, state) {
  /** The memory may grow, and so move, during any call. @param {number} length */
  const bytes = (length) => {
    const address = buffer(length) >>> 0;
    return new Uint8Array(memory.buffer, address, length);
  };
  const request = new TextEncoder().encode(JSON.stringify(state));
  bytes(request.length).set(request);
  return JSON.parse(new TextDecoder().decode(bytes(respond())));
}

onmessage = async ({ data }) => {
  if (data instanceof ArrayBuffer) {
    const loading = WebAssembly.instantiate(data, { page: { progress } });
    library = loading.then(({ instance }) => /** @type {Library} */ (instance.exports));
    return;
  }
  try {
    postMessage({ answer: respond(await library, data) });
  } catch (error) {
    postMessage({ crash: String(error) });
  }
};

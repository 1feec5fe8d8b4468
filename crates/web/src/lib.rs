//! The playground's way into the library: one JSON request in, one JSON answer out. web/src/worker.js calls it.

mod answer;
mod outputs;
mod request;
mod say;
mod search;

use std::cell::RefCell;

thread_local! {
    /// The request, and then the answer.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[cfg(target_arch = "wasm32")]
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn progress(share: f64);
}

/// Lets the workspace build for any target.
#[cfg(not(target_arch = "wasm32"))]
fn progress(_share: f64) {}

/// Makes the buffer `length` bytes long, and returns where it lies.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer by its answer, and returns the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn respond() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let request = serde_json::from_slice(buffer).unwrap_or_default();
        *buffer = answer::answer(&request).to_string().into_bytes();
        buffer.len()
    })
}

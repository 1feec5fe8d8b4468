//! Runs long work without the GIL, and lets Ctrl-C through.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// How often signals are looked for.
const PATIENCE: Duration = Duration::from_millis(20);

/// Only the calling thread can see a signal, so another does the work. After a signal that thread is left to
/// end by itself, and the flag that `work` is given turns false.
pub fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(Arc<AtomicBool>) -> Result<T, dagopt::Error> + Send + 'static,
) -> PyResult<T> {
    let is_wanted = Arc::new(AtomicBool::new(true));
    let (flag, (sender, receiver)) = (is_wanted.clone(), channel());
    std::thread::Builder::new().spawn(move || drop(sender.send(work(flag))))?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(result) => return result.map_err(crate::raised),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("dagopt met a bug of its own"));
                }
                Err(RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals()).inspect_err(|_| is_wanted.store(false, Relaxed))?;
                }
            }
        }
    })
}

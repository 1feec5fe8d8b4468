//! Work on several threads whose result does not depend on how many there are.

use std::sync::mpsc::{IntoIter, sync_channel};
use std::sync::{Mutex, PoisonError};

/// `work` for each item, in order. With one job, no thread starts.
pub fn map<I, T: Send>(jobs: usize, items: I, work: impl Fn(I::Item) -> T + Sync) -> Vec<T>
where
    I: ExactSizeIterator + Send,
{
    let count = items.len();
    if jobs.min(count) <= 1 {
        return items.map(work).collect();
    }
    let items = Mutex::new(items.enumerate());
    let worker = || {
        let turns = std::iter::from_fn(|| items.lock().unwrap_or_else(PoisonError::into_inner).next());
        turns.map(|(index, item)| (index, work(item))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..jobs.min(count)).map(|_| scope.spawn(worker)).collect();
        let mut results = worker();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// The result of `work`. With more than one job, `ahead` runs beside it; else it does not run at all.
pub fn beside<T>(jobs: usize, ahead: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    if jobs <= 1 {
        return work();
    }
    std::thread::scope(|scope| {
        scope.spawn(ahead);
        work()
    })
}

/// How many items may wait between the two threads of [`ahead`].
const WAITING: usize = 4;

/// Lets a second thread work through `items`, while this one uses them.
pub fn ahead<T: Send, R>(items: impl Iterator<Item = T> + Send, consume: impl FnOnce(IntoIter<T>) -> R) -> R {
    let (sender, receiver) = sync_channel(WAITING);
    std::thread::scope(|scope| {
        scope.spawn(move || items.into_iter().try_for_each(|item| sender.send(item).ok()));
        consume(receiver.into_iter())
    })
}

//! [`Pace`]: one queue for the requests that share a rate limit.

use std::{pin::pin, sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, MutexGuard},
    time::timeout,
};

/// A refusal is given at least this long to arrive.
const SHORTEST_PATIENCE: Duration = Duration::from_millis(250);

/// The queue of the requests that share a rate limit. Clones share the queue.
///
/// Requests go at once until the service says to wait. Then none is sent during that wait, and
/// those that were refused try again one at a time. If they all tried again together, the same few
/// would be refused until they gave up.
#[derive(Debug, Clone, Default)]
pub struct Pace(Arc<Mutex<()>>);

/// One request's place in the queue.
pub(crate) struct Place<'a> {
    pace: &'a Pace,
    /// Held by the request that is to try next, with how long a refusal takes to arrive.
    front: Option<(MutexGuard<'a, ()>, Duration)>,
}

impl Pace {
    pub(crate) fn place(&self) -> Place<'_> {
        Place { pace: self, front: None }
    }
}

impl Place<'_> {
    /// Waits for the requests that were refused earlier.
    pub async fn let_others_go(&self) {
        drop(self.pace.0.lock().await);
    }

    /// Waits to be the next to try, after a refusal that `took` this long to arrive.
    pub async fn reach_the_front(&mut self, took: Duration) {
        if self.front.is_none() {
            self.front = Some((self.pace.0.lock().await, SHORTEST_PATIENCE.max(took * 2)));
        }
    }

    pub fn leave(&mut self) {
        self.front = None;
    }

    /// A try that is not refused soon has been let in, so the next need not wait for its reply.
    pub async fn attempt<T>(&mut self, attempt: impl Future<Output = T>) -> T {
        let mut attempt = pin!(attempt);
        if let Some((_, patience)) = self.front
            && let Ok(outcome) = timeout(patience, &mut attempt).await
        {
            return outcome;
        }
        self.leave();
        attempt.await
    }
}

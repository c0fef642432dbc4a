//! Faithful runs with the patches, shared between the checks that ask for the same one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use flaky_core::run::{Queue, Sample, Setup, Trial};
use futures::FutureExt;
use futures::future::{LocalBoxFuture, WeakShared};

pub struct Runs<'a> {
    pub queue: &'a Queue,
    pub unpatched: &'a Path,
    pub classes: &'a Path,
    ended: &'a RefCell<Vec<Arc<Sample>>>,
    /// Weak, so that a run stops once no check waits for it.
    started: RefCell<HashMap<Setup, WeakShared<LocalBoxFuture<'a, Arc<Sample>>>>>,
}

impl<'a> Runs<'a> {
    pub fn new(
        queue: &'a Queue,
        (unpatched, classes): (&'a Path, &'a Path),
        ended: &'a RefCell<Vec<Arc<Sample>>>,
    ) -> Self {
        Self { queue, unpatched, classes, ended, started: RefCell::default() }
    }

    pub async fn shared(&self, trial: Trial) -> Arc<Sample> {
        let (queue, ended, setup) = (self.queue, self.ended, trial.setup.clone());
        let started = self.started.borrow().get(&setup).and_then(WeakShared::upgrade);
        let run = started.unwrap_or_else(|| {
            queue.run(trial).inspect(|sample| ended.borrow_mut().push(Arc::clone(sample))).boxed_local().shared()
        });
        self.started.borrow_mut().extend(run.downgrade().map(|run| (setup, run)));
        run.await
    }
}

//! The running jobs. Java holds a number and never a pointer, so a stale handle is an error and not a crash.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flaky_engine::Job;
use jni::sys::jlong;
use once_cell::sync::Lazy;

use crate::{Fault, Result};

type Table = HashMap<jlong, Arc<Job>>;

static JOBS: Lazy<Mutex<Table>> = Lazy::new(Mutex::default);
static NEXT_HANDLE: AtomicI64 = AtomicI64::new(1);

pub fn start(request_json: &str) -> jlong {
    let job = Arc::new(Job::start(request_json));
    let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
    table().insert(handle, job);
    handle
}

pub fn get(handle: jlong) -> Result<Arc<Job>> {
    table().get(&handle).cloned().ok_or(Fault::UnknownJob(handle))
}

/// Hands the job back, so that the wait for its end does not hold up other modules' jobs.
pub fn remove(handle: jlong) -> Result<Arc<Job>> {
    table().remove(&handle).ok_or(Fault::UnknownJob(handle))
}

fn table() -> MutexGuard<'static, Table> {
    JOBS.lock().unwrap_or_else(PoisonError::into_inner)
}

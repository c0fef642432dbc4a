//! The compiled code of an execution, read once for each goal.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use flaky_java::bytecode::{CallGraph, Index};

use crate::request::Execution;

pub struct Code {
    pub index: Index,
    pub graph: CallGraph,
}

thread_local! {
    /// A goal has a thread to itself, so a daemon's next build starts afresh.
    static LOADED: RefCell<HashMap<Vec<PathBuf>, Arc<Code>>> = RefCell::default();
}

pub fn code(execution: &Execution) -> Result<Arc<Code>> {
    let key = [&execution.classpath[..], &execution.test_classes].concat();
    if let Some(code) = LOADED.with_borrow(|loaded| loaded.get(&key).cloned()) {
        return Ok(code);
    }
    let index = Index::load(&execution.classpath, &execution.test_classes)?;
    for (path, reason) in index.unreadable() {
        tracing::warn!("cannot read {}: {reason}", path.display());
    }
    let code = Arc::new(Code { graph: CallGraph::new(&index), index });
    LOADED.with_borrow_mut(|loaded| loaded.insert(key, Arc::clone(&code)));
    Ok(code)
}

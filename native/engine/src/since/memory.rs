//! Remembers which tests change which state, so that a small edit needs no probed run of the whole suite.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use flaky_core::state::{Leak, Leaks, StateKind, Value, Write};
use flaky_core::suite::{Suite, UnitId};
use serde::{Deserialize, Serialize};

use super::impact::Tracer;
use crate::report::key;
use crate::request::Execution;
use crate::session::Session;
use crate::state;

/// What is still true of an earlier search.
pub struct Recalled {
    pub leaks: Leaks,
    /// The units that it did not see, and those that can run a class that has changed since.
    pub unknown: BTreeSet<UnitId>,
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    /// The hash of each class of the project.
    classes: BTreeMap<String, String>,
    tests: BTreeSet<String>,
    leaks: BTreeMap<String, StoredLeak>,
}

#[derive(Serialize, Deserialize)]
struct StoredLeak {
    kind: StateKind,
    initial: Option<Value>,
    /// By the test's id.
    writes: BTreeMap<String, Write>,
}

/// `leaks` covers the whole suite as it is now.
pub fn remember(session: &Session, execution: &Execution, suite: &Suite, leaks: &Leaks) -> Result<()> {
    let stored = |leak: &Leak| StoredLeak {
        kind: leak.kind,
        initial: leak.initial.clone(),
        writes: leak.writes.iter().map(|(unit, write)| (suite.unit(*unit).id.clone(), write.clone())).collect(),
    };
    let memory = Memory {
        classes: class_hashes(&*state::code(execution)?),
        tests: suite.units().iter().map(|unit| unit.id.clone()).collect(),
        leaks: leaks.by_state.iter().map(|(state, leak)| (state.clone(), stored(leak))).collect(),
    };
    session.write_json(&path(session, execution), &serde_json::to_string(&memory)?)
}

/// A file that is lost or damaged costs only time.
pub fn recall(session: &Session, execution: &Execution, suite: &Suite) -> Result<Recalled> {
    let saved = std::fs::read(path(session, execution)).unwrap_or_default();
    let memory: Memory = serde_json::from_slice(&saved).unwrap_or_default();
    let code = state::code(execution)?;
    let changed = class_hashes(&code).into_iter().filter(|(name, hash)| memory.classes.get(name) != Some(hash));
    let methods = changed.flat_map(|(name, _)| code.index.methods_of(&name)).map(|(id, _)| id);
    let mut unknown = Tracer { index: &code.index, graph: &code.graph, suite }.reaching(methods);
    unknown.extend(suite.build_order().into_iter().filter(|unit| !memory.tests.contains(&suite.unit(*unit).id)));

    let still_true = |(state, StoredLeak { kind, initial, writes })| {
        let writes = writes.into_iter().filter_map(|(id, write)| Some((suite.find(&id)?, write)));
        let writes: BTreeMap<_, _> = writes.filter(|(unit, _)| !unknown.contains(unit)).collect();
        (!writes.is_empty()).then_some((state, Leak { kind, initial, writes }))
    };
    let leaks = Leaks { by_state: memory.leaks.into_iter().filter_map(still_true).collect() };
    Ok(Recalled { leaks, unknown })
}

fn class_hashes(code: &state::Code) -> BTreeMap<String, String> {
    let hex = |hash: [u8; 32]| blake3::Hash::from(hash).to_hex()[..16].to_owned();
    code.index.classes().map(|class| (class.name.clone(), hex(class.hash))).collect()
}

/// Other libraries or another JDK make another file.
fn path(session: &Session, execution: &Execution) -> PathBuf {
    let settings = execution.classpath.iter().chain([&execution.java]).filter_map(|path| path.to_str());
    session.out.join(format!("learnt-{}.json", key(&execution.id, settings)))
}

//! The code that the project's tests run anyway, and whether a patch would run more than that.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use flaky_core::state::State;
use flaky_core::suite::Suite;
use flaky_java::bytecode::{Action, Annotation, Index, Member, MethodId, way_out};
use itertools::Itertools;

use super::state_cures::{DATABASE_CALLS, LIBRARY_CALLS, OPENS_A_CONNECTION};
use crate::request::Execution;
use crate::state::Code;

/// What our own cures call, as `class#method`. Either half may be only the start of a name.
const OUR_CALLS: &str = "java.lang.Class#forName java.lang.Class#getDeclaredField java.lang.reflect.Field# \
    java.lang.System#getSecurityManager java.lang.System#setSecurityManager java.lang.Throwable#addSuppressed \
    java.lang.Thread#getDefaultUncaught java.lang.Thread#setDefaultUncaught java.net.#getDefault java.net.#setDefault \
    org.mockito.Mockito#reset org.mockito.Mocked#close junit.framework.TestCase# \
    io.mockk.# kotlin.jvm.# kotlin.collections.# kotlin.io.CloseableKt# kotlin.jdk7.AutoCloseableKt#";
/// The same, for a cause that is about a file.
const OUR_FILE_CALLS: &str = "java.io.File#<init> java.io.File#toPath java.io.File#exists java.io.File#delete \
    java.nio.file.Paths#get java.nio.file.Files#exists java.nio.file.Files#deleteIfExists \
    java.nio.file.Files#readAllBytes java.nio.file.Files#write";

pub struct Exercised {
    /// The test code that runs. That of a disabled or excluded test does not.
    methods: HashSet<MethodId>,
    /// Those methods and what they call themselves, each under the class that declares it.
    called: HashSet<Member>,
    /// The classes that they initialise.
    classes: HashSet<String>,
}

impl Exercised {
    pub fn new(code: &Code, execution: &Execution, suite: &Suite, skipped: &[String]) -> Self {
        let index = &code.index;
        let disables = |known: &Annotation| matches!(known.simple_name(), "Ignore" | "Disabled");
        let runs = |id: MethodId| {
            let (class, method) = index.method(id);
            execution.test_classes.contains(&class.origin)
                && !class.annotations.iter().chain(&method.annotations).any(disables)
        };
        let units = suite.units().iter().filter(|unit| !skipped.contains(&unit.id)).collect_vec();
        let tests = units.iter().flat_map(|unit| index.test_methods(&unit.class, &unit.method));
        let fixtures = units.iter().map(|unit| &unit.class).unique().flat_map(|class| index.fixtures(class));
        let reach = code.graph.reach_through(tests.chain(fixtures).filter(|id| runs(*id)), runs);
        let mut all = Self { methods: reach.methods().collect(), called: HashSet::new(), classes: HashSet::new() };
        for (class, method) in reach.methods().map(|id| index.method(id)) {
            let (name, descriptor) = (method.name.clone(), method.descriptor.clone());
            all.called.insert(Member { class: class.name.clone(), name, descriptor });
            all.called.extend(method.calls().map(|(_, call)| declared(index, call)));
            all.classes.extend(method.ops.iter().filter_map(|op| match &op.action {
                Action::ReadStatic(field) | Action::WriteStatic(field) => Some(field.class.clone()),
                _ => None,
            }));
        }
        all.classes.extend(all.called.iter().map(|call| call.class.clone()));
        all
    }

    pub fn runs(&self, method: MethodId) -> bool {
        self.methods.contains(&method)
    }

    /// A method through which these instructions may reach a file, a process, a socket, a database or native code.
    /// The classes that hold the `states` are initialised, or they could not have leaked.
    pub fn way_out(&self, index: &Index, states: &[State], actions: &[Action]) -> Option<String> {
        let holds_the_state = |class: &str| states.iter().filter_map(State::as_field).any(|field| field.class == class);
        way_out(index, actions, &|class| self.classes.contains(class) || holds_the_state(class))
    }

    /// Why the classes in `patched` must not run, given that those in `base` may.
    pub fn hazard(&self, index: &Index, states: &[State], base: &Path, patched: &Path) -> Result<Option<String>> {
        let (base, patched) = (Index::load(&[base.into()], &[])?, Index::load(&[patched.into()], &[])?);
        let is_about_a_file = states.iter().any(|state| matches!(state, State::File { .. }));
        let is_cleared = |call: &Member| {
            // What a patch adds to a class is looked at where it is declared.
            let is_added = patched.declaring_class(call).is_some()
                && (call.name.contains('$') || index.declaring_class(call).is_none());
            is_added
                || self.called.contains(&declared(index, call))
                || lists(OUR_CALLS, call)
                || lists(LIBRARY_CALLS, call)
                || states.iter().any(State::is_table)
                    && (lists(DATABASE_CALLS, call) || call.descriptor == OPENS_A_CONNECTION)
                || is_about_a_file && lists(OUR_FILE_CALLS, call)
        };
        let mut added = Vec::new();
        for class in patched.classes() {
            let earlier = base.project_class(&class.name).or(index.project_class(&class.name));
            for method in &class.methods {
                let earlier = earlier.and_then(|class| class.method(&method.name, &method.descriptor));
                let is_new = |action: &&Action| earlier.is_none_or(|it| it.ops.iter().all(|op| op.action != **action));
                added.extend(method.ops.iter().map(|op| &op.action).filter(is_new).cloned());
            }
        }
        // A field matters for what a call that no test makes could do to it.
        added.retain(|action| !matches!(action, Action::Call(call, _) if is_cleared(call) && !is_on_a_container(call)));
        if !added.iter().any(|action| matches!(action, Action::Call(..))) {
            added.retain(|action| matches!(action, Action::WriteStatic(_)));
        }
        let why =
            |way| format!("it was not run: no test calls that code, and it may reach outside the JVM through {way}");
        Ok(self.way_out(index, states, &added).map(why))
    }
}

/// That a test clears one map says nothing about another.
fn is_on_a_container(call: &Member) -> bool {
    call.class.starts_with("java.util.") && call.name == "clear"
}

fn declared(index: &Index, call: &Member) -> Member {
    Member { class: index.declaring_class(call).map_or(call.class.clone(), |class| class.name.clone()), ..call.clone() }
}

fn lists(calls: &str, call: &Member) -> bool {
    let mut entries = calls.split_whitespace().filter_map(|entry| entry.split_once('#'));
    entries.any(|(class, method)| call.class.starts_with(class) && call.name.starts_with(method))
}

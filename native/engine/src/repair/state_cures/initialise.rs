//! Cures for a class whose initialiser keeps, or trips over, what a test has changed for a moment.

use flaky_core::state::Field;
use flaky_java::bytecode::{Access, Action};
use flaky_java::source::{string_literal, type_ref};
use itertools::Itertools;
use once_cell::sync::Lazy;
use regex::Regex;

use super::{Approach, Ranked};
use crate::console::short;
use crate::repair::{Basis, Case, Cure};
use crate::report::Verdict;
use crate::state::reads_a_setting;

static FAILED_INITIALISER: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"Could not initialize class ([\w.$]+)|([\w.$]+)\.<clinit>").expect("the pattern is valid")
});

/// For a field that only its class's initialiser assigns.
pub fn owner_of(case: &Case, Field { class: owner, name, .. }: &Field) -> Vec<Ranked> {
    let writes =
        |op: &flaky_java::bytecode::Op| matches!(&op.action, Action::WriteStatic(member) if member.name == *name);
    let mut writers = case.code.index.methods_of(owner).filter(|(_, method)| method.ops.iter().any(writes));
    let is_fixed = writers.all(|(_, method)| method.name == "<clinit>");
    if is_fixed && reads_a_setting(&case.code, owner) { vec![(Approach::SetUp, cure(case, owner))] } else { Vec::new() }
}

/// For the class that the search found spoilt.
pub fn named(case: &Case, class: &str) -> Vec<Ranked> {
    vec![(Approach::SetUp, cure(case, class))]
}

/// For the classes that the victims' failures name, and those near the culprits that read a setting.
pub fn first(case: &Case) -> Vec<Ranked> {
    const FEW: usize = 3;
    let (index, graph) = (&case.code.index, &case.code.graph);
    let texts = case.findings().flat_map(|finding| [&finding.failure.message, &finding.failure.trace]);
    let named = texts.flat_map(|text| FAILED_INITIALISER.captures_iter(text)).map(|found| found.extract::<1>().1[0]);
    let reach = graph.reach(case.culprits().iter().flat_map(|test| index.test_entries(&test.class, &test.method)));
    let initialisers = reach.methods().map(|id| index.method(id)).filter(|(_, method)| method.name == "<clinit>");
    let near = initialisers.map(|(class, _)| class.name.as_str()).filter(|class| reads_a_setting(&case.code, class));
    // A test that passes the first time has not spoilt an initialiser for itself.
    let near = near.filter(|_| case.findings().any(|finding| finding.verdict != Verdict::NonIdempotent));
    let named = named.unique().take(FEW).map(|class| (Approach::SetUp, cure(case, class)));
    named.chain(near.take(FEW).map(|class| (Approach::Sequence, cure(case, class)))).collect()
}

fn cure(case: &Case, class: &str) -> Cure {
    let is_public = case.code.index.class(class).is_some_and(|class| class.access.contains(Access::PUBLIC));
    let name = if is_public { format!("{}.class.getName()", type_ref(class)) } else { string_literal(class) };
    let simple = short(class).replace('$', ".");
    let prepare =
        vec![format!("// Initialise {simple} before this test changes what it reads.\nClass.forName({name});")];
    Cure { summary: format!("Initialise {simple} first"), prepare, basis: Basis::Exact, ..Cure::default() }
}

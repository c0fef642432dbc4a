//! Cures for a database or the like: run the set-up that built it once more.

use flaky_java::source::{Span, descendants, member_ref};
use itertools::Itertools;

use super::reuse::TestCode;
use super::{Approach, Ranked};
use crate::console::short;
use crate::repair::cure::{Copier, Hook};
use crate::repair::{Basis, Case, Cure, TestMethod};

const FEW: usize = 3;

pub fn again(case: &Case) -> Vec<Ranked> {
    let culprits = case.culprits();
    let inherited = culprits.iter().take(1).flat_map(|test| without_overrides(case, test));
    inherited
        .chain(class_set_up(case))
        .chain(of_helpers(case))
        .map(|cure| (Approach::SetUp, cure.based_on(Basis::Fixture)))
        .collect()
}

/// Where a culprit overrides a step of an inherited set-up, such as which script to load, the base class's own version
/// of that step builds what the other tests expect. The last step comes first, as loading follows connecting.
fn without_overrides(case: &Case, test: &TestMethod) -> Vec<Cure> {
    let own = case.code.index.methods_of(&test.class).filter(|(_, method)| method.is_virtual());
    let overrides = own.map(|(_, method)| method.name.as_str()).collect_vec();
    let mut cures = Vec::new();
    for test_code in TestCode::around(case, std::slice::from_ref(test)) {
        if test_code.class == test.class || !test_code.hook.is_some_and(Hook::is_set_up) {
            continue;
        }
        for expression in test_code.expressions().filter(|expression| !test_code.uses_a_local(*expression)) {
            let calls = descendants(expression).filter(|call| call.child_by_field_name("object").is_none());
            let steps = calls
                .filter_map(|call| test_code.callee(call))
                .filter(|name| overrides.contains(name))
                .unique()
                .collect_vec();
            let statement: Span = expression.parent().unwrap_or(expression).byte_range();
            let code = Copier::new(case).copy(&test_code.source, &statement);
            let code =
                steps.iter().fold(code, |code, step| code.replace(&format!("{step}("), &format!("super.{step}(")));
            let base = short(&test_code.class);
            let undo = format!("// Put back what {base} sets up by default, which other tests share.\n{code}");
            cures.extend((!steps.is_empty()).then(|| Cure::undoing(format!("Replay the set-up of {base}"), [undo])));
        }
    }
    cures.into_iter().rev().take(FEW).collect()
}

/// What runs once for the culprit's class, or for the class of a test that the failure needs.
fn class_set_up(case: &Case) -> Vec<Cure> {
    let methods = TestCode::around(case, &[case.culprits(), case.methods(&case.cause.needs)].concat());
    let once = methods.iter().filter(|test_code| test_code.hook == Some(Hook::BeforeClass)).take(FEW);
    once.map(|test_code| {
        Cure::undoing(format!("Replay {}", test_code.name()), [member_ref(&test_code.class, &test_code.method) + "();"])
    })
    .collect()
}

/// The static blocks of the tests' own classes that a victim leads to, such as one that creates a schema.
fn of_helpers(case: &Case) -> Vec<Cure> {
    let (index, graph) = (&case.code.index, &case.code.graph);
    let reach =
        graph.reach(case.victims().iter().take(1).flat_map(|test| index.test_entries(&test.class, &test.method)));
    let initialisers = reach.methods().map(|id| index.method(id)).filter(|(_, method)| method.name == "<clinit>");
    let classes = initialisers.map(|(class, _)| &class.name).filter(|class| case.sources.is_test(class));
    let blocks = classes.flat_map(|class| TestCode::static_blocks(case, class));
    blocks
        .filter_map(|block| block.whole(case, &format!("Replay the set-up of {}", short(&block.class))))
        .take(FEW)
        .collect()
}

//! Takes back what a culprit has MockK replace for the whole JVM.

use flaky_java::source::member_ref;
use flaky_java::source::syntax::invocation;
use itertools::Itertools;

use super::placing::{FIRST, Placed};
use super::reuse::TestCode;
use crate::repair::cure::Copier;
use crate::repair::{Basis, Case, Cure, Host};

const REPLACING: [&str; 3] = ["mockkObject", "mockkStatic", "mockkConstructor"];

pub fn unmock(case: &Case) -> Option<Placed> {
    let (culprits, mut copier) = (case.culprits(), Copier::new(case));
    let (mut undo, mut names, mut scopes) = (Vec::new(), Vec::new(), Vec::new());
    for code in TestCode::around(case, &culprits) {
        for call in code.calls().filter(|call| !code.uses_a_local(*call)).filter_map(invocation) {
            let name = code.source.text_of(call.name);
            if REPLACING.contains(&name) {
                // Only `mockkObject` takes a named argument, and its opposite does not.
                let mocked = call.arguments.iter().filter(|it| it.prev_sibling().is_none()).collect_vec();
                let arguments = mocked.iter().map(|it| copier.copy(&code.source, &it.byte_range())).join(", ");
                undo.push(format!("{}({arguments});", member_ref("io.mockk", &format!("un{name}"))));
                names.extend(mocked.iter().map(|it| code.source.text_of(**it).replace("::class", "").replace('"', "")));
                scopes.push(code.scope());
            }
        }
    }
    let summary =
        format!("Stop mocking {}", names.iter().map(|name| name.trim_start_matches("::")).unique().join(", "));
    let cure = Cure { helpers: copier.helpers, ..Cure::undoing(summary, undo.into_iter().unique()) };
    Some((FIRST, cure.based_on(Basis::Exact).around(Host::each_of(case, &culprits), *scopes.last()?)))
}

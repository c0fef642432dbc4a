//! One or two generated calls that reach the field, with arguments that the culprit or the probe supplies.

use flaky_java::source::string_literal;
use flaky_java::source::syntax::invocation;
use itertools::Itertools;

use super::slot::{Callable, Slot};
use super::value;
use crate::repair::Cure;
use crate::repair::cure::Copier;
use crate::repair::state_cures::reuse::TestCode;
use crate::repair::state_cures::{Approach, Ranked, words};

/// How many guesses of one sort are worth a run.
const FEW: usize = 3;

pub fn cures(slot: &Slot) -> Vec<Ranked> {
    let mut callables = slot.callables();
    callables.extend(slot.value_callables());
    let summary = format!("Reset {}", slot.label());
    let plain = |statements: Vec<String>| (Approach::Sequence, Cure::undoing(&summary, statements));
    let acts = |method: &&Callable| method.parameters().is_empty() && method.returns() == "V";
    let (resets, others): (Vec<_>, Vec<_>) =
        callables.iter().filter(acts).partition(|method| words::rank(&method.method().name).is_some());
    let rebuilds =
        others.into_iter().filter(|method| method.writes || is_rebuilding(&method.method().name)).collect_vec();

    let mut cures = removals(slot, &callables);
    let setters = callables.iter().filter(|setter| setter.writes && setter.parameters().len() == 1);
    let first_values = setters
        .flat_map(|setter| first_values(slot, setter.parameters()[0]).into_iter().map(|first| setter.with(&first)));
    cures.extend(first_values.take(FEW).map(|statement| plain(vec![statement])));
    cures.extend(rebuilds.iter().take(FEW).map(|method| plain(vec![method.with("")])));
    let pairs = resets.iter().cartesian_product(&rebuilds).take(FEW);
    cures.extend(pairs.map(|(reset, rebuild)| plain(vec![reset.with(""), rebuild.with("")])));
    cures
}

fn is_rebuilding(method: &str) -> bool {
    ["init", "load", "reload", "refresh", "start"].iter().any(|word| method.starts_with(word))
        || method.contains("Default")
}

/// Takes out again what the culprits put in, by the same keys. That leaves all else in place, so it ranks high.
fn removals(slot: &Slot, callables: &[Callable]) -> Vec<Ranked> {
    let is_removal = |method: &&Callable| words::removes(&method.method().name) && method.parameters().len() == 1;
    let is_adding =
        |name: &str| ["put", "add", "register", "bind", "install", "set"].iter().any(|word| name.starts_with(word));
    let mut copier = Copier::new(slot.case);
    let mut keys = Vec::new();
    for test_code in TestCode::around(slot.case, &slot.case.culprits()) {
        let adds = |name: &str| is_adding(name) && callables.iter().any(|method| method.method().name == name);
        let calls = test_code.calls().filter(|call| test_code.callee(*call).is_some_and(adds));
        let firsts = calls.filter_map(|call| invocation(call)?.arguments.first().copied());
        let constants =
            firsts.filter(|key| key.kind() != "object_creation_expression" && !test_code.uses_a_local(*key));
        keys.extend(constants.map(|key| copier.copy(&test_code.source, &key.byte_range())));
    }
    let cures = callables.iter().filter(is_removal).filter(|_| !keys.is_empty()).take(FEW).map(|method| {
        let undo = keys.iter().unique().map(|key| method.with(key));
        Cure {
            helpers: copier.helpers.clone(),
            ..Cure::undoing(format!("Remove what is added to {}", slot.label()), undo)
        }
    });
    cures.map(|cure| (Approach::SetUp, cure)).collect()
}

/// What the probe saw before the culprit ran, where that is a literal; then the type's default.
fn first_values(slot: &Slot, descriptor: &str) -> Vec<String> {
    let is_whole = |text: &&str| !["${", "***", "…"].iter().any(|mask| text.contains(mask));
    let seen =
        slot.detail().and_then(|detail| detail.before.as_deref()).filter(is_whole).and_then(
            |before| match descriptor {
                "I" | "Z" | "D" => Some(before.to_owned()),
                "J" => Some(format!("{before}L")),
                "Ljava/lang/String;" => Some(string_literal(before.strip_prefix('"')?.strip_suffix('"')?)),
                _ => None,
            },
        );
    seen.into_iter().chain([value::default_of(descriptor).to_owned()]).collect()
}

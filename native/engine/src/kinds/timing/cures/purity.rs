//! Whether code only reads, so that a wait may run it many times.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use flaky_java::bytecode::{Action, Index, Member};

const ASSERTING: [&str; 9] = [
    "kotlin.jvm.internal.",
    "kotlin.test.",
    "org.junit.",
    "junit.framework.",
    "org.testng.",
    "org.hamcrest.",
    "org.assertj.",
    "com.google.common.truth.",
    "org.fest.",
];
/// Their objects do not change, or belong to the expression that made them.
const VALUES: [&str; 10] =
    ["String", "StringBuilder", "Integer", "Long", "Boolean", "Double", "Character", "Math", "Objects", "Optional"];
const READING_PREFIXES: [&str; 10] =
    ["get", "is", "has", "contains", "peek", "to", "unmodifiable", "singleton", "empty", "copyOf"];
const READING_NAMES: [&str; 24] = [
    "size",
    "length",
    "count",
    "sum",
    "equals",
    "compareTo",
    "indexOf",
    "keySet",
    "values",
    "entrySet",
    "first",
    "last",
    "intValue",
    "longValue",
    "asList",
    "of",
    "valueOf",
    "name",
    "exists",
    "stream",
    "availablePermits",
    "lock",
    "unlock",
    "readLock",
];

/// Of these lines of the classes that `is_here` accepts. A line without code is not known to.
pub fn only_reads(index: &Index, is_here: &dyn Fn(&str) -> bool, lines: RangeInclusive<u32>) -> bool {
    let methods = index.classes().filter(|class| is_here(&class.name)).flat_map(|class| &class.methods);
    let mut ops = methods.flat_map(|method| &method.ops).filter(|op| lines.contains(&op.line)).peekable();
    let mut seen = HashSet::new();
    ops.peek().is_some() && ops.all(|op| reads(index, &op.action, &mut seen))
}

fn reads(index: &Index, action: &Action, seen: &mut HashSet<Member>) -> bool {
    let call = match action {
        Action::WriteField(_) | Action::WriteStatic(_) => return false,
        Action::Call(call, _) if seen.insert((**call).clone()) => call,
        _ => return true,
    };
    let declared = index.resolve(call).map(|id| index.method(id).1);
    let is_below = |class: &str| index.ancestry(class).iter().any(|it| it.name == call.class);
    let overrides =
        index.classes().filter_map(|it| it.method(&call.name, &call.descriptor).filter(|_| is_below(&it.name)));
    let mut ops = declared.into_iter().chain(overrides).flat_map(|method| &method.ops).peekable();
    let sets_up_a_new_object = |action: &Action| call.name == "<init>" && matches!(action, Action::WriteField(_));
    // An interface that nothing here implements may be given its code by a library.
    (ops.peek().is_some() || reads_by_name(&call.class, &call.name))
        && ops.all(|op| sets_up_a_new_object(&op.action) || reads(index, &op.action, seen))
}

/// For the JDK and libraries.
fn reads_by_name(class: &str, name: &str) -> bool {
    let simple = class.rsplit('.').next().unwrap_or_default();
    let has_prefix = |prefix: &&str| name.strip_prefix(*prefix).is_some_and(|it| !it.starts_with(char::is_lowercase));
    let consumes = name.starts_with("getAnd")
        || name.starts_with("getOrC")
        || simple.ends_with("Buffer")
        || simple.ends_with("Supplier");
    let is_value = class.starts_with("java.") && VALUES.contains(&simple);
    let is_new = name == "<init>" && ["java.lang", "java.util"].contains(&class.rsplit_once('.').unwrap_or_default().0);
    ASSERTING.iter().any(|prefix| class.starts_with(prefix))
        || name.starts_with("assert")
        || is_value
        || is_new
        || !consumes && (READING_NAMES.contains(&name) || READING_PREFIXES.iter().any(has_prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_of_the_jdk_that_takes_something_away_is_not_a_read() {
        let reads = |member: &str| member.rsplit_once('.').is_some_and(|(class, name)| reads_by_name(class, name));
        for member in ["java.util.List.get", "java.util.Queue.peek", "java.util.Map.containsKey", "java.util.Set.size"]
        {
            assert!(reads(member), "{member}");
        }
        for member in ["java.util.Queue.poll", "a.AtomicLong.getAndIncrement", "java.nio.ByteBuffer.get", "a.B.issue"] {
            assert!(!reads(member), "{member}");
        }
    }
}

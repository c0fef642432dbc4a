//! Suggests a lock for the methods of the main code in which two threads race.

use flaky_java::source::{Source, children};

use crate::kinds::edits;
use crate::kinds::edits::syntax::{Change, How};
use crate::kinds::timing::role;
use crate::repair::{Candidate, Case};

pub fn candidate(case: &Case) -> Option<Candidate> {
    let racing = case.cause.sites.iter().filter(|site| [role::IS_LATE, role::OVERTAKES].contains(&&*site.role));
    let class = &racing.clone().next()?.class;
    // Methods of two classes would take two locks.
    let is_simple = !case.sources.is_test(class) && racing.clone().all(|site| site.class == *class);
    let edits = edits::at_sites(case, racing, |source, site| Vec::from_iter(synchronized(source, site.line)));
    edits::candidate(case.sources, "Let one thread at a time into the methods that race", edits).filter(|_| is_simple)
}

fn synchronized(source: &Source, line: u32) -> Option<Change<'_>> {
    let method = source.method_at(source.line_span(line)?.start).filter(|it| !it.modifiers.has("synchronized"))?;
    if source.is_kotlin() {
        let node = source.node(&method.span);
        return method
            .modifiers
            .annotation("Synchronized")
            .is_none()
            .then(|| Change { node, how: How::Before("@Synchronized".into()) });
    }
    let node = children(source.node(&method.span)).into_iter().find(|node| node.kind() != "modifiers")?;
    (method.name != "<init>")
        .then(|| Change { node, how: How::Replace(format!("synchronized {}", source.text_of(node))) })
}

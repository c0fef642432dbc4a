//! A Mockito matcher that is handed to real code stays on Mockito's stack. The value that it returns does the same job.

use anyhow::Context;
use flaky_java::source::{children, descendants, type_ref};
use itertools::Itertools;

use super::writing::Line;
use crate::console::short;
use crate::repair::{Candidate, Case};

const VALUES: [(&str, &str); 11] = [
    ("anyString", "\"\""),
    ("anyInt", "0"),
    ("anyLong", "0L"),
    ("anyDouble", "0.0"),
    ("anyFloat", "0f"),
    ("anyBoolean", "false"),
    ("anyList", "ArrayList"),
    ("anyCollection", "ArrayList"),
    ("anySet", "HashSet"),
    ("anyMap", "HashMap"),
    ("any", "null"),
];

pub fn plain_values(case: &Case) -> Option<Candidate> {
    case.cause.state.first().filter(|name| name.starts_with("org.mockito.internal.progress."))?;
    let line = Line::all(case).into_iter().next()?;
    let changes = line.nodes("method_invocation").filter_map(|node| {
        let name = line.source.part(node, "name")?;
        line.calls().find(|call| call.name == name && call.class.starts_with("org.mockito."))?;
        let value = match (VALUES.iter().find(|(matcher, _)| *matcher == name), name) {
            (Some((_, class)), _) if class.starts_with(char::is_uppercase) => {
                format!("new {}<>()", type_ref(&format!("java.util.{class}")))
            }
            (Some((_, value)), _) => (*value).into(),
            (None, "eq" | "same") => {
                line.source.code(&children(node.child_by_field_name("arguments")?).first()?.byte_range())
            }
            _ => return None,
        };
        Some((line.source.code(&node.byte_range()), value))
    });
    let (changes, class, number) = (changes.collect_vec(), line.site.class.clone(), line.site.line);
    let summary = format!("Pass a plain value in place of a matcher in {}", short(&class));
    (!changes.is_empty()).then(|| {
        Candidate::new(summary, move |workspace| {
            let number = workspace.line_now(&class, number).context("its line is gone")?;
            workspace.edit(&class, |editor, source, _| {
                let span = source.line_span(number).context("its line is gone")?;
                let calls = descendants(source.root())
                    .filter(|it| it.kind() == "method_invocation" && span.contains(&it.start_byte()));
                for call in calls {
                    let value = changes.iter().find(|(matcher, _)| *matcher == source.code(&call.byte_range()));
                    value.into_iter().for_each(|(_, value)| editor.replace(&call.byte_range(), value));
                }
                Ok(())
            })
        })
    })
}

//! The lines of `docs/runner-protocol.md`.

use itertools::Itertools;

/// One message: its name, then its fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Message(Vec<String>);

impl Message {
    pub fn parse(line: &str) -> Self {
        Self(line.split('\t').map(unescape).collect())
    }

    pub fn name(&self) -> &str {
        self.field(0)
    }

    /// Fields count from 1. One that was not sent is empty.
    pub fn field(&self, index: usize) -> &str {
        self.0.get(index).map_or("", String::as_str)
    }

    /// Those of `fields` that were sent.
    pub fn rewrite(&mut self, fields: &[usize], mut rewrite: impl FnMut(&str) -> String) {
        for (_, field) in self.0.iter_mut().enumerate().filter(|(index, _)| fields.contains(index)) {
            *field = rewrite(field);
        }
    }

    pub fn value<T: std::str::FromStr>(&self, index: usize) -> Option<T> {
        self.field(index).parse().ok()
    }
}

pub fn line(fields: &[&str]) -> String {
    let escape =
        |field: &&str| field.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r");
    fields.iter().map(escape).join("\t") + "\n"
}

fn unescape(field: &str) -> String {
    let mut text = String::with_capacity(field.len());
    let mut chars = field.chars();
    while let Some(c) = chars.next() {
        text.push(match c {
            '\\' => match chars.next() {
                Some('t') => '\t',
                Some('n') => '\n',
                Some('r') => '\r',
                other => other.unwrap_or('\\'),
            },
            c => c,
        });
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn any_fields_survive_the_trip(fields in prop::collection::vec("[a\\\\tnr\t\n\ré]{0,8}", 1..5)) {
            let sent = line(&fields.iter().map(String::as_str).collect_vec());
            prop_assert_eq!(sent.matches(['\n', '\r']).count(), 1);
            prop_assert_eq!(Message::parse(sent.trim_end_matches('\n')), Message(fields));
        }
    }
}

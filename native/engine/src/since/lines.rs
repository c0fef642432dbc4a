//! Which changed lines a run really ran, by the record of the agent `LineHits`.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::changes::Hunk;

/// A source file that changed, and that has classes.
#[derive(Debug)]
pub struct ChangedSource {
    /// Without its folders.
    pub name: String,
    pub classes: Vec<String>,
    /// Nothing if all of it is new.
    pub(super) hunks: Option<Vec<Hunk>>,
}

/// For each of `sources` in which a changed line ran, the first of those, such as `Cart.java:12`. Nothing if the record
/// cannot tell.
pub fn changed_lines_run(sources: &[ChangedSource], record: &str) -> Option<Vec<String>> {
    let (mut ran, mut methods) = (HashSet::new(), HashMap::<&str, Vec<Vec<u32>>>::new());
    let mut is_whole = record.starts_with("started\n");
    for mut fields in record.lines().map(|line| line.split('\t')) {
        let (Some(word), Some(class)) = (fields.next(), fields.next()) else { continue };
        let lines = fields.filter_map(|field| field.parse::<u32>().ok());
        match word {
            "ran" => ran.extend(lines.map(|line| (class, line))),
            "has" => methods.entry(class).or_default().push(lines.collect()),
            _ => is_whole = false,
        }
    }
    let first_in = |source: &ChangedSource| {
        let own = source.classes.iter().filter_map(|class| methods.get_key_value(class.as_str()));
        let own = own.flat_map(|(class, methods)| methods.iter().map(move |lines| (*class, lines))).collect_vec();
        let first_run = |(first, last): (u32, u32)| {
            let all = own.iter().flat_map(|(class, lines)| lines.iter().map(move |line| (*class, *line)));
            let changed = all.filter(|(_, line)| (first..=last).contains(line)).collect_vec();
            if !changed.is_empty() {
                return changed.iter().filter(|line| ran.contains(*line)).map(|(_, line)| *line).min();
            }
            // The later lines of a statement may have no code of their own, and then run with its first.
            let around = own.iter().filter(|(_, lines)| lines.iter().any(|line| *line > last));
            let above = around.flat_map(|(class, lines)| lines.iter().map(move |line| (*class, *line)));
            let start = above.filter(|(_, line)| *line < first).max_by_key(|(_, line)| *line)?;
            ran.contains(&start).then_some(first)
        };
        let line = match &source.hunks {
            Some(hunks) => hunks.iter().filter(|hunk| !hunk.cosmetic).find_map(|hunk| first_run(hunk.lines)),
            None => first_run((0, u32::MAX)),
        };
        line.map(|line| format!("{}:{line}", source.name))
    };
    let places = sources.iter().filter_map(first_in).collect_vec();
    (is_whole || !places.is_empty()).then_some(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORD: &str = "started\nhas\ta.B\t3\t6\t7\t9\nhas\ta.B\t14\nran\ta.B\t3\nran\ta.B\t6\nran\ta.B\t9\n";

    fn run(lines: Option<(u32, u32)>, record: &str) -> Option<String> {
        let hunks = lines.map(|lines| vec![Hunk { lines, cosmetic: false }]);
        let source = ChangedSource { name: "B.java".into(), classes: vec!["a.B".into()], hunks };
        changed_lines_run(&[source], record).map(|places| places.concat())
    }

    #[test]
    fn a_changed_line_counts_only_if_it_or_its_statement_ran() {
        let of = |lines| run(lines, RECORD).unwrap();
        assert_eq!([of(Some((5, 7))), of(Some((4, 4))), of(None)], ["B.java:6", "B.java:4", "B.java:3"]);
        assert_eq!([of(Some((7, 8))), of(Some((8, 8))), of(Some((11, 12))), of(Some((14, 14)))], [""; 4]);
    }

    #[test]
    fn a_record_with_gaps_can_say_yes_but_not_no() {
        let partial = format!("{RECORD}missed\ta.B$1\n");
        assert_eq!((run(Some((7, 7)), &partial), run(None, "")), (None, None));
        assert_eq!(run(Some((6, 6)), &partial).unwrap(), "B.java:6");
    }
}

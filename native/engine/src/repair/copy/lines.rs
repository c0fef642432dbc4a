//! Where a line of a file is after an edit.

use similar::{Algorithm, DiffTag, TextDiff, capture_diff_slices};

/// Below this, a new line is not a changed form of an old one.
const LEAST_LIKENESS: f32 = 0.6;

/// Counted from 1. `None` if the line is gone.
pub fn moved(before: &str, after: &str, line: u32) -> Option<u32> {
    let [old, new] = [before, after].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let row = (line as usize).checked_sub(1)?;
    let step =
        capture_diff_slices(Algorithm::Patience, &old, &new).into_iter().find(|it| it.old_range().contains(&row))?;
    let now = if step.tag() == DiffTag::Equal {
        step.new_range().start + row - step.old_range().start
    } else {
        let likeness = step.new_range().map(|at| (at, TextDiff::from_chars(old[row], new[at]).ratio()));
        likeness.filter(|(_, it)| *it >= LEAST_LIKENESS).max_by(|a, b| a.1.total_cmp(&b.1))?.0
    };
    Some(now as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_when_it_moves_or_changes_and_not_when_it_goes() {
        let (before, after) =
            ("a();\nsleep(9);\nb();\nlatch.await(5);", "import x;\na();\nb();\nz();\nlatch.await(10);");
        assert_eq!([1, 2, 3, 4].map(|line| moved(before, after, line)), [Some(2), None, Some(3), Some(5)]);
    }
}

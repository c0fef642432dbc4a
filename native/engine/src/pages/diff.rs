//! Sorts the lines of a patch by the colour that they get.

pub struct Line {
    /// A class of the style sheet.
    pub class: &'static str,
    pub text: String,
}

pub fn lines(patch: &str) -> Vec<Line> {
    let texts: Vec<&str> = patch.lines().collect();
    let starts = |at: usize, prefix: &str| texts.get(at).is_some_and(|text| text.starts_with(prefix));
    let mut in_hunk = false;
    let mut lines = Vec::new();
    for (at, text) in texts.iter().enumerate() {
        // A removed `-- comment` also starts with three dashes, so a file's header is known by all its lines.
        let opens_file = starts(at, "diff ") || starts(at, "--- ") && starts(at + 1, "+++ ") && starts(at + 2, "@@");
        in_hunk = starts(at, "@@") || in_hunk && !opens_file;
        let class = match text.chars().next() {
            _ if !in_hunk => "file",
            Some('@') => "hunk",
            Some('+') => "added",
            Some('-') => "removed",
            _ => "context",
        };
        lines.push(Line { class, text: text.to_string() });
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_told_from_changed_lines_that_look_like_them() {
        let patch = "--- a/A\r\n+++ b/A\r\n@@ -1,2 +1,2 @@\r\n kept\r\n--- sql\r\n+++ i;\r\n kept\r\n\
                     --- a/B\n+++ b/B\n@@ -0,0 +1 @@\n+new\n";
        let classes: Vec<_> = lines(patch).iter().map(|line| line.class).collect();
        assert_eq!(
            classes,
            ["file", "file", "hunk", "context", "removed", "added", "context", "file", "file", "hunk", "added"]
        );
    }
}

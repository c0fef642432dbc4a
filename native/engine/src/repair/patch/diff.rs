//! Unified diffs of bytes, so that any encoding and line ending applies as it is.

use std::path::Path;

use itertools::Itertools;
use similar::{Algorithm, ChangeTag, capture_diff_slices};

const CONTEXT: usize = 3;

type Line<'a> = (ChangeTag, &'a [u8]);

/// With a mask in it a patch would not apply, so its context stops short of any line that `is_secret`.
pub fn unified(path: &Path, before: &[u8], after: &[u8], is_secret: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let name = path.iter().map(|part| part.to_string_lossy()).join("/");
    // Git ends a name that has a space in it with a tab.
    let end = if name.contains(' ') { "\t" } else { "" };
    let mut diff = format!("diff --git a/{name} b/{name}\n--- a/{name}{end}\n+++ b/{name}{end}\n").into_bytes();
    let (old, new) = (lines(before), lines(after));
    let steps = capture_diff_slices(Algorithm::Myers, &old, &new);
    let all =
        steps.iter().flat_map(|step| step.iter_changes(&old, &new)).map(|it| (it.tag(), it.value())).collect_vec();
    let mut start = 0;
    for run in shown(&all, is_secret).chunk_by(|a, b| a == b) {
        let (earlier, hunk) = (&all[..start], &all[start..start + run.len()]);
        start += run.len();
        if !run[0] {
            continue;
        }
        let [from, to] = [ChangeTag::Insert, ChangeTag::Delete].map(|absent| span(earlier, hunk, absent));
        diff.extend(format!("@@ -{from} +{to} @@\n").bytes());
        for (tag, line) in hunk {
            diff.extend(tag.to_string().bytes().chain(line.iter().copied()));
            if !line.ends_with(b"\n") {
                diff.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    diff
}

/// For each line, whether it is in a hunk.
fn shown(all: &[Line], is_secret: impl Fn(&[u8]) -> bool) -> Vec<bool> {
    let mut shown = vec![false; all.len()];
    let is_open = |index: &usize| !is_secret(all[*index].1);
    for change in all.iter().positions(|(tag, _)| *tag != ChangeTag::Equal) {
        let above = (0..change).rev().take(CONTEXT).take_while(is_open);
        let below = (change + 1..all.len()).take(CONTEXT).take_while(is_open);
        // Git puts a hunk with no line after its last change at the end of the file.
        let needed = (change..all.len()).take(2);
        above.chain(needed).chain(below).for_each(|index| shown[index] = true);
    }
    shown
}

/// Where a hunk is in the version of the file that lacks the `absent` lines.
fn span(earlier: &[Line], hunk: &[Line], absent: ChangeTag) -> String {
    match [earlier, hunk].map(|lines| lines.iter().filter(|(tag, _)| *tag != absent).count()) {
        [start, 0] => format!("{start},0"),
        [start, 1] => format!("{}", start + 1),
        [start, length] => format!("{},{length}", start + 1),
    }
}

pub(super) fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn git_applies_patches_in_turn_whatever_the_file_holds() {
        let versions: [&[u8]; 3] =
            [b"\xef\xbb\xbfa\r\ncaf\xe9\r\nz", b"\xef\xbb\xbfa\r\ncaf\xe9\r\nb\r\nz", b"\xef\xbb\xbfa\r\nb\r\nz\r\ny"];
        let dir = tempfile::tempdir().unwrap();
        let file = Path::new("my tests").join("Été.java");
        std::fs::create_dir(dir.path().join("my tests")).unwrap();
        std::fs::write(dir.path().join(&file), versions[0]).unwrap();
        for (name, pair) in ["1.patch", "2.patch"].iter().zip(versions.windows(2)) {
            let patch = [b"Subject\n\nBody.\n\n".to_vec(), unified(&file, pair[0], pair[1], |_| false)].concat();
            std::fs::write(dir.path().join(name), patch).unwrap();
        }
        let git = Command::new("git").args(["apply", "1.patch", "2.patch"]).current_dir(&dir).output().unwrap();
        assert!(git.status.success(), "{}", String::from_utf8_lossy(&git.stderr));
        assert_eq!(std::fs::read(dir.path().join(&file)).unwrap(), versions[2]);
    }

    #[test]
    fn the_context_leaves_out_secrets_and_git_still_applies_it() {
        let (before, after) =
            ("a\nsecret\n}\nsecret\n}\nb\nsecret\nc\n", "a\nsecret\n1\n}\nsecret\n}\n2\nb\nsecret\nc\n");
        let patch = unified(Path::new("A"), before.as_bytes(), after.as_bytes(), |line| line == b"secret\n");
        let text = String::from_utf8(patch).unwrap();
        assert!(text.ends_with("+++ b/A\n@@ -3 +3,2 @@\n+1\n }\n@@ -5,2 +6,3 @@\n }\n+2\n b\n"), "{text}");
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("A"), before).unwrap();
        std::fs::write(dir.path().join("1.patch"), text).unwrap();
        assert!(Command::new("git").args(["apply", "1.patch"]).current_dir(&dir).status().unwrap().success());
        assert_eq!(std::fs::read_to_string(dir.path().join("A")).unwrap(), after);
    }
}

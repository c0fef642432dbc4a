//! Unified diffs of bytes, so that any encoding and line ending applies as it is.

use std::path::Path;

use itertools::Itertools;
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, capture_diff_slices, group_diff_ops};

const CONTEXT: usize = 3;

pub fn unified(path: &Path, before: &[u8], after: &[u8]) -> Vec<u8> {
    let name = path.iter().map(|part| part.to_string_lossy()).join("/");
    // Git ends a name that has a space in it with a tab.
    let end = if name.contains(' ') { "\t" } else { "" };
    let mut diff = format!("diff --git a/{name} b/{name}\n--- a/{name}{end}\n+++ b/{name}{end}\n").into_bytes();
    let (old, new) = (lines(before), lines(after));
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT) {
        diff.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            diff.extend(change.tag().to_string().bytes().chain(change.value().iter().copied()));
            if !change.value().ends_with(b"\n") {
                diff.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    diff
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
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
            let patch = [b"Subject\n\nBody.\n\n".to_vec(), unified(&file, pair[0], pair[1])].concat();
            std::fs::write(dir.path().join(name), patch).unwrap();
        }
        let git = Command::new("git").args(["apply", "1.patch", "2.patch"]).current_dir(&dir).output().unwrap();
        assert!(git.status.success(), "{}", String::from_utf8_lossy(&git.stderr));
        assert_eq!(std::fs::read(dir.path().join(&file)).unwrap(), versions[2]);
    }
}

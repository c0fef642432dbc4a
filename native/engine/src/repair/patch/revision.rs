//! A change to a file, without the lines that stay. Those may hold secrets.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::diff::lines;

#[derive(Serialize, Deserialize)]
pub struct Revision {
    /// Hashes of the whole file.
    before: String,
    after: String,
    /// The new file, from its start.
    pieces: Vec<Piece>,
}

#[derive(Serialize, Deserialize)]
enum Piece {
    /// Lines of the old file.
    Kept(std::ops::Range<usize>),
    New(Vec<u8>),
}

impl Revision {
    pub fn new(before: &[u8], after: &[u8]) -> Self {
        let (old, new) = (lines(before), lines(after));
        let pieces =
            capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().filter_map(|step| match step.tag() {
                DiffTag::Equal => Some(Piece::Kept(step.old_range())),
                DiffTag::Delete => None,
                DiffTag::Insert | DiffTag::Replace => Some(Piece::New(new[step.new_range()].concat())),
            });
        Self { before: hash(before), after: hash(after), pieces: pieces.collect() }
    }

    pub fn is_made_in(&self, file: &[u8]) -> bool {
        hash(file) == self.after
    }

    /// The changed file, if `file` is the one that the change was made for.
    pub fn applied_to(&self, file: &[u8]) -> Option<Vec<u8>> {
        let (old, mut changed) = (lines(file), Vec::new());
        for piece in &self.pieces {
            match piece {
                Piece::Kept(range) => changed.extend(old.get(range.clone())?.concat()),
                Piece::New(bytes) => changed.extend(bytes),
            }
        }
        (hash(file) == self.before && self.is_made_in(&changed)).then_some(changed)
    }
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_only_new_lines_and_fits_only_its_own_file() {
        let (before, after) = (b"a\r\nsecret \xe9\r\nb\r\nz", b"secret \xe9\r\nc\r\nz");
        let revision = Revision::new(before, after);
        assert_eq!(
            serde_json::to_string(&revision.pieces).unwrap(),
            r#"[{"Kept":{"start":1,"end":2}},{"New":[99,13,10]},{"Kept":{"start":3,"end":4}}]"#
        );
        assert_eq!(revision.applied_to(before).unwrap(), after);
        assert_eq!(revision.applied_to(b"mine\r\nsecret \xe9\r\nb\r\nz"), None);
        assert!(revision.is_made_in(after) && !revision.is_made_in(before));
    }
}

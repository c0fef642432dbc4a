//! What is at a path, in enough detail to tell that it has changed and to make it again.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Of a file over twice this size, only this much of each end is hashed.
const END_BYTES: u64 = 32 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum State {
    Absent,
    Folder(Access),
    Link(PathBuf),
    File(Facts),
    /// A socket, a pipe or a device.
    Special,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub bytes: u64,
    pub modified: SystemTime,
    pub access: Access,
    /// The same for as long as the file is not replaced by another.
    pub identity: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// On Windows, only whether it is read-only.
    mode: u32,
    owner: (u32, u32),
}

/// A state, with a hash of a file's content if it could be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub state: State,
    hash: Option<u64>,
}

impl State {
    pub fn of(path: &Path) -> Self {
        let Ok(metadata) = path.symlink_metadata() else { return Self::Absent };
        match metadata.file_type() {
            kind if kind.is_symlink() => fs::read_link(path).map_or(Self::Special, Self::Link),
            kind if kind.is_dir() => Self::Folder(Access::of(&metadata)),
            kind if kind.is_file() => Self::File(Facts {
                bytes: metadata.len(),
                modified: metadata.modified().map_or(UNIX_EPOCH, |time| time.max(UNIX_EPOCH)),
                access: Access::of(&metadata),
                identity: identity(&metadata),
            }),
            _ => Self::Special,
        }
    }

    pub fn file(&self) -> Option<Facts> {
        if let Self::File(facts) = self { Some(*facts) } else { None }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder(_))
    }
}

impl Mark {
    pub fn of(path: &Path) -> Self {
        let state = State::of(path);
        Self { hash: state.file().and_then(|facts| hash(path, facts.bytes).ok()), state }
    }

    pub(super) fn unread(path: &Path) -> Self {
        Self { state: State::of(path), hash: None }
    }

    /// Whether nothing has been written between this and `later`. Only the time may have been set.
    pub fn holds_for(&self, later: &Self) -> bool {
        match (&self.state, &later.state) {
            (State::File(then), State::File(now)) if self.hash.is_none() || then.bytes > 2 * END_BYTES => {
                then.bytes == now.bytes && then.modified == now.modified
            }
            _ => self.resembles(later),
        }
    }

    /// Whether they are alike as far as they were hashed.
    pub fn resembles(&self, other: &Self) -> bool {
        match (&self.state, &other.state) {
            (State::File(one), State::File(two)) => one.bytes == two.bytes && self.hash == other.hash,
            (State::Folder(_), State::Folder(_)) => true,
            (one, two) => one == two,
        }
    }
}

fn hash(path: &Path, bytes: u64) -> io::Result<u64> {
    let (mut file, mut ends) = (File::open(path)?, Vec::new());
    (&file).take(END_BYTES).read_to_end(&mut ends)?;
    file.seek(SeekFrom::Start(bytes.saturating_sub(END_BYTES).max(END_BYTES)))?;
    file.take(END_BYTES).read_to_end(&mut ends)?;
    Ok(xxh3_64(&ends))
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    metadata.ino() ^ metadata.dev().rotate_left(40)
}

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> u64 {
    let created = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    created.unwrap_or_default().as_nanos() as u64
}

#[cfg(unix)]
impl Access {
    fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self { mode: metadata.mode() & 0o7777, owner: (metadata.uid(), metadata.gid()) }
    }

    pub fn give_to(self, path: &Path) -> io::Result<()> {
        use std::os::unix::fs::{PermissionsExt, chown};
        let (now, (user, group)) = (Self::of(&path.metadata()?), self.owner);
        if now == self {
            return Ok(());
        }
        let has_its_group = now.owner == self.owner
            || chown(path, Some(user), Some(group)).or_else(|_| chown(path, None, Some(group))).is_ok();
        // Another group gets no more than everybody had.
        let mode = if has_its_group { self.mode } else { self.mode & (!0o070 | self.mode << 3) };
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    /// With its owner allowed to change it.
    pub fn writable(self) -> Self {
        Self { mode: self.mode | 0o700, ..self }
    }

    pub(super) fn is_executable(self) -> bool {
        self.mode & 0o111 != 0
    }
}

#[cfg(not(unix))]
impl Access {
    fn of(metadata: &Metadata) -> Self {
        Self { mode: metadata.permissions().readonly().into(), owner: (0, 0) }
    }

    pub fn give_to(self, path: &Path) -> io::Result<()> {
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(self.mode != 0);
        fs::set_permissions(path, permissions)
    }

    /// With its owner allowed to change it.
    pub fn writable(self) -> Self {
        Self { mode: 0, ..self }
    }

    pub(super) fn is_executable(self) -> bool {
        false
    }
}

//! Makes paths what they were.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::{Facts, Original, State, copy, resolved_parent};

/// Removes what is in the way of `original`. A folder goes only if it is empty: what is left in it is someone else's.
pub fn clear(path: &Path, original: &Original) -> io::Result<()> {
    if is_behind_a_link(path) {
        return Ok(());
    }
    match (&original.state, State::of(path)) {
        (_, State::Absent) | (State::Folder(_), State::Folder(_)) => Ok(()),
        (State::File(then), State::File(now)) if then.identity == now.identity => Ok(()),
        (_, State::Folder(_)) => fs::remove_dir(path),
        // On Windows, a link to a folder goes as a folder does.
        _ => fs::remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error)),
    }
}

/// Call it after [`clear`], and for a folder before what it holds. A folder gets its permissions only in [`finish`].
pub fn make(path: &Path, original: &Original) -> io::Result<()> {
    if original.state == State::Absent {
        return Ok(());
    }
    if is_behind_a_link(path) {
        return Err(io::Error::other("a link has taken the place of its folder"));
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match (&original.state, &original.copy) {
        (State::Folder(access), _) => fs::create_dir_all(path).and_then(|()| access.writable().give_to(path)),
        (State::Link(target), _) => link(target, path),
        (State::File(facts), Some(kept)) => make_file(path, kept, *facts),
        _ => Ok(()),
    }
}

/// The permissions and the time, for a path whose content is right.
pub fn finish(path: &Path, original: &Original) -> io::Result<()> {
    match (&original.state, State::of(path)) {
        _ if is_behind_a_link(path) => Ok(()),
        (State::Folder(access), State::Folder(_)) => access.give_to(path),
        (State::File(then), State::File(now)) => {
            if then.modified != now.modified {
                // Only its owner may set a file's time, and nothing is lost without it.
                let file = File::options().read(true).write(cfg!(windows)).open(path);
                let _ = file.and_then(|file| file.set_modified(then.modified));
            }
            then.access.give_to(path)
        }
        _ => Ok(()),
    }
}

fn make_file(path: &Path, kept: &Path, facts: Facts) -> io::Result<()> {
    let is_the_file_itself = |path| State::of(path).file().is_some_and(|now| now.identity == facts.identity);
    match (is_the_file_itself(path), is_the_file_itself(kept)) {
        (true, true) => Ok(()),
        // In place, so that its other names and its access lists stay.
        (true, false) => {
            let mut source = File::open(kept)?;
            let mut file = File::create(path).or_else(|_| {
                facts.access.writable().give_to(path)?;
                File::create(path)
            })?;
            io::copy(&mut source, &mut file).map(drop)
        }
        (false, true) => fs::hard_link(kept, path).or_else(|_| copy(kept, path, facts)),
        (false, false) => copy(kept, path, facts),
    }
}

/// The journal's paths lead through no link, so this is not the place that it means.
fn is_behind_a_link(path: &Path) -> bool {
    resolved_parent(path) != path
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if path.parent().unwrap_or(path).join(target).is_dir() {
        symlink_dir(target, path)
    } else {
        symlink_file(target, path)
    }
}

//! Hashes a file, or replaces it in one step, so that a kill or a full disk leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// A hasher that has taken in the file's bytes.
pub fn hashed(path: &Path) -> io::Result<blake3::Hasher> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path)?)?;
    Ok(hasher)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("Cannot write {}", path.display()))
}

/// Through any link, and with the permissions that the file had.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let staged = path.with_extension("flaky-part");
    let write = || {
        let mut file = File::create(&staged)?;
        file.write_all(bytes)?;
        permissions.map(|old| file.set_permissions(old)).transpose()?;
        file.sync_all()?;
        drop(file);
        fs::rename(&staged, &path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&staged)))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_and_the_permissions_stay() {
        let dir = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| dir.path().join(name));
        write(&file, b"old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        write(&link, b"new").unwrap();
        assert_eq!((link.is_symlink(), fs::read(&file).unwrap()), (true, b"new".into()));
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

//! Keeps a command line within what every operating system accepts.

use std::ffi::OsString;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::NamedTempFile;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::joined;

/// Windows allows 32,767 characters in all, which two such arguments and the project's flags stay under.
const LONGEST_ARGUMENT: usize = 12_000;
/// A manifest's lines hold 72 bytes at most.
const MANIFEST_WIDTH: usize = 70;
const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_');

/// The value of `-cp`. A long one becomes a jar that holds only a manifest, because Java 8 has no argument files.
pub(super) fn classpath(entries: &[PathBuf], scratch_dir: &Path) -> Result<OsString> {
    let plain = joined(entries)?;
    if plain.len() <= LONGEST_ARGUMENT {
        return Ok(plain);
    }
    let header = format!("Class-Path: {}", entries.iter().map(|entry| url(entry)).join(" "));
    let wrapped = header.as_bytes().chunks(MANIFEST_WIDTH).collect_vec().join(&b"\r\n "[..]);
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
    jar.write_all(&[b"Manifest-Version: 1.0\r\n", &wrapped[..], b"\r\n\r\n"].concat())?;
    Ok(store(&jar.finish()?.into_inner(), "jar", scratch_dir)?.into())
}

/// The arguments themselves, or one argument file.
pub(super) fn module_args(args: Vec<String>, scratch_dir: &Path) -> Result<Vec<String>> {
    if args.iter().map(|arg| arg.len() + 1).sum::<usize>() <= LONGEST_ARGUMENT {
        return Ok(args);
    }
    let text = args.iter().map(|arg| format!("\"{}\"\n", arg.replace('\\', r"\\").replace('"', "\\\""))).join("");
    Ok(vec![format!("@{}", store(text.as_bytes(), "args", scratch_dir)?.display())])
}

fn url(entry: &Path) -> String {
    let path = entry.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let before = if path.starts_with('/') { "" } else { "/" };
    let after = if entry.is_file() || path.ends_with('/') { "" } else { "/" };
    // A network path starts with two slashes, which must not be read as a host.
    let host = if path.starts_with("//") { "//" } else { "" };
    format!("file:{host}{before}{}{after}", utf8_percent_encode(&path, ESCAPED_IN_URL))
}

/// Named by content and moved into place whole, since other JVMs may be starting from the same file.
fn store(bytes: &[u8], extension: &str, scratch_dir: &Path) -> Result<PathBuf> {
    let path = scratch_dir.join(format!("paths-{:.16}.{extension}", blake3::hash(bytes).to_hex().as_str()));
    let write = || {
        fs::create_dir_all(scratch_dir)?;
        let mut file = NamedTempFile::new_in(scratch_dir)?;
        file.write_all(bytes)?;
        file.persist_noclobber(&path).map(drop).or_else(|error| if path.exists() { Ok(()) } else { Err(error.error) })
    };
    if !path.exists() {
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(path)
}

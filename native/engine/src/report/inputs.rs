//! Tells whether a report is still about the code at hand.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::request::{Execution, Request};

/// A hash of the project's classes, its libraries' names and the selection of tests.
/// It is the same for one commit on any machine, so it holds no path and no resource, which may carry a build time.
pub fn inputs(request: &Request) -> Result<String> {
    let mut hash = blake3::Hasher::new();
    for execution in &request.executions {
        hash.update(settings(execution).as_bytes());
        for entry in &execution.classpath {
            if entry.is_dir() {
                add_classes(&mut hash, entry).with_context(|| format!("Cannot read {}", entry.display()))?;
            } else if entry.exists() {
                hash.update(entry.file_name().unwrap_or_default().as_encoded_bytes());
                if entry.starts_with(&request.module.root_dir) {
                    add_packed_classes(&mut hash, entry);
                }
            }
        }
    }
    Ok(hash.finalize().to_hex()[..16].to_owned())
}

fn settings(execution: &Execution) -> String {
    let selection = &execution.selection;
    let tags = execution.framework_settings.iter().filter(|(key, _)| key.ends_with("Tags")).collect_vec();
    let selected = (&selection.includes, &selection.excludes, &selection.name_includes, &selection.name_excludes);
    format!("{} {} {selected:?} {tags:?}", execution.id, execution.fork_every)
}

fn add_classes(hash: &mut blake3::Hasher, folder: &Path) -> Result<()> {
    for file in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let file = file?;
        if file.path().extension().is_some_and(|extension| extension == "class") {
            hash.update(&std::fs::read(file.path())?);
        }
    }
    Ok(())
}

/// A jar of a sibling module keeps its name when its code changes. What is no archive has no classes.
fn add_packed_classes(hash: &mut blake3::Hasher, jar: &Path) {
    let Some(mut archive) = File::open(jar).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok()) else {
        return;
    };
    let checksums = (0..archive.len()).filter_map(|index| {
        let entry = archive.by_index_raw(index).ok()?;
        entry.name_raw().ends_with(b".class").then(|| entry.crc32())
    });
    checksums.sorted().for_each(|checksum| _ = hash.update(&checksum.to_le_bytes()));
}

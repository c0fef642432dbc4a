//! The module's files as they were before a child process or a native library began to work. Those keep no journal,
//! so what they did is found by looking.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::xxh3_128;

use super::{Original, Places, State, Zone, copy};

const LISTING: &str = "listing";
/// Outlives a listing, so a file is copied once unless it changes.
const COPIES: &str = "listed";
/// For the build directory, and again for the rest. Smaller files are copied first.
const MOST_BYTES: u64 = 128 << 20;

/// Other tasks of the build may be writing to these folders and files at the top of the build directory.
const BUILD_TOOLS_OWN: &str = "apidocs dependency distributions docs failsafe-reports generated generated-sources \
    generated-test-sources install jacoco kotlin libs maven-archiver maven-status node node_modules pit-reports reports \
    site surefire surefire-reports test-results tmp";
const PACKAGES: [&str; 5] = ["jar", "war", "ear", "original", "exec"];
const OTHER_TOOLS_OWN: [&str; 7] = [".git", ".hg", ".svn", ".gradle", ".idea", ".kotlin", "node_modules"];

pub type Listing = BTreeMap<PathBuf, Original>;

/// Does nothing if there is one already, as that is nearer to how the user left things.
pub fn take(places: &Places, store: &Path) -> io::Result<()> {
    let turn = File::create(store.join(LISTING).with_extension("lock"))?;
    turn.lock()?;
    if store.join(LISTING).exists() {
        return Ok(());
    }
    fs::create_dir_all(store.join(COPIES))?;
    let (mut listing, mut totals) = (Listing::new(), [0, 0]);
    for (path, state) in scan(places).into_iter().sorted_by_key(|(_, state)| state.file().map(|facts| facts.bytes)) {
        let kept = state.file().and_then(|facts| {
            let total = &mut totals[usize::from(places.zone(&path) == Zone::Build)];
            *total += facts.bytes;
            let version = xxh3_128(format!("{path:?} {} {:?}", facts.bytes, facts.modified).as_bytes());
            let kept = store.join(COPIES).join(format!("{version:x}"));
            let is_whole = || State::of(&kept).file().is_some_and(|kept| kept.bytes == facts.bytes);
            (*total <= MOST_BYTES && (is_whole() || copy(&path, &kept, facts).is_ok())).then_some(kept)
        });
        listing.insert(path, Original { state, copy: kept });
    }
    let staged = store.join(LISTING).with_extension("part");
    fs::write(&staged, serde_json::to_vec(&listing)?)?;
    fs::rename(staged, store.join(LISTING))
}

pub fn read(store: &Path) -> Option<Listing> {
    serde_json::from_slice(&fs::read(store.join(LISTING)).ok()?).ok()
}

pub fn discard(store: &Path) -> io::Result<()> {
    if store.join(LISTING).exists() { fs::remove_file(store.join(LISTING)) } else { Ok(()) }
}

/// All that a listing covers, as it is now.
pub fn scan(places: &Places) -> BTreeMap<PathBuf, State> {
    let walk = |root| WalkDir::new(root).min_depth(1).into_iter();
    let built = places.build_dir.iter().flat_map(|root| walk(root).filter_entry(|entry| is_output(places, entry)));
    let own = places.module_dirs.iter().flat_map(|root| walk(root).filter_entry(|entry| is_the_users(places, entry)));
    let paths = built.chain(own).flatten().map(DirEntry::into_path).filter(|path| path.to_str().is_some());
    paths.map(|path| (path.clone(), State::of(&path))).collect()
}

/// Class files are left to the compiler, which an IDE may run at any time.
fn is_output(places: &Places, entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    // Our temporary folders are here when the system's cannot be used.
    let is_tools_own =
        || BUILD_TOOLS_OWN.split(' ').contains(&&*name) || PACKAGES.contains(&extension) || name.starts_with("flaky-");
    extension != "class" && !(entry.depth() == 1 && is_tools_own()) && places.zone(path) == Zone::Build
}

fn is_the_users(places: &Places, entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
    let beside = |file: &str| path.with_file_name(file).exists();
    let is_another_modules_output = match &*name {
        "target" => beside("pom.xml"),
        "build" => beside("build.gradle") || beside("build.gradle.kts"),
        _ => false,
    };
    !OTHER_TOOLS_OWN.contains(&&*name) && !is_another_modules_output && places.zone(path) == Zone::Project
}

//! Where we keep things, and which folders are the project's or only caches.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};

use flaky_probe::disk::{Places, resolved};

use crate::request::Execution;
use crate::session::Session;

/// Holds what JVMs have written to databases on servers, until they have undone it.
pub const ROWS: &str = "rows";
/// Below the user's home. The folders above some of them also hold settings, which are no cache.
const CACHES: &str = ".cache .m2/repository .m2/wrapper .ivy2/cache .ivy2/jars .groovy/grapes .npm .konan .javacpp \
    .embedmongo .djl.ai Library/Caches AppData/Local/cache";
const GRADLE_CACHES: [&str; 7] = ["caches", "wrapper", "jdks", "native", "daemon", "workers", ".tmp"];

/// Outside the project if possible: a `clean` must not take the only copy of a file, nor a CI job publish it.
pub fn folder(session: &Session) -> io::Result<PathBuf> {
    let variable =
        |name| session.request.host.environment.get(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let state = variable("XDG_STATE_HOME")
        .or_else(|| variable("LOCALAPPDATA"))
        .or_else(|| Some(variable("HOME")?.join(".local/state")));
    let usable = state.and_then(|state| prepare(&state.join("flaky")).ok());
    usable.map_or_else(|| prepare(&session.out.join("state")), Ok)
}

fn prepare(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder.parent().unwrap_or(folder))?;
    make_private(&folder.join("locks"))?;
    make_private(&folder.join(ROWS))?;
    File::create(folder.join("locks/works"))?.lock_shared()?;
    Ok(resolved(folder))
}

/// A file may owe its privacy to the folder that it came from.
pub fn make_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub fn places(session: &Session, execution: &Execution, home: &Path) -> Places {
    let module = &session.request.module;
    let [root_dir, base_dir, build_dir, working_dir] =
        [&module.root_dir, &module.base_dir, &module.build_dir, &execution.working_dir].map(|path| resolved(path));
    let is_apart =
        working_dir.starts_with(&root_dir) && ![&base_dir, &build_dir].iter().any(|dir| working_dir.starts_with(dir));
    let caches = caches(session, execution, &root_dir).into_iter().map(|cache| resolved(&cache));
    Places {
        caches: caches.filter(|cache| !root_dir.starts_with(cache)).collect(),
        ignored: vec![resolved(&session.out), home.to_owned(), "/dev".into(), "/proc".into(), "/sys".into()],
        build_dir: Some(build_dir).filter(|build_dir| !base_dir.starts_with(build_dir)),
        module_dirs: std::iter::once(base_dir).chain(is_apart.then_some(working_dir)).collect(),
        root_dir,
    }
}

fn caches(session: &Session, execution: &Execution, root_dir: &Path) -> Vec<PathBuf> {
    let variable = |name: &str| {
        let environments = [&execution.environment, &session.request.host.environment];
        environments.into_iter().filter_map(|environment| environment.get(name).map(PathBuf::from)).collect::<Vec<_>>()
    };
    let property = |name: &str| {
        let flags = execution.jvm_args.iter().filter_map(|arg| arg.strip_prefix(&format!("-D{name}=")));
        flags.chain(execution.system_properties.get(name).map(String::as_str)).map(PathBuf::from).collect::<Vec<_>>()
    };
    let mut homes = [variable("HOME"), variable("USERPROFILE"), property("user.home")].concat();
    // A home below the project is a fixture.
    homes.retain(|home| resolved(home).parent().is_none_or(|above| !above.starts_with(root_dir)));
    let gradle_homes = homes.iter().map(|home| home.join(".gradle")).chain(variable("GRADLE_USER_HOME"));
    let mut caches = [variable("XDG_CACHE_HOME"), property("localRepository"), property("maven.repo.local")].concat();
    caches.extend(gradle_homes.flat_map(|home| GRADLE_CACHES.map(|name| home.join(name))));
    caches.extend(homes.iter().flat_map(|home| CACHES.split(' ').map(|name| home.join(name))));
    caches.retain(|cache| cache.is_absolute());
    caches.sort();
    caches.dedup();
    caches
}

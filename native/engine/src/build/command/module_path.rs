//! Divides the classpath between the module path and the class path, as build tools do for modular projects.
//!
//! With a descriptor among the tests, they are a module of their own. With one among the main classes only, the tests
//! are patched into that module, and whatever it does not require stays on the class path.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use super::joined;
use super::module_info::{ModuleInfo, Naming};
use crate::build::class_root::ClassRoot;
use crate::build::java_version;
use crate::request::Execution;

const PLATFORM_COMMONS: &str = "org.junit.platform.commons";

pub(super) struct Layout {
    pub args: Vec<String>,
    /// What stays on the class path.
    pub classpath: Vec<PathBuf>,
}

/// None when the tests run on the class path alone.
pub(super) fn layout(execution: &Execution, classes_ahead: &[PathBuf]) -> Result<Option<Layout>> {
    let Some(home) = home_of_tests(execution) else { return Ok(None) };
    if java_version(execution)? < 9 {
        return Ok(None);
    }
    let modules = execution.classpath.iter().filter_map(|entry| Some((entry, ModuleInfo::of(entry)?))).collect_vec();
    let Some((_, module)) = modules.iter().find(|(entry, _)| *entry == home) else { return Ok(None) };
    let own_descriptor = execution.test_classes.contains(home);
    let wanted = resolve(module, &modules.iter().map(|(_, info)| info).collect_vec(), own_descriptor);
    let placed = modules.iter().filter(|(_, info)| wanted.contains(info.name.as_str())).collect_vec();
    let module_path = placed.iter().unique_by(|(_, info)| &info.name).map(|(entry, _)| (*entry).clone()).collect_vec();

    let test_folders = execution.test_classes.iter().filter(|entry| entry.is_dir());
    // Tests may redeclare the main module to add to what it requires.
    let namesakes = placed.iter().filter(|(_, info)| info.name == module.name).map(|(entry, _)| *entry);
    let patches = classes_ahead.iter().chain(test_folders).chain(namesakes).filter(|entry| *entry != home);
    let patches = patches.unique().cloned().collect_vec();

    let name = &module.name;
    let mut args = vec![
        format!("--module-path={}", joined(&module_path)?.to_string_lossy()),
        "--add-modules=ALL-MODULE-PATH".to_owned(),
    ];
    if !patches.is_empty() {
        args.push(format!("--patch-module={name}={}", joined(&patches)?.to_string_lossy()));
    }
    if !own_descriptor {
        args.push(format!("--add-reads={name}=ALL-UNNAMED"));
        args.extend(
            test_packages(execution)?.iter().map(|package| format!("--add-opens={name}/{package}=ALL-UNNAMED")),
        );
    }
    if placed.iter().any(|(_, info)| info.name == PLATFORM_COMMONS) {
        // The Platform's other parts use these from the class path.
        args.extend(
            ["util", "logging"]
                .map(|part| format!("--add-opens={PLATFORM_COMMONS}/{PLATFORM_COMMONS}.{part}=ALL-UNNAMED")),
        );
    }
    let classpath = execution.classpath.iter().filter(|entry| !module_path.contains(entry));
    Ok(Some(Layout { args, classpath: classes_ahead.iter().chain(classpath).cloned().collect() }))
}

/// The entry whose descriptor the tests run under: their own, or that of the main classes, which come next.
fn home_of_tests(execution: &Execution) -> Option<&PathBuf> {
    let main_classes = execution.classpath.iter().find(|entry| !execution.test_classes.contains(entry));
    let own_folders = execution.test_classes.iter().filter(|entry| entry.is_dir());
    let mut entries = own_folders.chain(main_classes).filter(|_| execution.use_module_path);
    entries.find(|entry| ModuleInfo::of(entry).is_some_and(|info| info.naming == Naming::Descriptor))
}

/// The names of the modules that `root` requires, directly or not, and of those that provide their services.
fn resolve<'a>(root: &'a ModuleInfo, available: &[&'a ModuleInfo], every_named_module: bool) -> HashSet<&'a str> {
    let mut pending = root.requires_static.iter().chain([&root.name]).collect_vec();
    if every_named_module {
        pending.extend(available.iter().filter(|module| module.naming != Naming::FileName).map(|module| &module.name));
    }
    let mut wanted = HashSet::new();
    while let Some(name) = pending.pop() {
        if wanted.insert(name.as_str())
            && let Some(module) = available.iter().find(|module| module.name == *name)
        {
            let providers =
                available.iter().filter(|other| other.provides.iter().any(|service| module.uses.contains(service)));
            pending.extend(module.requires.iter().chain(providers.map(|provider| &provider.name)));
        }
    }
    wanted
}

fn test_packages(execution: &Execution) -> Result<Vec<String>> {
    let mut packages = Vec::new();
    for folder in execution.test_classes.iter().filter(|entry| entry.is_dir()) {
        let files = ClassRoot::open(folder)?.class_files()?;
        packages.extend(
            files.iter().filter_map(|file| file.rsplit_once('/')).map(|(package, _)| package.replace('/', ".")),
        );
    }
    Ok(packages.into_iter().sorted().dedup().collect())
}

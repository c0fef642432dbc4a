//! What a folder or jar would be on the module path.

use std::path::Path;

use cafebabe::attributes::{AttributeData, ModuleRequiresFlags};
use itertools::Itertools;
use once_cell::sync::Lazy;
use regex::Regex;

use crate::build::class_root::{ClassRoot, outline};

const DESCRIPTOR: &str = "module-info.class";

#[derive(Default)]
pub(super) struct ModuleInfo {
    pub name: String,
    pub naming: Naming,
    pub requires: Vec<String>,
    pub requires_static: Vec<String>,
    pub uses: Vec<String>,
    pub provides: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Naming {
    Descriptor,
    Manifest,
    #[default]
    FileName,
}

impl ModuleInfo {
    /// None for a folder without a descriptor and for a file that is no jar.
    pub fn of(entry: &Path) -> Option<Self> {
        let mut root = ClassRoot::open(entry).ok()?;
        if let Some(bytes) = root.read(DESCRIPTOR).or_else(|| versioned_descriptor(&mut root)) {
            return Self::declared(&bytes);
        }
        if matches!(root, ClassRoot::Folder(_)) {
            return None;
        }
        Some(match root.read("META-INF/MANIFEST.MF").and_then(|manifest| name_in_manifest(&manifest)) {
            Some(name) => Self { name, naming: Naming::Manifest, ..Self::default() },
            None => Self { name: name_from_file(&entry.file_stem()?.to_string_lossy()), ..Self::default() },
        })
    }

    fn declared(descriptor: &[u8]) -> Option<Self> {
        let module = outline(descriptor)?.attributes.into_iter().find_map(|attribute| match attribute.data {
            AttributeData::Module(module) => Some(module),
            _ => None,
        })?;
        let requires = |optional: bool| {
            let chosen =
                module.requires.iter().filter(|r| r.flags.contains(ModuleRequiresFlags::STATIC_PHASE) == optional);
            chosen.map(|required| required.name.to_string()).collect()
        };
        Some(Self {
            name: module.name.to_string(),
            naming: Naming::Descriptor,
            requires: requires(false),
            requires_static: requires(true),
            uses: module.uses.iter().map(|service| service.to_string()).collect(),
            provides: module.provides.iter().map(|provided| provided.service_interface_name.to_string()).collect(),
        })
    }
}

/// The descriptor of a multi-release jar. The JVM looks for none in a folder.
fn versioned_descriptor(root: &mut ClassRoot) -> Option<Vec<u8>> {
    if matches!(root, ClassRoot::Folder(_)) {
        return None;
    }
    let files = root.class_files().ok()?;
    root.read(files.iter().find(|file| file.starts_with("META-INF/versions/") && file.ends_with(DESCRIPTOR))?)
}

fn name_in_manifest(manifest: &[u8]) -> Option<String> {
    let unwrapped = String::from_utf8_lossy(manifest).replace("\r\n", "\n").replace("\n ", "");
    unwrapped.lines().find_map(|line| line.strip_prefix("Automatic-Module-Name:")).map(|name| name.trim().to_owned())
}

/// The rule of `java.lang.module.ModuleFinder`: drop the version, and join the words with dots.
fn name_from_file(stem: &str) -> String {
    static VERSION: Lazy<Regex> = Lazy::new(|| Regex::new(r"-\d+(\..*)?$").expect("a valid constant"));
    VERSION.replace(stem, "").split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).join(".")
}

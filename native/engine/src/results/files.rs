//! Finds reports on disk and turns their bytes into text.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use once_cell::sync::Lazy;
use regex::bytes::Regex;
use walkdir::{DirEntry, WalkDir};

use super::{ClassReport, Declared, retries, xml};
use crate::request::{Execution, Request};
use crate::secrets::Masker;

const SIZE_LIMIT_MIB: u64 = 512;

static DECLARED_ENCODING: Lazy<Regex> =
    Lazy::new(|| Regex::new(r#"^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)"#).expect("a valid pattern"));

/// The reports under a folder.
#[derive(Debug, Default)]
pub struct Reports {
    /// In the order of their paths.
    pub classes: Vec<ClassReport>,
    /// Names each file that was passed over, with the reason.
    pub warnings: Vec<String>,
}

impl Reports {
    /// Reads every `TEST-*.xml` under `root`, or `root` itself if it is a file.
    pub fn read(root: &Path, masker: &Masker, declared: &Declared) -> Self {
        let mut reports = Self::default();
        for path in Self::paths(root) {
            reports.add(&path, masker, declared);
        }
        reports
    }

    pub fn paths(root: &Path) -> impl Iterator<Item = std::path::PathBuf> {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        walk.filter_entry(|entry| !is_second_copy(entry)).flatten().filter(is_report).map(DirEntry::into_path)
    }

    pub fn add(&mut self, path: &Path, masker: &Masker, declared: &Declared) {
        match read_report(path, masker, declared) {
            Ok(report) => self.classes.push(report),
            Err(error) => self.warnings.push(format!("Passed over {}: {error:#}", path.display())),
        }
    }
}

/// Reads a report, a log or a list. A byte order mark wins over an XML declaration, and UTF-8 is the default.
pub fn read_text(path: &Path) -> Result<String> {
    let size = fs::metadata(path)?.len();
    ensure!(size <= SIZE_LIMIT_MIB << 20, "its {} MiB are over the limit of {SIZE_LIMIT_MIB} MiB", size >> 20);
    Ok(decode(&fs::read(path)?))
}

/// Reports from before this time describe other code. Many builds compile everything again on every run, so it is
/// enough for a report to be newer than the sources.
pub fn last_changed(request: &Request, execution: &Execution) -> Option<SystemTime> {
    last_compiled(execution).into_iter().chain(last_edited(request)).min()
}

fn last_compiled(execution: &Execution) -> Option<SystemTime> {
    let folders = execution.classpath.iter().chain(&execution.test_classes).filter(|entry| entry.is_dir());
    let files = folders.flat_map(WalkDir::new).flatten();
    let classes = files.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "class"));
    classes.filter_map(|entry| entry.metadata().ok()?.modified().ok()).max()
}

/// When a source or build file of the module was last saved. Generated sources do not count.
fn last_edited(request: &Request) -> Option<SystemTime> {
    let roots = request.compiler.test_source_roots.iter().chain(&request.compiler.main_source_roots);
    let mut roots = roots.filter(|root| root.is_dir() && !root.starts_with(&request.module.build_dir)).peekable();
    roots.peek()?;
    let files = roots.chain(&request.module.build_files).flat_map(WalkDir::new).flatten();
    files.filter_map(|entry| entry.metadata().ok()?.modified().ok()).max()
}

fn decode(bytes: &[u8]) -> String {
    let declared = DECLARED_ENCODING.captures(bytes).and_then(|found| Encoding::for_label(&found[1]));
    declared.map_or(UTF_8, Encoding::output_encoding).decode(bytes).0.into_owned()
}

fn read_report(path: &Path, masker: &Masker, declared: &Declared) -> Result<ClassReport> {
    let mut report = xml::parse(&read_text(path)?, masker)?;
    declared.name_classes(&mut report);
    report.cases = retries::join(report.cases, |case| declared.methods_called(&case.class, &case.name));
    let modified = fs::metadata(path).and_then(|file| file.modified()).context("its time cannot be read")?;
    Ok(ClassReport { path: path.to_owned(), modified: Some(modified), ..report })
}

fn is_report(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.file_type().is_file() && (entry.depth() == 0 || name.starts_with("TEST-") && name.ends_with(".xml"))
}

/// TestNG writes every result once more, in a folder of its own.
fn is_second_copy(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name() == "junitreports"
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{case, suite_xml};
    use super::*;

    #[test]
    fn encodings_and_line_ends_make_no_difference() {
        let clean = suite_xml(&[case("shop.CaféTest", "crème", "<failure message=\"trop sucré\">a\nb</failure>")]);
        let latin = clean.replace("UTF-8", "ISO-8859-1");
        let utf16 = clean.replace("UTF-8", "UTF-16");
        let variants: [Vec<u8>; 5] = [
            [b"\xEF\xBB\xBF", clean.as_bytes()].concat(),
            clean.replace('\n', "\r\n").into(),
            format!("\n  {clean}\n\n").into(),
            encoding_rs::WINDOWS_1252.encode(&latin).0.into(),
            std::iter::once(0xFEFF).chain(utf16.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        ];
        let expected = xml::parse(&clean, &Masker::default()).unwrap();
        assert_eq!(expected.cases[0].id(), "shop.CaféTest#crème");
        for bytes in variants {
            assert_eq!(xml::parse(&decode(&bytes), &Masker::default()).unwrap(), expected);
        }
    }

    #[test]
    fn bad_files_are_named_and_the_rest_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let good = suite_xml(&[case("shop.CartTest", "total", "")]);
        fs::create_dir_all(folder.path().join("deep er/junitreports")).unwrap();
        for (name, text) in [
            ("deep er/TEST-good.xml", &good[..]),
            ("deep er/junitreports/TEST-good.xml", &good),
            ("failsafe-summary.xml", "<failsafe-summary/>"),
            ("TEST-cut.xml", &good[..good.len() - 20]),
            ("TEST-empty.xml", ""),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        fs::File::create(folder.path().join("TEST-huge.xml")).unwrap().set_len(600 << 20).unwrap();

        let reports = Reports::read(folder.path(), &Masker::default(), &Declared::default());

        assert_eq!(reports.classes.len(), 1);
        let [cut, empty, huge] = &reports.warnings[..] else { panic!("{:?}", reports.warnings) };
        assert!(cut.contains("TEST-cut.xml: it is cut short or is not XML"), "{cut}");
        assert!(empty.ends_with("TEST-empty.xml: it is empty"), "{empty}");
        assert!(huge.ends_with("TEST-huge.xml: its 600 MiB are over the limit of 512 MiB"), "{huge}");
    }
}

//! Hand-assembled class files and jars for this module's tests, which need no JDK.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub const PUBLIC: u16 = 0x0001;
pub const ABSTRACT: u16 = 0x0401;

pub fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

pub fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

pub fn write_jar(path: &Path, entries: &[(&str, &[u8])]) {
    let mut jar = ZipWriter::new(File::create(path).unwrap());
    for (name, bytes) in entries {
        jar.start_file(*name, SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
}

/// A class without members.
pub fn class(name: &str, superclass: &str, flags: u16) -> Vec<u8> {
    let mut pool = Pool::default();
    let body = [flags, pool.named(CLASS, name), pool.named(CLASS, superclass), 0, 0, 0, 0];
    pool.finish(&body)
}

/// A `module-info.class`. A name that starts with `static ` is required at compile time only.
pub fn descriptor(name: &str, requires: &[&str]) -> Vec<u8> {
    let mut pool = Pool::default();
    let mut module = vec![pool.named(MODULE, name), 0, 0, requires.len() as u16];
    for required in requires {
        let flags = if required.starts_with("static ") { 0x0040 } else { 0 };
        module.extend([pool.named(MODULE, required.trim_start_matches("static ")), flags, 0]);
    }
    module.extend([0; 4]);
    let mut body = vec![0x8000, pool.named(CLASS, "module-info"), 0, 0, 0, 0, 1];
    body.extend([pool.text("Module"), 0, 2 * module.len() as u16]);
    body.extend(module);
    pool.finish(&body)
}

const CLASS: u8 = 7;
const MODULE: u8 = 19;

#[derive(Default)]
struct Pool(Vec<Vec<u8>>);

impl Pool {
    fn add(&mut self, tag: u8, number: u16, rest: &[u8]) -> u16 {
        self.0.push([&[tag], &number.to_be_bytes()[..], rest].concat());
        self.0.len() as u16
    }

    fn text(&mut self, text: &str) -> u16 {
        self.add(1, text.len() as u16, text.as_bytes())
    }

    fn named(&mut self, tag: u8, name: &str) -> u16 {
        let text = self.text(name);
        self.add(tag, text, &[])
    }

    fn finish(self, body: &[u16]) -> Vec<u8> {
        let bytes = |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
        [bytes(&[0xCAFE, 0xBABE, 0, 53, self.0.len() as u16 + 1]), self.0.concat(), bytes(body)].concat()
    }
}

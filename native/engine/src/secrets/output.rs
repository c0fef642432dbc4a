//! How output files are written: whole, and without secrets.

use std::path::Path;

use anyhow::Result;

use super::Masker;
use crate::whole_file;

impl Masker {
    pub fn write_file(&self, path: &Path, text: &str) -> Result<()> {
        whole_file::write(path, self.own(text).as_bytes())
    }

    pub fn write_json(&self, path: &Path, json: &str) -> Result<()> {
        whole_file::write(path, self.json(json)?.as_bytes())
    }
}

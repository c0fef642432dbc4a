//! Reads `report.json` as a user's script would, without the engine's types.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub struct Report {
    pub json: Value,
    /// The output folder that holds it.
    pub folder: PathBuf,
}

pub struct Cause<'a> {
    pub json: &'a Value,
    folder: &'a Path,
}

impl Report {
    #[track_caller]
    pub fn read(folder: PathBuf) -> Self {
        let file = folder.join("report.json");
        let text = fs::read_to_string(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        Self { json: serde_json::from_str(&text).expect("the report is JSON"), folder }
    }

    /// How many tests were searched.
    pub fn test_count(&self) -> u64 {
        self.json["stats"]["tests"].as_u64().expect("stats.tests is a number")
    }

    /// The id and verdict of every finding, sorted.
    pub fn verdicts(&self) -> Vec<(&str, &str)> {
        let mut verdicts: Vec<_> = items(&self.json["tests"]).map(|t| (text(&t["id"]), text(&t["verdict"]))).collect();
        verdicts.sort_unstable();
        verdicts
    }

    /// None for a test that is no finding.
    pub fn verdict(&self, id: &str) -> Option<&str> {
        self.verdicts().into_iter().find(|(found, _)| *found == id).map(|(_, verdict)| verdict)
    }

    #[track_caller]
    pub fn finding(&self, id: &str) -> &Value {
        let found = items(&self.json["tests"]).find(|test| test["id"] == id);
        found.unwrap_or_else(|| panic!("{id} is not among {:?}", self.verdicts()))
    }

    pub fn causes(&self) -> Vec<Cause<'_>> {
        items(&self.json["causes"]).map(|json| Cause { json, folder: &self.folder }).collect()
    }

    /// The first cause of a finding.
    #[track_caller]
    pub fn cause_of(&self, id: &str) -> Cause<'_> {
        let wanted = &self.finding(id)["causes"][0];
        let found = self.causes().into_iter().find(|cause| cause.json["id"] == *wanted);
        found.unwrap_or_else(|| panic!("{id} has no cause"))
    }

    pub fn warnings(&self) -> Vec<&str> {
        sorted(&self.json["warnings"])
    }
}

impl<'a> Cause<'a> {
    /// Sorted, as are `needs` and `state`.
    pub fn culprits(&self) -> Vec<&'a str> {
        sorted(&self.json["culprits"])
    }

    pub fn needs(&self) -> Vec<&'a str> {
        sorted(&self.json["needs"])
    }

    pub fn state(&self) -> Vec<&'a str> {
        sorted(&self.json["state"])
    }

    /// `verified`, `suggested` or `none`; absent before `repair`.
    pub fn repair_status(&self) -> Option<&'a str> {
        self.json["repair"]["status"].as_str()
    }

    #[track_caller]
    pub fn patch_file(&self) -> PathBuf {
        let repair = &self.json["repair"];
        self.folder.join(repair["patch"].as_str().unwrap_or_else(|| panic!("no patch: {repair}")))
    }

    /// The text of the patch.
    #[track_caller]
    pub fn patch(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.patch_file()).expect("the patch exists")).into_owned()
    }

    /// The lines that the patch adds, trimmed, without the blank ones.
    #[track_caller]
    pub fn added_lines(&self) -> Vec<String> {
        let patch = self.patch();
        let added = patch.lines().filter(|line| !line.starts_with("+++ ")).filter_map(|line| line.strip_prefix('+'));
        added.map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect()
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().expect("an array").iter()
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

fn sorted(array: &Value) -> Vec<&str> {
    let mut texts: Vec<_> = items(array).map(text).collect();
    texts.sort_unstable();
    texts
}

//! The causes planted in a generated suite, and how a report measures up to them.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::output::Report;

pub const FILE: &str = "answers.json";

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub state: String,
    pub culprit: String,
    pub verdict: String,
    pub tests: Vec<String>,
}

/// Nothing, unless the project is a generated one.
pub fn load(project: &Path) -> Result<Option<Vec<Answer>>> {
    let file = project.join(FILE);
    let Ok(bytes) = std::fs::read(&file) else { return Ok(None) };
    serde_json::from_slice(&bytes).with_context(|| format!("{} is not a list of planted causes", file.display()))
}

/// Everything that the report misses or makes up.
pub fn mistakes(answers: &[Answer], report: &Report) -> Vec<String> {
    let mut mistakes = Vec::new();
    for answer in answers {
        let Some(cause) = report.causes.iter().find(|cause| cause.culprits.contains(&answer.culprit)) else {
            mistakes.push(format!("missed the culprit {}", answer.culprit));
            continue;
        };
        if !cause.state.contains(&answer.state) {
            mistakes.push(format!("did not name the state {}", answer.state));
        }
        let found = report.tests.iter().filter(|it| it.verdict == answer.verdict && it.causes.contains(&cause.id));
        let missed = answer.tests.iter().filter(|test| !found.clone().any(|finding| finding.id == **test));
        mistakes.extend(missed.map(|test| format!("missed the {} {test}", answer.verdict)));
    }
    let culprits = report.causes.iter().flat_map(|cause| &cause.culprits);
    let innocent = culprits.filter(|test| answers.iter().all(|answer| answer.culprit != **test));
    let findings = report.tests.iter().map(|finding| &finding.id);
    let sound = findings.filter(|test| answers.iter().all(|answer| !answer.tests.contains(test)));
    mistakes.extend(innocent.chain(sound).map(|test| format!("accused {test}")));
    mistakes
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn mistakes_of(culprit: &str, state: &str, victim: &str) -> Vec<String> {
        let planted =
            Answer { state: "S.f".into(), culprit: "A#a".into(), verdict: "victim".into(), tests: vec!["B#b".into()] };
        let report = json!({
            "stats": {},
            "causes": [{"id": "c1", "culprits": [culprit], "state": [state]}],
            "tests": [{"id": victim, "verdict": "victim", "causes": ["c1"]}],
        });
        mistakes(&[planted], &serde_json::from_value(report).unwrap())
    }

    #[test]
    fn each_way_of_being_wrong_is_named() {
        assert!(mistakes_of("A#a", "S.f", "B#b").is_empty());
        assert_eq!(mistakes_of("X#x", "S.f", "B#b"), ["missed the culprit A#a", "accused X#x"]);
        assert_eq!(mistakes_of("A#a", "S.g", "B#b"), ["did not name the state S.f"]);
        assert_eq!(mistakes_of("A#a", "S.f", "X#x"), ["missed the victim B#b", "accused X#x"]);
    }
}

//! The report as SARIF 2.1.0, which code hosts show on the culprit's line.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Judgement, Problem};
use crate::console::{count, short};
use crate::report::Finding;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

type PlaceOf<'a> = &'a dyn Fn(&Finding) -> Option<(String, u32)>;

/// Hosts refuse a result without a place, so `anchor`, a file of the module, stands in for a test without a source.
pub fn render(judgement: &Judgement, place_of: PlaceOf, anchor: &str) -> Value {
    let undone = judgement.report.coverage.undone.iter();
    let notices = undone.map(|undone| json!({ "level": "error", "message": message(&undone.what) })).collect_vec();
    let new = judgement.new.iter().map(|problem| (problem, false));
    let problems = new.chain(judgement.known.iter().map(|problem| (problem, true))).collect_vec();
    let rules = problems.iter().map(|(problem, _)| &problem.kind).unique().map(
        |kind| json!({ "id": format!("flaky/{kind}"), "shortDescription": { "text": format!("Flaky test: {kind}") } }),
    );
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "flaky", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect_vec() } },
            "automationDetails": { "id": format!("flaky/{}/", judgement.report.module) },
            "invocations": [{ "executionSuccessful": judgement.report.complete, "toolExecutionNotifications": notices }],
            "results": problems.iter().map(|(problem, known)| result(problem, *known, place_of, anchor)).collect_vec(),
        }],
    })
}

fn result(problem: &Problem, known: bool, place_of: PlaceOf, anchor: &str) -> Value {
    let sites = problem.cause.map_or(&[][..], |cause| &cause.sites);
    let main = problem.site();
    let related = sites.iter().filter(|site| Some(*site) != main).enumerate().map(|(id, site)| {
        json!({ "id": id, "physicalLocation": place(&site.file, site.line), "message": message(&site.role) })
    });
    let examples = problem.findings.iter().take(3).map(|finding| short(&finding.id)).join(", ");
    let text = match problem.cause {
        Some(_) => format!(
            "{}. It makes {} flaky, such as {examples}.",
            problem.summary,
            count(problem.findings.len(), "test")
        ),
        None => format!("{}.", problem.summary),
    };
    let text = [text].into_iter().chain(problem.account()).join("\n");
    let at =
        main.map(|site| (site.file.clone(), site.line)).or_else(|| problem.findings.iter().find_map(|it| place_of(it)));
    let location = at.map_or_else(|| place(anchor, 1), |(file, line)| place(&file, line));
    json!({
        "ruleId": format!("flaky/{}", problem.kind),
        "level": if known { "note" } else { "error" },
        "baselineState": if known { "unchanged" } else { "new" },
        "message": message(&text),
        "locations": [{ "physicalLocation": location }],
        "relatedLocations": related.collect_vec(),
        "partialFingerprints": { "flakyCause/v1": problem.key },
    })
}

fn place(file: &str, line: u32) -> Value {
    let uri = utf8_percent_encode(&file.replace('\\', "/"), NOT_IN_A_PATH).to_string();
    json!({ "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" }, "region": { "startLine": line.max(1) } })
}

/// In a message, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let escaped = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": escaped.replace('{', "{{").replace('}', "}}") })
}

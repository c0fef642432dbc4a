//! Secrets of the pom, the command line, a file, a URL and a field, in names, messages, output and state.

use std::fs;
use std::sync::LazyLock;

use flaky_it::{Output, Project};
use walkdir::WalkDir;

const TOKEN: &str = "-Dfeed.token=ivory-moth-40";
/// Of each secret, a part that no encoding changes.
const OF_THE_BUILD: [&str; 4] = ["amber-lynx", "olive-crane", "ivory-moth", "finch"];
const OF_A_FIELD: &str = "slate-wren";
const OF_A_FILE_ELSEWHERE: &str = "umber-vole";
const VICTIM: &str = "vault.BalanceTest#startsSignedOut[***]";

struct Searched {
    project: Project,
    output: Output,
}

static SEARCHED: LazyLock<Searched> = LazyLock::new(|| {
    let project = Project::copy("secrets").in_git();
    project.write("../home/vault.properties", format!("pin=+{OF_A_FILE_ELSEWHERE}-7"));
    let args = [TOKEN, "-Dregion=north", "-Dflaky.seed=1", "-Dflaky.kinds=order"];
    let output = project.flaky("detect repair", &args).succeeded();
    Searched { project, output }
});

fn assert_none_under(project: &Project, folder: &str, secrets: &[&str]) {
    let files = WalkDir::new(project.path(folder)).into_iter().map(Result::unwrap).filter(|it| it.path().is_file());
    let mut read = 0;
    for file in files {
        let text = String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned();
        secrets.iter().for_each(|secret| assert!(!text.contains(secret), "{secret} in {}", file.path().display()));
        read += 1;
    }
    assert!(read > 0, "{folder} is empty");
}

#[test]
fn none_reaches_the_console_or_any_file() {
    let secrets = [&OF_THE_BUILD[..], &[OF_A_FIELD, OF_A_FILE_ELSEWHERE]].concat();
    secrets.iter().for_each(|secret| _ = SEARCHED.output.never_says(secret));
    assert_none_under(&SEARCHED.project, "target/flaky", &secrets);
}

#[test]
fn the_rest_of_the_report_stays_readable() {
    let report = SEARCHED.project.report();
    assert_eq!(report.verdicts(), [(VICTIM, "victim"), (&format!("{VICTIM}[2]"), "victim")]);
    assert_eq!(report.finding(VICTIM)["failure"]["message"], "*** *** *** *** open entries vault.Ledger***");
    let details = report.json["causes"][0]["state_details"].as_array().unwrap();
    let after =
        |field: &str| &details.iter().find(|it| it["name"] == format!("vault.Ledger.{field}")).unwrap()["after"];
    assert_eq!([after("lastSeen"), after("filterToken")], ["\"***\"", "\"open entries\""]);
}

#[test]
fn the_patch_applies() {
    let report = SEARCHED.project.report();
    let patch = report.cause_of(VICTIM).patch_file();
    SEARCHED.project.git(&["apply", "--check", patch.to_str().unwrap()]).succeeded();
}

#[test]
fn a_masked_id_replays_and_the_builds_own_reports_give_nothing_away() {
    let project = Project::copy("secrets");
    project.write("target/flaky/report.json", SEARCHED.project.read("target/flaky/report.json"));
    let command = SEARCHED.output.command(":replay");
    assert!(command.contains(" -Dregion=north ") && !command.contains("feed.token"), "{command}");
    SEARCHED.output.says("Add it when you paste: -Dfeed.token");
    project.paste(command).failed().says("Reproduced: BalanceTest#startsSignedOut[***]").never_says("amber-lynx");

    // Only the reports' own properties tell of the token.
    project.maven(&["test", TOKEN]).failed();
    let output = project.flaky("history explain", &[]).succeeded();
    output.says("Recorded 1 build").says("AuditTest#signsIn").never_says("Left out");
    OF_THE_BUILD.iter().for_each(|secret| _ = output.never_says(secret));
    assert_none_under(&project, "target/flaky", &OF_THE_BUILD);
    assert_none_under(&project, ".flaky", &OF_THE_BUILD);
}

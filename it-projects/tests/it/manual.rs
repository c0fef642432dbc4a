//! Every flaky command that the README and `docs/` show, pasted into a shell on the demo sample.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;

use flaky_it::{Daemon, Project, repository};
use regex::Regex;
use walkdir::WalkDir;

/// What a reader would fill in.
const PLACEHOLDERS: [(&str, &str); 7] = [
    ("${{ matrix.shard }}", "1"),
    ("$shard", "1"),
    ("=/shards", "=shards"),
    ("=DIR", "=surefire-reports"),
    ("=FILE", "=build.log"),
    ("=trace.txt", "=build.log"),
    ("=OutboxTest#sends", "=CartTest#total"),
];

/// A command runs from the tool's name to the end of its line, its code span or its table cell.
fn commands_in(text: &str) -> Vec<String> {
    let command = Regex::new(r"\b(?:mvn|gradle) [^`|;\n]*").unwrap();
    let uses_flaky = Regex::new(r"[ :]flaky(:[a-z]|[A-Z]|-maven-plugin:)").unwrap();
    let joined = Regex::new(r"\s*\\\r?\n\s*").unwrap().replace_all(text, " ");
    let found = command.find_iter(&joined).map(|found| found.as_str().split(" #").next().unwrap().trim());
    found.filter(|command| uses_flaky.is_match(command)).map(Into::into).collect()
}

/// Each distinct command, ready to paste, with a file that shows it.
fn commands_of_the_manual() -> BTreeMap<String, String> {
    let files = ["README.md", "docs"].into_iter().flat_map(|top| WalkDir::new(repository().join(top)));
    let pages =
        files.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut commands = BTreeMap::new();
    for page in pages {
        for command in commands_in(&fs::read_to_string(&page).unwrap()) {
            let filled = PLACEHOLDERS.iter().fold(command, |command, (blank, value)| command.replace(blank, value));
            let clone = format!("'{}'", repository().display());
            // The sample's configuration has `--batch-mode`, so it makes no command a different one.
            let plain =
                filled.replace("/path/to/flaky", &clone).replace("path/to/flaky", &clone).replace(" --batch-mode", "");
            commands.insert(plain, page.display().to_string());
        }
    }
    commands
}

/// The sample with all that the manual takes for granted: the plugin in its pom, a red build's reports and log,
/// a list of known flaky tests, a shard's report, a commit, and a report to replay.
fn prepared(daemon: &Daemon) -> Project {
    let project = daemon.serve(Project::copy("shop"));
    let version = env!("CARGO_PKG_VERSION");
    let plugin =
        format!("<groupId>dev.flaky</groupId><artifactId>flaky-maven-plugin</artifactId><version>{version}</version>");
    project.edit("pom.xml", "<plugins>", &format!("<plugins><plugin>{plugin}</plugin>"));
    project.write(".mvn/maven.config", "--batch-mode");

    let red =
        project.maven(&["test", "-Dtest=RatesTest#usesFixedRates,CartTest", "-Dsurefire.runOrder=reversealphabetical"]);
    project.write("build.log", red.failed().text);
    project.paste("cp -Rp target/surefire-reports .").succeeded();
    project.flaky("detect", &["-Dflaky.shard=1/1"]).succeeded();
    project.write("shards/1/report.json", project.read("target/flaky/report.json"));
    project.flaky("check", &["-Dflaky.accept"]).succeeded();
    let project = project.in_git();
    project.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]).succeeded();
    project
}

#[test]
#[ignore = "takes minutes"]
fn every_command_in_the_manual_works() {
    let daemon = Daemon::new(None);
    let project = prepared(&daemon);
    let report = project.read("target/flaky/report.json");
    let commands = commands_of_the_manual();
    assert!(["mvn ", "gradle "].iter().all(|tool| commands.keys().any(|command| command.starts_with(tool))));

    let mut broken = Vec::new();
    for (command, page) in commands {
        let output = project.paste(&command);
        let replays = command.contains(":replay") || command.contains("flakyReplay");
        if !(if replays { output.text.contains("Reproduced") } else { output.success }) {
            broken.push(format!("{page}: {command}\n{output}"));
        }
        project.git(&["checkout", "--", "."]).succeeded();
        for build_dir in ["target", "build"] {
            project.write(format!("{build_dir}/flaky/report.json"), &report);
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn commands_are_found_in_blocks_spans_and_tables() {
    let text = "mvn test; mvn flaky:replay -Dflaky.tests=A#b   # why\n\
                | Gate | `gradle flakyCheck` | or `mvn verify`, unlike gradle in prose |\n\
                - run: mvn dev.flaky:flaky-maven-plugin:1:detect \\\n    -Dflaky.thorough\n";
    assert_eq!(
        commands_in(text),
        [
            "mvn flaky:replay -Dflaky.tests=A#b",
            "gradle flakyCheck",
            "mvn dev.flaky:flaky-maven-plugin:1:detect -Dflaky.thorough"
        ]
    );
}

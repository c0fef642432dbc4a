//! `scripts/bench`: times the goals beside a plain test build, and generates suites with planted causes.

mod answers;
mod clock;
mod output;
mod project;
mod rounds;
mod suite;
mod table;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Times flaky's goals beside a project's warm plain test build. Run scripts/install first.
///
/// Each round runs the plain build, deletes flaky's output folders, and runs the goals in the order given.
/// Where the project has an answers.json, each report is checked against it.
#[derive(Parser)]
#[command(name = "scripts/bench", bin_name = "scripts/bench")]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, disable_help_subcommand = true)]
struct Arguments {
    #[command(subcommand)]
    generate: Option<Generate>,
    #[command(flatten)]
    plan: rounds::Plan,
    /// A Maven or Gradle project
    #[arg(required = true)]
    dir: Option<PathBuf>,
    /// For every build, such as: -pl core -am -Dflaky.kinds=all
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    build_arguments: Vec<String>,
}

#[derive(Subcommand)]
enum Generate {
    /// Writes a Maven suite with five planted causes, and its answers.json
    Generate {
        /// A new or empty folder
        dir: PathBuf,
        #[arg(long, default_value_t = 1000)]
        tests: usize,
        /// Plant nothing
        #[arg(long)]
        clean: bool,
        /// Also write the reports of this many builds, for: history -Dflaky.reports=builds
        #[arg(long, default_value_t = 0)]
        builds: usize,
    },
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(Generate::Generate { dir, tests, clean, builds }) = arguments.generate {
        suite::generate(&dir, tests, if clean { &[] } else { &suite::PLANTS }, builds)?;
        println!("Wrote {tests} tests. Time them with: scripts/bench {}", dir.display());
        return Ok(());
    }
    let project = project::Project::open(&arguments.dir.unwrap_or_default(), arguments.build_arguments)?;
    rounds::run(&project, &arguments.plan)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_the_folder_goes_to_the_build() {
        let arguments = Arguments::parse_from("bench --seeds 3,4 shop -pl core -am -Dflaky.kinds=all".split(' '));
        assert_eq!(arguments.plan.seeds, [3, 4]);
        assert_eq!(arguments.build_arguments, ["-pl", "core", "-am", "-Dflaky.kinds=all"]);
    }

    #[test]
    fn the_commands_in_the_manual_are_understood() {
        let lines = include_str!("../../docs/figures.md").lines().filter(|line| line.starts_with("scripts/bench"));
        let parsed =
            lines.map(|line| Arguments::try_parse_from(line.split_whitespace().take_while(|word| *word != "#")));
        assert_eq!(parsed.map(|arguments| arguments.unwrap().generate.is_some()).collect::<Vec<_>>(), [false, true]);
    }
}

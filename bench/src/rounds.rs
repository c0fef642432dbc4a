//! Runs the plain build and the goals in turn, so that a drift in the machine's speed touches both alike.

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::project::Project;
use crate::table::{self, Row};
use crate::{answers, output};

#[derive(Args)]
pub struct Plan {
    /// Run in this order, with commas between them
    #[arg(long, value_delimiter = ',', default_value = "detect", value_parser = ["detect", "repair", "check"])]
    pub goals: Vec<String>,
    /// With commas between them
    #[arg(long, value_delimiter = ',', default_value = "1")]
    pub seeds: Vec<u64>,
    /// Rounds for each seed
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub repeats: u32,
}

pub fn run(project: &Project, plan: &Plan) -> Result<()> {
    let answers = answers::load(&project.dir)?;
    eprintln!("Warming up");
    project.time_plain()?;

    let (mut rows, mut jvms, mut mistakes) = (Vec::new(), Vec::new(), Vec::new());
    for seed in plan.seeds.iter().flat_map(|&seed| (0..plan.repeats).map(move |_| seed)) {
        eprintln!("Timing a round with seed {seed}");
        rows.push(Row { name: table::PLAIN, seed: None, time: project.time_plain()?, stats: None });
        // What an earlier run learnt would shorten this one.
        output::folders(&project.dir).iter().try_for_each(std::fs::remove_dir_all)?;
        for goal in &plan.goals {
            let time = project.time_goal(goal, seed)?;
            let folders = output::folders(&project.dir);
            let reports = output::reports(&folders)?;
            rows.push(Row { name: goal, seed: Some(seed), time, stats: Some(output::total(&reports)) });
            jvms.extend(output::jvms(&folders, goal));
            if let Some(answers) = &answers {
                let report = reports.first().with_context(|| format!("{goal} wrote no report"))?;
                let wrong = answers::mistakes(answers, report);
                mistakes.extend(wrong.iter().map(|mistake| format!("{goal} with seed {seed} {mistake}")));
            }
        }
    }

    print!("{}", table::times(&rows));
    println!("\n{}", table::probe_cost(&jvms));
    ensure!(mistakes.is_empty(), "The results differ from {}:\n{}", answers::FILE, mistakes.join("\n"));
    if let Some(answers) = answers {
        println!("Every round found the {} planted causes, and accused no other test.", answers.len());
    }
    Ok(())
}

//! `check`: the gate, which fails on flakiness that is not in the known list.

use anyhow::{Result, ensure};

use super::{Answer, detect, merge};
use crate::console::count;
use crate::gate::{self, Judgement, KnownList};
use crate::report;
use crate::session::Session;

pub fn run(session: &Session) -> Result<Answer> {
    let path = session.options.known_list(&session.request.module);
    let shown = session.shown(&path);
    ensure!(
        session.options.known.is_none() || session.options.accept || path.exists(),
        "There is no list at {shown}. Correct flaky.known, or add flaky.accept to create it."
    );
    let mut list = KnownList::load(&path)?;
    let report = match session.options.reports {
        Some(_) => merge::merged(session)?,
        None => Some(detect::search(session)?),
    };
    let module = &session.request.module;
    let Some(report) = report else {
        return Ok(Answer::No(format!(
            "No shard has a report on {}, which is not a pass. Run them again.",
            module.name
        )));
    };
    ensure!(
        report.inputs == report::inputs(&session.request)?,
        "The shards searched other code or settings than this build has. Run them on this commit, with this JDK."
    );
    let mut judgement = Judgement::of(&report, &list);
    if !session.request.modules.is_empty() && !path.starts_with(&module.base_dir) {
        // A list that modules share also holds the entries of the others.
        judgement.gone.clear();
    }

    if session.options.accept {
        let (added, dropped) = (judgement.new.len(), list.accept(&judgement));
        if added + dropped == 0 {
            session.console.info(format!("Nothing to change in {shown}."));
        } else {
            list.save(&session.masker, &path)?;
            gate::export(session, &report)?;
            session
                .console
                .info(format!("Added {} to {shown} and dropped {dropped}. Commit that file.", count(added, "cause")));
        }
    } else {
        if !judgement.known.is_empty() {
            session.console.info(format!("{} known already, from {shown}.", count(judgement.known.len(), "cause")));
        }
        for entry in &judgement.gone {
            let advice = match entry.is_by_chance() {
                true => "It fails by chance, so delete its line only if it is mended".to_owned(),
                false => format!("Delete its line, or run {}", accept_command(session)),
            };
            session
                .console
                .warn(format!("An entry of {shown} no longer reproduces: {} {}. {advice}", entry.key, entry.words));
        }
        if let Some(first) = judgement.new.first() {
            judgement.new.iter().for_each(|problem| session.console.info(format!("New: {}", problem.summary)));
            return Ok(Answer::No(format!(
                "{} of flaky tests not in {shown}, such as: {}. Mend the tests, or accept them with {}",
                count(judgement.new.len(), "cause"),
                first.summary,
                accept_command(session)
            )));
        }
    }
    if !report.complete {
        let (why, remedies) = (report.why_incomplete(), report.remedies());
        return Ok(Answer::No(format!("The search is incomplete, which is not a pass: {why}. {remedies}")));
    }
    if !session.options.accept {
        session.console.info("No new flaky tests.");
    }
    Ok(Answer::Done)
}

/// Repeats the search as it was asked for, since another one might find other things.
fn accept_command(session: &Session) -> String {
    let repeated = ["kinds", "seed", "thorough", "tests", "since", "shard", "reports", "known"];
    let given = session.request.options.iter().filter(|(name, _)| repeated.contains(&name.as_str()));
    let options: Vec<_> = given.map(|(name, value)| (name.as_str(), value.as_str())).chain([("accept", "")]).collect();
    session.command("check", &options)
}

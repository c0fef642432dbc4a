//! `repair`: one verified patch for each cause, applied only when asked.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::{Answer, detect, outputs};
use crate::console::{count, duration};
use crate::repair::Kinds;
use crate::repair::patch::{self, PatchRecord};
use crate::report::text::LISTED;
use crate::report::{RepairStatus, Report};
use crate::session::Session;
use crate::{detection, kinds};

const KINDS: Kinds = Kinds { cures: |kind| kinds::of(kind).cures(), look_again: detection::look_again };

pub fn run(session: &Session) -> Result<Answer> {
    if PatchRecord::was_interrupted(&session.out) {
        return finish_applying(session);
    }
    let mut report = detect::current_or_new(session)?;
    if report.causes.is_empty() {
        session.console.info("There is nothing to repair.");
        return Ok(Answer::Done);
    }
    let record = match earlier(session, &report)? {
        Some(record) => record,
        None => make_patches(session, &mut report)?,
    };
    show(session, &report);
    report.advice_on_parallel_mode().into_iter().for_each(|advice| session.console.info(format!("\n{advice}")));
    if has_status(&report, RepairStatus::Verified) > 0 {
        if session.options.apply {
            apply(session, &record)?;
        } else {
            let scope = session.options.scope();
            let options = scope.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let command = session.command("repair", &options.chain([("apply", "")]).collect_vec());
            session.console.info(format!("\nTo apply the verified patches: {command}"));
        }
    }
    Ok(Answer::Done)
}

/// The patches of an earlier run, so that those which were read are the ones applied.
fn earlier(session: &Session, report: &Report) -> Result<Option<PatchRecord>> {
    let is_whole = report.causes.iter().all(|cause| {
        let Some(repair) = &cause.repair else { return session.options.tests.is_some() };
        repair.reason.as_deref() != Some(crate::repair::OUT_OF_TIME)
            && repair.patch.as_ref().is_none_or(|patch| session.out.join(patch).is_file())
    });
    let Some(record) = PatchRecord::load(&session.out).filter(|_| is_whole) else { return Ok(None) };
    Ok((record.answers(session, report)? && (session.options.apply || record.fits(&session.request.module.base_dir)))
        .then_some(record))
}

fn make_patches(session: &Session, report: &mut Report) -> Result<PatchRecord> {
    session.console.info(format!("Repairing {}", count(report.causes.len(), "cause")));
    let patches = crate::repair::mend(session, report, &KINDS)?;
    let record = patch::write(session, report, &patches)?;
    report.rank();
    outputs::save(session, report)?;
    Ok(record)
}

fn show(session: &Session, report: &Report) {
    let mut repairs = report.causes.iter().filter_map(|cause| Some((cause, cause.repair.as_ref()?))).collect_vec();
    let (verified, causes) = (has_status(report, RepairStatus::Verified), count(repairs.len(), "cause"));
    let time = duration(session.meter.elapsed().as_secs_f64());
    if !repairs.is_empty() {
        session.console.info(format!("\n{verified} of {causes} repaired ({time})"));
    }
    if repairs.len() < report.causes.len() {
        let (others, all) = (count(report.causes.len() - repairs.len(), "cause"), session.command("repair", &[]));
        session.console.info(format!("flaky.tests leaves out {others}. To repair all: {all}"));
    }
    if repairs.len() > LISTED {
        // What needs a person's attention must not be among those left out.
        repairs.sort_by_key(|(_, repair)| repair.status == RepairStatus::Verified);
    }
    for (cause, repair) in repairs.iter().take(LISTED) {
        let status = match repair.status {
            RepairStatus::Verified => "verified",
            RepairStatus::Suggested => "suggested",
            RepairStatus::None => "no patch",
        };
        let patch = repair.patch.as_ref().map(|patch| session.shown(&session.out.join(patch)));
        let rows = [
            (status, repair.summary.as_ref().or(repair.reason.as_ref())),
            ("because", repair.summary.as_ref().and(repair.reason.as_ref())),
            ("patch", patch.as_ref()),
        ];
        let rows = rows.iter().filter_map(|(label, text)| Some(format!("\n    {label:<10}{}", (*text)?))).join("");
        session.console.info(format!("\n{:<3} {}{rows}", cause.id, cause.summary));
    }
    if repairs.len() > LISTED {
        let report = session.shown(&session.out.join(crate::pages::REPORT));
        session.console.info(format!("\nand {} in {report}", count(repairs.len() - LISTED, "more cause")));
    }
}

fn apply(session: &Session, record: &PatchRecord) -> Result<()> {
    session.console.info(match record.apply(session)?.as_slice() {
        [] => "\nThe verified patches are already applied.".to_owned(),
        files => format!(
            "\nApplied the verified patches to:\n    {}",
            files.iter().map(|file| session.shown(file)).join("\n    ")
        ),
    });
    Ok(())
}

/// The sources may hold half of the patches, so nothing new is built on them.
fn finish_applying(session: &Session) -> Result<Answer> {
    if !session.options.apply {
        bail!(
            "An earlier run was stopped while it applied its patches. To finish that: {}",
            session.command("repair", &[("apply", "")])
        );
    }
    let finished = PatchRecord::load(&session.out).map_or(Ok(()), |record| apply(session, &record));
    PatchRecord::forget_interruption(&session.out);
    finished.map(|()| Answer::Done)
}

fn has_status(report: &Report, status: RepairStatus) -> usize {
    report.causes.iter().filter(|cause| cause.repair.as_ref().is_some_and(|repair| repair.status == status)).count()
}

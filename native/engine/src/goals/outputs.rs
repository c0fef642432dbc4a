//! The files that hold a report, in each of its forms.

use anyhow::Result;

use crate::report::{Report, store};
use crate::session::Session;
use crate::{gate, pages};

pub fn save(session: &Session, report: &Report) -> Result<()> {
    let report = &session.masker.data(report)?;
    store::save(session, report)?;
    gate::export(session, report)?;
    let patch = |file: &str| {
        Some(session.masker.source(&String::from_utf8_lossy(&std::fs::read(session.out.join(file)).ok()?)))
    };
    let links = pages::Links { patch: &patch, command: &|goal, options| session.command(goal, options) };
    session.write(&session.out.join(pages::REPORT), &pages::report(report, &links)?)
}

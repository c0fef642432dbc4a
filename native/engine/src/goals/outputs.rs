//! The files that hold a report, in each of its forms.

use anyhow::Result;

use crate::report::{Report, store};
use crate::session::Session;
use crate::{gate, pages};

/// Masks `report` first, since each form escapes or shortens what it shows. Show it only after this.
pub fn save(session: &Session, report: &mut Report) -> Result<()> {
    *report = session.masker.data(report)?;
    store::save(&session.out, report)?;
    gate::export(session, report)?;
    let patch = |file: &str| session.patch_to_show(file);
    let links = pages::Links { patch: &patch, command: &|goal, options| session.command(goal, options) };
    session.masker.write_file(&session.out.join(pages::REPORT), &pages::report(report, &links)?)
}

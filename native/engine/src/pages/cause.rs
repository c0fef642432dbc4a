//! One cause as the report page shows it.

use itertools::Itertools;

use super::{Links, diff, race, words};
use crate::console;
use crate::report::{Cause, Finding, RepairStatus, Report, Verdict, text};

/// How many names fit in one box of the picture.
const NAMES_IN_A_BOX: usize = 3;

pub struct CauseView<'a> {
    pub cause: &'a Cause,
    pub picture: Vec<Node>,
    pub timelines: Vec<race::Timeline>,
    /// The finding whose failure stands for all of them.
    pub witness: Option<&'a Finding>,
    pub findings: Vec<&'a Finding>,
    pub patch: Vec<diff::Line>,
    pub patch_message: String,
    /// Each with what it does.
    pub commands: Vec<(&'static str, String)>,
}

/// A box of the picture.
pub struct Node {
    /// A class of the style sheet.
    pub class: &'static str,
    pub title: String,
    pub names: Vec<String>,
    pub note: String,
    /// What the arrow to the next box says.
    pub arrow: &'static str,
}

impl<'a> CauseView<'a> {
    pub fn new(report: &Report, cause: &'a Cause, findings: Vec<&'a Finding>, links: &Links) -> Self {
        let last_in_order = findings.iter().find(|finding| cause.failing_order.last() == Some(&finding.id));
        let witness = last_in_order.or(findings.first()).copied();
        let patch = cause.repair.as_ref().and_then(|repair| (links.patch)(repair.patch.as_ref()?));
        let (message, changes) = text::split_patch(patch.as_deref().unwrap_or_default());
        let mut commands = Vec::from_iter(witness.map(|finding| ("See it fail", links.replay(finding))));
        match cause.repair.as_ref().map(|repair| repair.status) {
            None => commands.push(("Write a patch", (links.command)("repair", &[]))),
            Some(RepairStatus::Verified) => {
                commands.push(("Apply the patches", (links.command)("repair", &[("apply", "")])));
            }
            Some(RepairStatus::Suggested | RepairStatus::None) => {}
        }
        Self {
            cause,
            picture: witness.map_or_else(Vec::new, |witness| picture(report, cause, witness, &findings)),
            timelines: cause.race.as_ref().map(race::timelines).unwrap_or_default(),
            witness,
            findings,
            patch: diff::lines(changes),
            patch_message: message.trim().into(),
            commands,
        }
    }

    /// What an entry of the failing order is there for.
    pub fn role(&self, test: &String) -> &'static str {
        if self.cause.culprits.contains(test) {
            "culprit"
        } else if self.cause.needs.contains(test) {
            "needed, not to blame"
        } else {
            ""
        }
    }
}

/// Who acts, on what state, and which tests suffer.
fn picture(report: &Report, cause: &Cause, witness: &Finding, findings: &[&Finding]) -> Vec<Node> {
    let (actor, acts, affects) = match witness.verdict {
        Verdict::Brittle => ("State-setter", "sets up", "is needed by"),
        _ => ("Culprit", "changes", "breaks"),
    };
    let mut nodes = Vec::new();
    if !cause.culprits.is_empty() {
        nodes.push(Node::new("culprit", actor, cause.culprits.iter().map(|id| console::short(id).into()), acts));
    } else if let Some(race) = &cause.race {
        let held = race.failing.iter().filter(|moment| moment.was_held);
        let held = held.map(|moment| format!("{} at {}", moment.thread, moment.place)).unique().collect_vec();
        nodes.push(Node::new("culprit", "A thread is late", held.into_iter(), affects));
    } else if let Some(changed) = report.orders.get(witness.failing_run).and_then(|run| run.perturbation.as_ref()) {
        // A hold's setting is written for `replay`, and not for people.
        let spell = |(name, value): (&String, &String)| {
            if name.starts_with("hold") { "a thread is held".into() } else { format!("{name} = {value}") }
        };
        let settings = changed.settings.iter().map(spell);
        let acts = if cause.state.is_empty() { affects } else { acts };
        nodes.push(Node::new("culprit", &format!("Varied: {}", changed.kind), settings, acts));
    }
    if !cause.state.is_empty() {
        nodes.push(Node::new("state", "State", cause.state.iter().cloned(), affects));
    } else if !cause.culprits.is_empty() {
        let unseen = Node::new("state unknown", "State", std::iter::empty(), affects);
        nodes.push(Node { note: "Not identified. It may be outside the JVM, as a database is.".into(), ..unseen });
    }
    let classes = findings.iter().map(|finding| words::class_of(&finding.id)).unique().count();
    let title = format!("{} in {}", console::count(findings.len(), "test"), console::count(classes, "class"));
    nodes.push(Node::new("victims", &title, findings.iter().map(|finding| console::short(&finding.id).into()), ""));
    nodes
}

impl Node {
    fn new(
        class: &'static str,
        title: &str,
        names: impl ExactSizeIterator<Item = String>,
        arrow: &'static str,
    ) -> Self {
        let note = match names.len().saturating_sub(NAMES_IN_A_BOX) {
            0 => String::new(),
            more => format!("and {} more", console::grouped(more)),
        };
        Self { class, title: title.into(), names: names.take(NAMES_IN_A_BOX).collect(), note, arrow }
    }
}

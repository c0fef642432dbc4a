//! Asks a runner which tests the build would run, and how they may be ordered.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use flaky_core::suite::{Arrangement, Group, GroupId, Lock, Suite, Unit, UnitId};

use super::flags;
use super::runner::{JvmOptions, Received, Runner};
use super::wire::{self, Message};
use crate::build::{self, TestFilter};
use crate::files::Guard;
use crate::request::Execution;
use crate::session::Session;

const SILENCE_LIMIT: Duration = Duration::from_secs(300);

/// The suite without what the build leaves out, and without `flaky.exclude`.
pub fn discover(session: &Session, execution: &Execution, files: &Guard) -> Result<Suite> {
    build::old_frameworks(execution).into_iter().for_each(|warning| session.console.warn(warning));
    let excluded = session.options.exclude.as_deref().map(TestFilter::parse).transpose().context("flaky.exclude")?;
    // Listing a class's tests may run its initialiser and its parameter sources.
    let mut candidates = build::candidates(execution)?;
    let all_classes = candidates.len();
    candidates.retain(|class| excluded.as_ref().is_none_or(|filter| !filter.takes_whole(class)));
    let found = describe(session, execution, files, &candidates)?;
    let mut selected = build::select(execution, &found)?;
    selected.unselected = found.units().len() - selected.units().len();
    if let Some(filter) = excluded {
        let matches = |id: &UnitId| {
            let unit = selected.unit(*id);
            filter.matches(&unit.id, &unit.class, &unit.method)
        };
        let all = selected.build_order();
        let kept = selected.without(&all, &all.iter().copied().filter(matches).collect());
        let kept: HashSet<String> = selected.ids(&kept).into_iter().collect();
        selected = selected.retain(|unit| kept.contains(&unit.id));
        selected.has_exclusions = kept.len() < all.len() || candidates.len() < all_classes;
    }
    selected.isolates_classes = execution.fork_every == 1;
    // TestNG's runner names its mode itself.
    let has = |framework: &str| execution.frameworks.iter().any(|name| name == framework);
    selected.parallel_modes.extend(execution.parallel_threads.clone().filter(|_| has("junit4")));
    selected.unsearchable_modes.extend(execution.parallel_threads.clone().filter(|_| has("platform")));
    Ok(selected)
}

fn describe(session: &Session, execution: &Execution, files: &Guard, candidates: &[String]) -> Result<Suite> {
    let mut tree = Tree::default();
    if candidates.is_empty()
        && !execution.framework_settings.iter().any(|(key, _)| key == "suiteFile" || key == "definitions")
    {
        return Ok(tree.into_suite());
    }
    let options = JvmOptions { jvm_args: flags::quick_start(execution), fork: 1, ..JvmOptions::default() };
    let started = Instant::now();
    let mut runner = Runner::start(session, execution, files, &options)?;
    let names: String = candidates.iter().map(|class| wire::line(&["candidate", class])).collect();
    runner.send(&(names + &wire::line(&["discover"])));
    let trouble = loop {
        match runner.listen(SILENCE_LIMIT)? {
            Received::Message(message) if message.name() == "done" => {
                session.meter.count_jvm("discover", 0, started.elapsed());
                return Ok(tree.into_suite());
            }
            Received::Message(message) => tree.add(&message).with_context(|| format!("The runner sent {message:?}"))?,
            Received::Silence => break format!("hung\n{}", runner.thread_dump()?),
            Received::Gone => break format!("ended ({})", runner.await_exit()),
        }
    };
    tracing::error!("discovery {trouble}\n{}", session.masker.printed(&runner.end()));
    bail!(
        "The JVM {} while listing the tests, probably in a static initialiser or a parameter source. See {}",
        trouble.lines().next().unwrap_or_default(),
        session.logs().display()
    )
}

/// A parameter set may have any name, and an id must survive being printed and pasted. So a line feed becomes `\n`.
fn on_one_line(id: &str) -> String {
    id.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

#[derive(Default)]
struct Tree {
    groups: Vec<Group>,
    units: Vec<Unit>,
    /// Each with whether it can be searched.
    parallel_modes: BTreeSet<(String, bool)>,
}

impl Tree {
    fn add(&mut self, message: &Message) -> Option<()> {
        let text = |index| message.field(index).to_owned();
        match message.name() {
            "group" => self.groups.push(Group {
                parent: message.value(1).map(GroupId),
                arrangement: match message.field(2) {
                    "free" => Arrangement::Free,
                    "fixed" => Arrangement::Fixed,
                    "declared" => Arrangement::Declared,
                    "whole" => Arrangement::Whole,
                    _ => return None,
                },
                tier: message.value(3)?,
                class: Some(text(4)).filter(|class| !class.is_empty()),
            }),
            "unit" => self.units.push(Unit {
                group: message.value(1)?,
                tier: message.value(2)?,
                id: on_one_line(message.field(3)),
                class: text(4),
                method: text(5),
                locator: text(6),
                ..Unit::default()
            }),
            "needs" => self.units.get_mut(message.value::<usize>(1)?)?.needs.push(UnitId(message.value(2)?)),
            "parallel" => _ = self.parallel_modes.insert((text(1), message.value(2)?)),
            "overlaps" => {
                let lock =
                    |at| Some(Lock { key: text(at), is_exclusive: message.value(at + 1)?, holder: text(at + 2) });
                let locks = (2..).step_by(3).map_while(lock).collect();
                self.units.get_mut(message.value::<usize>(1)?)?.locks = Some(locks);
            }
            _ => {}
        }
        Some(())
    }

    fn into_suite(self) -> Suite {
        let mut suite =
            Suite::new(if self.groups.is_empty() { vec![Group::default()] } else { self.groups }, self.units);
        for (setting, can_be_searched) in self.parallel_modes {
            if can_be_searched { &mut suite.parallel_modes } else { &mut suite.unsearchable_modes }.push(setting);
        }
        suite
    }
}

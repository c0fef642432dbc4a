//! The repairs for a test that fails with another answer. All are in test code.

mod constant_time;
mod draws;
mod ports;
mod readings;
mod references;
mod scene;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use flaky_core::run::{Answer, Occasion, Ticks};
use flaky_core::search::answers_for_a_patch;
use flaky_java::bytecode::{Index, Member};
use itertools::Itertools;

use self::scene::{Remedy, Scene};
use super::role;
use crate::console::short;
use crate::kinds::edits::syntax::declares;
use crate::kinds::edits::{self, Edit};
use crate::repair::{Candidate, Case};
use crate::report::Finding;

const COMPARISONS: [&str; 8] = ["isBefore", "isAfter", "isEqual", "before", "after", "equals", "compareTo", "hashCode"];
const CALENDARS: [&str; 5] = [".time.", "Date", "Time", "Calendar", "java.text."];

/// Where another zone has shown that a test depends on the hour, it is cured as for any time of day.
fn answer(case: &Case) -> Option<Answer> {
    let first = case.findings().next()?;
    let at_some_hour = || Answer::Date { local: 0, occasion: Occasion::TimeOfDay, zone: String::new() };
    let by_zone = || case.report.orders[first.failing_run].shifts_the_clock().then(at_some_hour);
    case.report.answer_to(first, &case.suite).or_else(by_zone)
}

pub fn is_about(case: &Case) -> bool {
    answer(case).is_some()
}

pub fn answers(case: &Case) -> Vec<Answer> {
    let (rate, now) = (case.findings().find_map(|finding| finding.rate), crate::clock::millis());
    answer(case).map(|failing| answers_for_a_patch(&failing, rate, now, case.report.seed)).unwrap_or_default()
}

pub fn candidates(case: &Case) -> Vec<Candidate> {
    let answer = answer(case).filter(|_| !case.findings().any(|it| throws_in_main_code(case, it)));
    answer.map(|answer| against(case, &answer)).unwrap_or_default()
}

/// For tests that fail with such an answer at the sites of the cause.
pub fn against(case: &Case, answer: &Answer) -> Vec<Candidate> {
    let classes = case.cause.sites.iter().map(|site| &site.class).filter(|class| case.sources.is_test(class));
    let own = case.victims().into_iter().map(|test| test.class);
    let files = classes.cloned().chain(own).filter_map(|class| case.sources.path(&class).ok()).unique();
    let mut all = Vec::new();
    for source in files.filter_map(|path| case.sources.at(&path).ok()) {
        let sites = case.cause.sites.iter().filter(|site| declares(&source, &site.class));
        let failed_at = |it: &Finding| it.failure.frames().into_iter().find(|frame| declares(&source, &frame.class));
        let scene = Scene {
            source: &source,
            sites: sites.map(|site| (site.role.as_str(), site.line)).collect(),
            failed_lines: case.findings().filter_map(failed_at).map(|frame| frame.line).unique().collect(),
            drawn: &case.cause.drawn,
            main_code: main_code(case),
            take_a_clock: take_a_clock(case),
        };
        let as_edits = |it: Remedy| {
            ((it.rank, it.summary, it.doubt), it.changes.into_iter().map(|it| Edit::new(&source, it)).collect_vec())
        };
        all.extend(remedies(&scene, answer).into_iter().filter(|it| !it.changes.is_empty()).map(as_edits));
    }
    let may_hide_a_bug = matches!(answer, Answer::Date { .. }).then(|| reckons_with_dates(case)).flatten();
    let by_remedy = all.into_iter().into_group_map().into_iter().sorted_by_key(|(remedy, _)| *remedy);
    let candidates = by_remedy.filter_map(|((_, summary, doubt), edits)| {
        let candidate = edits::candidate(case.sources, summary, edits.concat())?;
        let hides =
            may_hide_a_bug.iter().map(|method| format!("{method} may be wrong at such times, which it would hide"));
        Some(hides.chain(doubt.map(String::from)).take(1).fold(candidate, Candidate::suggested))
    });
    candidates.collect()
}

fn remedies<'s>(scene: &Scene<'s>, answer: &Answer) -> Vec<Remedy<'s>> {
    match answer {
        Answer::Date { occasion: Occasion::Expiry, .. } => Vec::new(),
        Answer::Date { .. } => constant_time::remedies(scene),
        Answer::Still { ticks: Ticks::After(_), .. } => readings::remedies(scene),
        Answer::Draws(_) => draws::remedies(scene),
        Answer::Collect => references::remedies(scene),
        Answer::Taken(_) => ports::remedies(scene),
        _ => Vec::new(),
    }
}

pub fn diagnosis(case: &Case) -> String {
    let in_main =
        case.cause.sites.first().is_some_and(|site| site.role == role::DRAWS && !case.sources.is_test(&site.class));
    let advice = match answer(case) {
        Some(Answer::Date { occasion: Occasion::Expiry, .. }) => {
            "Count its dates from today, or give the code a fixed Clock."
        }
        _ if case.findings().any(|it| throws_in_main_code(case, it)) => "A change of the test would only hide it.",
        Some(Answer::Date { .. }) => {
            "No zone cures that. If the code is right at that time, start from a constant one or give it a fixed Clock."
        }
        Some(Answer::Still { ticks: Ticks::After(_), .. }) => {
            "Read the clock once, give the code a fixed Clock, or accept any time from before the call to after it."
        }
        Some(Answer::Still { .. }) => {
            "Do not take two times to differ: add a counter, or use a Clock that the test moves."
        }
        Some(Answer::Draws(_)) if in_main => {
            "If such a value is wrong, that is a bug there; if not, let the test accept it."
        }
        Some(Answer::Collect) => "Keep the object in a field until the test ends.",
        Some(Answer::Taken(_)) => "Bind port 0, and ask the server which port it got.",
        Some(Answer::Offline) => "Start a stand-in on this machine, or skip the test where the host is out of reach.",
        _ => "Keep such values out, or make the test hold for them.",
    };
    format!("{}. {advice}", case.cause.summary)
}

/// Only a date or a draw can bring out a bug of the main code's own.
fn throws_in_main_code(case: &Case, finding: &Finding) -> bool {
    let is_own = |class: &str| case.code.index.project_class(class).is_some();
    matches!(answer(case), Some(Answer::Date { .. } | Answer::Draws(_)))
        && super::wording::thrower(&finding.failure, &is_own, &|class| case.sources.is_test(class)).is_some()
}

/// The methods of the main code that the tests call, and those that these call in turn.
fn called_in_main(case: &Case) -> Vec<Member> {
    let index: &Index = &case.code.index;
    let mut open = case.victims().iter().flat_map(|test| index.test_entries(&test.class, &test.method)).collect_vec();
    let (mut seen, mut called) = (HashSet::new(), Vec::new());
    while let Some(id) = open.pop() {
        let (class, method) = index.method(id);
        let own = method.calls().filter_map(|(_, call)| index.resolve(call));
        open.extend(own.filter(|id| seen.insert(*id)));
        if !case.sources.is_test(&class.name) {
            called.push(Member {
                class: class.name.clone(),
                name: method.name.clone(),
                descriptor: method.descriptor.clone(),
            });
        }
    }
    called
}

/// A method of the main code that does more with dates than compare them, or takes a number that may be one.
fn reckons_with_dates(case: &Case) -> Option<String> {
    let index = &case.code.index;
    let reckons = |call: &Member| {
        CALENDARS.iter().any(|it| call.class.contains(it) && index.resolve(call).is_none())
            && !COMPARISONS.contains(&&*call.name)
    };
    let takes_millis = |member: &Member| ["(J", ";J", "J)"].iter().any(|it| member.descriptor.contains(it));
    let does =
        |member: &Member| index.resolve(member).is_some_and(|id| index.method(id).1.calls().any(|(_, it)| reckons(it)));
    called_in_main(case)
        .into_iter()
        .find(|it| does(it) || takes_millis(it))
        .map(|member| format!("{}.{}", short(&member.class), member.name))
}

fn main_code(case: &Case) -> String {
    let classes = called_in_main(case).into_iter().map(|member| member.class).unique();
    classes.filter_map(|class| case.sources.of(&class).ok()).map(|source| source.text().to_owned()).join("\n")
}

/// The calls, as the source names them, that have a twin with a `Clock` as its last parameter.
fn take_a_clock(case: &Case) -> Vec<String> {
    let has_a_twin = |member: &Member| {
        let descriptor = member.descriptor.replace(')', "Ljava/time/Clock;)");
        case.code.index.method_id(&member.class, &member.name, &descriptor).is_some()
    };
    let name = |it: Member| if it.name == "<init>" { format!("new {}", short(&it.class)) } else { it.name };
    called_in_main(case).into_iter().filter(has_a_twin).map(name).collect()
}

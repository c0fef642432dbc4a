//! When two findings have the same cause, and the keys by which a cause is known from run to run.
//!
//! Users keep keys in their lists of known flaky tests, so the text that is hashed must never change.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::{Cause, Finding, Naming, Race, Verdict, Witness};
use crate::Kind;
use crate::run::{Action, Answer, Frame, Role, Shared, Source, Test};
use crate::state::{Named, ProjectCode, State};
use crate::suite::{Suite, Unit};

/// What is at fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Subject {
    State(State),
    /// Between tests that run at the same time.
    Shared(Shared),
    /// One that spoils unknown state for its own next run.
    Test(String),
    /// A test whose draws or threads fail it.
    Unlucky {
        class: String,
        method: String,
    },
    /// A line at which a thread must not be late.
    Held(Frame),
    /// Likewise, in the middle of its work and with no sleep of the test to blame.
    Overtaken(Frame),
    /// A line that makes something unordered. A library's is behind many tests that have nothing else in common, so it
    /// comes with the test's class.
    Unordered {
        site: Frame,
        user: Option<String>,
    },
    /// A line that reads these defaults, or asks for this input.
    Reader {
        defaults: String,
        site: Frame,
    },
    /// Where no line was found.
    Class {
        defaults: Option<String>,
        class: String,
    },
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::State(state) => state.fmt(f),
            Self::Shared(shared) => shared.fmt(f),
            Self::Test(name) | Self::Class { defaults: None, class: name } => f.write_str(name),
            Self::Unlucky { class, method } => write!(f, "{class}#{method}"),
            Self::Held(site) => {
                write!(f, "{} {}", site.top_class(), site.name().rsplit('.').next().unwrap_or_default())
            }
            Self::Overtaken(site) => write!(f, "within {}", Self::Held(site.clone())),
            Self::Unordered { site, user } => {
                write!(f, "{}.{} {}", site.class, site.method, user.as_deref().unwrap_or(""))
            }
            Self::Reader { defaults, site } => write!(f, "{defaults} {}.{}", site.class, site.method),
            Self::Class { defaults: Some(defaults), class } => write!(f, "{defaults} {class}"),
        }
    }
}

/// A library's statics hold whole databases and caches, so they do not tell causes apart.
pub fn telling_state(state: &[Named]) -> Vec<&State> {
    state.iter().map(|named| &named.state).filter(|state| !state.is_library()).collect()
}

pub fn key(label: &str, names: impl IntoIterator<Item = impl ToString>) -> String {
    let names = names.into_iter().map(|name| name.to_string()).sorted().dedup().join("\n");
    blake3::hash(format!("{label}\n{names}").as_bytes()).to_hex()[..12].to_owned()
}

impl Cause {
    /// The keys that it may go by, today's first. A new victim can bring another name for its state, or another class,
    /// and a leak is found by two kinds. The seed decides which culprit is met first, so they rest on state if they can.
    pub fn keys(&self, suite: &Suite, code: &dyn ProjectCode) -> Vec<String> {
        let subjects = |finding| subjects(finding, suite, code);
        if ![Kind::Order, Kind::Idempotence].contains(&self.kind) {
            let races = self.findings.iter().filter(|finding| finding.race.is_some());
            let by_test = races.map(|finding| key(self.kind.name(), [unlucky(suite.unit(finding.test.unit))]));
            return [key(self.kind.name(), self.findings.iter().flat_map(subjects))]
                .into_iter()
                .chain(by_test)
                .collect();
        }
        let (own_runs, victims): (Vec<_>, Vec<_>) =
            self.findings.iter().partition(|finding| finding.verdict == Verdict::NonIdempotent);
        let (label, tests): (_, Vec<&Test>) = match self.first().verdict {
            Verdict::Brittle => ("brittle", victims.iter().map(|finding| &finding.test).collect()),
            _ => (self.kind.name(), self.victims_culprits()),
        };
        let classes =
            tests.iter().filter_map(|test| suite.unit(test.unit).id.split('#').next()).map_into().collect_vec();
        let names = |states: Vec<&State>| {
            let own = states.into_iter().filter(|state| !state.is_library_field()).map(State::to_string).collect_vec();
            if own.is_empty() { classes.clone() } else { own }.into_iter().sorted()
        };
        let states = self.state.iter().map(|named| &named.state);
        let guessed =
            if self.naming.proved > 0 { self.naming.guessed.iter().collect() } else { states.clone().collect_vec() };
        // Lists may have it from a search that could not see into a database or a registry.
        let unseen = guessed.iter().copied().filter(|state| !state.is_entry()).collect();
        let by_order = [states.collect(), guessed, unseen].into_iter().flat_map(names).map(|name| key(label, [name]));
        let of_a_second_run = |it: &Finding| {
            let left = it.left.iter().filter(|named| !named.state.is_entry()).cloned().collect();
            [it, &Finding { left, ..it.clone() }]
                .map(|it| key(Kind::Idempotence.name(), self::subjects(it, suite, code)))
        };
        let own_key =
            (self.kind == Kind::Idempotence).then(|| key(self.kind.name(), self.findings.iter().flat_map(subjects)));
        own_key
            .into_iter()
            .chain(by_order.filter(|_| self.kind == Kind::Order))
            .chain(own_runs.into_iter().flat_map(of_a_second_run))
            .unique()
            .collect()
    }

    /// Without those that only break their own next run.
    fn victims_culprits(&self) -> Vec<&Test> {
        let once = self.witnesses.iter().filter(|witness| witness.failing.order.iter().all_unique());
        once.flat_map(|witness| &witness.culprits).collect()
    }

    /// One leak is one cause, whether it breaks another test or the next run of its own.
    pub fn is_leak_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (telling_state(&self.state), telling_state(&other.state));
        let shares_a_culprit = self.culprits().iter().any(|it| other.culprits().iter().any(|test| test.overlaps(it)));
        // Every test that uses a lazy field gives it a value, which says nothing of why it fails the second time.
        let changes = |state: &State| {
            other.state.iter().any(|it| it.state == *state && it.before.as_ref().is_some_and(|first| !first.is_unset()))
        };
        self.first().verdict == Verdict::Victim
            && other.kind == Kind::Idempotence
            && match (ours.first(), theirs.is_empty()) {
                (Some(main), false) => changes(main) || (shares_a_culprit && ours.iter().any(|it| theirs.contains(it))),
                _ => shares_a_culprit,
            }
    }
}

/// The causes of findings that no other test is to blame for. Each starts with the finding that has the shortest proof.
pub fn group(findings: &[Finding], suite: &Suite, code: &dyn ProjectCode) -> Vec<Cause> {
    let numbers = numbers(&findings.iter().map(|finding| subjects(finding, suite, code)).collect_vec());
    let groups = numbers.into_iter().zip(findings.iter().cloned()).into_group_map();
    let cause = |(_, mut findings): (usize, Vec<Finding>)| {
        findings.sort_by_key(|finding| (finding.failing.order.len(), finding.test.clone()));
        let kind = findings[0].failing.disturbance.kind().unwrap_or(Kind::Idempotence);
        let witness = |finding: &Finding| match kind {
            Kind::Idempotence => Witness {
                culprits: vec![finding.test.unit.into()],
                failing: Arc::new(suite.legal(&[finding.test.unit]).repeat(2).into()),
            },
            _ => Witness {
                culprits: (finding.race.iter().filter_map(|it| it.outlived(suite)))
                    .chain(finding.collision.iter().map(|it| it.culprit.clone()))
                    .collect(),
                failing: Arc::clone(&finding.failing),
            },
        };
        let witnesses =
            findings.iter().map(witness).unique_by(|it| (Arc::clone(&it.failing), it.culprits.clone())).collect();
        let (state, naming) = (findings[0].left.clone(), Naming::default());
        Cause { kind, witnesses, needs: Vec::new(), state, exposure: None, findings, naming }
    };
    groups.into_iter().sorted_by_key(|(number, _)| *number).map(cause).collect()
}

fn subjects(finding: &Finding, suite: &Suite, code: &dyn ProjectCode) -> BTreeSet<Subject> {
    let (unit, disturbance) = (suite.unit(finding.test.unit), &finding.failing.disturbance);
    let of_the_kind = disturbance.factors.iter().filter(|factor| Some(factor.kind()) == disturbance.kind());
    let defaults = of_the_kind.map(|factor| factor.noun()).join(" and ");
    let lines = finding.touches.iter().filter_map(|touch| Some((touch.site.as_ref()?, code.own_frame(&touch.origin))));
    let source = finding.answer(suite).and_then(Answer::source);
    let (found, fallback): (Vec<Subject>, _) = match disturbance.kind() {
        _ if source == Some(Source::Draws) => (Vec::new(), unlucky(unit)),
        _ if source.is_some() => {
            // Another zone also shows that a test depends on the hour, and must give the same key.
            let noun = source.filter(|it| *it != Source::Dates).map_or("time zone", Source::noun);
            let site = finding.touches.first().and_then(|touch| touch.site.clone());
            let reader = site.map(|site| Subject::Reader { defaults: noun.into(), site });
            (Vec::from_iter(reader), Subject::Class { defaults: Some(noun.into()), class: unit.class.clone() })
        }
        Some(Kind::Unordered) => {
            let line = |(site, own): (&Frame, _)| Subject::Unordered {
                site: site.clone(),
                user: (own != Some(site)).then(|| unit.class.clone()),
            };
            (lines.map(line).collect(), Subject::Class { defaults: None, class: unit.class.clone() })
        }
        Some(Kind::Environment) => {
            let line = |(site, own): (_, Option<&Frame>)| Subject::Reader {
                defaults: defaults.clone(),
                site: own.unwrap_or(site).clone(),
            };
            (lines.map(line).collect(), Subject::Class { defaults: Some(defaults), class: unit.class.clone() })
        }
        Some(Kind::Parallel) => {
            (finding.collision.iter().map(|it| Subject::Shared(it.overlap.shared.clone())).collect(), unlucky(unit))
        }
        Some(_) => (Vec::from_iter(finding.race.as_ref().map(held)), unlucky(unit)),
        None => {
            let state = telling_state(&finding.left).into_iter().min_by_key(|state| state.to_string());
            (state.cloned().map(Subject::State).into_iter().collect(), Subject::Test(unit.id.clone()))
        }
    };
    found.into_iter().pad_using(1, |_| fallback.clone()).collect()
}

fn held(race: &Race) -> Subject {
    let (point, sleeps) = (&race.hold.point, race.failing.events.iter().any(|it| it.is(Role::Test, Action::Sleep)));
    if point.action == Action::Work || sleeps {
        Subject::Held(point.site.clone())
    } else {
        Subject::Overtaken(point.site.clone())
    }
}

fn unlucky(unit: &Unit) -> Subject {
    Subject::Unlucky { class: unit.class.clone(), method: unit.method.clone() }
}

/// A number for each test's cause. Tests that share a fault have one, but a test with several faults does not join
/// those that each break a test by themselves: it goes with the commonest.
fn numbers<F: Ord + std::hash::Hash>(faults: &[BTreeSet<F>]) -> Vec<usize> {
    let lone = faults.iter().filter(|own| own.len() == 1).flatten().counts();
    let alone = |fault: &F| lone.get(fault).copied().unwrap_or_default();
    let mut causes: Vec<usize> = Vec::new();
    let mut links: Vec<BTreeSet<&F>> = Vec::new();
    for (test, own) in faults.iter().enumerate() {
        let commonest = own.iter().filter(|fault| alone(fault) > 0).max_by_key(|fault| alone(fault));
        let link = commonest.map_or_else(|| own.iter().collect(), |fault| BTreeSet::from([fault]));
        let joined = causes.iter().zip(&links).filter(|(_, other)| !other.is_disjoint(&link));
        let joined: BTreeSet<usize> = joined.map(|(cause, _)| *cause).collect();
        let cause = joined.first().copied().unwrap_or(test);
        causes.iter_mut().filter(|known| joined.contains(known)).for_each(|known| *known = cause);
        causes.push(cause);
        links.push(link);
    }
    causes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Changed, named};
    use crate::judge::Rate;
    use crate::suite::UnitId;

    fn causes(tests: &[&str]) -> Vec<usize> {
        numbers(&tests.iter().map(|faults| faults.chars().collect::<BTreeSet<_>>()).collect_vec())
    }

    #[test]
    fn tests_that_share_a_fault_share_a_cause() {
        assert_eq!(causes(&["ab", "cd", "x", "bc", "xy"]), [0, 0, 2, 0, 2]);
    }

    #[test]
    fn a_test_with_two_faults_does_not_make_them_one() {
        assert_eq!(causes(&["a", "b", "ab", "a"]), [0, 1, 0, 0]);
    }

    #[test]
    fn a_second_run_joins_a_leak_by_its_culprit_or_by_a_real_change_to_its_state() {
        let cause = |kind, verdict, culprit, state: &[Changed]| {
            let test = Test::from(UnitId(culprit));
            let finding = Finding::unblamed(test.clone(), Arc::default(), Arc::default(), Rate::default());
            let witnesses = vec![Witness { culprits: vec![test], failing: Arc::default() }];
            let (findings, state) = (vec![Finding { verdict, ..finding }], state.iter().copied().map(named).collect());
            Cause { kind, findings, witnesses, needs: Vec::new(), state, exposure: None, naming: Naming::default() }
        };
        let leak = cause(Kind::Order, Verdict::Victim, 1, &[("log", "null", "Mock")]);
        let joins =
            |test, state: &[Changed]| leak.is_leak_of(&cause(Kind::Idempotence, Verdict::NonIdempotent, test, state));
        assert!(joins(1, &[]) && joins(1, &[("log", "null", "Mock")]) && joins(2, &[("log", "Real", "Other")]));
        assert!(!joins(2, &[]) && !joins(2, &[("log", "null", "Real")]) && !joins(1, &[("rows", "0", "1")]));
    }
}

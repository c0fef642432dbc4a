//! How one test has fared under the answers of one source.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::judge::Rate;
use crate::run::{Answer, Failure, FailureKind, Source, Step, Test, Touch, What};
use crate::search::context::Context;
use crate::suite::UnitId;

pub struct History {
    pub unit: UnitId,
    pub source: Source,
    /// Where it asks that source.
    pub touches: Vec<Touch>,
    /// It has passed with nothing changed.
    pub can_pass: bool,
    /// Of one run, once the JVM is warm.
    pub micros: u64,
    /// With the set-up of its class, which may be little more than a cold JVM.
    pub first_micros: u64,
    /// In microseconds.
    pub longest_failure: u64,
    /// Each answer that was given, with the first failure of the unit's invocations.
    pub tried: BTreeMap<Answer, Option<(Test, Arc<Failure>)>>,
    /// It has hung, or ended its JVM, or there was no time for it.
    pub is_closed: bool,
    /// There was no time for answers that it should have had.
    pub was_cut: bool,
    pub has_native_code: bool,
}

/// A test that one answer breaks.
#[derive(Clone)]
pub struct Lead {
    pub test: Test,
    pub failure: Arc<Failure>,
    pub failing: Answer,
    /// `None` where its passes are on record.
    pub passing: Option<Answer>,
    pub rate: Option<Rate>,
}

impl History {
    /// `None` if the unit never asks the source.
    pub fn new(cx: &Context, unit: UnitId, source: Source, touches: &[&Touch]) -> Option<Self> {
        let has_native_code = touches.iter().any(|touch| touch.what == What::NativeClock);
        // A library's own threads read the clock and keep caches all the time.
        let is_for_the_test = |it: &&&Touch| it.site.is_some() || !matches!(source, Source::Dates | Source::Collector);
        let touches: Vec<Touch> =
            touches.iter().filter(is_for_the_test).copied().filter(|it| source.is_asked_by(it.what)).cloned().collect();
        (!touches.is_empty()).then(|| Self {
            unit,
            source,
            touches,
            can_pass: cx.record.has_passed(&unit.into()),
            micros: cx.suite.legal(&[unit]).into_iter().map(|unit| quickest(cx, unit)).sum(),
            first_micros: cx.cost(&cx.suite.legal(&[unit])),
            longest_failure: 0,
            tried: BTreeMap::new(),
            is_closed: false,
            was_cut: false,
            has_native_code,
        })
    }

    pub fn learn(&mut self, answer: &Answer, step: &Step) {
        let failure = step.outcome.failure();
        self.longest_failure = self.longest_failure.max(failure.map_or(0, |_| step.micros));
        self.is_closed |=
            failure.is_some_and(|failure| failure.is_out_of_time() || failure.kind == FailureKind::Crashed);
        if step.outcome.passed() || failure.is_some_and(|failure| !failure.is_out_of_time()) {
            let first = self.tried.entry(answer.clone()).or_default();
            *first = first.take().or_else(|| Some((step.test.clone(), Arc::clone(failure?))));
        }
    }

    pub fn passed(&self, answer: &Answer) -> bool {
        self.tried.get(answer).is_some_and(Option::is_none)
    }

    pub fn failed(&self, answer: &Answer) -> bool {
        self.tried.get(answer).is_some_and(Option::is_some)
    }

    pub fn has_failed(&self) -> bool {
        self.tried.values().any(Option::is_some)
    }

    pub fn failing_under(&self, answer: &Answer) -> Option<Lead> {
        let (test, failure) = self.tried.get(answer)?.clone()?;
        Some(Lead { test, failure, failing: answer.clone(), passing: None, rate: None })
    }

    pub fn contrast(&self, failing: &Answer, passing: &Answer) -> Option<Lead> {
        let lead = self.failing_under(failing).filter(|_| self.passed(passing))?;
        Some(Lead { passing: Some(passing.clone()), ..lead })
    }
}

/// The microseconds of its quickest run on record, with all its invocations.
fn quickest(cx: &Context, unit: UnitId) -> u64 {
    let times = cx.record.all().filter_map(|run| {
        let steps = run.sample.steps[run.first_step(unit)?..].iter().take_while(|step| step.test.unit == unit);
        Some(steps.map(|step| step.micros).sum())
    });
    times.min().unwrap_or_default()
}

//! Runs two simulated JVMs side by side, on a simulated clock.

use std::sync::Arc;

use itertools::Itertools;

use super::{World, millis};
use crate::run::{Company, Executor, Halt, Mode, Ticket, Trial, Trials};

const MILLIS_TO_START: u64 = 500;
/// No search of these suites needs as many, so it would never end.
const ENDLESS: usize = 20_000;

struct Running {
    ticket: Ticket,
    trial: Arc<Trial>,
    number: usize,
    ends: u64,
    overlapped: bool,
}

impl Executor for &World {
    fn run(&mut self, trials: &mut dyn Trials) -> Result<(), Halt> {
        let (mut running, mut next) = (Vec::<Running>::new(), None);
        loop {
            running.retain(|it| trials.is_wanted(it.ticket));
            while running.len() < self.width() && running.iter().all(|it| it.trial.company != Company::None) {
                next = next.filter(|(ticket, _)| trials.is_wanted(*ticket)).or_else(|| trials.take());
                let fits = |(_, trial): &mut (_, Arc<Trial>)| {
                    self.jvms() < self.most_jvms && (running.is_empty() || trial.company != Company::None)
                };
                let Some((ticket, trial)) = next.take_if(fits) else { break };
                running.push(self.start(ticket, trial));
            }
            let overlapped = running.len() > 1;
            running.iter_mut().for_each(|it| it.overlapped |= overlapped);
            let Some(first) = running.iter().position_min_by_key(|it| it.ends) else {
                return next.map_or(Ok(()), |_| Err(Halt::BudgetSpent));
            };
            let ended = running.remove(first);
            self.clock.set(ended.ends);
            let sample = self.play(ended.trial, ended.number, ended.overlapped);
            self.log.borrow_mut().push(Arc::new(sample.clone()));
            trials.answer(ended.ticket, sample);
        }
    }

    fn width(&self) -> usize {
        2
    }
}

impl World {
    fn start(&self, ticket: Ticket, trial: Arc<Trial>) -> Running {
        let order = &trial.setup.order;
        assert!(
            trial.mode != Mode::Faithful || !order.iter().all_unique() || self.suite.is_legal(order),
            "{order:?} is illegal"
        );
        assert!(!order.is_empty() && self.jvms() < ENDLESS, "{trial:?}");
        self.started.set(self.jvms() + 1);
        self.executions.set(self.executions.get() + order.len());
        let tests: u64 = order.iter().map(|unit| millis(self.scripts.get(unit).map_or(&[], Vec::as_slice))).sum();
        let ends = self.clock.get() + MILLIS_TO_START + self.warm_up + tests;
        Running { ticket, trial, number: self.jvms(), ends, overlapped: false }
    }
}

//! Which JVMs follow what their tests do through JDBC, and what they say of it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use flaky_core::run::{Mode, Purpose, Trial};
use flaky_core::state::{Boundary, Change, Form, Observation, State, Value};
use flaky_core::suite::Suite;
use flaky_java::bytecode::provides;

use super::wire::Message;
use crate::request::Execution;

pub struct Databases {
    drivers: Vec<PathBuf>,
    may_use_a_server: AtomicBool,
}

impl Databases {
    pub fn of(execution: &Execution) -> Self {
        Self { drivers: drivers(execution), may_use_a_server: true.into() }
    }

    /// The jars to hook. A database that ends with the JVM matters only to the probe, and for the order of its rows.
    pub fn drivers_for(&self, trial: &Trial) -> Vec<PathBuf> {
        let is_needed = self.may_use_a_server.load(Ordering::Relaxed)
            || trial.mode == Mode::Probed
            || trial.setup.disturbance.hash_order().is_some();
        if is_needed { self.drivers.clone() } else { Vec::new() }
    }

    /// For a run that came to its end.
    pub fn learn(&self, suite: &Suite, trial: &Trial, ran: usize, used_a_server: bool) {
        if trial.purpose == Purpose::Observe && ran == suite.units().len() && !used_a_server {
            self.may_use_a_server.store(false, Ordering::Relaxed);
        }
    }
}

pub fn drivers(execution: &Execution) -> Vec<PathBuf> {
    execution.classpath.iter().filter(|entry| provides(entry, "java.sql.Driver")).cloned().collect()
}

/// From the message `stored`.
pub fn observation(message: &Message) -> Option<Observation> {
    let boundary = if message.value(1)? { Boundary::Class } else { Boundary::Test };
    let (state, blank) = (State::named(message.field(2))?, Observation { boundary, ..Observation::default() });
    let value = |at: usize| {
        let form = if message.field(at + 1) == "absent" { Form::Absent } else { Form::Other };
        Some(Value::new(message.value::<i64>(at)? as u64, message.field(at + 1)).with_form(form))
    };
    Some(match value(5) {
        Some(after) => {
            let after = Value { difference: message.field(7).into(), ..after };
            Observation { changes: vec![Change { state, before: value(3), after }], ..blank }
        }
        None => Observation { used: vec![state], ..blank },
    })
}

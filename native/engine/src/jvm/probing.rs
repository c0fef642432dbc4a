//! Whether runs that ask for the probe get it. The search can do without, so its failure is never the goal's.

use flaky_core::run::{FailureKind, Halt, Sample};

use crate::request::Execution;
use crate::session::Session;
use crate::state;

#[derive(Default)]
pub enum Probing {
    #[default]
    Untried,
    /// `cleared` once a JVM has ended early without the probe too, so that it is no longer suspected.
    On {
        args: Vec<String>,
        cleared: bool,
    },
    Off,
}

impl Probing {
    /// `None` when there is no probe to be had.
    pub fn args(&mut self, session: &Session, execution: &Execution) -> Option<&[String]> {
        if let Self::Untried = self {
            match state::agent_args(&session.request.host.library, &session.logs(), execution) {
                Ok(args) => *self = Self::On { args, cleared: false },
                Err(error) => self.give_up(session, &format!("{error:#}")),
            }
        }
        if let Self::On { args, .. } = self { Some(args) } else { None }
    }

    /// Whether the probe could be why a probed run ended like this.
    pub fn is_suspected(&self, result: &Result<Sample, Halt>) -> bool {
        matches!(self, Self::On { cleared: false, .. }) && ended_early(result)
    }

    /// Takes the result of the same run without the probe.
    pub fn judge(&mut self, session: &Session, unprobed: &Result<Sample, Halt>) {
        match self {
            Self::On { cleared, .. } if unprobed.is_err() || ended_early(unprobed) => *cleared = true,
            _ => self.give_up(session, "a JVM ended early only when it had the probe"),
        }
    }

    fn give_up(&mut self, session: &Session, reason: &str) {
        session
            .console
            .warn(format!("Going on without the state probe, so causes will not name their state: {reason}."));
        *self = Self::Off;
    }
}

fn ended_early(result: &Result<Sample, Halt>) -> bool {
    match result {
        Ok(sample) => sample.failures().any(|(_, failure)| failure.kind == FailureKind::Crashed),
        Err(halt) => matches!(halt, Halt::Broken(_)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probe_is_given_up_only_if_the_run_goes_well_without_it() {
        let dir = tempfile::tempdir().unwrap();
        let (session, _events) = Session::for_test(dir.path(), &[]);
        let (broken, sound) = (Err(Halt::Broken("no start".into())), Ok(Sample::default()));
        for (unprobed, goes_on) in [(&broken, true), (&sound, false)] {
            let mut probing = Probing::On { args: Vec::new(), cleared: false };
            assert!(probing.is_suspected(&broken) && !probing.is_suspected(&sound));
            probing.judge(&session, unprobed);
            assert!(!probing.is_suspected(&broken));
            assert_eq!(probing.args(&session, &Execution::default()).is_some(), goes_on);
            assert_eq!(session.console.warnings().is_empty(), goes_on);
        }
    }
}

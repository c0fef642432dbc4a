//! Decides who may start now.

/// The JVMs that are running, as far as they bear on the next one.
pub struct Slots {
    pub width: usize,
    /// The fork numbers in use.
    pub busy: Vec<usize>,
    /// The files must be put back before another JVM starts.
    pub needs_restore: bool,
}

#[derive(Debug, PartialEq)]
pub enum Start {
    Alone,
    Beside {
        fork: usize,
    },
    /// Those behind it in the line wait too, or it might wait for ever.
    Later,
}

impl Slots {
    /// For the trial at the head of the line.
    pub fn start(&self, must_be_alone: bool) -> Start {
        match self.free_fork() {
            Some(fork) if !must_be_alone && self.width > 1 => Start::Beside { fork },
            Some(_) if self.busy.is_empty() => Start::Alone,
            _ => Start::Later,
        }
    }

    /// Without one, no trial is taken: a more urgent one may come up meanwhile.
    pub fn free_fork(&self) -> Option<usize> {
        (1..=self.width).find(|fork| !self.needs_restore && !self.busy.contains(fork))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slots(width: usize, busy: &[usize]) -> Slots {
        Slots { width, busy: busy.into(), needs_restore: false }
    }

    #[test]
    fn a_trial_gets_the_lowest_free_fork() {
        assert_eq!(slots(3, &[]).start(false), Start::Beside { fork: 1 });
        assert_eq!(slots(3, &[3, 1]).start(false), Start::Beside { fork: 2 });
        assert_eq!(slots(2, &[2, 1]).start(false), Start::Later);
    }

    #[test]
    fn one_that_must_be_alone_waits_for_all_others() {
        assert_eq!(slots(3, &[2]).start(true), Start::Later);
        assert_eq!(slots(3, &[]).start(true), Start::Alone);
        assert_eq!(slots(1, &[]).start(false), Start::Alone);
    }

    #[test]
    fn nobody_starts_before_a_restore_that_is_due() {
        let slots = Slots { needs_restore: true, ..slots(3, &[1]) };
        assert_eq!([slots.start(false), slots.start(true)], [Start::Later, Start::Later]);
    }
}

//! The kinds of flakiness.

/// In the order in which they are listed to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Order,
    Idempotence,
    Unordered,
    Environment,
    Timing,
    Parallel,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Order, Self::Idempotence, Self::Unordered, Self::Environment, Self::Timing, Self::Parallel];

    /// Its value in `flaky.kinds` and in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Order => "order",
            Self::Idempotence => "idempotence",
            Self::Unordered => "unordered",
            Self::Environment => "environment",
            Self::Timing => "timing",
            Self::Parallel => "parallel",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

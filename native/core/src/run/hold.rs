//! One thread is made late at one place.

use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumString};

use super::Frame;

/// What a thread does at a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Read,
    /// Of a field.
    Write,
    /// Of a collection, an atomic, a latch or the like, through one of its methods.
    Modify,
    Lock,
    /// It calls a listener, which may be a mock.
    Call,
    /// It asks how far another thread is, without waiting for it.
    Poll,
    Interrupt,
    Clock,
    /// It hands work over. A hold there takes effect at the thread's next point or sleep.
    Start,
    /// It takes up the work that was handed over at the line.
    Work,
    Sleep,
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// The thread that runs the test's own method and fixtures.
    Test,
    Worker,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    pub role: Role,
    pub action: Action,
    pub site: Frame,
    /// What it touches, such as `Outbox.sent` or `a List`. Objects are told apart by no more than this.
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hold {
    /// The id of the unit during which it applies.
    pub test: String,
    pub point: Point,
    /// From 1, counted over all threads of the role.
    pub visit: u32,
    /// The set-up of the test's class leads to the point.
    pub in_fixture: bool,
    /// Without this, it ends when no other thread could get any further, or when the test has ended.
    pub millis: Option<u32>,
    /// If not empty, it outlives its test, until the next one is about to read this subject.
    pub until_read: String,
    /// If not empty, the test's thread does not look at this subject before the hold has begun.
    pub before_read: String,
    /// How long its test takes, where that is known. A wait with a longer limit is not meant to run out.
    pub usual_millis: Option<u32>,
}

const SEPARATOR: &str = " | ";

impl Action {
    /// Whether it has a result that a test may look for.
    pub fn has_effect(self) -> bool {
        matches!(self, Self::Write | Self::Modify | Self::Call)
    }
}

impl Hold {
    pub fn lasting(&self, millis: u32) -> Self {
        Self { millis: Some(millis), ..self.clone() }
    }

    /// As the runner reads them, and as reports store them.
    pub fn fields(&self) -> [String; 10] {
        let Point { role, action, site, subject } = &self.point;
        let [millis, usual_millis] = [self.millis, self.usual_millis].map(|it| it.iter().join(""));
        let (visit, in_fixture) = (self.visit.to_string(), self.in_fixture.to_string());
        [
            role.to_string(),
            action.to_string(),
            site.to_string(),
            subject.clone(),
            visit,
            in_fixture,
            millis,
            self.until_read.clone(),
            self.before_read.clone(),
            usual_millis,
        ]
    }
}

impl std::fmt::Display for Hold {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{SEPARATOR}{}", self.fields().join(SEPARATOR), self.test)
    }
}

impl FromStr for Hold {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let number = |text: &str| (!text.is_empty()).then(|| text.parse()).transpose();
        let parse = || {
            let (role, action, site, subject, visit, in_fixture, millis, until_read, before_read, usual_millis, test) =
                text.splitn(11, SEPARATOR).collect_tuple()?;
            let (role, action, site) = (role.parse().ok()?, action.parse().ok()?, Frame::parse(site)?);
            Some(Self {
                test: test.into(),
                until_read: until_read.into(),
                before_read: before_read.into(),
                point: Point { role, action, site, subject: subject.into() },
                visit: visit.parse().ok()?,
                in_fixture: in_fixture.parse().ok()?,
                millis: number(millis).ok()?,
                usual_millis: number(usual_millis).ok()?,
            })
        };
        parse().ok_or(())
    }
}

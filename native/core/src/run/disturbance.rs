//! What is changed on purpose around the tests.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::{Frame, Hold, Input, Overlap, Parallelism};
use crate::Kind;
use crate::state::{Question, State};

const FICKLE: &str = "fickle-";

/// One thing that a test does not control, with the value that it is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Factor {
    HashOrder(HashOrder),
    Zone(String),
    /// The local time is what it was in that zone at that instant, so it replays at any hour.
    Clock {
        zone: String,
        millis: u64,
    },
    Locale(String),
    Charset(String),
    /// Changes nothing, but notes what the kind needs to know of each test to aim at it.
    Watch(Kind),
    Hold(Hold),
    Input(Input),
    Overlap(Overlap),
    /// The framework runs all the tests side by side, as it pleases.
    AtOnce(Parallelism),
    /// State is put back between a culprit and its victim.
    PutBack(Question),
}

/// What a factor is a value of. A JVM has one value of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dimension {
    HashOrder,
    /// Another zone also means another hour, so the two are one.
    Zone,
    Locale,
    Charset,
    Watch,
    /// Of which it has one for each test.
    OneTest,
}

/// The order of what the JDK leaves unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HashOrder {
    /// The JDK's own, but through the hooks, so that a failure of their making is never blamed on the order.
    Kept,
    Reversed,
    Shuffled(u32),
    /// Reflection also gives another answer each time it is asked. That is allowed, though no JDK does it.
    Fickle(u32),
}

/// The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Disturbance {
    pub factors: BTreeSet<Factor>,
    pub tracing: Option<Tracing>,
    /// Unless it is empty, the traced kind's factors reach only these lines.
    pub sites: BTreeSet<Frame>,
    /// What the other lines then get.
    pub elsewhere: Option<HashOrder>,
}

/// Asks the JVM which lines touch the factors of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Tracing {
    pub kind: Kind,
    /// Slow.
    pub stacks: bool,
}

impl Factor {
    pub fn kind(&self) -> Kind {
        match self {
            Self::HashOrder(_) => Kind::Unordered,
            Self::Watch(kind) => *kind,
            Self::PutBack(_) => Kind::Order,
            Self::Hold(_) => Kind::Timing,
            Self::Input(input) => input.answer.source().map_or(Kind::Timing, |source| source.kind()),
            Self::Overlap(_) | Self::AtOnce(_) => Kind::Parallel,
            _ => Kind::Environment,
        }
    }

    pub fn dimension(&self) -> Dimension {
        match self {
            Self::HashOrder(_) => Dimension::HashOrder,
            Self::Zone(_) | Self::Clock { .. } => Dimension::Zone,
            Self::Locale(_) => Dimension::Locale,
            Self::Charset(_) => Dimension::Charset,
            Self::Watch(_) => Dimension::Watch,
            Self::Hold(_) | Self::Input(_) | Self::Overlap(_) | Self::AtOnce(_) | Self::PutBack(_) => {
                Dimension::OneTest
            }
        }
    }

    /// The id of the only unit that it applies to.
    pub fn test(&self) -> Option<&String> {
        match self {
            Self::Hold(Hold { test, .. }) | Self::Input(Input { test, .. }) | Self::Overlap(Overlap { test, .. }) => {
                Some(test)
            }
            _ => None,
        }
    }

    pub fn noun(&self) -> &'static str {
        match self.dimension() {
            Dimension::HashOrder => "hash order",
            Dimension::Zone => "time zone",
            Dimension::Locale => "locale",
            Dimension::Charset => "charset",
            Dimension::Watch | Dimension::OneTest => self.kind().name(),
        }
    }

    /// The default of the JVM that it sets, and the value.
    pub fn default_set(&self) -> Option<(State, &str)> {
        match self {
            Self::Zone(zone) => Some((State::TimeZone, zone)),
            Self::Locale(locale) => Some((State::Locale, locale)),
            Self::Charset(charset) => Some((State::Charset, charset)),
            _ => None,
        }
    }

    fn setting(&self) -> (&'static str, String) {
        match self {
            Self::HashOrder(order) => ("order", order.to_string()),
            Self::Zone(zone) => ("zone", zone.clone()),
            Self::Clock { zone, millis } => ("clock", format!("{zone}@{millis}")),
            Self::Locale(locale) => ("locale", locale.clone()),
            Self::Charset(charset) => ("charset", charset.clone()),
            Self::Watch(kind) => ("watch", kind.name().into()),
            Self::Input(input) => ("input", input.to_string()),
            Self::Hold(hold) => ("hold", hold.to_string()),
            Self::Overlap(overlap) => ("overlap", serde_json::json!(overlap).to_string()),
            Self::AtOnce(parallelism) => ("at-once", parallelism.to_string()),
            Self::PutBack(question) => ("put-back", question.start.to_string()),
        }
    }
}

impl std::fmt::Display for HashOrder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Kept => f.write_str("kept"),
            Self::Reversed => f.write_str("reversed"),
            Self::Shuffled(seed) => seed.fmt(f),
            Self::Fickle(seed) => write!(f, "{FICKLE}{seed}"),
        }
    }
}

impl Disturbance {
    pub fn of(factors: impl IntoIterator<Item = Factor>) -> Self {
        Self { factors: factors.into_iter().collect(), ..Self::default() }
    }

    pub fn holding(holds: impl IntoIterator<Item = Hold>) -> Self {
        Self::of(holds.into_iter().map(Factor::Hold))
    }

    pub fn is_none(&self) -> bool {
        self.factors.is_empty()
    }

    /// Factors of several kinds that only do harm together go by the first.
    pub fn kind(&self) -> Option<Kind> {
        self.factors.first().map(Factor::kind)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.factors.iter().any(|factor| factor.kind() == kind)
    }

    /// The part that belongs to some kinds.
    pub(crate) fn only(&self, keep: impl Fn(Kind) -> bool) -> Self {
        let factors = self.factors.iter().filter(|factor| keep(factor.kind())).cloned().collect();
        Self { factors, tracing: self.tracing.filter(|tracing| keep(tracing.kind)), ..self.clone() }
    }

    pub fn hash_order(&self) -> Option<HashOrder> {
        self.factors.iter().find_map(|factor| if let Factor::HashOrder(order) = factor { Some(*order) } else { None })
    }

    pub fn answering(inputs: impl IntoIterator<Item = Input>) -> Self {
        Self::of(inputs.into_iter().map(Factor::Input))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> + Clone {
        self.factors.iter().filter_map(|factor| if let Factor::Input(input) = factor { Some(input) } else { None })
    }

    /// Whether a test runs many times, each time under another factor. Two forks must keep in step, so theirs do not count.
    pub fn is_a_series(&self) -> bool {
        self.inputs().any(|input| input.run.is_some())
            || self.overlaps().any(|overlap| overlap.run.is_some() && overlap.parallelism != Parallelism::Forks)
    }

    /// The factors that only watch, and the others.
    pub fn split_watches(&self) -> (Self, Self) {
        let (watches, others): (Vec<_>, Vec<_>) =
            self.factors.iter().cloned().partition(|factor| factor.dimension() == Dimension::Watch);
        (Self::of(watches), Self::of(others))
    }

    pub fn is_watched(&self) -> bool {
        self.factors.iter().any(|factor| factor.dimension() == Dimension::Watch)
    }

    pub fn holds(&self) -> impl Iterator<Item = &Hold> + Clone {
        self.factors.iter().filter_map(|factor| if let Factor::Hold(hold) = factor { Some(hold) } else { None })
    }

    pub fn overlaps(&self) -> impl Iterator<Item = &Overlap> + Clone {
        self.factors.iter().filter_map(|factor| if let Factor::Overlap(it) = factor { Some(it) } else { None })
    }

    pub fn questions(&self) -> impl Iterator<Item = &Question> + Clone {
        self.factors.iter().filter_map(|factor| if let Factor::PutBack(it) = factor { Some(it) } else { None })
    }

    /// A JVM has one.
    pub fn parallelism(&self) -> Option<Parallelism> {
        self.factors.iter().find_map(|factor| match factor {
            Factor::Overlap(Overlap { parallelism, .. }) | Factor::AtOnce(parallelism) => Some(*parallelism),
            _ => None,
        })
    }

    pub fn is_all_at_once(&self) -> bool {
        self.factors.iter().any(|factor| matches!(factor, Factor::AtOnce(_)))
    }

    pub fn traced(&self, stacks: bool) -> Self {
        Self { tracing: self.kind().map(|kind| Tracing { kind, stacks }), ..self.clone() }
    }

    /// The same hooks with harmless values.
    pub fn control(&self) -> Self {
        Self::of(self.hash_order().map(|_| Factor::HashOrder(HashOrder::Kept)))
    }

    /// With the zone's local time in place of the zone. `None` if it changes no zone.
    pub fn hour_for_zone(&self, millis: u64) -> Option<Self> {
        let swapped = Self::of(self.factors.iter().map(|factor| match factor {
            Factor::Zone(zone) => Factor::Clock { zone: zone.clone(), millis },
            other => other.clone(),
        }));
        (swapped.factors != self.factors).then_some(swapped)
    }

    /// The factors as reports store them, and as test JVMs read them.
    pub fn settings(&self) -> BTreeMap<String, String> {
        let by_name = self.factors.iter().map(Factor::setting).into_group_map();
        let numbered = |(name, values): (&'static str, Vec<String>)| {
            (1..)
                .zip(values)
                .map(move |(number, it)| (if number == 1 { name.into() } else { format!("{name}{number}") }, it))
        };
        by_name.into_iter().flat_map(numbered).collect()
    }

    /// `None` if one of them is not understood.
    pub fn from_settings(settings: &BTreeMap<String, String>) -> Option<Self> {
        let factor = |(name, value): (&String, &String)| {
            Some(match (name.trim_end_matches(char::is_numeric), value.as_str()) {
                ("order", "kept") => Factor::HashOrder(HashOrder::Kept),
                ("order", "reversed") => Factor::HashOrder(HashOrder::Reversed),
                ("order", seed) => Factor::HashOrder(match seed.strip_prefix(FICKLE) {
                    Some(seed) => HashOrder::Fickle(seed.parse().ok()?),
                    None => HashOrder::Shuffled(seed.parse().ok()?),
                }),
                ("zone", _) => Factor::Zone(value.clone()),
                ("locale", _) => Factor::Locale(value.clone()),
                ("charset", _) => Factor::Charset(value.clone()),
                ("clock", _) => {
                    let (zone, millis) = value.split_once('@')?;
                    Factor::Clock { zone: zone.into(), millis: millis.parse().ok()? }
                }
                ("watch", _) => Factor::Watch(Kind::named(value)?),
                ("input", _) => Factor::Input(value.parse().ok()?),
                ("hold", _) => Factor::Hold(value.parse().ok()?),
                ("overlap", _) => Factor::Overlap(serde_json::from_str(value).ok()?),
                ("at-once", _) => Factor::AtOnce(value.parse().ok()?),
                _ => return None,
            })
        };
        settings.iter().map(factor).collect::<Option<Vec<_>>>().map(Self::of)
    }
}

/// The `round`th seed that the user's seed stands for. It is short, as reports show it.
pub fn seed_for(seed: u64, purpose: &str, round: usize) -> u32 {
    let [a, b, c, ..] = *blake3::hash(format!("{seed} {purpose} {round}").as_bytes()).as_bytes();
    u32::from_be_bytes([0, a, b, c])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(text: &str) -> BTreeMap<String, String> {
        text.split(' ')
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    #[test]
    fn stored_settings_are_read_as_they_were_written() {
        for text in [
            "order=kept",
            "order=reversed zone=Asia/Kolkata",
            "order=71",
            "order=fickle-71",
            "clock=Pacific/Auckland@12 locale=tr-TR charset=US-ASCII",
            "watch=timing",
        ] {
            assert_eq!(Disturbance::from_settings(&settings(text)).unwrap().settings(), settings(text));
        }
        for text in ["order=sideways", "hold=soon", "seed=1 late=any", "clock=UTC", "tide=low"] {
            assert_eq!(Disturbance::from_settings(&settings(text)), None, "{text}");
        }
    }

    #[test]
    fn a_control_keeps_the_hooks_and_drops_the_harm() {
        let all = Disturbance::from_settings(&settings("order=reversed zone=UTC")).unwrap();
        assert_eq!(all.control().settings(), settings("order=kept"));
    }

    #[test]
    fn holds_are_stored_with_any_name_of_a_test() {
        let events = crate::fixtures::timeline("1 work 1, 0 read 2 a").events;
        let holds = Disturbance::holding([events[0].hold("p.T#a | b"), events[1].hold("p.T#c").lasting(7)]);
        assert_eq!(holds.settings().into_keys().collect_vec(), ["hold", "hold2"]);
        assert_eq!(Disturbance::from_settings(&holds.settings()), Some(holds));
    }
}

//! The user's options, checked once so that the rest of the engine can trust them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use flaky_core::search::Shard;
use itertools::Itertools;

use crate::kinds;

/// The gate and the shards must agree from run to run without being told a seed.
const FIXED_SEED: u64 = 1;
/// The largest integer that every JSON reader keeps exact.
const MAX_SEED: u64 = (1 << 53) - 1;
const MAX_FORKS: usize = 256;

/// The last three are acted on before a request is made.
const NAMES: [&str; 20] = [
    "kinds", "seed", "budget", "thorough", "forks", "tests", "exclude", "since", "shard", "reports", "log", "apply",
    "skip", "timeout", "known", "accept", "history", "library", "failsafe", "testTask",
];

#[derive(Clone, Debug)]
pub struct Options {
    pub kinds: Vec<&'static str>,
    pub seed: u64,
    pub budget: Option<Duration>,
    pub thorough: bool,
    pub forks: Option<usize>,
    pub tests: Option<String>,
    pub exclude: Option<String>,
    pub since: Option<String>,
    pub shard: Option<Shard>,
    pub reports: Option<PathBuf>,
    pub log: Option<PathBuf>,
    pub apply: bool,
    pub skip: bool,
    pub timeout: Option<Duration>,
    pub known: Option<PathBuf>,
    pub accept: bool,
    pub history: Option<PathBuf>,
}

impl Options {
    pub fn parse(raw: &BTreeMap<String, String>, goal: &str) -> Result<Self> {
        if let Some(unknown) = raw.keys().find(|name| !NAMES.contains(&name.as_str())) {
            let nearest = NAMES.iter().min_by_key(|name| strsim::damerau_levenshtein(name, unknown));
            bail!("There is no option flaky.{unknown}. Did you mean flaky.{}?", nearest.unwrap_or(&NAMES[0]));
        }
        let raw = Raw(raw);
        raw.switch("failsafe")?;
        let shard = raw.read("shard", "k/n with k from 1 to n, such as 2/4", |text| {
            let (index, count) = text.split_once('/')?;
            Shard::new(index.trim().parse().ok()?, count.trim().parse().ok()?)
        })?;
        let seed = raw.read("seed", &format!("a whole number from 0 to {MAX_SEED}"), |text| {
            text.parse().ok().filter(|seed| *seed <= MAX_SEED)
        })?;
        let fresh_seed = if goal == "check" || shard.is_some() { FIXED_SEED } else { rand::random_range(0..1_000_000) };
        let all_kinds = kinds::ALL.iter().map(|kind| kind.name()).join(", ");
        Ok(Self {
            kinds: raw.read("kinds", &format!("all, or any of {all_kinds}"), kinds::named)?.unwrap_or(vec!["order"]),
            seed: seed.unwrap_or(fresh_seed),
            budget: raw.duration("budget")?,
            thorough: raw.switch("thorough")?,
            forks: raw.read("forks", &format!("a number of JVMs from 1 to {MAX_FORKS}"), |text| {
                text.parse().ok().map(NonZeroUsize::get).filter(|forks| *forks <= MAX_FORKS)
            })?,
            tests: raw.text("tests").map(Into::into),
            exclude: raw.text("exclude").map(Into::into),
            since: raw.text("since").map(Into::into),
            shard,
            reports: raw.text("reports").map(Into::into),
            log: raw.text("log").map(Into::into),
            apply: raw.switch("apply")?,
            skip: raw.switch("skip")?,
            timeout: raw.duration("timeout")?,
            known: raw.text("known").map(Into::into),
            accept: raw.switch("accept")?,
            history: raw.text("history").map(Into::into),
        })
    }

    /// The options that narrow a search, by name.
    pub fn scope(&self) -> BTreeMap<String, String> {
        let shard = self.shard.map(|shard| shard.to_string());
        [("tests", &self.tests), ("exclude", &self.exclude), ("since", &self.since), ("shard", &shard)]
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value.clone()?)))
            .collect()
    }
}

struct Raw<'a>(&'a BTreeMap<String, String>);

impl Raw<'_> {
    /// An empty value counts as none, as it does for the build tools' own properties.
    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|text| text.trim()).filter(|text| !text.is_empty())
    }

    fn read<T>(&self, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let checked = |text| parse(text).ok_or_else(|| anyhow!("flaky.{name} cannot be '{text}'. Use {expected}."));
        self.text(name).map(checked).transpose()
    }

    /// A switch that is named without a value is on.
    fn switch(&self, name: &str) -> Result<bool> {
        let value = self.read(name, "true or false", |text| text.to_lowercase().parse().ok())?;
        Ok(value.unwrap_or(self.0.contains_key(name)))
    }

    fn duration(&self, name: &str) -> Result<Option<Duration>> {
        self.read(name, "a time with its unit, such as 90s or 10m", |text| {
            humantime::parse_duration(text).ok().filter(|time| !time.is_zero())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(pairs: &[(&str, &str)]) -> Result<Options> {
        Options::parse(&pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(), "detect")
    }

    #[test]
    fn values_are_read() {
        let options = parse(&[("seed", " 7 "), ("budget", "10m"), ("apply", ""), ("thorough", "FALSE")]).unwrap();
        assert_eq!((options.seed, options.budget), (7, Some(Duration::from_secs(600))));
        assert_eq!((options.apply, options.thorough, options.skip), (true, false, false));
        assert_eq!(options.kinds, ["order"]);
    }

    #[test]
    fn shards_and_the_gate_have_a_fixed_seed() {
        assert_eq!(parse(&[("shard", "2/4")]).unwrap().seed, FIXED_SEED);
        assert_eq!(Options::parse(&BTreeMap::new(), "check").unwrap().seed, FIXED_SEED);
    }

    #[test]
    fn a_wrong_value_is_named() {
        let wrong =
            [("seed", "x"), ("budget", "90"), ("forks", "0"), ("shard", "5/4"), ("kinds", "orde"), ("apply", "y")];
        for (name, value) in wrong {
            let error = parse(&[(name, value)]).unwrap_err().to_string();
            assert!(error.starts_with(&format!("flaky.{name} cannot be '{value}'. Use ")), "{error}");
        }
    }

    #[test]
    fn a_misspelt_name_gets_the_nearest_one() {
        let error = parse(&[("thorogh", "")]).unwrap_err().to_string();
        assert_eq!(error, "There is no option flaky.thorogh. Did you mean flaky.thorough?");
    }
}

//! Reads the text of an option, with one method for each type of value.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use flaky_core::Kind;
use flaky_core::search::Shard;
use itertools::Itertools;

use super::Kinds;

/// The gate and the shards must agree from run to run without being told a seed.
pub const FIXED_SEED: u64 = 1;
/// The largest integer that every JSON reader keeps exact.
const MAX_SEED: u64 = (1 << 53) - 1;
const MAX_JVMS: usize = 256;
/// The one that IDEs offer.
const DEBUG_PORT: u16 = 5005;

pub struct Given<'a> {
    pub texts: &'a BTreeMap<String, String>,
    pub goal: &'a str,
}

impl Given<'_> {
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        Ok(self.value(name).map(Into::into))
    }

    pub fn file(&self, name: &str) -> Result<Option<PathBuf>> {
        Ok(self.value(name).map(Into::into))
    }

    /// Only the plugins tell it from a file.
    pub fn folder(&self, name: &str) -> Result<Option<PathBuf>> {
        self.file(name)
    }

    /// A switch that is named without a value is on.
    pub fn switch(&self, name: &str) -> Result<bool> {
        let value = self.parsed(name, "true or false", |text| text.to_lowercase().parse().ok())?;
        Ok(value.unwrap_or(self.texts.contains_key(name)))
    }

    /// Also a switch, for the usual port.
    pub fn port(&self, name: &str) -> Result<Option<u16>> {
        match self.switch(name) {
            Ok(is_on) => Ok(is_on.then_some(DEBUG_PORT)),
            Err(_) => {
                self.parsed(name, "true or a port", |text| text.parse().ok().filter(|it| (1..u16::MAX).contains(it)))
            }
        }
    }

    pub fn duration(&self, name: &str) -> Result<Option<Duration>> {
        self.parsed(name, "a time with its unit, such as 90s or 10m", |text| {
            humantime::parse_duration(text).ok().filter(|time| !time.is_zero())
        })
    }

    pub fn jvm_count(&self, name: &str) -> Result<Option<usize>> {
        self.parsed(name, &format!("a number of JVMs from 1 to {MAX_JVMS}"), |text| {
            text.parse().ok().filter(|count| (1..=MAX_JVMS).contains(count))
        })
    }

    pub fn shard(&self, name: &str) -> Result<Option<Shard>> {
        self.parsed(name, "k/n with k from 1 to n, such as 2/4", |text| {
            let (index, count) = text.split_once('/')?;
            Shard::new(index.trim().parse().ok()?, count.trim().parse().ok()?)
        })
    }

    pub fn seed(&self, name: &str) -> Result<u64> {
        let seed = self.parsed(name, &format!("a whole number from 0 to {MAX_SEED}"), |text| {
            text.parse().ok().filter(|seed| *seed <= MAX_SEED)
        })?;
        let is_fixed = self.goal == "check" || self.value("shard").is_some();
        Ok(seed.unwrap_or_else(|| if is_fixed { FIXED_SEED } else { rand::random_range(0..1_000_000) }))
    }

    pub fn kinds(&self, name: &str) -> Result<Kinds> {
        let expected = format!("all, or any of {}", Kind::ALL.map(Kind::name).join(", "));
        let kinds = self.parsed(name, &expected, |list| {
            let named =
                |word: &str| if word == "all" { Some(Kind::ALL.to_vec()) } else { Some(vec![Kind::named(word)?]) };
            let list = list.to_lowercase();
            let kinds: Vec<_> =
                list.split([',', ' ']).filter(|word| !word.is_empty()).map(named).collect::<Option<_>>()?;
            (!kinds.is_empty()).then(|| kinds.into_iter().flatten().sorted().dedup().collect())
        })?;
        let names_parallel = self.value(name).is_some_and(|list| list.to_lowercase().contains(Kind::Parallel.name()));
        Ok(Kinds { wanted: kinds.unwrap_or(Kind::ALL.to_vec()), names_parallel })
    }

    /// An empty value counts as none, as it does for the build tools' own properties.
    fn value(&self, name: &str) -> Option<&str> {
        self.texts.get(name).map(|text| text.trim()).filter(|text| !text.is_empty())
    }

    fn parsed<T>(&self, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let checked = |text| parse(text).ok_or_else(|| anyhow!("flaky.{name} cannot be '{text}'. Use {expected}."));
        self.value(name).map(checked).transpose()
    }
}

//! The user's options, declared once and checked once, so that the rest of the engine can trust them.
//!
//! After a change to the table, `UPDATE_OPTIONS=1 cargo test --workspace --lib options::` carries it into both plugins
//! and `docs/options.md`.

mod read;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use flaky_core::Kind;
use flaky_core::search::Shard;
use read::Given;

use crate::request::Module;

/// One row of the table. The texts are Markdown.
pub struct Declared {
    pub name: &'static str,
    /// The method of [`Given`] that reads its value.
    pub reader: &'static str,
    pub default: &'static str,
    pub meaning: &'static str,
    /// The only build tool that has it.
    pub only_in: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Kinds {
    pub wanted: Vec<Kind>,
    /// `parallel` was named outright, which asks whether a build that runs its tests in sequence has to.
    pub names_parallel: bool,
}

/// Makes [`TABLE`], and a field of [`Options`] for each row of `engine`. Those of `plugins` are acted on before a
/// request is made, so the engine only checks them.
macro_rules! options {
    (
        engine { $($name:ident: $type:ty = $reader:ident, $default:literal, $meaning:literal;)* }
        plugins { $($other:literal = $checker:ident, $only_in:expr, $its_default:literal, $its_meaning:literal;)* }
    ) => {
        pub const TABLE: &[Declared] = &[
            $(Declared {
                name: stringify!($name), reader: stringify!($reader), default: $default, meaning: $meaning,
                only_in: None,
            },)*
            $(Declared {
                name: $other, reader: stringify!($checker), default: $its_default, meaning: $its_meaning,
                only_in: $only_in,
            },)*
        ];

        #[derive(Clone, Debug)]
        pub struct Options {
            $(#[doc = $meaning] pub $name: $type,)*
        }

        impl Options {
            fn read(given: &Given) -> Result<Self> {
                $(given.$checker($other)?;)*
                Ok(Self { $($name: given.$reader(stringify!($name))?,)* })
            }
        }
    };
}

options! {
    engine {
        kinds: Kinds = kinds, "`all`",
            "what to look for: `all`, or a comma-separated list of `order`, `idempotence`, `unordered`, `environment`, \
             `timing` and `parallel`";
        seed: u64 = seed, "a new one, printed; 1 for `check` and shards",
            "the seed of the shuffles; with the same classes, it gives the same ones on any machine";
        budget: Option<Duration> = duration, "none",
            "a cap on each module's wall time, such as `90s` or `10m`; what is confirmed by then is reported";
        thorough: bool = switch, "off",
            "also try every ordered pair of classes, and of methods in a class, and follow every failure";
        forks: Option<usize> = jvm_count, "one for each core and each free gigabyte, at most 8",
            "how many test JVMs may run at once";
        tests: Option<String> = text, "all",
            "keep to findings that involve these tests, or `explain` them: an exact id, or Surefire's `-Dtest` syntax";
        exclude: Option<String> = text, "none",
            "tests that are never run, written as for `tests`; tests that declare a need for them go too";
        timeout: Option<Duration> = duration,
            "none at first, then [from the slowest test](how-it-works.md#time-limits)",
            "how long one test may take before it counts as hung, such as `2m`";
        since: Option<String> = text, "none",
            "keep to what the changes since this git revision can affect; `HEAD` is uncommitted work";
        shard: Option<Shard> = shard, "none",
            "this machine's part of the search, as `k/n` with k from 1";
        reports: Option<PathBuf> = folder, "the build's own",
            "a folder, searched recursively: test reports for `explain` and `history`, shards' output for `merge`";
        log: Option<PathBuf> = file, "none",
            "for `explain`: the console log of the failed build, or a file with a pasted stack trace";
        known: Option<PathBuf> = file, "`flaky-known.txt` in the module",
            "the [list of known flaky tests](ci.md), for `check`";
        accept: bool = switch, "off",
            "make `check` write its findings to the list of known flaky tests";
        history: Option<PathBuf> = file, "`.flaky/history.db` at the top of the build",
            "where `history` keeps [its store](daily.md)";
        apply: bool = switch, "off",
            "make `repair` also apply its verified patches";
        debug: Option<u16> = port, "off",
            "make `replay` wait for a debugger on loopback, at port 5005 or the one given";
        skip: bool = switch, "off",
            "do nothing";
    }
    plugins {
        "failsafe" = switch, Some("Maven"), "off", "also search Failsafe's executions";
        "testTask" = text, Some("Gradle"), "`test`, else `jvmTest` or Android's for the debug variant", "the `Test` task to search";
        "library" = file, None, "the one in the jar", "a native library built for this platform";
    }
}

impl Options {
    pub fn parse(texts: &BTreeMap<String, String>, goal: &str) -> Result<Self> {
        let names = || TABLE.iter().map(|option| option.name);
        if let Some(unknown) = texts.keys().find(|given| names().all(|name| name != *given)) {
            let nearest = names().min_by_key(|name| strsim::damerau_levenshtein(name, unknown));
            bail!("There is no option flaky.{unknown}. Did you mean flaky.{}?", nearest.unwrap_or_default());
        }
        Self::read(&Given { texts, goal })
    }

    /// The options that narrow a search, by name.
    pub fn scope(&self) -> BTreeMap<String, String> {
        let shard = self.shard.map(|shard| shard.to_string());
        [("tests", &self.tests), ("exclude", &self.exclude), ("since", &self.since), ("shard", &shard)]
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value.clone()?)))
            .collect()
    }

    /// Where the module's list of known flaky tests is, or would be.
    pub fn known_list(&self, module: &Module) -> PathBuf {
        module.base_dir.join(self.known.as_deref().unwrap_or("flaky-known.txt".as_ref()))
    }
}

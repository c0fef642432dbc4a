//! All that a guard knows, which the JVMs that overlap share.

use anyhow::{Context, Result};
use flaky_probe::disk::{Entry, Stop};

use super::decision::Remembered;
use super::uncertain::UncertainChanges;
use super::journal::Journal;
use super::store::Store;
use super::turns::Turns;

pub struct Records {
    pub store: Store,
    pub journal: Journal,
    pub remembered: Remembered,
    pub uncertain: UncertainChanges,
    pub turns: Turns,
    /// The locks that the engine holds for the run in hand.
    pub held: Vec<String>,
    /// Why a JVM was held back since the last restore.
    pub stop: Option<Stop>,
}

impl Records {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            journal: Journal::default(),
            remembered: Remembered::default(),
            uncertain: UncertainChanges::default(),
            turns: Turns::default(),
            held: Vec::new(),
            stop: None,
        }
    }

    pub fn catch_up(&mut self) -> Result<()> {
        for entry in self.store.news().context("Cannot read the journal of the files that tests wrote")? {
            match entry {
                Entry::ReadLog(path) => drop(self.remembered.logs_read.insert(path)),
                Entry::Used(endpoint) => self.turns.note_use(endpoint),
                entry => self.journal.note(entry),
            }
        }
        Ok(())
    }

    pub fn note_stop(&mut self, stop: Stop) {
        if let Stop::Busy(endpoint) = &stop {
            self.turns.note_clash(endpoint.clone());
        }
        self.stop = Some(stop);
    }
}

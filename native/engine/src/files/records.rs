//! All that a guard knows, which the JVMs that overlap share.

use anyhow::{Context, Result};
use flaky_probe::disk::{Entry, Stop, is_log};

use super::decision::Remembered;
use super::journal::Journal;
use super::reads::Reads;
use super::store::Store;
use super::turns::Turns;
use super::uncertain::UncertainChanges;

pub struct Records {
    pub store: Store,
    pub journal: Journal,
    pub remembered: Remembered,
    pub uncertain: UncertainChanges,
    pub turns: Turns,
    pub reads: Reads,
    /// From the first on, the module is listed before each JVM starts, so that no test has to wait for that.
    pub slow_listings: usize,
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
            reads: Reads::default(),
            slow_listings: 0,
            held: Vec::new(),
            stop: None,
        }
    }

    pub fn catch_up(&mut self) -> Result<()> {
        for entry in self.store.news().context("Cannot read the journal of the files that tests wrote")? {
            match entry {
                Entry::Read(path) if is_log(&path) => drop(self.remembered.logs_read.insert(path)),
                Entry::Read(path) => self.reads.note(path),
                Entry::ListingBegan => self.slow_listings += 1,
                Entry::ListedQuickly => self.slow_listings = self.slow_listings.saturating_sub(1),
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

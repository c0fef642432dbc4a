//! Lines for the user, and the small helpers that word them.

use std::sync::{Arc, Mutex};

use crossbeam::channel::Sender;
use itertools::Itertools;

use crate::event::Event;
use crate::mutex::locked;
use crate::secrets::Masker;

pub struct Console {
    events: Sender<Event>,
    pub masker: Arc<Masker>,
    warnings: Mutex<Vec<String>>,
}

impl Console {
    pub fn new(events: Sender<Event>) -> Self {
        Self { events, masker: Arc::default(), warnings: Mutex::default() }
    }

    pub fn info(&self, text: impl AsRef<str>) {
        let text = self.masker.own(text.as_ref());
        tracing::info!("{text}");
        for line in text.split('\n') {
            let _ = self.events.send(Event::Info(printable(line)));
        }
    }

    /// Each warning is shown once, and kept for the report.
    pub fn warn(&self, text: impl Into<String>) {
        let text = self.masker.own(&text.into());
        let mut warnings = locked(&self.warnings);
        if !warnings.contains(&text) {
            tracing::warn!("{text}");
            text.split('\n').for_each(|line| drop(self.events.send(Event::Warning(printable(line)))));
            warnings.push(text);
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        locked(&self.warnings).clone()
    }
}

/// Test names and messages must not steer the terminal.
fn printable(line: &str) -> String {
    line.chars().map(|c| if c.is_control() && c != '\t' { ' ' } else { c }).collect()
}

/// The error with its causes, and the next step where that is the same wherever it happens.
pub fn explain(error: &anyhow::Error) -> String {
    use std::io::ErrorKind::{QuotaExceeded, StorageFull};
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    let full = causes.any(|cause| matches!(cause.kind(), StorageFull | QuotaExceeded));
    format!("{error:#}{}", if full { ". Free some space, and run the goal again." } else { "" })
}

/// `1220` as `1,220`.
pub fn grouped(number: usize) -> String {
    let digits = number.to_string().into_bytes();
    digits.rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// `1 test`, `1,220 tests`, `2 classes`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(number))
}

/// A test's id without its package.
pub fn short(id: &str) -> &str {
    let class = id.split('#').next().unwrap_or(id);
    &id[class.rfind('.').map_or(0, |dot| dot + 1)..]
}

/// `41 s` or `12 min`.
pub fn duration(seconds: f64) -> String {
    if seconds < 120.0 { format!("{:.0} s", seconds.max(1.0)) } else { format!("{:.0} min", seconds / 60.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording() {
        assert_eq!(count(1, "test"), "1 test");
        assert_eq!(count(1_220_000, "class"), "1,220,000 classes");
        assert_eq!(short("a.b.CartTest#total(java.lang.String)[1]"), "CartTest#total(java.lang.String)[1]");
        assert_eq!(printable("a\u{1b}[2Jb"), "a [2Jb");
    }
}

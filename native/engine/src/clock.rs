//! The time of day.

use std::time::{SystemTime, UNIX_EPOCH};

/// Since 1970.
pub fn millis() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

//! Another zone also means another hour. Moving the clock instead of the zone tells which of them breaks a test.

use std::time::{SystemTime, UNIX_EPOCH};

use super::settings::ZONE;
use crate::kinds::perturb::Plan;

/// The setting, as `zone@millis`: the local time is what it was there and then. So it replays at any hour.
pub const NAME: &str = "clock";

const MINUTE: u64 = 60_000;
const DAY: u64 = 24 * 60 * MINUTE;

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

/// `plan` with the zone's local time in place of the zone. `None` if it changes no zone.
pub fn in_place_of_zone(plan: &Plan, now: u64) -> Option<Plan> {
    let mut plan = plan.clone();
    let zone = plan.settings.remove(ZONE.name)?;
    Some(plan.with(NAME, &format!("{zone}@{now}")))
}

/// Just after midnight and shortly before it, where sums of times wrap. A test has minutes to end within the day.
pub fn around_midnight(now: u64) -> [Plan; 2] {
    [0, DAY - 5 * MINUTE].map(|time| Plan::default().with(NAME, &format!("UTC@{}", now - now % DAY + time)))
}

/// The zone whose local time `plan` sets.
pub fn zone(plan: &Plan) -> Option<&str> {
    Some(plan.settings.get(NAME)?.split_once('@')?.0)
}

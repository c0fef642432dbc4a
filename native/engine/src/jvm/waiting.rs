//! Says what a slow test waits for, from a dump of its JVM's threads.

use std::time::Duration;

const FIRST_NOTICE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// How long a test has run when the next notice is due, given when the last one was.
pub fn next_notice(last: Duration) -> Duration {
    last + last.clamp(FIRST_NOTICE, LONGEST_PAUSE)
}

/// Such as `Thread.sleep, called from CartTest.java:31`. The thread that runs the tests comes first in a dump.
pub fn place(dump: &str, test_class: &str) -> Option<String> {
    let frames = |thread: &'_ str| -> Vec<(String, String)> {
        let frames = thread.lines().filter_map(|line| line.strip_prefix("\tat ")?.strip_suffix(')')?.split_once('('));
        // A module or a class loader may stand before the class.
        frames.map(|(method, line)| (method.rsplit('/').next().unwrap_or(method).into(), line.into())).collect()
    };
    let is_own = |(method, _): &&(String, String)| {
        method.strip_prefix(test_class).is_some_and(|rest| rest.starts_with(['.', '$']))
    };
    let threads: Vec<_> = dump.split("\n\n").map(frames).collect();
    let thread = threads.iter().find(|frames| frames.iter().any(|frame| is_own(&frame))).or(threads.first())?;
    let own = thread.iter().position(|frame| is_own(&frame));
    // What the test itself called says more than the JDK's innermost frame.
    let (method, line) = thread.get(own.map_or(0, |own| own.saturating_sub(1)))?;
    let method = method.rmatch_indices('.').nth(1).map_or(method.as_str(), |(dot, _)| &method[dot + 1..]);
    Some(match own {
        Some(0) => line.clone(),
        Some(own) => format!("{method}, called from {}", thread[own].1),
        None => method.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const DUMP: &str = "\"main\" WAITING\n\tat java.base@17/java.lang.Object.wait(Native Method)\n\n\
        \"worker\" TIMED_WAITING\n\tat java.base@17/java.lang.Thread.sleep0(Native Method)\n\
        \tat java.base@17/java.lang.Thread.sleep(Thread.java:509)\n\tat app//shop.CartTest.total(CartTest.java:31)\n\n";

    #[test]
    fn the_tests_own_line_is_found_in_any_thread() {
        assert_eq!(place(DUMP, "shop.CartTest").unwrap(), "Thread.sleep, called from CartTest.java:31");
        assert_eq!(place(DUMP, "shop.Cart").unwrap(), "Object.wait");
        assert_eq!(place("", "shop.Cart"), None);
    }

    #[test]
    fn notices_grow_rarer() {
        let times = std::iter::successors(Some(Duration::ZERO), |last| Some(next_notice(*last)));
        assert!(times.skip(1).take(7).map(|time| time.as_secs()).eq([20, 40, 80, 160, 320, 620, 920]));
    }
}

//! What the name of a method suggests that it does.

/// The clearest first.
const RESETS: [&str; 9] =
    ["reset", "clear", "restore", "clean", "usedefault", "unset", "invalidate", "purge", "forget"];
const REMOVALS: [&str; 10] =
    ["remove", "unregister", "deregister", "delete", "evict", "uninstall", "unbind", "drop", "truncate", "rollback"];
const ENDINGS: [&str; 9] =
    ["teardown", "destroy", "dispose", "release", "shutdown", "close", "stop", "disable", "flush"];

pub fn resets(method: &str) -> bool {
    rank(method).is_some_and(|rank| rank < RESETS.len() + REMOVALS.len())
}

pub fn removes(method: &str) -> bool {
    REMOVALS.iter().any(|word| method.starts_with(word))
}

/// Lower for a name that more clearly undoes something.
pub fn rank(method: &str) -> Option<usize> {
    let name = method.trim_start_matches('_').to_lowercase();
    RESETS.iter().chain(&REMOVALS).chain(&ENDINGS).position(|word| name.starts_with(word))
}

pub fn asserts(method: &str) -> bool {
    method == "fail" || ["assert", "verify", "expect", "assume"].iter().any(|word| method.starts_with(word))
}

//! What makes a JVM cheap, and how many fit on this machine.

use crate::request::Execution;

const BYTES_PER_JVM: u64 = 1 << 30;
const MAX_DEFAULT_FORKS: usize = 8;

/// Flags for runs that only look for suspects. They trade peak speed for a quick start.
pub fn quick_start(execution: &Execution) -> Vec<String> {
    let ambient =
        ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"].map(|name| execution.environment.get(name));
    let mut own =
        execution.jvm_args.iter().chain(ambient.into_iter().flatten()).flat_map(|args| args.split_whitespace());
    // Two collectors stop the JVM from starting, and an argument file may name one.
    let picks_collector = own.any(|arg| arg.starts_with('@') || (arg.starts_with("-XX:+Use") && arg.ends_with("GC")));
    [
        "-XX:+IgnoreUnrecognizedVMOptions",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-BytecodeVerificationRemote",
    ]
    .into_iter()
    .chain((!picks_collector).then_some("-XX:+UseSerialGC"))
    .chain((!picks_collector && has_huge_pages()).then_some("-XX:+UseTransparentHugePages"))
    .map(String::from)
    .collect()
}

/// They save page faults while the heap grows. A JVM that asks in vain prints a warning, and other collectors need
/// other settings of the kernel.
fn has_huge_pages() -> bool {
    std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled")
        .is_ok_and(|modes| modes.contains("[madvise]"))
}

pub fn default_forks() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    // On macOS what is available leaves out what has been compressed, and is often nothing.
    let unused = system.available_memory().max(system.total_memory().saturating_sub(system.used_memory()));
    let free = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(unused);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    cores.min((free / BYTES_PER_JVM) as usize).clamp(1, MAX_DEFAULT_FORKS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_projects_collector_is_left_alone() {
        let serial = |execution: &Execution| quick_start(execution).contains(&"-XX:+UseSerialGC".into());
        assert!(serial(&Execution::default()));
        assert!(!serial(&Execution { jvm_args: vec!["-XX:+UseG1GC".into()], ..Execution::default() }));
        let environment = [("JAVA_TOOL_OPTIONS".into(), "-Xmx1g -XX:+UseZGC".into())].into();
        assert!(!serial(&Execution { environment, ..Execution::default() }));
    }
}

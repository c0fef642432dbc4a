//! Test frameworks that are older than any we support.

use crate::request::Execution;

/// Each with how its jar's name starts, and its oldest supported version.
const OLDEST: [(&str, &str, [u32; 2]); 4] = [
    ("JUnit", "junit-", [3, 8]),
    ("JUnit", "junit-", [4, 8]),
    ("Jupiter", "junit-jupiter-api-", [5, 4]),
    ("TestNG", "testng-", [6, 8]),
];

pub fn old_frameworks(execution: &Execution) -> Vec<String> {
    let jars = execution.classpath.iter().filter_map(|entry| entry.file_name()?.to_str()?.strip_suffix(".jar"));
    let warning = |jar: &str, (name, prefix, [major, minor]): (&str, &str, [u32; 2])| {
        let version = jar.strip_prefix(prefix)?;
        let mut numbers = version.split(['.', '-']).map(str::parse::<u32>);
        let found = [numbers.next()?.ok()?, numbers.next()?.ok()?];
        // JUnit 3 and 4 are two frameworks under one name.
        let is_old = found < [major, minor] && (found[0] == major || name != "JUnit");
        is_old.then(|| {
            format!("{name} {version} is older than {major}.{minor}, the oldest that flaky supports. Trying anyway.")
        })
    };
    jars.flat_map(|jar| OLDEST.into_iter().filter_map(move |oldest| warning(jar, oldest))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_versions_before_the_oldest_supported_are_named() {
        let jars =
            ["junit-3.8.1", "junit-4.7", "junit-4.10", "junit-jupiter-api-5.3.2", "testng-5.14", "testng-engine-1.0.5"];
        let execution =
            Execution { classpath: jars.map(|jar| format!("{jar}.jar").into()).into(), ..Execution::default() };
        let warnings = old_frameworks(&execution);
        let named: Vec<_> = warnings.iter().filter_map(|warning| warning.split(" is ").next()).collect();
        assert_eq!(named, ["JUnit 4.7", "Jupiter 5.3.2", "TestNG 5.14"]);
    }
}

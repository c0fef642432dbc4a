//! Test reports of many builds of a generated suite, for `history` to record.

use super::Class;

/// One test in this many fails in every seventh build.
const TESTS_FOR_A_FLAKY_ONE: usize = 50;

/// The file's path and text.
pub fn report(build: usize, place: usize, class: &Class) -> (String, String) {
    let name = class.qualified_name();
    let case = |test: usize| {
        let number = place * class.bodies.len() + test;
        let fails = number.is_multiple_of(TESTS_FOR_A_FLAKY_ONE) && (build + number).is_multiple_of(7);
        let failure = if fails { r#"<failure type="java.lang.AssertionError" message="too late"/>"# } else { "" };
        format!("  <testcase classname=\"{name}\" name=\"case{test}\" time=\"0.{build:04}\">{failure}</testcase>\n")
    };
    let cases: String = (0..class.bodies.len()).map(case).collect();
    let text = format!("<testsuite name=\"{name}\" tests=\"{}\">\n{cases}</testsuite>\n", class.bodies.len());
    (format!("builds/build-{build}/TEST-{name}.xml"), text)
}

//! Small reports and suites for unit tests.

use flaky_core::suite::{Group, GroupId, Suite, Unit};

use super::{ClassReport, xml};

pub fn case(class: &str, name: &str, body: &str) -> String {
    format!("  <testcase name=\"{name}\" classname=\"{class}\" time=\"0.5\">{body}</testcase>\n")
}

pub fn suite_xml(elements: &[String]) -> String {
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"s\">\n{}</testsuite>\n", elements.concat())
}

/// A name that ends in `!` failed, and one that ends in `?` passed on a rerun.
pub fn report(class: &str, names: &[&str]) -> ClassReport {
    let element = |name: &&str| match name.split_at(name.len().saturating_sub(1)) {
        (name, "!") => case(class, name, "<failure type='java.lang.AssertionError' message='no'/>"),
        (name, "?") => case(class, name, "<flakyFailure type='java.io.IOException' message='late'/>"),
        _ => case(class, name, ""),
    };
    xml::parse(&suite_xml(&names.iter().map(element).collect::<Vec<_>>()), &Default::default()).expect("a valid report")
}

/// A suite of these test ids, in which any order is legal.
pub fn suite(ids: &[&str]) -> Suite {
    let mut groups = vec![Group::default()];
    let mut units = Vec::new();
    for id in ids {
        let (class, name) = id.split_once('#').expect("a test id");
        if groups.last().and_then(|group| group.class.as_deref()) != Some(class) {
            groups.push(Group { parent: Some(GroupId(0)), class: Some(class.to_owned()), ..Group::default() });
        }
        let method = name.split(['(', '[']).next().unwrap_or_default().to_owned();
        let group = groups.len() as u32 - 1;
        units.push(Unit { id: (*id).to_owned(), class: class.to_owned(), method, group, ..Unit::default() });
    }
    Suite::new(groups, units)
}

//! The repairs for a test that relies on an unspecified order, the least intrusive first.

use anyhow::Result;
use flaky_core::run::Disturbance;
use itertools::Itertools;

use super::comparison::{Libraries, Rewriting, Shape, ignore_order};
use super::ordering::{Preference, order_collection, sort_list};
use super::wording::{CREATES, LISTS};
use super::{Unordered, orders, promise};
use crate::kinds::edits::{self, Edit};
use crate::repair::{Candidate, Case, Cures};
use crate::report::Finding;
use crate::tuning::cures::FRESH_ORDERS;

impl Cures for Unordered {
    fn candidates(&self, case: &Case) -> Result<Vec<Candidate>> {
        let mut candidates = orderings(case, true);
        let (loose, exact): (Vec<_>, Vec<_>) =
            comparisons(case).into_iter().partition(|(shape, _)| *shape == Shape::Text);
        candidates.extend(exact.into_iter().map(|(_, candidate)| candidate));
        candidates.extend(orderings(case, false).into_iter().filter(|candidate| candidate.doubt.is_some()));
        candidates.extend(loose.into_iter().map(|(_, candidate)| candidate));
        Ok(candidates)
    }

    fn diagnosis(&self, case: &Case) -> String {
        format!(
            "{}. Give it an order there and update what the tests expect, or make them accept every order.",
            case.cause.summary
        )
    }

    fn disturbances(&self, case: &Case) -> Result<Vec<Disturbance>> {
        Ok(orders(case.report.seed, "verify", FRESH_ORDERS))
    }
}

/// Gives an order to each collection and list at fault.
fn orderings(case: &Case, in_tests_only: bool) -> Vec<Candidate> {
    let sites = case.cause.sites.iter().filter(|site| !in_tests_only || case.sources.is_test(&site.class));
    let edits = |preference| {
        edits::at_sites(case, sites.clone(), |source, site| match site.role.as_str() {
            CREATES => order_collection(source, site.line, preference),
            LISTS => sort_list(source, site.line, case.language_level()),
            _ => Vec::new(),
        })
    };
    let (linked, sorted) = (edits(Preference::Linked), edits(Preference::Sorted));
    let linked =
        if linked == sorted { None } else { edits::candidate(case.sources, "Keep the order of insertion", linked) };
    linked.into_iter().chain(edits::candidate(case.sources, "Use a sorted order", sorted)).collect()
}

/// Changes the assertions that failed, and then also those like them that come after. Each comes with its loosest shape.
fn comparisons(case: &Case) -> Vec<(Shape, Candidate)> {
    let has = |class| case.code.index.class(class).is_some();
    let libraries = Libraries {
        assertj: has("org.assertj.core.api.Assertions"),
        json_assert: has("org.skyscreamer.jsonassert.JSONAssert"),
        jackson: has("com.fasterxml.jackson.databind.ObjectMapper"),
        gson: has("com.google.gson.Gson"),
        org_json: has("org.json.JSONArray"),
        xml_unit: has("org.xmlunit.builder.DiffBuilder"),
    };
    let of_all = |(loosest, later)| {
        let how = Rewriting { later, libraries, as_text: loosest };
        let each: Vec<_> = case.findings().map(|finding| comparison(case, finding, how)).collect::<Option<_>>()?;
        let (shapes, edits): (Vec<_>, Vec<_>) = each.into_iter().unzip();
        Some((shapes.into_iter().max()?, edits.concat(), later))
    };
    let promise = promise::made_by(case);
    let candidate = |(shape, edits, later)| {
        let doubt = match shape {
            Shape::Text => Some("the assertion now accepts the same pieces of text in any order".into()),
            _ if later => Some("it also changes assertions that were not seen to fail".into()),
            _ => promise.as_ref().map(|method| format!("{method} speaks of an order, which is no longer checked")),
        };
        let candidate = edits::candidate(case.sources, "Compare without regard to order", edits)?;
        Some((shape, doubt.into_iter().fold(candidate, Candidate::suggested)))
    };
    itertools::iproduct!([false, true], [false, true])
        .filter_map(of_all)
        .dedup_by(|a, b| a.1 == b.1)
        .filter_map(candidate)
        .collect()
}

fn comparison(case: &Case, finding: &Finding, how: Rewriting) -> Option<(Shape, Vec<Edit>)> {
    let (file, line) = finding.failure.site.rsplit_once(':')?;
    let test_class = &case.suite.unit(case.suite.find(&finding.id)?).class;
    let classes = case.code.index.ancestry(test_class);
    let class = classes.iter().find(|class| class.source_file.as_deref() == Some(file))?;
    let source = case.sources.of(&class.name).ok()?;
    let (shape, changes) = ignore_order(&source, line.parse().ok()?, how)?;
    Some((shape, changes.into_iter().map(|change| Edit::new(&source, change)).collect()))
}

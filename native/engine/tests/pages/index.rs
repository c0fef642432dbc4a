//! The index of a build with several modules.

use flaky_engine::pages::{self, Module};
use flaky_engine::report::Report;

use crate::samples::{self, HOSTILE};
use crate::{assert_inert, browser};

#[test]
fn the_worst_module_comes_first_and_links_lead_to_its_causes() {
    let shop = samples::shop();
    let clean = Report { causes: Vec::new(), tests: Vec::new(), complete: false, ..shop.clone() };
    let modules = [
        Module { name: "api", link: "../../api/target/flaky/report.html".into(), report: &clean },
        Module { name: "shop", link: "my shop #2/report.html".into(), report: &shop },
    ];
    let Some(mut page) = browser::open("index", &pages::index(&modules).unwrap()) else { return };
    page.screenshot("index");
    assert_eq!(page.shown("h1"), ["6 of 2,440 tests are flaky"]);
    assert_eq!(page.shown("h3"), ["shop", "api"]);
    assert_eq!(page.shown(".chip.warn"), ["incomplete"]);

    page.type_text("/time zone");
    assert_eq!(page.shown(".rows a"), ["ReceiptTest#date depends on the time zone"]);
    let link = page.eval("document.querySelector('.rows li:not([hidden]) a').href");
    assert!(link.as_str().unwrap().ends_with("/pages/my%20shop%20%232/report.html#c3"), "{link}");
}

#[test]
fn hostile_names_stay_text() {
    let modules = [Module { name: HOSTILE, link: format!("javascript:{HOSTILE}"), report: &samples::hostile() }];
    let Some(mut page) = browser::open("index-hostile", &pages::index(&modules).unwrap()) else { return };
    assert_eq!(page.shown("h3"), [HOSTILE]);
    assert_inert(&mut page);
}

//! `report.html`, as a reader uses it.

use flaky_engine::report::{Report, Why};
use serde_json::json;

use crate::samples::{self, HOSTILE, render};
use crate::{assert_inert, browser};

const TEST_ROWS: &str = ".affected .rows summary code";

#[test]
fn a_cause_shows_who_did_what_to_whom_and_the_patch() {
    let Some(mut page) = browser::open("shop", &render(&samples::shop())) else { return };
    assert_eq!(page.shown("h1"), ["6 of 1,220 tests are flaky"]);
    assert_eq!(page.shown("#c1 .node b"), ["Culprit", "State", "3 tests in 2 classes"]);
    assert_eq!(page.shown("#c2 .arrow"), ["sets up", "is needed by"]);
    assert_eq!(page.shown("#c3 .node code"), ["zone = Pacific/Kiritimati", "ReceiptTest#date"]);
    assert_eq!(page.shown("#c1 .values code"), ["LiveRates", "FixedRates{rate=0}"]);
    assert_eq!(page.shown("#c1 pre[data-line='58']"), ["Rates.use(new FixedRates(0));"]);
    assert_eq!(page.shown("#c1 .failure"), ["AssertionError: expected 12.00 but was 0.00"]);
    assert_eq!(page.shown("#c1 .added"), ["+    clock.reset();", "+    Rates.reset();"]);
    assert_eq!(page.shown("#failing summary code"), ["shop.TaxTest#rounds"]);
    assert_eq!(page.eval("document.querySelector('.phases rect').getAttribute('width')"), "50.0%");
    assert_inert(&mut page);
}

#[test]
fn a_search_that_was_cut_short_says_so() {
    let mut cut_short = Report::default();
    cut_short.leave_undone(Why::Budget, "the budget was spent", Vec::new());
    let Some(mut page) = browser::open("incomplete", &render(&cut_short)) else { return };
    let notice = page.shown(".notice").join("");
    assert!(notice.starts_with("This search is incomplete: the budget was spent."), "{notice}");
    assert_eq!(page.shown("h2"), ["What was covered", "Where the time went"]);
}

#[test]
fn search_finds_tests_by_name_or_failure_and_causes_by_state() {
    let Some(mut page) = browser::open("search", &render(&samples::shop())) else { return };
    page.type_text("/cart ZERO");
    assert_eq!(page.shown(TEST_ROWS), ["shop.CartTest#discount[2]"]);
    assert_eq!(page.shown("#matches"), ["1 match"]);
    page.screenshot("search");

    page.press("Escape");
    assert_eq!(page.shown(".id"), ["c1", "c2", "c3"]);
    page.type_text("/rates.provider");
    assert_eq!(page.shown(".id"), ["c1"]);
    assert!(page.shown("#risks").is_empty());
    page.type_text("jk");
    assert_eq!(page.shown("#matches"), ["0 matches"]);
}

#[test]
fn the_keyboard_alone_reaches_a_test_and_copies_its_command() {
    let Some(mut page) = browser::open("keyboard", &render(&samples::shop())) else { return };
    page.type_text("jjjk");
    page.press("Enter");
    assert_eq!(page.shown(TEST_ROWS).len(), 3);
    page.type_text("jj");
    for key in ["Enter", "Tab", "Enter"] {
        page.press(key);
    }
    assert_eq!(page.eval("navigator.clipboard.readText()"), "mvn flaky:replay -Dflaky.tests=shop.CartTest#total");
}

#[test]
fn light_and_dark_follow_the_system_until_the_reader_chooses() {
    let Some(mut page) = browser::open("themes", &render(&samples::shop())) else { return };
    let background = "getComputedStyle(document.body).backgroundColor";
    assert_eq!(page.eval(background), "rgb(246, 247, 249)");
    page.screenshot("light");
    page.prefer("dark");
    assert_eq!(page.eval(background), "rgb(16, 19, 23)");
    page.screenshot("dark");
    for key in ["/", "Tab", "Enter"] {
        page.press(key);
    }
    assert_eq!(page.eval(background), "rgb(246, 247, 249)");
}

#[test]
fn a_narrow_window_needs_no_sideways_scrolling() {
    let Some(mut page) = browser::open("narrow", &render(&samples::shop())) else { return };
    page.resize(390);
    page.screenshot("narrow");
    assert_eq!(page.eval("document.documentElement.scrollWidth <= innerWidth"), true);
}

#[test]
fn a_patch_opens_at_its_changes_and_names_break_at_their_dots() {
    let Some(mut page) = browser::open("patch", &render(&samples::shop())) else { return };
    assert!(page.shown(".diff span")[0].starts_with("--- a/"));
    assert_eq!(page.eval("document.querySelector('.diff + details pre').textContent"), "Reset the rates");
    assert_eq!(page.eval("document.querySelector('.node.state code').innerHTML"), "shop.<wbr>Rates.<wbr>provider");
}

#[test]
fn hostile_names_messages_and_source_stay_text() {
    let Some(mut page) = browser::open("hostile", &render(&samples::hostile())) else { return };
    assert_eq!(page.shown(".node.state code"), [format!("shop.Rates.provider{HOSTILE}")]);
    assert_eq!(page.shown(".diff .file")[0], format!("--- a/patches/01-RatesTest.patch{HOSTILE}"));
    assert_eq!(page.eval("document.title"), format!("flaky: shop{HOSTILE}"));
    assert_inert(&mut page);
}

#[test]
fn the_policy_stops_markup_that_got_past_the_escaping() {
    let html =
        render(&samples::shop()).replace("<main>", "<main><script>document.title = 'ran'</script><img src=x.png>");
    let Some(mut page) = browser::open("policy", &html) else { return };
    assert_eq!(page.eval("document.title"), "flaky: shop");
    let blocked: Vec<_> = page.events("Network.loadingFailed").iter().map(|event| &event["blockedReason"]).collect();
    assert!(!blocked.is_empty() && blocked.iter().all(|reason| *reason == "csp"), "{blocked:?}");
}

#[test]
fn the_page_reads_where_scripts_are_blocked() {
    let Some(mut page) = browser::open("no-script", &render(&samples::shop())) else { return };
    page.reload_without_scripts();
    assert_eq!(page.shown(".id"), ["c1", "c2", "c3"]);
    assert!(page.shown("#search").is_empty());
}

#[test]
fn five_thousand_findings_are_all_searched_while_few_are_laid_out() {
    let Some(mut page) = browser::open("huge", &render(&samples::huge())) else { return };
    assert_eq!(page.shown(".id").len(), 20);
    page.type_text("/bulk");
    assert_eq!(page.shown("#matches"), ["5,000 matches"]);
    assert_eq!(page.shown(TEST_ROWS).len(), 20 + 19 * 10);
    page.eval("document.querySelector('#c1 .more').click()");
    assert_eq!(page.shown("#c1 .rows summary code").len(), 100);
    page.type_text("/ case4999");
    assert_eq!(page.shown(TEST_ROWS), ["shop.Bulk199Test#case4999"]);

    page.press("Escape");
    let follow_link = "location.hash = 'c77'; new Promise(done => addEventListener('hashchange', done))";
    page.eval(follow_link);
    assert_eq!(page.eval("[document.getElementById('c77').hidden, scrollY > 0]"), json!([false, true]));
}

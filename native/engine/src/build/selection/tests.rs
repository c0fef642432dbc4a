//! Selection, checked against the examples in Surefire's and Gradle's manuals.

use proptest::prelude::*;

use super::*;
use crate::build::testing::{ABSTRACT, PUBLIC, class, strings, write, write_jar};

fn by_path(includes: &[&str], excludes: &[&str]) -> Selector {
    Selector::new(&Selection { includes: strings(includes), excludes: strings(excludes), ..Selection::default() })
        .unwrap()
}

fn by_name(includes: &[&[&str]], excludes: &[&str]) -> Selector {
    let name_includes = includes.iter().map(|list| strings(list)).collect();
    Selector::new(&Selection { name_includes, name_excludes: strings(excludes), ..Selection::default() }).unwrap()
}

fn filter_matches(filter: &str, id: &str) -> bool {
    let (class, member) = id.split_once('#').unwrap();
    TestFilter::parse(filter).unwrap().matches(id, class, member.split(['(', '[']).next().unwrap())
}

#[test]
fn a_class_can_be_spelt_in_many_ways() {
    let takes = |pattern: &str| by_path(&[pattern], &[]).takes_class("com.shop.CartTest");
    for pattern in [
        "CartTest",
        "Cart*",
        "Car?Test.java",
        "**/*Test.java",
        "**/*Test.class",
        "**/CartTest.*",
        "shop/*",
        "com/**",
        "com/",
        "com.shop.CartTest",
        "com.shop.*Test",
        "shop.CartTest.java",
        "com.**.*Test",
        r"com\shop\*Test.java",
        "/com/shop/*.class",
        "Other, CartTest",
        "!Other",
        "#total",
        "%regex[.*Cart.*]",
        "%regex[(?!.*Slow).*t{1,2}.class]",
    ] {
        assert!(takes(pattern), "{pattern}");
    }
    for pattern in ["Cart", "artTest", "com/*", "/shop/*", "/*Test.class", "*Test, !Cart*", "%regex[CartTest.class]"] {
        assert!(!takes(pattern), "{pattern}");
    }
}

#[test]
fn nested_classes_and_suite_members_run_although_the_scan_passes_them_over() {
    let selector = by_path(&["**/*Test.java"], &["**/*$*"]);
    assert!(!selector.takes_class("shop.CartTest$EmptyTest"));
    assert!(selector.takes_member(&[], "shop.CartTest$EmptyTest", "total"));
    assert!(selector.takes_member(&[], "shop.Member", "total"));
}

#[test]
fn method_patterns_choose_and_refuse_methods() {
    let selector = by_path(&["CartTest#total+tax*+each[*], RatesTest, !RatesTest#slow*"], &[]);
    assert!(selector.takes_class("shop.RatesTest"));
    for (class, method, taken) in [
        ("shop.CartTest", "total", true),
        ("shop.CartTest", "taxFree", true),
        ("shop.CartTest", "each", true),
        ("shop.CartTest", "totals", false),
        ("shop.RatesTest", "fixed", true),
        ("shop.RatesTest$Nested", "fixed", true),
        ("shop.RatesTest", "slowly", false),
    ] {
        assert_eq!(selector.takes_member(&[], class, method), taken, "{class}#{method}");
    }
    let regex = by_path(&["%regex[.*Test.class#to.+|tax]"], &[]);
    assert!(regex.takes_member(&[], "shop.CartTest", "total") && !regex.takes_member(&[], "shop.CartTest", "taxes"));
}

#[test]
fn name_patterns_must_match_in_every_list() {
    let selector = by_name(&[&["shop.*"], &["CartTest.total", "*.tax*", "RatesTest"]], &["*Slow*"]);
    assert!(selector.takes_member(&[], "shop.CartTest", "total"));
    assert!(selector.takes_member(&[], "shop.VatTest", "taxFree"));
    assert!(selector.takes_member(&[], "shop.RatesTest$Nested", "any"));
    assert!(!selector.takes_member(&[], "shop.CartTest", "empty"));
    assert!(selector.takes_member(&["shop.RatesTest"], "shop.CartTest", "empty"));
    assert!(!selector.takes_member(&[], "bank.CartTest", "total"));
    assert!(!selector.takes_member(&[], "shop.VatTest", "taxSlowly"));
    assert!(!selector.takes_class("bank.CartTest") && !selector.takes_class("shop.SlowTest"));
    assert!(by_name(&[&["shop.CartTest$Nested.total"]], &[]).takes_class("shop.CartTest"));
}

#[test]
fn a_filter_tells_invocations_apart() {
    assert!(filter_matches("CartTest#total", "shop.CartTest#total(int, long)[2]"));
    assert!(filter_matches("CartTest#total(int, long)", "shop.CartTest#total(int, long)[2]"));
    assert!(filter_matches("CartTest#total(int, long)[2]", "shop.CartTest#total(int, long)"));
    assert!(filter_matches("Other,CartTest#total[a+b, c]", "shop.CartTest#total[a+b, c]"));
    assert!(!filter_matches("CartTest#total[1]", "shop.CartTest#total[0]"));
    assert!(!filter_matches("!CartTest#total[1]", "shop.CartTest#total[1]"));
    assert!(filter_matches("!CartTest#total[1]", "shop.CartTest#total[0]"));
    assert!(!filter_matches("!CartTest", "shop.CartTest$Nested#total"));
}

#[test]
fn a_bad_filter_is_named() {
    let error = |text| TestFilter::parse(text).err().unwrap().to_string();
    assert_eq!(error("%regex[*(]"), "`%regex[*(]` is not a valid test pattern");
    assert!(error("%regex[.*").ends_with("it lacks its `]`"));
    assert!(error(" , ").starts_with("it names no test"));
}

#[test]
fn the_scan_reads_folders_and_jars_and_passes_over_what_cannot_be_a_test() {
    let folder = tempfile::tempdir().unwrap();
    let (classes, jar) = (folder.path().join("test classes"), folder.path().join("more.jar"));
    let test = |name| class(name, "junit/framework/TestCase", PUBLIC);
    write(&classes.join("shop/CartTest.class"), &test("shop/CartTest"));
    write(&classes.join("shop/UnreadableTest.class"), b"not a class");
    write(&classes.join("shop/BaseTest.class"), &class("shop/BaseTest", "junit/framework/TestCase", ABSTRACT));
    write(&classes.join("shop/PlainTest.class"), &class("shop/PlainTest", "java/lang/Object", PUBLIC));
    write(&classes.join("fixtures/shop/CartTest.class"), &test("shop/CartTest"));
    write(&classes.join("shop/Helper.class"), &test("shop/Helper"));
    write_jar(
        &jar,
        &[("bank/LoanTest.class", &test("bank/LoanTest")), ("shop/CartTest.class", &test("shop/CartTest"))],
    );
    let execution = Execution {
        test_classes: vec![classes, folder.path().join("missing"), jar],
        selection: Selection { includes: strings(&["*Test"]), ..Selection::default() },
        class_order: "reverse-alphabetical".into(),
        ..Execution::default()
    };
    assert_eq!(candidates(&execution).unwrap(), ["shop.UnreadableTest", "shop.CartTest", "bank.LoanTest"]);
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn an_id_selects_its_own_test_whatever_its_label(label in "[ -~é]{0,12}") {
        let id = format!("shop.CartTest#total[{label}]");
        prop_assert!(filter_matches(&id, &id));
    }
}

#[test]
fn a_filter_takes_a_whole_class_only_if_it_names_no_method_and_no_exception() {
    let whole = |text| TestFilter::parse(text).unwrap().takes_whole("shop.CartTest");
    assert_eq!(
        ["Cart*", "CartTest#total", "CartTest, !CartTest#tax", "RatesTest"].map(whole),
        [true, false, false, false]
    );
}

//! Edits a small project in a real repository, and checks which tests are selected.

use std::path::Path;
use std::process::Command;

use flaky_core::state::{Leak, Leaks, State, Value, Write};

use super::*;
use crate::git::testing::{commit, git, session, write};
use crate::results::fixtures::suite;

const CART: &str = "package a;
class Cart {
  static int items;
  static int total() {
    return 1;
  }

  static int tax() {
    return 2;
  }
}
";
const SOURCES: [(&str, &str); 5] = [
    ("src/a/Cart.java", CART),
    ("src/a/Bean.java", "package a; @Deprecated class Bean {}"),
    ("src/a/CartTest.java", "package a; class CartTest { void total() { Cart.total(); } void tax() { Cart.tax(); } }"),
    ("src/a/DataTest.java", "package a; class DataTest { String reads() { return \"data/rates.csv\"; } }"),
    ("src/a/IdleTest.java", "package a; class IdleTest { void idles() {} }"),
];
const TESTS: [&str; 4] = ["a.CartTest#total", "a.CartTest#tax", "a.DataTest#reads", "a.IdleTest#idles"];

fn compile(dir: &Path) -> Execution {
    let classes = dir.join("target/classes");
    std::fs::create_dir_all(&classes).unwrap();
    let sources = SOURCES.map(|(name, _)| dir.join(name));
    assert!(Command::new("javac").arg("-d").arg(&classes).args(sources).status().unwrap().success());
    Execution { classpath: vec![classes.clone()], test_classes: vec![classes], ..Execution::default() }
}

#[test]
fn each_kind_of_change_selects_its_tests() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    write(dir, &[("pom.xml", ""), ("README.md", ""), ("data/rates.csv", ""), ("src/a/Gone.java", "")]);
    commit(dir, &SOURCES);
    let execution = compile(dir);
    let (session, suite) = (session(dir, &[]), suite(&TESTS));
    // The edits keep every line in its place, so the classes need not be compiled again.
    let after = |file: &str, text: &str| {
        write(dir, &[(file, text)]);
        let impact = Impact::since(&session.request, &session.options, &execution, &suite, "HEAD").unwrap();
        git(dir, &["checkout", "-q", "."]);
        git(dir, &["clean", "-qfd", "src"]);
        let units = impact.files.iter().flat_map(|(_, units)| units).map(|unit| suite.unit(*unit).method.as_str());
        impact.widened.clone().unwrap_or_else(|| units.collect::<Vec<_>>().join(" "))
    };

    assert_eq!(after("src/a/Cart.java", &CART.replace("return 2", "return 3")), "tax");
    assert_eq!(after("src/a/Cart.java", &CART.replace("int items", "long items")), "total tax");
    assert_eq!(after("src/a/Cart.java", &format!("{CART}// the end\n")), "");
    assert_eq!(after("data/rates.csv", "1"), "reads");
    assert_eq!(after("README.md", "words"), "");
    assert_eq!(after("pom.xml", "<project/>"), "the build file pom.xml changed");
    assert_eq!(after("src/test/resources/new.txt", ""), "the resource src/test/resources/new.txt changed");
    assert!(after("src/a/Bean.java", "class Bean {}").contains("a framework may load it"));

    std::fs::remove_file(dir.join("src/a/Gone.java")).unwrap();
    assert_eq!(after("README.md", ""), "the source src/a/Gone.java is gone");
}

#[test]
fn what_the_probe_saw_is_reused_until_a_class_behind_it_changes() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    write(dir, &SOURCES);
    let execution = compile(dir);
    let (session, suite) = (session(dir, &[]), suite(&TESTS));
    // Each goal has a thread of its own, and reads the classes once.
    let recalled = || {
        let recalled = std::thread::scope(|scope| scope.spawn(|| recall(&session.out, &execution, &suite)).join());
        let Recalled { leaks, unknown } = recalled.unwrap().unwrap();
        let writers = leaks.by_state.values().flat_map(|leak| leak.writes.keys());
        (unknown.iter().map(|unit| unit.0).collect::<Vec<_>>(), writers.map(|unit| unit.0).collect::<Vec<_>>())
    };
    assert_eq!(recalled(), (vec![0, 1, 2, 3], vec![]));

    let after = Value::new(u64::MAX, "");
    let write_of = |unit| {
        (UnitId(unit), Write { after: after.clone(), outlives_class: true, by_class: false, first_sight: false })
    };
    let leak = Leak { initial: None, writes: [0, 3].map(write_of).into() };
    remember(
        &session.out,
        &session.masker,
        &execution,
        &suite,
        &Leaks { by_state: [(State::field("a.Cart", "items"), leak)].into(), ..Leaks::default() },
    )
    .unwrap();
    assert_eq!(recalled(), (vec![], vec![0, 3]));

    write(dir, &[("src/a/Cart.java", &CART.replace("return 2", "return 3"))]);
    compile(dir);
    assert_eq!(recalled(), (vec![0, 1], vec![3]));
}

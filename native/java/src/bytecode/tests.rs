//! Checks the index against classes that `javac` has just compiled.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use zip::write::SimpleFileOptions;

use super::*;

const SOURCE: &str = r#"package shop;
@interface Before {}
@interface With { Class<?> value(); }
class Library { static int shared; void hook() {} }
interface Rates { int rate(); }
class Fixed implements Rates { public int rate() { return Store.count; } }
class Store {
  static int count = Seed.next();
  static void reset() {
    count = 0;
    System.clearProperty("shop.mode");
  }
}
class Seed { static int next() { return 1; } }
class Hooked extends Library { void hook() {} void other() {} }
class Extension { void around() {} }
abstract class Base { @Before void prepare() {} void inherited() {} void helper() {} }
@With(Extension.class) class CartTest extends Base {
  Rates rates;
  void total() { rates.rate(); }
  void lambda() {
    Runnable task = () -> Store.reset();
  }
  void hooks() { new Hooked(); }
  int shared() { return Hooked.shared; }
  class Inner { void nested() {} }
}
"#;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let [source, classes, jar] = ["Shop.java", "classes", "library.jar"].map(|name| folder.path().join(name));
    fs::write(&source, SOURCE).unwrap();
    fs::create_dir(&classes).unwrap();
    assert!(Command::new("javac").arg("-d").args([&classes, &source]).status().unwrap().success());
    move_to_jar(&classes, "shop/Library.class", &jar);
    fs::write(classes.join("Broken.class"), "not a class").unwrap();
    let index = Index::load(&[classes, folder.path().join("missing.jar"), jar], &[]).unwrap();
    index.class("shop.Library").expect("read while the jar is still there");
    index
});

pub fn move_to_jar(classes: &Path, entry: &str, jar: &Path) {
    let mut writer = zip::ZipWriter::new(fs::File::create(jar).unwrap());
    writer.start_file(entry, SimpleFileOptions::default()).unwrap();
    writer.write_all(&fs::read(classes.join(entry)).unwrap()).unwrap();
    writer.finish().unwrap();
    fs::remove_file(classes.join(entry)).unwrap();
}

fn name(id: MethodId) -> String {
    let (class, method) = INDEX.method(id);
    format!("{}.{}", class.name.trim_start_matches("shop."), method.name)
}

fn reached_from(test: &str) -> Vec<String> {
    CallGraph::new(&INDEX).reach(INDEX.test_methods("shop.CartTest", test)).methods().map(name).collect()
}

#[test]
fn records_what_a_method_does_line_by_line() {
    let store = INDEX.project_class("shop.Store").unwrap();
    let reset = store.method("reset", "()V").unwrap();
    let count = Member { class: "shop.Store".into(), name: "count".into(), descriptor: "I".into() };
    assert_eq!(reset.ops[0], Op { line: 10, action: Action::WriteStatic(count.into()) });
    assert_eq!(reset.ops[1], Op { line: 11, action: Action::Text("shop.mode".into()) });
    assert_eq!(reset.lines, Some((10, 12)));
    assert_eq!(store.source_path(), Path::new("shop/Shop.java"));
}

#[test]
fn follows_virtual_calls_and_initialisers() {
    assert_eq!(reached_from("total"), ["CartTest.total", "Fixed.rate", "Rates.rate", "Store.<clinit>", "Seed.next"]);
}

#[test]
fn finds_the_way_through_a_lambda() {
    let reach = CallGraph::new(&INDEX).reach(INDEX.test_methods("shop.CartTest", "lambda"));
    let path = reach.path(INDEX.method_id("shop.Store", "reset", "()V").unwrap());
    assert_eq!((name(path[0].method).as_str(), path[0].line, path.len()), ("CartTest.lambda", 22, 2));
}

#[test]
fn takes_overrides_of_library_methods_as_called() {
    assert_eq!(reached_from("hooks"), ["CartTest.hooks", "Hooked.<init>", "Hooked.hook"]);
}

#[test]
fn enters_a_test_through_its_inherited_and_enclosing_fixtures() {
    let entries = |class, method| INDEX.test_entries(class, method).into_iter().map(name).collect::<Vec<_>>();
    let fixtures = ["CartTest.<init>", "Extension.<init>", "Extension.around", "Base.<init>", "Base.prepare"];
    assert_eq!(entries("shop.CartTest", "inherited"), [&["Base.inherited"][..], &fixtures].concat());
    assert_eq!(entries("shop.CartTest$Inner", "nested")[2..], fixtures);
}

#[test]
fn resolves_a_field_to_the_library_that_declares_it() {
    let shared = INDEX.project_class("shop.CartTest").unwrap().method("shared", "()I").unwrap();
    let Action::ReadStatic(field) = &shared.ops[0].action else { panic!("{:?}", shared.ops) };
    assert_eq!(INDEX.declaring_class(field).unwrap().name, "shop.Library");
    assert!(INDEX.project_class("shop.Library").is_none());
}

#[test]
fn dependents_are_transitive() {
    let expected = ["shop.CartTest", "shop.CartTest$Inner", "shop.Fixed", "shop.Seed", "shop.Store"];
    assert_eq!(Vec::from_iter(INDEX.dependents(["shop.Seed"])), expected);
}

#[test]
fn lists_a_damaged_class_file_and_reads_the_rest() {
    assert!(matches!(INDEX.unreadable(), [(path, _)] if path.ends_with("Broken.class")));
}

//! Checks readers and writing lines against classes that `javac` has just compiled.

use std::fs;
use std::process::Command;

use flaky_core::state::{ProjectCode, Registry, State};
use flaky_core::suite::{Group, Suite, Unit};
use itertools::Itertools;

use super::local::local_fields;
use super::{code, readers, writer_sites};
use crate::request::Execution;
use crate::session::Session;

const SOURCE: &str = r#"package shop;
import java.util.*;
@interface Before {}
class Rates {
  static String provider;
  static final Rates SHARED = new Rates();
  final List<String> names = new ArrayList<>();
  static void use(String name) { provider = name; }
  static String provider() {
    if (provider == null)
      provider = "live";
    return provider;
  }
  static Rates shared() { return SHARED; }
  void remember(String name) { names.add(name); }
  static int total() { return provider().length(); }
}
class ShopTest {
  void swaps() {
    Rates.use("first");
    Rates.use("café");
    Rates.provider();
  }
  void far() { Rates.total(); }
  void near() { String seen = Rates.provider; }
  void remembers() {
    Runnable task = () ->
      Rates.shared().remember("x");
  }
  void setsMode() { System.setProperty("shop.mode", "fast"); }
  void readsMode() { System.getProperty("shop.mode"); }
  void formats() { String.format("%d", 1); }
  void formatsSafely() { String.format(Locale.ROOT, "%d", 1); }
  void logsIn() { System.setProperty("db.password", "hunter2"); }
}
class GermanTest {
  @Before void german() { Locale.setDefault(Locale.GERMANY); }
  void empty() {}
}
class Limits { static final int MOST = Integer.getInteger("shop.most", 5); }
class LimitsTest {
  static int runs = 1;
  void lowers() {
    System.setProperty("shop.most", "1");
    int most = Limits.MOST;
  }
  void setsOnly() { System.setProperty("shop.most", "2"); }
  void usual() { int most = Limits.MOST; }
}
@interface Cacheable { String value(); }
class Desk { @Cacheable("prices") int price() { return 1; } void sell() {} }
class DeskTest { Desk desk; void asks() { desk.price(); } void sells() { desk.sell(); } }
"#;

#[test]
fn the_bytecode_names_readers_and_writing_lines() {
    let folder = tempfile::tempdir().unwrap();
    let [sources, classes] = ["src", "classes"].map(|name| folder.path().join(name));
    let file = sources.join("shop/Shop.java");
    [&classes, &sources.join("shop")].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    fs::write(&file, encoding_rs::WINDOWS_1252.encode(&SOURCE.replace('\n', "\r\n")).0).unwrap();
    assert!(
        Command::new("javac").args(["-encoding", "Cp1252", "-d"]).args([&classes, &file]).status().unwrap().success()
    );
    let (mut session, _events) = Session::for_test(folder.path(), &[]);
    session.request.compiler.test_source_roots = vec![sources];
    session.request.compiler.encoding = "windows-1252".into();
    let execution = Execution { classpath: vec![classes.clone()], test_classes: vec![classes], ..Execution::default() };

    assert_eq!(
        Vec::from_iter(local_fields(&code(&execution).unwrap(), &execution)),
        [State::field("shop.LimitsTest", "runs")]
    );

    let methods = ["swaps", "far", "near", "setsMode", "readsMode", "formats", "formatsSafely"];
    let tests = methods.map(|name| ("shop.ShopTest", name)).into_iter();
    let tests = tests.chain(["lowers", "setsOnly", "usual"].map(|name| ("shop.LimitsTest", name)));
    let tests = tests.chain(["asks", "sells"].map(|name| ("shop.DeskTest", name)));
    let units = tests.map(|(class, name)| Unit {
        id: name.into(),
        class: class.into(),
        method: name.into(),
        ..Unit::default()
    });
    let suite = Suite::new(vec![Group::default()], units.collect());
    let bytecode = readers(&execution, &suite).unwrap();
    let readers = |state| bytecode.readers(&state).map(|units| suite.ids(&units).join(" "));
    assert_eq!(readers(State::field("shop.Rates", "provider")).unwrap(), "near swaps far");
    assert_eq!(readers(State::Property("shop.mode".into())).unwrap(), "readsMode");
    assert_eq!(readers(State::Locale).unwrap(), "formats");
    assert_eq!(readers(State::Property("read.by.a.library".into())), None);
    assert_eq!(readers(State::Entry(Registry::Bean, "desk".into())).unwrap(), "asks sells");
    assert_eq!(readers(State::Entry(Registry::Cache, "prices".into())).unwrap(), "asks");
    assert_eq!(readers(State::Entry(Registry::Bean, "dataSource".into())), None);
    let races =
        bytecode.initialiser_races().into_iter().map(|(racer, users)| suite.ids(&[vec![racer], users].concat()));
    assert_eq!(races.collect_vec(), [["lowers", "usual"]]);

    let sites = |culprit, state| writer_sites(&session.request, &execution, culprit, &state);
    let lines =
        |culprit, state| sites(culprit, state).iter().map(|site| format!("{}:{}", site.method, site.line)).join(" ");
    assert_eq!(lines("shop.ShopTest#swaps", State::field("shop.Rates", "provider")), "swaps:21 use:8");
    assert_eq!(lines("shop.ShopTest#setsMode(int)[1]", State::Property("shop.mode".into())), "setsMode:30");
    assert_eq!(lines("shop.GermanTest#empty", State::Locale), "german:37");
    assert_eq!(lines("shop.ShopTest#remembers", State::field("shop.Rates", "SHARED")), "remembers:28 remember:15");
    assert_eq!(lines("shop.ShopTest#formats", State::field("shop.Rates", "provider")), "");

    let first = &sites("shop.ShopTest#swaps", State::field("shop.Rates", "provider"))[0];
    assert_eq!((&*first.file, &*first.source), ("src/shop/Shop.java", "Rates.use(\"café\");"));
    let secret = &sites("shop.ShopTest#logsIn", State::Property("db.password".into()))[0];
    assert_eq!(secret.source, "void logsIn() { System.setProperty(\"db.password\", \"***\"); }");
}

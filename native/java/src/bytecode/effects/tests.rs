//! Each method of `Cases` is named for whether it stays in memory.

use std::fs;
use std::process::Command;

use super::*;
use crate::bytecode::tests::move_to_jar;

const SOURCE: &str = r#"import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;
class Library {
  static void wipe() { new File("x").delete(); }
  static <T> List<T> newList() { return new ArrayList<>(); }
  static Map<String, String> open() { wipe(); return null; }
  void overridable() {}
}
interface Store { void clear(); int size(); }
class InMemory implements Store { public void clear() {} public int size() { return 0; } }
class OnDisk implements Store { public void clear() { Library.wipe(); } public int size() { return 0; } }
interface Hook { void fire(); }
class Quiet implements Hook { public void fire() {} }
interface Mapper { void deleteAll(); void insert(); }
class Fresh { static int count; static { Library.wipe(); } static void reset() {} }
class Used { static { Library.wipe(); } static void reset() {} }
class Journal extends ArrayList<String> { public void trimToSize() { Library.wipe(); } }
enum Mode { ON, OFF }
class Cases {
  static final List<String> NAMES = Library.newList();
  static final Map<String, String> MAP = new ConcurrentHashMap<>();
  static final Map<String, String> STORED = Library.open();
  static final AtomicInteger COUNT = new AtomicInteger();
  static final ThreadLocal<String> LOCAL = ThreadLocal.withInitial(() -> "");
  static final ThreadLocal<String> LOADING = new ThreadLocal<String>() {
    protected String initialValue() { Library.wipe(); return ""; }
  };
  static Store store; static Hook hook; static Mapper mapper; static Library library; static Mode mode;
  static Consumer<String> listener; static Properties properties; static OutputStream out; static ArrayList<String> list;
  static native void outside();

  static void staysInCollections() { NAMES.clear(); MAP.remove("a" + COUNT.get()); MAP.keySet().iterator().next(); }
  static void staysInCells() { COUNT.set(0); LOCAL.remove(); mode = Mode.valueOf("ON"); Mode.values(); }
  static void staysInALambda() { NAMES.removeIf(name -> name.trim().isEmpty()); }
  static void staysInEveryOverride() { store.size(); }
  static void staysInAnInitialisedClass() { Used.reset(); }
  static void staysWhenItThrows() { assert mode != null; throw new IllegalStateException(String.format("%s", 1)); }

  static void leavesByAFile() { NAMES.clear(); new File("x").delete(); }
  static void leavesByAProcess() throws Exception { Runtime.getRuntime().exec(new String[0]); }
  static void leavesByASocket() throws Exception { new java.net.Socket().close(); }
  static void leavesByADatabase() throws Exception { java.sql.DriverManager.getConnection(""); }
  static void leavesByNativeCode() { outside(); }
  static void leavesByReflection() throws Exception { Cases.class.getMethod("x").invoke(null); }
  static void leavesByALibrary() { Library.wipe(); }
  static void leavesByALibrarysSubclass() { library.overridable(); }
  static void leavesByALibrarysMap() { STORED.clear(); }
  static void leavesByAnOverride() { store.clear(); }
  static void leavesByAnOverrideOfTheJdk() { list.trimToSize(); }
  static void leavesByACallback() { LOADING.get(); }
  static void leavesByALambda() { NAMES.forEach(name -> Library.wipe()); }
  static void leavesByAStoredLambda() { hook.fire(); }
  static void leavesByAStoredFunction() { listener.accept(""); }
  static void leavesByAFunctionHandedOn() { NAMES.forEach(listener); }
  static void leavesByAProxy() { mapper.deleteAll(); }
  static void leavesByAnInitialiser() { Fresh.reset(); }
  static void leavesByAFieldsInitialiser() { Fresh.count = 0; }
  static void leavesByAStream() throws Exception { properties.store(out, ""); }
}
"#;

#[test]
fn only_code_that_is_seen_to_stay_in_memory_has_no_way_out() {
    let folder = tempfile::tempdir().unwrap();
    let [source, classes, jar] = ["Cases.java", "classes", "library.jar"].map(|name| folder.path().join(name));
    fs::write(&source, SOURCE).unwrap();
    fs::create_dir(&classes).unwrap();
    assert!(Command::new("javac").arg("-d").args([&classes, &source]).status().unwrap().success());
    move_to_jar(&classes, "Library.class", &jar);
    let index = Index::load(&[classes, jar], &[]).unwrap();
    let cases = index.methods_of("Cases").map(|(_, method)| method);
    let cases: Vec<_> = cases.filter(|it| it.name.starts_with("stays") || it.name.starts_with("leaves")).collect();
    assert_eq!(cases.len(), 26);
    for method in cases {
        let found = way_out(&index, &[exactly("Cases", method)], &|class| ["Cases", "Used"].contains(&class));
        assert_eq!(found.is_some(), method.name.starts_with("leaves"), "{}: {found:?}", method.name);
    }
}

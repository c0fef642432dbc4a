//! One cure, fitted into classes of each framework.

use super::*;
use crate::repair::cure::checks::{Check, Layer};
use crate::repair::cure::host::NewMethod;

fn fitted(framework: Framework, set_up: Hook, text: &str) -> String {
    let saved = vec![Saved { type_name: "int".into(), name: "original".into(), value: "Level.get()".into() }];
    let cure = Cure { saved, ..Cure::undoing("", ["Level.set(original);".to_owned()]) };
    let new = |hook: Hook| NewMethod {
        name: hook.usual_name().into(),
        is_public: false,
        throws: true,
        marks_overrides: true,
    };
    let (class, method) = ("T".to_owned(), "check".to_owned());
    let check = Check { class, method, hook: Hook::AfterEach, layer: Layer::Own, may_see_state: true };
    let checks = Vec::from_iter(text.contains("check()").then_some(check));
    let new_methods = Hook::ALL.map(new);
    let host = Host { class: "T".into(), framework, tests: Vec::new(), ancestry: Vec::new(), checks, new_methods };
    let source = Source::parse(text).unwrap();
    let mut editor = source.edit();
    Fitter { editor: &mut editor, source: &source, class: &source.classes[0], host: &host }
        .in_fixtures(&cure, set_up)
        .unwrap();
    editor.finish().unwrap().text().to_owned()
}

#[test]
fn junit_3_keeps_the_calls_on_super_outermost() {
    let class = |fields: &str, save: &str, restore: &str| {
        format!(
            "class T extends TestCase {{
{fields}  protected void setUp() throws Exception {{
    super.setUp();
{save}    open();
  }}

  protected void tearDown() throws Exception {{
    close();
{restore}    super.tearDown();
  }}
}}"
        )
    };
    assert_eq!(
        fitted(Framework::JUnit3, Hook::BeforeEach, &class("", "", "")),
        class("  private int original;\n\n", "    original = Level.get();\n", "    Level.set(original);\n")
    );
}

#[test]
fn the_cure_follows_the_tear_down_that_asserts_and_runs_when_that_fails() {
    let text = fitted(
        Framework::JUnit4,
        Hook::BeforeEach,
        "class T {\n\t@After public void close() {}\n\n\t@After public void check() {\n\t\tverify(mock);\n\t}\n}",
    );
    let expected = "class T {
\tprivate final int original = Level.get();

\t@After public void close() {}

\t@After public void check() {
\t\ttry {
\t\t\tverify(mock);
\t\t} finally {
\t\t\tLevel.set(original);
\t\t}
\t}
}";
    assert_eq!(text, expected);
}

#[test]
fn jupiter_class_fixtures_are_static_and_as_visible_as_the_tests() {
    let text = fitted(Framework::Jupiter, Hook::BeforeClass, "class T {\n  @Test\n  void works() {}\n}");
    let expected = "import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class T {
  private static int original;

  @BeforeAll
  static void setUpClass() {
    original = Level.get();
  }

  @AfterAll
  static void tearDownClass() {
    Level.set(original);
  }

  @Test
  void works() {}
}";
    assert_eq!(text, expected);
}

#[test]
fn testng_fixtures_run_whatever_groups_are_selected() {
    let text = "import org.testng.annotations.AfterMethod;\n\nclass T {\n  @AfterMethod(groups = \"slow\")\n  public void stop() {}\n}";
    let text = fitted(Framework::TestNg, Hook::BeforeEach, text);
    assert!(text.contains("public void stop() {}\n"), "{text}");
    assert!(
        text.contains("@AfterMethod(alwaysRun = true)\n  public void tearDown() {\n    Level.set(original);"),
        "{text}"
    );
}

#[test]
fn a_cure_that_is_already_there_is_not_added_again() {
    let once = fitted(Framework::JUnit4, Hook::BeforeEach, "class T {\n  @Test\n  public void works() {}\n}");
    assert_eq!(fitted(Framework::JUnit4, Hook::BeforeEach, &once), once);
}

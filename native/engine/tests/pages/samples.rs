//! Reports to show: a typical one, a huge one, and one in which every text tries to be markup.

use flaky_engine::pages::{self, Links};
use flaky_engine::report::{Cause, Finding, Report};
use serde_json::Value;

pub const HOSTILE: &str = r#""'></pre></title></script><img src=x.png onerror=broken()><script>broken()</script>&amp;"#;

const PATCH: &str = "\
Reset the rates

--- a/src/test/java/shop/RatesTest.java
+++ b/src/test/java/shop/RatesTest.java
@@ -21,3 +21,4 @@
   void tearDown() {
-    clock.reset(); // Rates stay as they are.
+    clock.reset();
+    Rates.reset();
   }
";

pub fn shop() -> Report {
    serde_json::from_str(include_str!("shop.json")).unwrap()
}

/// 5,000 findings: 4,000 of the first cause, and ten of each of a hundred others.
pub fn huge() -> Report {
    let shop = shop();
    let causes = (1..=101).map(|number| Cause { id: format!("c{number}"), ..shop.causes[0].clone() });
    let tests = (0..5000).map(|number| Finding {
        id: format!("shop.Bulk{}Test#case{number:04}", number / 25),
        causes: vec![format!("c{}", if number < 4000 { 1 } else { 2 + number % 100 })],
        ..shop.tests[1].clone()
    });
    Report { causes: causes.collect(), tests: tests.collect(), ..shop.clone() }
}

pub fn hostile() -> Report {
    let mut json = serde_json::to_value(shop()).unwrap();
    spoil(&mut json);
    serde_json::from_value(json).unwrap()
}

/// Adds markup to every string but the names of enum constants.
fn spoil(json: &mut Value) {
    match json {
        Value::String(text) => text.push_str(HOSTILE),
        Value::Array(items) => items.iter_mut().for_each(spoil),
        Value::Object(fields) => (fields.iter_mut())
            .filter(|(name, _)| !["kind", "verdict", "status", "exposed_by"].contains(&name.as_str()))
            .for_each(|(_, value)| spoil(value)),
        _ => {}
    }
}

pub fn render(report: &Report) -> String {
    let patch = |path: &str| Some(PATCH.replace("src/test/java/shop/RatesTest.java", path));
    let command = |goal: &str, options: &[(&str, &str)]| {
        options.iter().fold(format!("mvn flaky:{goal}"), |line, (name, value)| format!("{line} -Dflaky.{name}={value}"))
    };
    pages::report(report, &Links { patch: &patch, command: &command }).unwrap()
}

//! Reads what a disturbed JVM says its tests touched.

use std::collections::HashMap;
use std::path::Path;

use flaky_core::run::{Frame, Touch, What};
use flaky_core::suite::{Suite, UnitId};

type Touches = HashMap<UnitId, Vec<Touch>>;

/// Adds what the JVM that ran `order` has left in its folder.
pub fn read_trace(scratch: &Path, suite: &Suite, order: &[UnitId], touches: &mut Touches) {
    // A JVM whose tests touched nothing writes none.
    let Ok(bytes) = std::fs::read(scratch.join(super::PLAN).with_extension("trace")) else { return };
    let units = order.iter().map(|unit| (suite.unit(*unit).locator.replace(['\t', '\r', '\n'], " "), *unit));
    parse(&String::from_utf8_lossy(&bytes), &units.collect(), touches);
}

/// A line that a dying JVM left unfinished is passed over.
fn parse(text: &str, units: &HashMap<String, UnitId>, touches: &mut Touches) {
    for line in text.lines() {
        let fields: Vec<&str> = line.split('\t').collect();
        let [locator, word, site, value, origin, uses @ ..] = fields.as_slice() else { continue };
        let (Some(unit), Some(what)) = (units.get(*locator), what(word)) else { continue };
        let new = Touch {
            what,
            site: frame(site),
            value: value.to_string(),
            origin: stack(if origin.is_empty() { site } else { origin }),
            uses: uses.iter().map(|text| stack(text)).collect(),
        };
        let own = touches.entry(*unit).or_default();
        // Each invocation of a unit reports again.
        own.retain(|touch| touch.what != new.what || touch.site != new.site);
        own.push(new);
    }
}

fn what(word: &str) -> Option<What> {
    Some(match word {
        "collection" => What::Collection,
        "members" | "files" => What::Listing,
        "zone" => What::Zone,
        "locale" => What::Locale,
        "charset" => What::Charset,
        "sleep" => What::Sleep,
        "wait" => What::Wait,
        "random" => What::Random,
        "clock" => What::Clock,
        "start" => What::Start,
        "worker" | "work" => What::Work,
        _ => return None,
    })
}

fn stack(text: &str) -> Vec<Frame> {
    text.split(';').filter_map(frame).collect()
}

/// From `pkg.Class.method:12`.
fn frame(text: &str) -> Option<Frame> {
    let (member, line) = text.rsplit_once(':')?;
    let (class, method) = member.rsplit_once('.')?;
    Some(Frame { class: class.into(), method: method.into(), line: line.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_touch_of_a_site_stands_and_broken_lines_are_dropped() {
        let text = "t\tlocale\ta.B.m:3\ten\t\n\
            t\tworker\t\t\t\n\
            t\tlocale\ta.B.m:3\ten\tjava.util.Locale.getDefault:1;java.lang.String.format:2;a.B.m:3\n\
            t\tlocale\ta.B";
        let mut touches = Touches::new();
        parse(text, &[("t".into(), UnitId(0))].into(), &mut touches);
        let [work, locale] = touches[&UnitId(0)].as_slice() else { panic!("{touches:?}") };
        assert_eq!(*work, Touch::at(What::Work, None));
        assert_eq!(locale.api().unwrap().name(), "String.format");
    }
}

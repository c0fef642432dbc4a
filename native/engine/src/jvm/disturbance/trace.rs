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
            site: Frame::parse(site),
            value: value.to_string(),
            origin: Frame::parse_all(if origin.is_empty() { site } else { origin }),
            uses: uses.iter().map(|text| Frame::parse_all(text)).collect(),
        };
        let own = touches.entry(*unit).or_default();
        // Each invocation of a unit reports again.
        own.retain(|touch| touch.what != new.what || touch.site != new.site || touch.value != new.value);
        own.push(new);
    }
}

fn what(word: &str) -> Option<What> {
    Some(match word {
        "collection" => What::Collection,
        "members" | "files" => What::Listing,
        "rows" => What::Rows,
        "zone" => What::Zone,
        "locale" => What::Locale,
        "charset" => What::Charset,
        "clock" => What::Clock,
        "library-clock" => What::LibraryClock,
        "outside-clock" => What::OutsideClock,
        "native-clock" => What::NativeClock,
        "server" => What::Server,
        "random" => What::Random,
        "identifier" => What::Identifier,
        "drawn" => What::Drawn,
        "weak" => What::Weak,
        "soft" => What::Soft,
        "fixed-port" => What::FixedPort,
        "released-port" => What::ReleasedPort,
        "host" => What::Host,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_touch_of_a_site_stands_and_broken_lines_are_dropped() {
        let text = "t\tlocale\ta.B.m:3\ten\t\n\
            t\trandom\t\t\t\n\
            t\tlocale\ta.B.m:3\ten\tjava.util.Locale.getDefault:1;java.lang.String.format:2;a.B.m:3\n\
            t\tlocale\ta.B";
        let mut touches = Touches::new();
        parse(text, &[("t".into(), UnitId(0))].into(), &mut touches);
        let [draw, locale] = touches[&UnitId(0)].as_slice() else { panic!("{touches:?}") };
        assert_eq!(*draw, Touch::at(What::Random, None));
        assert_eq!(locale.api().unwrap().name(), "String.format");
    }
}

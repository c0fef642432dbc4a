//! Reads what a perturbed JVM says its tests touched.

use std::collections::HashMap;

use flaky_core::suite::{Suite, UnitId};

/// For each unit, the most recent last.
pub type Touches = HashMap<UnitId, Vec<Touch>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Touch {
    /// Such as `collection`, `zone` or `sleep`.
    pub what: String,
    /// The line that called into the JDK, as `pkg.Class.method:12`.
    pub site: String,
    /// The default that the line would have read.
    pub value: String,
    /// The stack at the site, innermost first. Without stacks, it is the site alone.
    pub origin: Vec<Frame>,
    /// The stacks of the latest passes over a collection, oldest first.
    pub uses: Vec<Vec<Frame>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame {
    pub class: String,
    pub method: String,
    pub line: u32,
}

impl Touch {
    pub fn at(what: &str, site: &str) -> Self {
        Self { what: what.into(), site: site.into(), origin: stack(site), ..Self::default() }
    }

    /// The method of the JDK that the site called, such as `String.toUpperCase`.
    pub fn api(&self) -> Option<&Frame> {
        let site = Frame::parse(&self.site)?;
        self.origin.get(self.origin.iter().position(|frame| *frame == site)?.checked_sub(1)?)
    }
}

impl Frame {
    pub fn parse(text: &str) -> Option<Self> {
        let (member, line) = text.rsplit_once(':')?;
        let (class, method) = member.rsplit_once('.')?;
        Some(Self { class: class.into(), method: method.into(), line: line.parse().ok()? })
    }

    /// As a person would name the code: `String.format`, or the class alone for its initialisers.
    pub fn name(&self) -> String {
        let class = self.class.rsplit('.').next().unwrap_or_default();
        match self.method.as_str() {
            "<init>" | "<clinit>" => class.to_owned(),
            method => {
                let named = method.strip_prefix("lambda$").and_then(|rest| rest.split('$').next());
                format!("{class}.{}", named.unwrap_or(method))
            }
        }
    }
}

/// A line that a dying JVM left unfinished is passed over.
pub fn parse(text: &str, suite: &Suite) -> Touches {
    let locators = suite.units().iter().map(|unit| unit.locator.replace(['\t', '\r', '\n'], " "));
    let units: HashMap<String, UnitId> = locators.zip(suite.build_order()).collect();
    let mut touches = Touches::new();
    for line in text.lines() {
        let fields: Vec<&str> = line.split('\t').collect();
        let [locator, what, site, value, origin, uses @ ..] = fields.as_slice() else { continue };
        let Some(unit) = units.get(*locator) else { continue };
        let own = touches.entry(*unit).or_default();
        // Each invocation of a unit reports again.
        own.retain(|touch| touch.what != *what || touch.site != *site);
        own.push(Touch {
            value: value.to_string(),
            origin: stack(if origin.is_empty() { site } else { origin }),
            uses: uses.iter().map(|text| stack(text)).collect(),
            ..Touch::at(what, site)
        });
    }
    touches
}

fn stack(text: &str) -> Vec<Frame> {
    text.split(';').filter_map(Frame::parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::perturb::simulation::suite;

    #[test]
    fn the_latest_touch_of_a_site_stands_and_broken_lines_are_dropped() {
        let text = "C0#t0\tlocale\ta.B.m:3\ten\t\n\
            C0#t0\tzone\ta.B.m:4\tUTC\t\n\
            C0#t0\tlocale\ta.B.m:3\ten\tjava.util.Locale.getDefault:1;java.lang.String.format:2;a.B.m:3\n\
            C0#t0\tlocale\ta.B";
        let touches = &parse(text, &suite(1, 1))[&UnitId(0)];
        assert_eq!(touches.iter().map(|touch| touch.site.as_str()).collect::<Vec<_>>(), ["a.B.m:4", "a.B.m:3"]);
        assert_eq!((touches[0].api(), touches[1].api().unwrap().name()), (None, "String.format".into()));
    }

    #[test]
    fn frames_are_named_as_in_the_source() {
        let name = |text| Frame::parse(text).unwrap().name();
        assert_eq!(name("java.util.HashSet.<init>:1"), "HashSet");
        assert_eq!(name("shop.Cart.lambda$total$0:9"), "Cart.total");
    }
}

//! Says where an order came from, and which line relied on it.

use flaky_core::run::{Frame, Touch, What};
use flaky_core::state::ProjectCode;
use flaky_core::suite::Unit;

use crate::console::short;
use crate::kinds::Wording;

pub const CREATES: &str = "creates the collection";
pub const LISTS: &str = "gets a list in no set order";
pub const QUERIES: &str = "asks for rows in no set order";
const RELIES: &str = "relies on its order";

/// Passes over a collection whose result is the same in any order.
const BLIND: [&str; 6] = ["equals", "hashCode", "containsAll", "removeAll", "retainAll", "putMapEntries"];

pub fn word(touches: &[Touch], test: &Unit, code: &dyn ProjectCode) -> Wording {
    let mut lines = touches.iter().filter_map(|touch| Some((touch, touch.site.as_ref()?))).peekable();
    let summary = match lines.peek() {
        Some((touch, site)) if touch.what == What::Rows => {
            format!("{} runs a query without ORDER BY, whose rows may come in any order", site.name())
        }
        Some((touch, site)) => format!("{} {}, whose order is not specified", site.name(), source_of_order(touch)),
        None => format!("{} relies on orders that the JDK does not specify", short(&test.class)),
    };
    let sites = lines.flat_map(|(touch, site)| {
        let role = match touch.what {
            What::Collection => CREATES,
            What::Rows => QUERIES,
            _ => LISTS,
        };
        let made = code.own_frame(&touch.origin).into_iter().chain([site]).map(move |frame| (role, frame));
        made.chain(reliance(touch, site, test, code).map(|frame| (RELIES, frame)))
    });
    Wording {
        summary,
        sites: sites.map(|(role, frame)| (role.to_owned(), frame.clone())).collect(),
        ..Wording::default()
    }
}

fn source_of_order(touch: &Touch) -> String {
    if touch.what != What::Collection {
        return format!("calls {}", touch.api().map_or("the JDK".to_owned(), Frame::name));
    }
    let in_jdk = touch.origin.iter().take_while(|frame| frame.class.starts_with("java."));
    let mut classes = in_jdk.filter_map(|frame| frame.class.rsplit('.').next());
    let class = classes.clone().filter(|class| class.contains("Hash")).last().or_else(|| classes.next());
    match class.unwrap_or_default() {
        immutable if immutable.contains("$Set") => "creates a Set.of".to_owned(),
        immutable if immutable.contains("$Map") => "creates a Map.of".to_owned(),
        "" => "creates a collection".to_owned(),
        class => format!("creates {} {class}", if class.starts_with('I') { "an" } else { "a" }),
    }
}

/// The last line to pass over a collection; or, for a list, the line that got what was made of it.
fn reliance<'t>(touch: &'t Touch, site: &Frame, test: &Unit, code: &dyn ProjectCode) -> Option<&'t Frame> {
    let heeds_order = |stack: &&Vec<Frame>| {
        let mut in_jdk = stack.iter().take_while(|frame| frame.class.starts_with("java."));
        !in_jdk.any(|frame| BLIND.contains(&frame.method.as_str()))
    };
    let stack = touch.uses.iter().rfind(heeds_order)?;
    let in_test = || stack.iter().find(|frame| frame.class == test.class || frame.method == test.method);
    code.own_frame(stack).filter(|frame| *frame != site).or_else(in_test).filter(|frame| *frame != site)
}

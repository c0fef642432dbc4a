//! Says where an order came from, and which line relied on it.

use crate::kinds::perturb::publish::{Scene, Story};
use crate::kinds::perturb::{Conviction, Frame, Touch};

pub const CREATES: &str = "creates the collection";
pub const LISTS: &str = "gets a list in no set order";
const RELIES: &str = "relies on its order";

/// Passes over a collection whose result is the same in any order.
const BLIND: [&str; 6] = ["equals", "hashCode", "containsAll", "removeAll", "retainAll", "putMapEntries"];

pub fn tell(conviction: &Conviction, scene: &Scene) -> Story {
    let test_class = scene.class.rsplit('.').next().unwrap_or_default();
    let mut story = Story::default();
    for touch in &conviction.touches {
        let Some(site) = Frame::parse(&touch.site) else { continue };
        let role = if touch.what == "collection" { CREATES } else { LISTS };
        let own = scene.own(&touch.origin);
        // A library's line is behind many tests that have nothing else in common.
        let user = if own == Some(&site) { "" } else { scene.class };
        story.faults.insert((format!("{}.{} {user}", site.class, site.method), site.line));
        story.sites.extend(own.into_iter().chain([&site]).map(|frame| (role.to_owned(), frame.clone())));
        story.sites.extend(reliance(touch, &site, scene).map(|frame| (RELIES.to_owned(), frame.clone())));
        if story.summary.is_empty() {
            story.summary = format!("{} {}, whose order is not specified", site.name(), source_of_order(touch));
        }
    }
    if story.faults.is_empty() {
        story.faults.insert((scene.class.to_owned(), 0));
        story.summary = format!("{test_class} relies on orders that the JDK does not specify");
    }
    story
}

fn source_of_order(touch: &Touch) -> String {
    if touch.what != "collection" {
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
fn reliance<'t>(touch: &'t Touch, site: &Frame, scene: &Scene) -> Option<&'t Frame> {
    let heeds_order = |stack: &&Vec<Frame>| {
        let mut in_jdk = stack.iter().take_while(|frame| frame.class.starts_with("java."));
        !in_jdk.any(|frame| BLIND.contains(&frame.method.as_str()))
    };
    let stack = touch.uses.iter().rfind(heeds_order)?;
    let in_test = || stack.iter().find(|frame| frame.class == scene.class || frame.method == scene.method);
    scene.own(stack).filter(|frame| *frame != site).or_else(in_test).filter(|frame| *frame != site)
}

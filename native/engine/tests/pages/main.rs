//! The HTML pages in real Chromium. The pages and their screenshots are left in `target/tmp/pages`.
#![cfg(unix)]

mod browser;
mod history;
mod index;
mod race;
mod report;
mod samples;

use browser::Browser;
use serde_json::json;

/// The page fetched nothing but itself, raised no error, and gained no element from the text in it.
fn assert_inert(page: &mut Browser) {
    assert_eq!(page.eval("[document.images.length, document.scripts.length]"), json!([0, 1]));
    assert_eq!(page.eval("[...document.links].every(link => link.protocol === 'file:')"), true);
    assert_eq!(page.events("Network.requestWillBeSent").len(), 1);
    for trouble in ["Runtime.exceptionThrown", "Log.entryAdded"] {
        assert!(page.events(trouble).is_empty(), "{:?}", page.events(trouble));
    }
}

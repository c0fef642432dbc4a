//! Whether the code says that an order is meant, so that a test may rightly check it.

use flaky_java::source::Source;
use heck::ToSnakeCase;

use crate::console::short;
use crate::repair::Case;

const WORDS: [&str; 12] = [
    "order",
    "ordered",
    "ordering",
    "sort",
    "sorts",
    "sorted",
    "sorting",
    "ascending",
    "descending",
    "alphabetical",
    "alphabetically",
    "sequence",
];
/// Before one of those, they deny it.
const DENIALS: [&str; 6] = ["any", "no", "particular", "unspecified", "not", "arbitrary"];

/// The first of the tests and the methods at fault whose name or comment speaks of an order.
pub fn made_by(case: &Case) -> Option<String> {
    let named = case.victims().into_iter().filter(|test| speaks_of_an_order(&test.method));
    let commented = case.cause.sites.iter().filter(|site| {
        case.sources
            .of(&site.class)
            .ok()
            .and_then(|it| heading(&it, site.line))
            .is_some_and(|it| speaks_of_an_order(&it))
    });
    let methods =
        named.map(|test| (test.class, test.method)).chain(commented.map(|it| (it.class.clone(), it.method.clone())));
    methods.map(|(class, method)| format!("{}.{method}", short(&class))).next()
}

/// The comment and the name of the method around a line.
fn heading(source: &Source, line: u32) -> Option<String> {
    let method = source.method_at(source.line_span(line)?.end - 1)?;
    let comment = source.node(&method.span).prev_named_sibling().filter(|node| node.is_extra());
    Some(format!("{} {}", comment.map_or("", |node| source.text_of(node)), method.name))
}

fn speaks_of_an_order(text: &str) -> bool {
    let words = format!("_{}", text.to_snake_case().replace("in_order_to", "to"));
    let words: Vec<&str> = words.split('_').collect();
    words.windows(2).any(|pair| WORDS.contains(&pair[1]) && !DENIALS.contains(&pair[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_that_is_denied_is_no_promise() {
        assert!(["namesAreSorted", "/** In the order of arrival. */ all", "sorts"].into_iter().all(speaks_of_an_order));
        let silent = ["listsNames", "/** In no particular order. */ all", "/** In order to print. */ all", "border"];
        assert!(!silent.into_iter().any(speaks_of_an_order));
    }
}

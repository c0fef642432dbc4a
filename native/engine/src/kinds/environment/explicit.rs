//! Passes a zone, a locale or a charset to a call that would otherwise use the default.

use flaky_core::state::State;
use flaky_java::source::{Source, ancestors, string_literal, type_ref};

use crate::kinds::edits::syntax::{Call, Change, How, calls_at};

const LAST: usize = usize::MAX;

/// `value` is the default under which the test passes.
pub fn pass<'s>(source: &'s Source, line: u32, default: &State, value: &str) -> Vec<Change<'s>> {
    let change = match default {
        State::Locale => pass_locale,
        State::Charset => pass_charset,
        _ => pass_zone,
    };
    let calls = calls_at(source, line);
    calls
        .iter()
        .filter(|call| !is_asserted_default(source, call))
        .filter_map(|call| change(source, call, value))
        .collect()
}

pub fn asserts_a_default(source: &Source, line: u32) -> bool {
    calls_at(source, line).iter().any(|call| is_asserted_default(source, call))
}

/// With a constant in its place, the assertion would check nothing.
fn is_asserted_default(source: &Source, call: &Call) -> bool {
    let mut around = ancestors(call.node).filter_map(|node| Call::of(source, node));
    let is_default = ["getDefault", "systemDefault", "defaultCharset"].contains(&call.name.as_str());
    is_default && around.find(|outer| !outer.arguments.is_empty()).is_some_and(|outer| outer.name.starts_with("assert"))
}

pub fn locale(tag: &str) -> String {
    let class = type_ref("java.util.Locale");
    match tag {
        "en" => format!("{class}.ENGLISH"),
        "en-US" => format!("{class}.US"),
        "en-GB" => format!("{class}.UK"),
        tag => format!("{class}.forLanguageTag({})", string_literal(tag)),
    }
}

pub fn time_zone(id: &str) -> String {
    format!("{}.getTimeZone({})", type_ref("java.util.TimeZone"), string_literal(if is_utc(id) { "UTC" } else { id }))
}

fn is_utc(id: &str) -> bool {
    ["UTC", "GMT"].contains(&id.trim_start_matches("Etc/"))
}

fn pass_locale<'s>(source: &'s Source, call: &Call<'s>, tag: &str) -> Option<Change<'s>> {
    let locale = locale(tag);
    let has_locale = call.arguments.first().is_some_and(|first| source.text_of(*first).starts_with("Locale."));
    match (call.receiver, call.name.as_str(), call.arguments.len()) {
        ("Locale", "getDefault", _) => Some(call.replaced(locale)),
        (_, "toUpperCase" | "toLowerCase", 0) => {
            call.with_arguments(source, 0, &(type_ref("java.util.Locale") + ".ROOT"))
        }
        ("String", "format", _) | (_, "printf", _) if !has_locale => call.with_arguments(source, 0, &locale),
        (_, "new SimpleDateFormat" | "ofPattern", 1) => call.with_arguments(source, LAST, &locale),
        ("NumberFormat" | "Calendar" | "Collator", name, 0) if name.ends_with("Instance") => {
            call.with_arguments(source, LAST, &locale)
        }
        (_, "new DecimalFormat", 1) => call.with_arguments(
            source,
            LAST,
            &format!("{}.getInstance({locale})", type_ref("java.text.DecimalFormatSymbols")),
        ),
        _ => None,
    }
}

fn pass_zone<'s>(source: &'s Source, call: &Call<'s>, id: &str) -> Option<Change<'s>> {
    let zone_id = if is_utc(id) {
        type_ref("java.time.ZoneOffset") + ".UTC"
    } else {
        format!("{}.of({})", type_ref("java.time.ZoneId"), string_literal(id))
    };
    match (call.receiver, call.name.as_str(), call.arguments.len()) {
        (_, "systemDefault", 0) => Some(call.replaced(zone_id)),
        ("TimeZone", "getDefault", 0) => Some(call.replaced(time_zone(id))),
        ("Clock", "systemDefaultZone", 0) => Some(call.replaced(format!("Clock.system({zone_id})"))),
        (class, "now", 0) if class != "Instant" => call.with_arguments(source, 0, &zone_id),
        ("Calendar", "getInstance", 0) | (_, "new GregorianCalendar", 0) => {
            call.with_arguments(source, 0, &time_zone(id))
        }
        (_, "new SimpleDateFormat", _) => {
            let (name, declaration) = call.declared(source)?;
            Some(Change { node: declaration, how: How::After(format!("{name}.setTimeZone({});", time_zone(id))) })
        }
        _ => None,
    }
}

fn pass_charset<'s>(source: &'s Source, call: &Call<'s>, name: &str) -> Option<Change<'s>> {
    let charset = match name {
        "UTF-8" | "US-ASCII" | "ISO-8859-1" => {
            format!("{}.{}", type_ref("java.nio.charset.StandardCharsets"), name.replace('-', "_"))
        }
        name => format!("{}.forName({})", type_ref("java.nio.charset.Charset"), string_literal(name)),
    };
    match (call.name.as_str(), call.arguments.len()) {
        ("defaultCharset", 0) => Some(call.replaced(charset)),
        ("getBytes", 0)
        | ("new String", 1 | 3)
        | ("new InputStreamReader" | "new OutputStreamWriter" | "new FileReader" | "new FileWriter", 1) => {
            call.with_arguments(source, LAST, &charset)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::edits::changed_body;

    #[test]
    fn calls_get_what_the_test_assumed() {
        for (setting, value, before, after) in [
            (&State::Locale, "en-US", "s = String.format(\"%f\", x);", "s = String.format(Locale.US, \"%f\", x);"),
            (
                &State::Locale,
                "en-US",
                "s = name.trim()\n      .length() + id.toUpperCase();",
                "s = name.trim()\n.length() + id.toUpperCase();",
            ),
            (
                &State::Locale,
                "fr-CA",
                "f = ofPattern(\"MMM\");",
                "f = ofPattern(\"MMM\", Locale.forLanguageTag(\"fr-CA\"));",
            ),
            (&State::TimeZone, "Etc/UTC", "t = at.atZone(ZoneId.systemDefault());", "t = at.atZone(ZoneOffset.UTC);"),
            (&State::TimeZone, "Europe/Oslo", "d = LocalDate.now();", "d = LocalDate.now(ZoneId.of(\"Europe/Oslo\"));"),
            (&State::Charset, "UTF-8", "s = new String(bytes);", "s = new String(bytes, StandardCharsets.UTF_8);"),
        ] {
            let changed = changed_body("", before, |source, line| pass(source, line, setting, value));
            assert_eq!(changed, after);
        }
    }

    #[test]
    fn an_assertion_about_the_default_itself_is_left_alone() {
        let body = "assertEquals(Locale.US, Locale.getDefault());";
        assert_eq!(changed_body("", body, |source, line| pass(source, line, &State::Locale, "en-US")), body);
    }
}

//! Makes an assertion check the same elements in any order.

use flaky_java::source::{Node, Source, children, descendants, member_ref, type_ref};

use super::helpers;
use crate::kinds::edits::syntax::{
    Call, Change, How, calls_at, imports_from, operands, sibling_assertion, simple_name,
};

/// The libraries that the tests already have.
#[derive(Clone, Copy, Default)]
pub struct Libraries {
    pub assertj: bool,
    pub json_assert: bool,
    pub jackson: bool,
    pub gson: bool,
    pub org_json: bool,
    pub xml_unit: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Rewriting {
    /// Also the assertions after it in its method that compare the same shape.
    pub later: bool,
    /// Whatever format a text seems to have.
    pub as_text: bool,
    pub libraries: Libraries,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Collection,
    Array,
    Json,
    /// Only its attributes may change places.
    Xml,
    Query,
    /// Other text can only be cut at its punctuation, which loses its structure.
    Text,
}

/// Matchers that mind the order, each with its twin that does not.
const TWINS: [(&str, &str); 4] = [
    ("containsExactly", "containsExactlyInAnyOrder"),
    ("containsExactlyElementsOf", "containsExactlyInAnyOrderElementsOf"),
    ("contains", "containsInAnyOrder"),
    ("arrayContaining", "arrayContainingInAnyOrder"),
];

pub fn ignore_order(source: &Source, line: u32, how: Rewriting) -> Option<(Shape, Vec<Change<'_>>)> {
    let rewritten = |call: &Call<'_>| rewrite(source, &Call::of(source, source.node(&call.node.byte_range()))?, how);
    let calls = calls_at(source, line);
    let (first, (shape, mut changes)) = calls.iter().find_map(|call| Some((call.node, rewritten(call)?)))?;
    if how.later {
        let method = source.node(&source.method_at(first.start_byte())?.span);
        let after = descendants(method).filter(|node| node.start_byte() >= first.end_byte());
        let alike = after.filter_map(|node| rewritten(&Call::of(source, node)?)).filter(|(other, _)| *other == shape);
        changes.extend(alike.flat_map(|(_, changes)| changes));
    }
    Some((shape, changes))
}

fn rewrite<'s>(source: &'s Source, call: &Call<'s>, how: Rewriting) -> Option<(Shape, Vec<Change<'s>>)> {
    let libraries = how.libraries;
    if let Some(change) = twin(source, call) {
        return Some((Shape::Collection, vec![change]));
    }
    let [a, b] = operands(source, call)?;
    let shape = match call.name.as_str() {
        "assertArrayEquals" => Shape::Array,
        "assertIterableEquals" => Shape::Collection,
        "assertEquals" => [a, b].into_iter().filter_map(|operand| shape_of(source, operand)).min()?,
        _ => return None,
    };
    let shape = if how.as_text && shape >= Shape::Json { Shape::Text } else { shape };
    let code = |node: Node| source.code(&node.byte_range());
    let [expected, actual] = if imports_from(source, "org.testng.") { [b, a].map(code) } else { [a, b].map(code) };
    let wrapped = |before: &str, after: &str| {
        Vec::from([a, b].map(|node| Change { node, how: How::Replace(format!("{before}{}{after}", code(node))) }))
    };
    let with = |changes: Vec<Change<'s>>, how| changes.into_iter().chain([Change { node: call.node, how }]).collect();
    let has_no_message = call.arguments.len() == 2;
    let changes = match shape {
        // Not for an array, which may hold the bytes of one value. The helper compares only objects.
        Shape::Collection if libraries.assertj && has_no_message => {
            let assert_that = member_ref("org.assertj.core.api.Assertions", "assertThat");
            vec![call.replaced(format!("{assert_that}({actual}).containsExactlyInAnyOrderElementsOf({expected})"))]
        }
        Shape::Collection | Shape::Array => {
            let mut changes = match shape {
                Shape::Array => wrapped(&format!("countsOf({}.asList(", type_ref("java.util.Arrays")), "))"),
                _ => wrapped("countsOf(", ")"),
            };
            changes.extend(as_assert_equals(source, call));
            changes.push(Change { node: call.node, how: helpers::counts_of() });
            changes
        }
        Shape::Json if libraries.json_assert && has_no_message => {
            let class = type_ref("org.skyscreamer.jsonassert.JSONAssert");
            vec![call.replaced(format!("{class}.assertEquals({expected}, {actual}, true)"))]
        }
        Shape::Json if libraries.jackson => {
            wrapped(&format!("new {}().readTree(", type_ref("com.fasterxml.jackson.databind.ObjectMapper")), ")")
        }
        Shape::Json if libraries.gson => wrapped(
            &format!("new {}().fromJson(", type_ref("com.google.gson.Gson")),
            &format!(", {}.class)", type_ref("com.google.gson.JsonElement")),
        ),
        Shape::Json if libraries.org_json => {
            wrapped(&format!("new {}(\"[\" + ", type_ref("org.json.JSONArray")), " + \"]\").toList()")
        }
        Shape::Xml if libraries.xml_unit && has_no_message => {
            let (builder, assert_false) =
                (type_ref("org.xmlunit.builder.DiffBuilder"), sibling_assertion(source, call, "assertFalse"));
            vec![call.replaced(format!(
                "{assert_false}({builder}.compare({expected}).withTest({actual}).build().hasDifferences())"
            ))]
        }
        Shape::Xml => with(wrapped("withSortedAttributes(", ")"), helpers::with_sorted_attributes()),
        Shape::Query => with(wrapped("withSortedParameters(", ")"), helpers::with_sorted_parameters()),
        Shape::Json | Shape::Text => {
            return Some((Shape::Text, with(wrapped("sortedParts(", ")"), helpers::sorted_parts())));
        }
    };
    Some((shape, changes))
}

/// AssertJ's matchers have a receiver, and Hamcrest's are imported.
fn twin<'s>(source: &'s Source, call: &Call<'s>) -> Option<Change<'s>> {
    let (_, twin) = TWINS.iter().find(|(name, _)| *name == call.name)?;
    let code = match (call.name.starts_with("containsExactly"), call.receiver) {
        (true, _) if imports_from(source, "org.assertj.") => twin.to_string(),
        (false, "Matchers") => twin.to_string(),
        (false, "") if imports_from(source, "org.hamcrest.") => member_ref("org.hamcrest.Matchers", twin),
        _ => return None,
    };
    Some(Change { node: call.node.child_by_field_name("name")?, how: How::Replace(code) })
}

fn as_assert_equals<'s>(source: &Source, call: &Call<'s>) -> Option<Change<'s>> {
    let code = sibling_assertion(source, &Call { receiver: "", ..call.clone() }, "assertEquals");
    (call.name != "assertEquals")
        .then_some(Change { node: call.node.child_by_field_name("name")?, how: How::Replace(code) })
}

/// What an expression's type is, as far as the file itself tells.
fn shape_of(source: &Source, expression: Node) -> Option<Shape> {
    let text = source.text_of(expression);
    match expression.kind() {
        "string_literal"
            if text.trim_start_matches(['"', '[', '{', '\\', 'n', ' ', '\r', '\n']).contains("\":")
                && text.contains('{') =>
        {
            Some(Shape::Json)
        }
        "string_literal" if text.starts_with("\"<") && text.contains('=') => Some(Shape::Xml),
        "string_literal" if text.split('&').filter(|part| part.contains('=')).count() > 1 && !text.contains(' ') => {
            Some(Shape::Query)
        }
        "string_literal" => Some(Shape::Text),
        "binary_expression" | "parenthesized_expression" => children(expression)
            .into_iter()
            .filter_map(|part| shape_of(source, part))
            .filter(|shape| *shape >= Shape::Json)
            .min(),
        "array_creation_expression" => Some(Shape::Array),
        "identifier" => declared_shape(source, expression),
        _ => match Call::of(source, expression).as_ref().map(|call| (call.receiver, call.name.as_str()))? {
            (_, "toString") | ("String", _) => Some(Shape::Text),
            (_, "asList" | "toList" | "newArrayList" | "new ArrayList") | ("List" | "ImmutableList", "of") => {
                Some(Shape::Collection)
            }
            _ => None,
        },
    }
}

fn declared_shape(source: &Source, name: Node) -> Option<Shape> {
    let declares =
        |node: &Node| node.kind() == "variable_declarator" && source.part(*node, "name") == Some(source.text_of(name));
    let declarators = descendants(source.root()).filter(declares);
    let declarator = declarators
        .min_by_key(|node| (node.start_byte() > name.start_byte(), name.start_byte().abs_diff(node.start_byte())))?;
    let value = declarator.child_by_field_name("value").filter(|value| value.end_byte() < name.start_byte());
    let of_value = || shape_of(source, value?);
    match source.part(declarator.parent()?, "type")? {
        array if array.ends_with(']') => Some(Shape::Array),
        other => match simple_name(other) {
            "List" | "ArrayList" | "LinkedList" | "Collection" => Some(Shape::Collection),
            "String" => of_value().or(Some(Shape::Text)),
            _ => of_value(),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::edits::changed_body;

    fn rewritten(imports: &str, body: &str, libraries: Libraries) -> String {
        changed_body(imports, body, |source, line| {
            ignore_order(source, line, Rewriting { later: true, as_text: false, libraries })
                .map(|it| it.1)
                .unwrap_or_default()
        })
    }

    #[test]
    fn the_projects_own_library_does_the_comparing() {
        let assertj = Libraries { assertj: true, ..Libraries::default() };
        let imports = "import static org.assertj.core.api.Assertions.assertThat; import org.testng.Assert;";
        assert_eq!(
            rewritten(imports, "assertEquals(names, List.of(1));", assertj),
            "assertThat(names).containsExactlyInAnyOrderElementsOf(List.of(1));"
        );
        assert_eq!(
            rewritten(imports, "assertThat(x).containsExactly(1);", assertj),
            "assertThat(x).containsExactlyInAnyOrder(1);"
        );
        assert_eq!(
            rewritten("", r#"assertEquals("{\"a\":1}", json);"#, Libraries { json_assert: true, ..assertj }),
            r#"JSONAssert.assertEquals("{\"a\":1}", json, true);"#
        );
    }

    #[test]
    fn without_a_library_a_helper_does_and_the_message_is_kept() {
        let plain = |body| rewritten("", body, Libraries::default());
        assert_eq!(
            plain("assertEquals(\"why\", asList(1), all);"),
            "assertEquals(\"why\", countsOf(asList(1)), countsOf(all));"
        );
        assert_eq!(
            plain("assertEquals(\"a,b\", x); assertEquals(2, n); assertEquals(y.toString(), z);"),
            "assertEquals(sortedParts(\"a,b\"), sortedParts(x)); assertEquals(2, n); \
             assertEquals(sortedParts(y.toString()), sortedParts(z));"
        );
        assert!(plain(r#"assertEquals("/p?a=1&b=2", url);"#).ends_with(", withSortedParameters(url));"));
        assert!(plain(r#"assertEquals("<a b='1' c='2'/>", xml);"#).ends_with(", withSortedAttributes(xml));"));
        assert_eq!(plain("assertEquals(17, hash);"), "assertEquals(17, hash);");
    }
}

//! Gives a collection or a list an order of its own, at the line where it is made.

use flaky_java::source::{Node, Source, children, descendants, type_ref};

use crate::kinds::edits::syntax::{Call, Change, How, calls_at, fresh_name, simple_name, statement_of};

/// As the two-argument `toMap` does.
const NO_DUPLICATES: &str = "(first, second) -> { throw new IllegalStateException(\"Duplicate key\"); }";

#[derive(Clone, Copy, PartialEq)]
pub enum Preference {
    /// The order of insertion.
    Linked,
    Sorted,
}

pub fn order_collection(source: &Source, line: u32, preference: Preference) -> Vec<Change<'_>> {
    let mut calls = calls_at(source, line);
    // A collector is made on a line of its own, but fills its collection on that of `collect`.
    let collectors = calls.iter().filter(|call| call.name == "collect").flat_map(|call| call.arguments.clone());
    let later = collectors.flat_map(descendants).filter(|node| node.start_position().row + 1 != line as usize);
    calls.extend(later.filter_map(|node| Call::of(source, node)).collect::<Vec<_>>());
    calls.iter().filter_map(|call| ordered(source, call, preference)).collect()
}

fn ordered<'s>(source: &'s Source, call: &Call<'s>, preference: Preference) -> Option<Change<'s>> {
    let linked = preference == Preference::Linked;
    let map = type_ref(if linked { "java.util.LinkedHashMap" } else { "java.util.TreeMap" });
    let set = type_ref(if linked { "java.util.LinkedHashSet" } else { "java.util.TreeSet" });
    let collectors = type_ref("java.util.stream.Collectors");
    let whole = source.code(&call.node.byte_range());
    let renamed = |class: &str| {
        let is_name = |node: &_| {
            simple_name(source.text_of(*node)) == &call.name["new ".len()..] && !source.text_of(*node).contains('<')
        };
        Some(Change { node: descendants(call.node).skip(1).find(is_name)?, how: How::Replace(class.to_owned()) })
    };
    match (call.receiver, call.name.as_str(), call.arguments.len()) {
        (_, "new HashMap", _) => renamed(&map),
        (_, "new HashSet", _) => renamed(&set),
        (_, "new ConcurrentHashMap", _) => renamed(&type_ref("java.util.concurrent.ConcurrentSkipListMap")),
        ("Collectors" | "", "toSet", 0) => Some(call.replaced(format!("{collectors}.toCollection({set}::new)"))),
        ("Collectors" | "", "toMap", 3) => call.with_arguments(source, 3, &format!("{map}::new")),
        ("Collectors" | "", "toMap", 2) => call.with_arguments(source, 2, &format!("{NO_DUPLICATES}, {map}::new")),
        ("Collectors" | "", "groupingBy", 2) => call.with_arguments(source, 1, &format!("{map}::new")),
        ("Collectors" | "", "groupingBy", 1) => {
            call.with_arguments(source, 1, &format!("{map}::new, {collectors}.toList()"))
        }
        ("Set", "of", _) => {
            Some(call.replaced(format!("new {set}<>({}{})", type_ref("java.util.List"), &whole["Set".len()..])))
        }
        ("Map", "of" | "ofEntries", _) => {
            Some(call.replaced(format!("new {}<>({whole})", type_ref("java.util.TreeMap"))))
        }
        ("Maps" | "Sets", "newHashMap" | "newHashSet", 0) => {
            Some(call.replaced(whole.replacen("newHash", if linked { "newLinkedHash" } else { "newTree" }, 1)))
        }
        _ => None,
    }
}

pub fn sort_list(source: &Source, line: u32, language_level: u32) -> Vec<Change<'_>> {
    calls_at(source, line).iter().filter_map(|call| sorted(source, call, language_level)).flatten().collect()
}

fn sorted<'s>(source: &'s Source, call: &Call<'s>, language_level: u32) -> Option<Vec<Change<'s>>> {
    let whole = source.code(&call.node.byte_range());
    let (element, wish, key) = match (call.receiver, call.name.replace("Declared", "").as_str()) {
        ("Files", "list" | "walk" | "find") => return Some(vec![call.replaced(format!("{whole}.sorted()"))]),
        (_, "getFields") => ("java.lang.reflect.Field", "fields", "getName"),
        (_, "getMethods") => ("java.lang.reflect.Method", "methods", "getName"),
        (_, "getConstructors") => ("java.lang.reflect.Constructor", "constructors", "toString"),
        (_, "getAnnotations") => ("java.lang.annotation.Annotation", "annotations", "toString"),
        (_, "listFiles") => ("java.io.File", "files", ""),
        (_, "list") => ("java.lang.String", "names", ""),
        _ => return None,
    };
    let (element, comparator) = (type_ref(element), type_ref("java.util.Comparator"));
    let by = match key {
        "" => String::new(),
        key if language_level >= 8 => format!(", {comparator}.comparing({element}::{key})"),
        key => format!(
            ", new {comparator}<{element}>() {{\n\tpublic int compare({element} a, {element} b) {{\n\
             \t\treturn a.{key}().compareTo(b.{key}());\n\t}}\n}}"
        ),
    };
    let sort = |name: &str| format!("{}.sort({name}{by});", type_ref("java.util.Arrays"));
    if let Some((name, declaration)) = call.declared(source) {
        let is_null_check = |node: Node| {
            let operands = children(node).into_iter().map(|operand| source.text_of(operand)).collect::<Vec<_>>();
            node.kind() == "binary_expression" && operands.contains(&name) && operands.contains(&"null")
        };
        let sort = match descendants(declaration.parent()?).any(is_null_check) {
            true => format!("if ({name} != null) {{\n\t{}\n}}", sort(name)),
            false => sort(name),
        };
        return Some(vec![Change { node: declaration, how: How::After(sort) }]);
    }
    let name = fresh_name(source, call.node, wish);
    let hoisted = How::Before(format!("{element}[] {name} = {whole};\n{}", sort(&name)));
    Some(vec![Change { node: statement_that_always_runs(call.node)?, how: hoisted }, call.replaced(name)])
}

/// The statement around `node`, unless it can run without `node`, or run it many times.
fn statement_that_always_runs(node: Node<'_>) -> Option<Node<'_>> {
    let statement = statement_of(node)?;
    let is_guarded = |part: Node| {
        let Some(whole) = part.parent() else { return false };
        let is = |field| whole.child_by_field_name(field) == Some(part);
        let operator = whole.child_by_field_name("operator").map(|operator| operator.kind());
        match whole.kind() {
            "binary_expression" => is("right") && matches!(operator, Some("&&" | "||")),
            "if_statement" | "ternary_expression" | "switch_expression" => !is("condition"),
            "enhanced_for_statement" => !is("value"),
            "for_statement" => !is("init"),
            kind => matches!(kind, "while_statement" | "do_statement"),
        }
    };
    let mut parts = std::iter::successors(Some(node), Node::parent).take_while(|part| *part != statement);
    (!parts.any(is_guarded)).then_some(statement)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::edits::changed_body;

    #[test]
    fn collections_get_an_order() {
        let linked = |body| changed_body("", body, |source, line| order_collection(source, line, Preference::Linked));
        for (before, after) in [
            ("m = new java.util.HashMap<A, HashSet<B>>(4);", "m = new LinkedHashMap<A, HashSet<B>>(4);"),
            ("s = all.collect(\n toSet());", "s = all.collect(\nCollectors.toCollection(LinkedHashSet::new));"),
            ("s = all.collect(toCollection(HashSet::new));", "s = all.collect(toCollection(LinkedHashSet::new));"),
            (
                "m = all.collect(groupingBy(A::b, counting()));",
                "m = all.collect(groupingBy(A::b, LinkedHashMap::new, counting()));",
            ),
            ("s = Set.of(1, 2);", "s = new LinkedHashSet<>(List.of(1, 2));"),
            ("m = new IdentityHashMap<>();", "m = new IdentityHashMap<>();"),
        ] {
            assert_eq!(linked(before), after);
        }
    }

    #[test]
    fn lists_are_sorted_before_they_are_used() {
        let sorted = |body, level| changed_body("", body, move |source, line| sort_list(source, line, level));
        assert_eq!(sorted("File[] all = dir.listFiles();", 8), "File[] all = dir.listFiles();\nArrays.sort(all);");
        assert_eq!(
            sorted("for (var f : type.getDeclaredFields()) fields.add(f);", 8),
            "Field[] fields2 = type.getDeclaredFields();\nArrays.sort(fields2, Comparator.comparing(Field::getName));\n\
             for (var f : fields2) fields.add(f);"
        );
        assert!(
            sorted("File[] all = dir.listFiles(); if (all == null) return;", 8)
                .contains("if (all != null) {\nArrays.sort(all);")
        );
        for guarded in ["if (dir.exists() && use(dir.listFiles())) return;", "if (dir.exists()) use(dir.listFiles());"]
        {
            assert_eq!(sorted(guarded, 8), guarded);
        }
        assert!(sorted("use(type.getMethods());", 7).contains("new Comparator<Method>() {"));
    }
}

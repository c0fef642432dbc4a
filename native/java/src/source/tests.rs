//! Edits to small files in several styles.

use super::*;

const CART: &str = "package shop;

import java.util.List;

import org.junit.Test;

public class CartTest {
  private List<String> items; // bought

  /** Adds up. */
  @Test
  public void total() {
    // Two of them.
    items.add(\"tea\");

    check(items); // twice
  }

  static class Line {
    static int count = 3, limit;
  }
}
";

fn edited(text: &str, edit: impl Fn(&mut Editor<'_>, &Class)) -> String {
    let source = Source::parse(text).unwrap();
    let mut editor = source.edit();
    edit(&mut editor, &source.classes[0]);
    editor.finish().unwrap().text().to_owned()
}

fn add_tear_down(editor: &mut Editor<'_>, class: &Class) {
    let (after, locale) = (type_ref("org.junit.After"), type_ref("java.util.Locale"));
    editor.add_field(class, &format!("private final {locale} original = {locale}.getDefault();"));
    let code = format!("@{after}\npublic void tearDown() {{\n\t{locale}.setDefault(original);\n}}");
    editor.add_member(class, Place::Before(class.methods[0].span.clone()), &code);
}

#[test]
fn a_new_annotation_leaves_a_comment_with_the_one_that_it_is_about() {
    for newline in ["\n", "\r\n"] {
        let text = "@SuppressWarnings(\"all\") // old code\nclass A {\n}\n".replace('\n', newline);
        let annotated = edited(&text, |editor, class| editor.annotate(&class.span, "@Slow"));
        assert_eq!(annotated, text.replace("class", &format!("@Slow{newline}class")));
    }
}

#[test]
fn reads_declarations() {
    let source = Source::parse(CART).unwrap();
    let line = source.class("shop.CartTest$Line").unwrap();
    assert_eq!(source.slice(line.field("count").unwrap().initialiser.as_ref().unwrap()), "3");
    assert!(line.field("limit").unwrap().modifiers.has("static"));
    let total = source.classes[0].method("total").unwrap();
    assert!(total.modifiers.annotation("Test").is_some());
    assert_eq!(total.statements().len(), 2);
    assert_eq!(source.slice(&source.line_span(14).unwrap()), "items.add(\"tea\");");
}

#[test]
fn adds_members_and_imports_in_the_files_style() {
    let expected = CART
        .replace("List;\n", "List;\nimport java.util.Locale;\n")
        .replace("import org", "import org.junit.After;\nimport org")
        .replace("// bought\n", "// bought\n  private final Locale original = Locale.getDefault();\n")
        .replace("  /**", "  @After\n  public void tearDown() {\n    Locale.setDefault(original);\n  }\n\n  /**");
    assert_eq!(edited(CART, add_tear_down), expected);
}

#[test]
fn line_endings_tabs_and_a_byte_order_mark_change_nothing_else() {
    let save = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(edited(&save(CART), add_tear_down), save(&edited(CART, add_tear_down)));
}

#[test]
fn wraps_statements_with_their_comments() {
    let text = edited(CART, |editor, class| {
        let statements = class.methods[0].statements();
        editor.wrap_in_finally(&(statements[0].start..statements[1].end), "items.clear();");
        editor.add_throws(&class.methods[0], "java.io.IOException");
    });
    let expected = "total() throws IOException {
    try {
      // Two of them.
      items.add(\"tea\");

      check(items); // twice
    } finally {
      items.clear();
    }
  }";
    assert!(text.contains(expected) && text.contains("import java.io.IOException;\nimport java.util"), "{text}");
}

#[test]
fn follows_braces_on_their_own_line_and_opens_an_empty_body() {
    let text = edited("class A\n{\n    void a()\n    {\n    }\n}\n", |editor, class| {
        editor.append(class.methods[0].body.as_ref().unwrap(), "if (b) {\n\tc();\n} else {\n\td();\n}");
    });
    let body = "if (b)\n{\n    c();\n}\nelse\n{\n    d();\n}".replace('\n', "\n        ");
    assert_eq!(text, format!("class A\n{{\n    void a()\n    {{\n        {body}\n    }}\n}}\n"));
}

#[test]
fn qualifies_a_name_that_is_taken_and_drops_an_import_left_unused() {
    let text = edited(CART, |editor, class| {
        let code = format!("{}.of({});", type_ref("java.awt.List"), member_ref("shop.CartTest$Line", "count"));
        editor.prepend(class.methods[0].body.as_ref().unwrap(), &code);
        editor.remove(&class.methods[0].modifiers.annotations[0].span);
    });
    assert!(text.contains("*/\n  public void total() {\n    java.awt.List.of(Line.count);\n    // Two"), "{text}");
    assert!(!text.contains("org.junit"), "{text}");
}

#[test]
fn keeps_the_bytes_of_a_legacy_encoding() {
    let bytes = b"class Caf\xe9 { /* \x81\xff */ }";
    assert_eq!(Source::decode(bytes, "ISO-8859-1").unwrap().bytes(), bytes);
    assert!(Source::decode(bytes, "UTF-8").unwrap_err().to_string().contains("not valid UTF-8"));
}

#[test]
fn names_the_line_that_does_not_parse() {
    let error = Source::parse("class A {\n  void a() {\n    int = ;\n  }\n}").unwrap_err();
    assert!(error.to_string().starts_with("line 3 "), "{error}");
}

#[test]
fn literals_are_ascii() {
    assert_eq!(string_literal("a\"\\\né"), r#""a\"\\\012\u00e9""#);
}

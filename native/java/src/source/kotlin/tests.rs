//! Reading and editing Kotlin.

use super::*;
use crate::source::{Class, Editor, Place, Source, accessor, member_ref, type_ref};

const RADIO: &str = r#"package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

var band: String? = "FM"

@Tag("quick")
@ExtendWith(Tuner::class)
internal class RadioTest : Base() {
    private val radio = Radio(volume = 5)

    @Test
    fun `can be muted`() = runTest {
        radio.volume = 0
        assertEquals(0, radio.volume)
    }

    companion object {
        var made = 0
    }
}
"#;

fn edited(text: &str, edit: impl Fn(&mut Editor<'_>, &Source, &Class)) -> String {
    let source = Source::decode_kotlin(text.as_bytes(), "RadioTest").unwrap();
    let mut editor = source.edit();
    edit(&mut editor, &source, source.class("radio.RadioTest").unwrap());
    editor.finish().unwrap().text().to_owned()
}

fn code(java: &str) -> String {
    crate::source::plain(&translate(java, Form::Code).unwrap().code)
}

#[test]
fn declarations_have_the_names_that_the_compiler_gives_them() {
    let source = Source::decode_kotlin(RADIO.as_bytes(), "RadioTest").unwrap();
    let names: Vec<_> = source.classes.iter().map(|class| class.binary_name.as_str()).collect();
    assert_eq!(names, ["radio.RadioTestKt", "radio.RadioTest", "radio.RadioTest$Companion"]);
    assert_eq!(source.classes[0].field("band").unwrap().type_name, "String?");
    let class = &source.classes[1];
    assert_eq!(source.slice(class.field("made").unwrap().initialiser.as_ref().unwrap()), "0");
    assert_eq!(class.superclass.as_deref(), Some("Base"));
    assert!(class.modifiers.annotation("ExtendWith").is_some() && class.modifiers.has("internal"));
    let test = class.method("can be muted").unwrap();
    assert!(test.modifiers.annotation("Test").is_some());
    assert_eq!(source.slice(&test.statements()[0]), "radio.volume = 0");
}

#[test]
fn accessors_become_properties_and_instances_their_objects() {
    let object = member_ref("radio.Radio", &accessor("INSTANCE", ""));
    assert_eq!(code(&format!("{object}.{}(5);", accessor("setVolume", "volume"))), "Radio.volume = 5");
    assert_eq!(code(&format!("{object}.{}().clear();", accessor("getSeen", "seen"))), "Radio.seen.clear()");
    assert_eq!(code(&format!("{object}.setUp(5);")), "Radio.setUp(5)");
    let java = format!("{object}.{}(5);", accessor("setVolume", "volume"));
    assert_eq!(crate::source::plain(&java), "Radio.INSTANCE.setVolume(5);");
}

#[test]
fn statements_are_spelt_as_in_kotlin() {
    for (java, kotlin) in [
        ("long deadline = System.nanoTime() + 5;", "val deadline = System.nanoTime() + 5"),
        ("((Map<?, ?>) field.get(null)).clear();", "(field.get(null) as Map<*, *>).clear()"),
        ("((Map) field.get(null)).clear();", "(field.get(null) as Map<*, *>).clear()"),
        ("System.setIn(System.in);", "System.setIn(System.`in`)"),
        ("find(A.class, \"$a\\011\");", "find(A::class.java, \"\\$a\\u0009\")"),
        ("for (A a : all) {\n\tdrop(a);\n}", "for (a in all) { drop(a) }"),
        ("waitUntil(50, () -> \"a\".equals(b));", "waitUntil(50) { \"a\" == b }"),
        ("try (A a = open();\n\t\tB b = a.b()) {\n\tb.go();\n}", "open().use { a -> a.b().use { b -> b.go() } }"),
        ("new ArrayList<>(all)", "ArrayList(all)"),
        ("@Lock(value = \"a\", mode = Mode.READ)", "@Lock(value = \"a\", mode = Mode.READ)"),
    ] {
        assert_eq!(code(java), kotlin);
    }
}

#[test]
fn members_go_in_the_class_or_its_companion_whatever_the_line_ends() {
    let add = |editor: &mut Editor<'_>, source: &Source, class: &Class| {
        let (locale, after) = (type_ref("java.util.Locale"), type_ref("org.junit.jupiter.api.AfterAll"));
        editor.add_field(class, &format!("private final {locale} original = {locale}.getDefault();"));
        let undo = source.code(&class.methods[0].statements()[0]);
        let unmock = member_ref("io.mockk", "unmockkAll");
        editor.add_member(class, Place::First, &format!("@{after}\nstatic void tearDown() {{\n\t{unmock}();\n}}"));
        editor.wrap_in_finally(&class.methods[0].statements()[1], &undo);
    };
    let expected = RADIO
        .replace("radio\n\nimport", "radio\n\nimport io.mockk.unmockkAll\nimport java.util.Locale\nimport")
        .replace("import org.junit.jupiter.api.As", "import org.junit.jupiter.api.AfterAll\nimport org.junit.jupiter.api.As")
        .replace("= 5)\n", "= 5)\n    private val original = Locale.getDefault()\n")
        .replace(
            "assertEquals(0, radio.volume)",
            "try {\n            assertEquals(0, radio.volume)\n        } finally {\n            radio.volume = 0\n        }",
        )
        .replace(
            "made = 0\n",
            "made = 0\n\n        @JvmStatic\n        @AfterAll\n        fun tearDown() {\n            unmockkAll()\n        }\n",
        );
    assert_eq!(edited(RADIO, add), expected);
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(edited(&as_saved(RADIO), add), as_saved(&expected));
}

#[test]
fn a_class_without_a_companion_gets_one() {
    let text = "package radio\n\nclass RadioTest {\n    fun plays() {}\n}\n";
    let added = edited(text, |editor, _, class| editor.add_field(class, "private static int volume;"));
    assert_eq!(
        added,
        text.replace("{}\n", "{}\n\n    companion object {\n        private var volume: Int = 0\n    }\n")
    );
}

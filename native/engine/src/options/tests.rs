//! Keeps the options in both plugins and in the manual equal to the table, and checks how values are read.

use std::path::Path;
use std::{env, fs};

use itertools::Itertools;
use regex::Regex;

use super::*;

const MAVEN: &str = "maven-plugin/src/main/java/dev/flaky/maven";
const GRADLE: &str = "gradle-plugin/src/main/java/dev/flaky/gradle";

/// Compares the lines between the file's two markers with `wanted`, whatever the Java formatter made of them.
#[track_caller]
fn check(file: &str, wanted: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file);
    let text = fs::read_to_string(&path).unwrap();
    let marked = Regex::new(r"(?s)Generated from the engine's table[^\n]*\n(.*)\n[^\n]*End of the generated").unwrap();
    let part = marked.captures(&text).and_then(|found| found.get(1)).expect("the file has both markers");
    let bare = |text: &str| text.replace(|it: char| it.is_whitespace() || it == '*', "").replace("\"+\"", "");
    if bare(part.as_str()) != bare(wanted) {
        assert!(
            env::var_os("UPDATE_OPTIONS").is_some(),
            "{file} differs from the table. Run this with UPDATE_OPTIONS=1, then mvn -Plint spotless:apply"
        );
        fs::write(path, [&text[..part.start()], wanted, &text[part.end()..]].concat()).unwrap();
    }
}

fn options_of(tool: &str) -> impl Iterator<Item = &'static Declared> {
    TABLE.iter().filter(move |option| option.only_in.is_none_or(|only| only == tool))
}

fn capitalised(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

/// For the build tools' own help, which shows no Markdown.
fn help(option: &Declared) -> String {
    let text = format!("{}. Default: {}.", capitalised(option.meaning), option.default);
    Regex::new(r"[`\[]|\]\(.*?\)").unwrap().replace_all(&text, "").into()
}

#[test]
fn the_manual_lists_the_options() {
    let row = |option: &Declared| {
        let tool = option.only_in.map(|tool| format!("{tool}: ")).unwrap_or_default();
        format!("| `flaky.{}` | {} | {tool}{} |\n", option.name, option.default, option.meaning)
    };
    let rows = TABLE.iter().map(row).join("");
    check("docs/options.md", &format!("\n| Option | Default | Meaning |\n|---|---|---|\n{rows}"));
}

#[test]
fn the_maven_plugin_has_the_options() {
    let paths = options_of("Maven")
        .filter(|it| matches!(it.reader, "file" | "folder"))
        .map(|it| format!("{:?}", it.name))
        .join(", ");
    let fields = options_of("Maven")
        .map(|option @ Declared { name, .. }| {
            format!("/** {} */\n@Parameter(property = \"flaky.{name}\")\nprivate String {name};", help(option))
        })
        .join("\n\n");
    let puts = options_of("Maven").map(|Declared { name, .. }| format!("options.put(\"{name}\", {name});")).join("\n");
    let code = format!(
        "\nprivate static final List<String> PATHS = Arrays.asList({paths});\n\n{fields}\n\n\
         private void putParameters(Map<String, String> options) {{\n{puts}\n}}\n"
    );
    check(&format!("{MAVEN}/OptionsMojo.java"), &code);
}

#[test]
fn the_gradle_block_has_the_options() {
    let getters = options_of("Gradle")
        .map(|option| {
            let property = match option.reader {
                "switch" => "Property<Boolean>",
                "seed" => "Property<Long>",
                "jvm_count" => "Property<Integer>",
                "file" => "RegularFileProperty",
                "folder" => "DirectoryProperty",
                _ => "Property<String>",
            };
            format!("\n/** {} */\n{property} get{}();\n", help(option), capitalised(option.name))
        })
        .join("\n");
    check(&format!("{GRADLE}/FlakyExtension.java"), &getters);
    let puts = options_of("Gradle")
        .map(|Declared { name, .. }| format!("SETTINGS.put(\"{name}\", FlakyExtension::get{});", capitalised(name)))
        .join("\n");
    check(&format!("{GRADLE}/Options.java"), &puts);
}

#[test]
fn the_gradle_tasks_have_the_options_as_flags() {
    let flags = options_of("Gradle")
        .map(|option @ Declared { name, .. }| {
            // Gradle has a `--debug` of its own.
            let flag =
                Regex::new("[A-Z]").unwrap().replace_all(name, "-$0").to_lowercase().replace("debug", "debug-jvm");
            let (type_name, text) = if matches!(option.reader, "switch" | "port") {
                ("boolean", "String.valueOf(value)")
            } else {
                ("String", "value")
            };
            format!(
                "\n@Option(option = \"{flag}\", description = \"{}\")\n\
             public void {name}Flag({type_name} value) {{\ngetFlags().put(\"{name}\", {text});\n}}\n",
                // The formatter breaks no string.
                Regex::new(".{60,78} ").unwrap().replace_all(&help(option), "$0\" + \"")
            )
        })
        .join("\n");
    check(&format!("{GRADLE}/OptionsTask.java"), &flags);
}

fn parse(pairs: &[(&str, &str)]) -> Result<Options> {
    Options::parse(&pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(), "detect")
}

#[test]
fn values_are_read() {
    let options = parse(&[("seed", " 7 "), ("budget", "10m"), ("apply", ""), ("thorough", "FALSE")]).unwrap();
    assert_eq!((options.seed, options.budget), (7, Some(Duration::from_secs(600))));
    assert_eq!((options.apply, options.thorough, options.skip), (true, false, false));
    assert_eq!(options.kinds.wanted, Kind::ALL);
}

#[test]
fn kinds_come_in_one_order_however_they_are_listed() {
    let kinds = |list| parse(&[("kinds", list)]).unwrap().kinds.wanted;
    assert_eq!(kinds("Timing, order,timing"), [Kind::Order, Kind::Timing]);
    assert_eq!([kinds("order,all"), kinds("")], [Kind::ALL; 2]);
}

#[test]
fn shards_and_the_gate_have_a_fixed_seed() {
    assert_eq!(parse(&[("shard", "2/4")]).unwrap().seed, read::FIXED_SEED);
    assert_eq!(Options::parse(&BTreeMap::new(), "check").unwrap().seed, read::FIXED_SEED);
}

#[test]
fn a_wrong_value_is_named() {
    let wrong = [
        ("seed", "x"),
        ("budget", "90"),
        ("forks", "0"),
        ("debug", "70000"),
        ("shard", "5/4"),
        ("kinds", "orde"),
        ("apply", "y"),
        ("kinds", ","),
        ("failsafe", "y"),
    ];
    for (name, value) in wrong {
        let error = parse(&[(name, value)]).unwrap_err().to_string();
        assert!(error.starts_with(&format!("flaky.{name} cannot be '{value}'. Use ")), "{error}");
    }
}

#[test]
fn a_misspelt_name_gets_the_nearest_one() {
    let error = parse(&[("thorogh", "")]).unwrap_err().to_string();
    assert_eq!(error, "There is no option flaky.thorogh. Did you mean flaky.thorough?");
}

//! For a leak that nothing can clean: the build runs the culprit's class in a JVM of its own.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use roxmltree::{Document, Node};

const SUREFIRE: &str = "maven-surefire-plugin";

/// A build file before and after.
pub struct BuildEdit {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

/// `None` where the file is not as simple as that.
pub fn edit(path: &Path, classes: &[String], frameworks: &[String]) -> Option<BuildEdit> {
    let before = std::fs::read_to_string(path).ok()?;
    let (at, code) = match path.file_name()?.to_str()? {
        "pom.xml" => for_maven(&before, classes)?,
        name @ ("build.gradle" | "build.gradle.kts") => {
            (before.len(), for_gradle(classes, frameworks, name.ends_with(".kts")))
        }
        _ => return None,
    };
    let unit = before.lines().map(|line| &line[..line.len() - line.trim_start().len()]).find(|it| !it.is_empty());
    let code =
        code.replace('\t', unit.unwrap_or("    ")).replace('\n', if before.contains("\r\n") { "\r\n" } else { "\n" });
    Some(BuildEdit { path: path.into(), after: [&before[..at], &code, &before[at..]].concat(), before })
}

fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|it| it.tag_name().name() == name)
}

/// Where to insert what, with a tab for each level.
fn for_maven(pom: &str, classes: &[String]) -> Option<(usize, String)> {
    let document = Document::parse(pom).ok()?;
    let each =
        |tag: &str| classes.iter().map(|class| format!("<{tag}>{}.java</{tag}>", class.replace('.', "/"))).join("\n");
    let execution = |id: &str, goals: &str, settings: String| {
        within("execution", &format!("<id>{id}</id>\n{goals}{}", within("configuration", &settings)))
    };
    // Any exclusion replaces Surefire's own, which is for nested classes.
    let others =
        within("excludes combine.children=\"append\"", &format!("<exclude>**/*$*</exclude>\n{}", each("exclude")));
    let own = within("includes combine.self=\"override\"", &each("include")) + "\n<reuseForks>false</reuseForks>";
    let goals = within("goals", "<goal>test</goal>") + "\n";
    let executions =
        within("executions", &[execution("default-test", "", others), execution("own-jvm", &goals, own)].join("\n"));

    let project = document.root_element();
    let (build, plugins) = (child(project, "build"), child(project, "build").and_then(|it| child(it, "plugins")));
    let is_surefire = |plugin: &Node| child(*plugin, "artifactId").and_then(|it| it.text()) == Some(SUREFIRE);
    let plugin = within("plugin", &format!("<artifactId>{SUREFIRE}</artifactId>\n{executions}"));
    let (parent, code) = match (plugins.and_then(|it| it.children().find(is_surefire)), plugins, build) {
        (Some(surefire), ..) => (Some(surefire).filter(|it| child(*it, "executions").is_none())?, executions),
        (_, Some(plugins), _) => (plugins, plugin),
        (.., Some(build)) => (build, within("plugins", &plugin)),
        _ => (project, within("build", &within("plugins", &plugin))),
    };
    let indent = "\t".repeat(parent.ancestors().count() - 1);
    Some((parent.last_element_child()?.range().end, code.lines().map(|line| format!("\n{indent}{line}")).join("")))
}

fn within(tag: &str, body: &str) -> String {
    format!("<{tag}>\n\t{}\n</{}>", body.replace('\n', "\n\t"), tag.split(' ').next().unwrap_or_default())
}

fn for_gradle(classes: &[String], frameworks: &[String], is_kotlin: bool) -> String {
    let each = |call: &str| classes.iter().map(|class| format!("\n\tfilter.{call}(\"{class}\")")).join("");
    let framework = match frameworks.first().map(String::as_str) {
        Some("platform") => "\n\tuseJUnitPlatform()",
        Some("testng") => "\n\tuseTestNG()",
        _ => "",
    };
    let (register, tests) = match is_kotlin {
        true => ("register<Test>(\"ownJvmTest\")", "sourceSets.test.get()"),
        false => ("register(\"ownJvmTest\", Test)", "sourceSets.test"),
    };
    format!(
        "\ntasks.{register} {{\n\ttestClassesDirs = {tests}.output.classesDirs\n\tclasspath = {tests}.runtimeClasspath{framework}\n\tforkEvery = 1{}\n}}\n\n\
         tasks.test {{{}\n\tfinalizedBy(\"ownJvmTest\")\n}}\n",
        each("includeTestsMatching"),
        each("excludeTestsMatching")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(name: &str, text: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        edit(&folder.path().join(name), &["a.BTest".into()], &["platform".into()]).map(|it| it.after)
    }

    #[test]
    fn a_pom_gets_a_second_execution_in_its_own_style() {
        let after = edited("pom.xml", "<project>\r\n  <version>1</version>\r\n</project>\r\n").unwrap();
        assert!(after.contains("</version>\r\n  <build>\r\n    <plugins>\r\n"), "{after}");
        let document = Document::parse(&after).unwrap();
        let texts =
            |tag| document.descendants().filter(|it| it.has_tag_name(tag)).filter_map(|it| it.text()).collect_vec();
        assert_eq!((texts("include"), texts("exclude")), (vec!["a/BTest.java"], vec!["**/*$*", "a/BTest.java"]));
    }

    #[test]
    fn executions_that_a_pom_has_are_left_to_a_person() {
        let plugin = format!("<plugin><artifactId>{SUREFIRE}</artifactId><executions/></plugin>");
        assert_eq!(edited("pom.xml", &format!("<project><build><plugins>{plugin}</plugins></build></project>")), None);
    }
}

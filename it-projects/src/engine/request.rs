//! The request that the Maven plugin would send.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::classes;
use super::pom::Pom;
use crate::{PLUGIN, Project, jvm, tools};

const INCLUDES: [&str; 4] = ["**/Test*.java", "**/*Test.java", "**/*TestCase.java", "**/*Tests.java"];

pub fn describe(project: &Project, pom: &Pom, jars: &[PathBuf], goal: &str) -> Value {
    let options = pom.properties.iter().filter_map(|(name, value)| Some((name.strip_prefix("flaky.")?, value)));
    let narrowed_by = pom.given.get("test").map(|test| ("-Dtest", test));
    json!({
        "goal": goal,
        "options": BTreeMap::from_iter(options),
        "narrowed_by": BTreeMap::from_iter(narrowed_by),
        "commands": { "template": ["mvn", format!("{PLUGIN}:{{goal}}")], "option_prefix": "-Dflaky." },
        "module": {
            "name": pom.name,
            "base_dir": project.dir,
            "root_dir": project.dir,
            "build_dir": project.path("target"),
            "build_files": [project.path("pom.xml")],
        },
        "executions": [execution(project, pom, jars)],
        "compiler": {
            "javac": jvm::program("javac"),
            "options": pom.compiler_options(),
            "classpath": classes::classpath(project, jars),
            "encoding": pom.encoding(),
            "test_source_roots": [project.path("src/test/java")],
            "main_source_roots": [project.path("src/main/java")],
        },
        "host": {
            "runner_jar": tools::shim_jar(),
            "library": tools::library(),
            "temp_dir": env::temp_dir(),
            "environment": environment(project),
        },
    })
}

fn execution(project: &Project, pom: &Pom, jars: &[PathBuf]) -> Value {
    let own_args = pom.get("argLine").unwrap_or_default().split_whitespace();
    let parallel = pom.get("parallel").filter(|mode| *mode != "none");
    let mut properties = pom.given.clone();
    properties.retain(|name, _| !name.starts_with("flaky."));
    properties.insert("basedir".into(), project.dir.display().to_string());
    json!({
        "id": "default-test",
        "java": project.java(),
        "jvm_args": Vec::from_iter(own_args),
        "system_properties": properties,
        "environment": environment(project),
        "working_dir": project.dir,
        "enable_assertions": true,
        "classpath": classes::classpath(project, jars),
        "test_classes": [project.path("target/test-classes")],
        "frameworks": [framework(pom)],
        "selection": match pom.get("test") {
            Some(test) => json!({ "includes": [test] }),
            None => json!({ "includes": INCLUDES, "excludes": ["**/*$*"] }),
        },
        "class_order": pom.get("surefire.runOrder").unwrap_or("filesystem").replace("reverse", "reverse-"),
        "framework_settings": Vec::from_iter(parallel.into_iter().flat_map(|mode| {
            ["parallel", "testng.parallel"].map(|key| [key, mode])
        })),
        "parallel_threads": parallel.map(|mode| format!("Surefire's parallel={mode}")),
        "parallel_forks": pom.get("forkCount").map(|forks| format!("Surefire's forkCount={forks}")),
        "reports_dir": project.path("target/surefire-reports"),
    })
}

fn framework(pom: &Pom) -> &'static str {
    let named = [("org.junit.jupiter", "platform"), ("org.testng", "testng")];
    named.into_iter().find(|(group, _)| pom.dependencies.contains(group)).map_or("junit4", |(_, name)| name)
}

fn environment(project: &Project) -> BTreeMap<String, String> {
    let command = project.command("java");
    let own = command.get_envs().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())));
    let all = env::vars_os().chain(own);
    all.map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into())).collect()
}

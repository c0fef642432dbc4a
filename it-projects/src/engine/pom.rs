//! The little of a sample's pom that matters without Maven.

use std::collections::BTreeMap;

use roxmltree::{Document, Node};

use crate::Project;

pub struct Pom {
    pub name: String,
    /// The `<dependency>` elements, as they are written.
    pub dependencies: String,
    /// Those of the command line.
    pub given: BTreeMap<String, String>,
    /// The parent's, then the sample's, then those of the command line.
    pub properties: BTreeMap<String, String>,
}

impl Pom {
    pub fn read(project: &Project, args: &[&str]) -> Self {
        let [own, parent] = ["pom.xml", "../pom.xml"].map(|file| project.read(file));
        for element in ["<configuration>", "<executions>", "<modules>"] {
            assert!(!own.contains(element), "only Maven understands {element}: use `flaky`, not `engine`");
        }
        let [own, parent] = [&own, &parent].map(|text| Document::parse(text).unwrap());
        let parent = child(&own, "parent").map(|_| &parent);

        let defines = project.defines("-D", args);
        let given: BTreeMap<_, _> =
            defines.iter().map(String::as_str).chain(args.iter().copied()).map(define).collect();
        let declared = parent.into_iter().chain([&own]).flat_map(|pom| elements(pom, "properties"));
        let declared = declared.map(|it| (it.tag_name().name().into(), it.text().unwrap_or_default().into()));
        Self {
            name: child(&own, "artifactId").and_then(|id| id.text()).expect("the pom has an artifactId").into(),
            dependencies: elements(&own, "dependencies")
                .flat_map(|it| own.input_text()[it.range()].lines())
                .map(str::trim)
                .collect(),
            properties: declared.chain(given.clone()).collect(),
            given,
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.properties.get(name).map(String::as_str)
    }

    pub fn encoding(&self) -> &str {
        self.get("project.build.sourceEncoding").unwrap_or("UTF-8")
    }

    pub fn compiler_options(&self) -> [&str; 5] {
        let level = |name| self.get(name).unwrap_or("8");
        ["-source", level("maven.compiler.source"), "-target", level("maven.compiler.target"), "-g"]
    }
}

fn define(arg: &str) -> (String, String) {
    let property = arg.strip_prefix("-D").unwrap_or_else(|| panic!("only Maven understands {arg}"));
    let (name, value) = property.split_once('=').unwrap_or((property, "true"));
    (name.into(), value.into())
}

fn child<'a>(pom: &'a Document, name: &str) -> Option<Node<'a, 'a>> {
    pom.root_element().children().find(|node| node.tag_name().name() == name)
}

fn elements<'a>(pom: &'a Document, section: &str) -> impl Iterator<Item = Node<'a, 'a>> + use<'a> {
    child(pom, section).into_iter().flat_map(|section| section.children()).filter(Node::is_element)
}

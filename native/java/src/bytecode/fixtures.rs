//! Which methods a test framework calls on behalf of a test.

use itertools::Itertools;

use super::{Access, Annotation, Index, Method, MethodId};

const FIXTURE_NAMES: [&str; 5] = ["<init>", "<clinit>", "setUp", "tearDown", "suite"];
const FIXTURE_ANNOTATIONS: [&str; 7] =
    ["Rule", "ClassRule", "Parameters", "DataProvider", "Factory", "DataPoint", "DataPoints"];

impl Index {
    /// The test's method, declared or inherited, then its fixtures. Overloads cannot be told apart, so all count.
    pub fn test_entries(&self, class: &str, method: &str) -> Vec<MethodId> {
        self.test_methods(class, method).into_iter().chain(self.fixtures(class)).unique().collect()
    }

    /// The test's method, and the providers and extensions that its annotations name.
    pub fn test_methods(&self, class: &str, name: &str) -> Vec<MethodId> {
        let ancestry = self.ancestry(class);
        let visible = || ancestry.iter().flat_map(|class| self.methods_of(&class.name));
        let named = visible().filter(|(_, method)| method.name == name).unique_by(|(_, method)| &method.descriptor);
        let (mut methods, bodies): (Vec<_>, Vec<_>) = named.unzip();
        for annotation in bodies.iter().flat_map(|method| &method.annotations) {
            if annotation.simple_name() == "MethodSource" {
                methods
                    .extend(visible().filter(|(_, method)| annotation.texts.contains(&method.name)).map(|(id, _)| id));
            }
            methods.extend(self.extension_methods(annotation));
        }
        methods
    }

    /// What runs around every test of a class: initialisers, constructors, set-up, tear-down, rules and extensions,
    /// its own, inherited or of the classes that enclose it.
    pub fn fixtures(&self, class: &str) -> Vec<MethodId> {
        let ancestry = self.ancestry(class);
        let mut fixtures = Vec::new();
        for class in &ancestry {
            fixtures.extend(self.methods_of(&class.name).filter(|(_, method)| is_fixture(method)).map(|(id, _)| id));
            fixtures.extend(class.annotations.iter().flat_map(|annotation| self.extension_methods(annotation)));
        }
        let inner = ancestry.first().filter(|class| !class.access.contains(Access::STATIC));
        if let Some(outer) = inner.and_then(|class| class.outer.as_ref()).filter(|outer| outer.len() < class.len()) {
            fixtures.extend(self.fixtures(outer));
        }
        fixtures
    }

    /// The methods of the runners and extensions that an annotation names, itself or through one of its own.
    fn extension_methods(&self, annotation: &Annotation) -> Vec<MethodId> {
        let composed = self.project_class(&annotation.name).into_iter().flat_map(|class| &class.annotations);
        let named = composed.chain([annotation]).flat_map(|annotation| &annotation.classes);
        named.flat_map(|class| self.methods_of(class)).map(|(id, _)| id).collect()
    }
}

fn is_fixture(method: &Method) -> bool {
    let marks =
        |name: &str| name.starts_with("Before") || name.starts_with("After") || FIXTURE_ANNOTATIONS.contains(&name);
    FIXTURE_NAMES.contains(&method.name.as_str()) || method.annotations.iter().map(Annotation::simple_name).any(marks)
}

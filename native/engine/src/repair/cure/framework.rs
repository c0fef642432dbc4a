//! How each test framework spells set-up and tear-down.

use flaky_java::bytecode::Index;
use flaky_java::source::Method;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    JUnit3,
    JUnit4,
    Jupiter,
    TestNg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hook {
    BeforeEach,
    AfterEach,
    BeforeClass,
    AfterClass,
}

impl Framework {
    pub fn of(index: &Index, class: &str, method: &str) -> Self {
        let ancestry = index.ancestry(class);
        let methods = ancestry.iter().flat_map(|class| &class.methods).filter(|known| known.name == method);
        let of_classes = ancestry.iter().flat_map(|class| &class.annotations);
        let direct = methods.flat_map(|method| &method.annotations).chain(of_classes);
        let composed =
            direct.clone().filter_map(|known| index.project_class(&known.name)).flat_map(|class| &class.annotations);
        let declared = direct.chain(composed).find_map(|annotation| match annotation.name.as_str() {
            name if name.starts_with("org.junit.jupiter.") => Some(Self::Jupiter),
            name if name.starts_with("org.testng.") => Some(Self::TestNg),
            "org.junit.runner.RunWith" => Some(Self::JUnit4),
            _ => None,
        });
        let extends_test_case =
            ancestry.iter().any(|class| class.superclass.as_deref() == Some("junit.framework.TestCase"));
        declared.unwrap_or(if extends_test_case { Self::JUnit3 } else { Self::JUnit4 })
    }

    /// JUnit 3 goes by the names of methods.
    pub fn annotation(self, hook: Hook) -> Option<String> {
        let (package, names) = match self {
            Self::JUnit3 => return None,
            Self::JUnit4 => ("org.junit", ["Before", "After", "BeforeClass", "AfterClass"]),
            Self::Jupiter => ("org.junit.jupiter.api", ["BeforeEach", "AfterEach", "BeforeAll", "AfterAll"]),
            Self::TestNg => ("org.testng.annotations", ["BeforeMethod", "AfterMethod", "BeforeClass", "AfterClass"]),
        };
        Some(format!("{package}.{}", names[hook as usize]))
    }

    pub fn is_hook(self, method: &Method, hook: Hook) -> bool {
        let has = |name: &str| method.modifiers.annotation(name.rsplit('.').next().unwrap_or_default()).is_some();
        match self.annotation(hook) {
            // TestNG has annotations of those names, which mean something else.
            Some(name) => has(&name) || self != Self::TestNg && hook.in_kotlin_test().is_some_and(has),
            None => method.name == hook.usual_name() && method.parameters.is_empty() && !hook.is_class_level(),
        }
    }

    pub fn hook_of(self, method: &Method) -> Option<Hook> {
        Hook::ALL.into_iter().find(|hook| self.is_hook(method, *hook))
    }

    /// Whether the initialisers of instance fields run just before each test.
    pub fn makes_an_instance_per_test(self) -> bool {
        matches!(self, Self::JUnit4 | Self::Jupiter)
    }
}

impl Hook {
    pub const ALL: [Self; 4] = [Self::BeforeEach, Self::AfterEach, Self::BeforeClass, Self::AfterClass];

    pub fn is_class_level(self) -> bool {
        matches!(self, Self::BeforeClass | Self::AfterClass)
    }

    pub fn is_set_up(self) -> bool {
        matches!(self, Self::BeforeEach | Self::BeforeClass)
    }

    pub fn counterpart(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The alias that `kotlin.test` has for it.
    pub fn in_kotlin_test(self) -> Option<&'static str> {
        ["kotlin.test.BeforeTest", "kotlin.test.AfterTest"].get(self as usize).copied()
    }

    pub fn usual_name(self) -> &'static str {
        ["setUp", "tearDown", "setUpClass", "tearDownClass"][self as usize]
    }
}

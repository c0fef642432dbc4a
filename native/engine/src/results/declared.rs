//! What the class files say about the display names in a report.

use std::cell::OnceCell;
use std::sync::Arc;

use flaky_java::bytecode::{Annotation, Class};
use itertools::Itertools;

use super::ClassReport;
use crate::request::Execution;
use crate::state::{Code, code};

/// Reads the class files when first asked, as most reports need nothing of them.
#[derive(Default)]
pub struct Declared<'a> {
    executions: &'a [Execution],
    code: OnceCell<Vec<Arc<Code>>>,
}

impl<'a> Declared<'a> {
    pub fn by(executions: &'a [Execution]) -> Self {
        Self { executions, code: OnceCell::new() }
    }

    fn code(&self) -> &[Arc<Code>] {
        self.code.get_or_init(|| self.executions.iter().filter_map(|it| code(it).ok()).collect())
    }

    /// Surefire 3.5.4 to 3.5.6 write a class's display name, which nested classes all over a project may share.
    pub fn name_classes(&self, report: &mut ClassReport) {
        let outer = &report.name;
        let is_inside =
            |name: &str| name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'));
        for case in report.cases.iter_mut().filter(|case| !is_inside(&case.class)) {
            let inside = self.code().iter().flat_map(|it| it.index.classes()).filter(|it| is_inside(&it.name));
            let namesakes =
                inside.filter(|it| display_name(&it.annotations).or(it.name.rsplit('.').next()) == Some(&case.class));
            let namesakes = namesakes.unique_by(|it| &it.name).collect_vec();
            let method = case.name.split(['(', '[']).next().unwrap_or_default();
            let has_it = |class: &&&Class| namesakes.len() == 1 || class.methods.iter().any(|it| it.name == method);
            if let Ok(class) = namesakes.iter().filter(has_it).exactly_one() {
                case.class.clone_from(&class.name);
            }
        }
    }

    /// How many methods of the class have this display name.
    pub fn methods_called(&self, class: &str, name: &str) -> usize {
        let classes = self.code().iter().flat_map(|it| it.index.ancestry(class)).collect_vec();
        let methods = classes.iter().flat_map(|class| &class.methods);
        methods
            .filter(|it| display_name(&it.annotations) == Some(name))
            .unique_by(|it| (&it.name, &it.descriptor))
            .count()
    }
}

pub fn display_name(annotations: &[Annotation]) -> Option<&str> {
    let annotation = annotations.iter().find(|annotation| annotation.simple_name() == "DisplayName")?;
    Some(annotation.texts.first()?.trim())
}

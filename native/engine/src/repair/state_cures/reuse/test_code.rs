//! A method of the tests, as source and as bytecode, from which statements can be taken.

use std::collections::BTreeMap;
use std::sync::Arc;

use flaky_java::bytecode::Op;
use flaky_java::source::syntax::{
    expression_of, invocation, is_assignment, is_lambda, is_statement, local, statement_around,
};
use flaky_java::source::{Block, Node, Source, Span, ancestors, descendants};
use itertools::Itertools;

use crate::console::short;
use crate::repair::cure::{Copier, Framework, Hook, is_unqualified, variables};
use crate::repair::state_cures::words;
use crate::repair::{Basis, Case, Cure, Scope, TestMethod};
use crate::tuning::cures::MAX_SLICE;

pub struct TestCode {
    pub source: Arc<Source>,
    pub class: String,
    pub method: String,
    /// For a fixture. A static block counts as class-level set-up.
    pub hook: Option<Hook>,
    pub body: Block,
    ops: Vec<Op>,
}

impl TestCode {
    /// Every method of the tests that runs, and has such an instruction.
    pub fn all(case: &Case, wanted: impl Fn(&Op) -> bool) -> Vec<Self> {
        let index = &case.code.index;
        let running = index.methods().filter(|(id, _)| case.exercised.runs(*id)).map(|(id, _)| index.method(id));
        let methods = running.filter(|(_, method)| !method.name.starts_with('<') && method.ops.iter().any(&wanted));
        let test_code = |class: &str, name: &str| Self::new(case, class, name, Framework::of(index, class, name));
        methods.filter_map(|(class, method)| test_code(&class.name, &method.name)).collect()
    }

    /// The tests themselves, then their fixtures, inherited ones too.
    pub fn around(case: &Case, tests: &[TestMethod]) -> Vec<Self> {
        let index = &case.code.index;
        let methods = tests.iter().flat_map(|test| {
            let framework = Framework::of(index, &test.class, &test.method);
            let entries = index.test_entries(&test.class, &test.method).into_iter().map(|id| index.method(id));
            let methods =
                entries.filter_map(move |(class, method)| Self::new(case, &class.name, &method.name, framework));
            methods.filter(|test_code| test_code.hook.is_some() || test_code.method == test.method)
        });
        methods.unique_by(|test_code| (test_code.class.clone(), test_code.method.clone())).collect()
    }

    pub fn static_blocks(case: &Case, class: &str) -> Vec<Self> {
        let Ok(source) = case.sources.of(class) else { return Vec::new() };
        let blocks = source.class(class).into_iter().flat_map(|class| &class.static_blocks);
        blocks.map(|block| Self::with_body(case, &source, class, "<clinit>", block, Some(Hook::BeforeClass))).collect()
    }

    fn new(case: &Case, class: &str, name: &str, framework: Framework) -> Option<Self> {
        let source = case.sources.of(class).ok().filter(|_| case.sources.is_test(class))?;
        let method = source.class(class)?.method(name)?;
        Some(Self::with_body(case, &source, class, name, method.body.as_ref()?, framework.hook_of(method)))
    }

    fn with_body(case: &Case, source: &Arc<Source>, class: &str, name: &str, body: &Block, hook: Option<Hook>) -> Self {
        let (index, companion) = (&case.code.index, format!("{class}$Companion"));
        let compiled =
            index.methods_of(class).chain(index.methods_of(&companion)).filter(|(_, method)| method.name == name);
        let ops = compiled.flat_map(|(_, method)| method.ops.clone()).collect();
        Self {
            source: Arc::clone(source),
            class: class.to_owned(),
            method: name.to_owned(),
            hook,
            body: body.clone(),
            ops,
        }
    }

    pub fn name(&self) -> String {
        format!("{}#{}", short(&self.class), self.method)
    }

    pub fn text(&self) -> &str {
        self.source.slice(&self.body.span)
    }

    pub fn scope(&self) -> Scope {
        if self.hook.is_some_and(Hook::is_class_level) { Scope::Class } else { Scope::Each }
    }

    /// Every call in it, in lambdas and anonymous classes too.
    pub fn calls(&self) -> impl Iterator<Item = Node<'_>> {
        descendants(self.source.node(&self.body.span)).filter(|node| invocation(*node).is_some())
    }

    /// The expressions that it evaluates for their effect, assertions aside.
    pub fn expressions(&self) -> impl Iterator<Item = Node<'_>> {
        let body = self.source.node(&self.body.span);
        let is_deferred = move |node: &Node| {
            ancestors(*node)
                .take_while(|outer| *outer != body)
                .any(|outer| is_lambda(outer) || outer.kind() == "class_body")
        };
        let statements = descendants(body).filter(move |node| expression_of(*node).is_some() && !is_deferred(node));
        statements.filter(|statement| !self.is_assertion(*statement)).filter_map(expression_of)
    }

    /// Whether the expression is in a tear-down or a `finally`, and so is meant for the tests that follow.
    pub fn cleans_up_with(&self, expression: Node<'_>) -> bool {
        self.is_tear_down() || ancestors(expression).any(|outer| outer.kind().starts_with("finally_"))
    }

    fn is_tear_down(&self) -> bool {
        self.hook.is_some_and(|hook| !hook.is_set_up())
    }

    pub fn callee(&self, expression: Node<'_>) -> Option<&str> {
        invocation(expression).map(|call| self.source.text_of(call.name))
    }

    /// Such an expression means nothing outside the method.
    pub fn uses_a_local(&self, expression: Node<'_>) -> bool {
        let body = self.source.node(&self.body.span);
        let locals = variables(&self.source, body.parent().unwrap_or(body));
        descendants(expression).any(|name| is_unqualified(name) && locals.contains(self.source.text_of(name)))
    }

    /// The instructions on the lines of `node`.
    pub fn ops(&self, node: Node<'_>) -> impl Iterator<Item = &Op> {
        let lines = node.start_position().row + 1..=node.end_position().row + 1;
        self.ops.iter().filter(move |op| lines.contains(&(op.line as usize)))
    }

    /// One statement, after those that give its variables their values.
    pub fn slice(&self, case: &Case, expression: Node<'_>, summary: &str) -> Option<Cure> {
        let body = self.source.node(&self.body.span);
        let locals = variables(&self.source, body.parent()?);
        let (mut needed, mut pending) = (BTreeMap::new(), vec![statement_around(expression)?]);
        while let Some(statement) = pending.pop() {
            if needed.insert(statement.start_byte(), statement.byte_range()).is_some() {
                continue;
            }
            let inner = variables(&self.source, statement);
            let names =
                descendants(statement).filter(|node| is_unqualified(*node)).map(|node| self.source.text_of(node));
            for name in names.filter(|name| !inner.contains(name)) {
                let earlier = descendants(body).take_while(|node| node.start_byte() < statement.start_byte());
                let givers = earlier.filter(|node| self.gives_value(*node, name)).collect_vec();
                if givers.is_empty() && locals.contains(name) {
                    return None;
                }
                pending.extend(givers);
            }
        }
        (needed.len() <= MAX_SLICE).then(|| self.cure(case, &needed.into_values().collect_vec(), summary))
    }

    /// All that it does but assert.
    pub fn whole(&self, case: &Case, summary: &str) -> Option<Cure> {
        let is_needless = |span: &&Span| {
            descendants(self.source.node(span)).any(|node| self.is_assertion(node))
                || self.source.slice(span).starts_with("super.")
        };
        let statements = self.body.statements.iter().filter(|span| !is_needless(span)).cloned().collect_vec();
        (!statements.is_empty()).then(|| Cure { reducible: true, ..self.cure(case, &statements, summary) })
    }

    fn cure(&self, case: &Case, statements: &[Span], summary: &str) -> Cure {
        let mut copier = Copier::new(case);
        let undo = statements.iter().map(|span| copier.copy(&self.source, span)).collect_vec();
        let basis = if self.is_tear_down() { Basis::Fixture } else { Basis::Guess };
        Cure { helpers: copier.helpers, basis, ..Cure::undoing(summary, undo) }
    }

    fn gives_value(&self, statement: Node<'_>, name: &str) -> bool {
        let assigned = || expression_of(statement).filter(|it| is_assignment(*it))?.child_by_field_name("left");
        local(statement).map(|it| it.name).or_else(assigned).is_some_and(|it| self.source.text_of(it) == name)
    }

    fn is_assertion(&self, statement: Node<'_>) -> bool {
        let chain = std::iter::successors(expression_of(statement), |call| invocation(*call)?.receiver);
        statement.kind() == "assert_statement"
            || statement.kind() == "infix_expression"
                && is_statement(statement)
                && self.source.text_of(statement).contains(" should")
            || chain.filter_map(|call| self.callee(call)).any(words::asserts)
    }
}

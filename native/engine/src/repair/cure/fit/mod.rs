//! Writes a cure into a class: into its own set-up and tear-down where it has them.

#[cfg(test)]
mod tests;

use anyhow::{Context, Result, ensure};
use flaky_java::source::syntax::is_lambda;
use flaky_java::source::{Class, Editor, Method, Place, Source, mentions, plain, type_ref};
use itertools::Itertools;

use super::{Cure, Framework, Helper, Hook, Host, Saved, Scope, checks};
use crate::repair::Workspace;

pub(super) fn into(workspace: &mut Workspace, cure: &Cure, host: &Host, scope: Scope) -> Result<()> {
    let set_up = match scope {
        Scope::Each => Hook::BeforeEach,
        Scope::Class => Hook::BeforeClass,
        Scope::Test => {
            return host.tests.iter().try_for_each(|test| {
                workspace.edit(&test.class, |editor, source, class| {
                    Fitter { editor, source, class, host }.around_body(cure, class.method(&test.method))
                })
            });
        }
    };
    workspace
        .edit(&host.class, |editor, source, class| Fitter { editor, source, class, host }.in_fixtures(cure, set_up))
}

struct Fitter<'a, 'e> {
    editor: &'a mut Editor<'e>,
    source: &'a Source,
    class: &'a Class,
    host: &'a Host,
}

impl<'a> Fitter<'a, '_> {
    fn around_body(&mut self, cure: &Cure, test: Option<&Method>) -> Result<()> {
        let body = test.and_then(|test| test.body.as_ref()).context("the source does not declare the test")?;
        let (first, last) = body.statements.first().zip(body.statements.last()).context("the test is empty")?;
        let saves = cure.saved.iter().map(|Saved { type_name, name, value }| format!("{type_name} {name} = {value};"));
        let before = saves.chain(cure.prepare.iter().cloned()).join("\n");
        if cure.undo.is_empty() && self.holds(test, &cure.prepare) {
            return Ok(());
        }
        if !before.is_empty() {
            self.editor.prepend(body, &before);
        }
        if !cure.undo.is_empty() {
            self.editor.wrap_in_finally(&(first.start..last.end), &cure.undo.join("\n"));
        }
        self.copy_helpers(cure);
        Ok(())
    }

    fn in_fixtures(&mut self, cure: &Cure, set_up: Hook) -> Result<()> {
        let (framework, tear_down) = (self.host.framework, set_up.counterpart());
        ensure!(framework != Framework::JUnit3 || !set_up.is_class_level(), "JUnit 3 has no class-level fixtures");
        if self.holds(self.existing(set_up), &cure.prepare) && self.holds(self.existing(tear_down), &cure.undo) {
            return Ok(());
        }
        if let Some(check) = checks::extended(&self.host.checks, tear_down).filter(|check| check.may_see_state) {
            let is_followed = self.existing(tear_down).is_some_and(|method| method.name == check.method);
            ensure!(is_followed || cure.undo.is_empty(), "it cannot be made to run after {}", check.name());
        }
        let in_initialisers =
            framework.makes_an_instance_per_test() && !set_up.is_class_level() && !cure.is_saved_in_set_up;
        let (mut fields, mut before) = (Vec::new(), Vec::new());
        for Saved { type_name, name, value } in &cure.saved {
            if in_initialisers {
                fields.push(format!("private final {type_name} {name} = {value};"));
            } else {
                let first =
                    cure.until_saved.filter(|_| type_name == "long").map(|it| format!(" = {it}")).unwrap_or_default();
                fields.push(format!("private {}{type_name} {name}{first};", self.static_keyword(set_up)));
                // The set-up may work it out by statements of its own.
                let is_assigned = cure.prepare.iter().any(|statement| statement.contains(&format!("{name} = ")));
                before.extend((!is_assigned).then(|| format!("{name} = {value};")));
            }
        }
        self.copy_helpers(cure);
        if !fields.is_empty() {
            self.editor.add_field(self.class, &fields.join("\n"));
        }
        before.extend(cure.prepare.iter().cloned());
        for (hook, statements) in [(set_up, &before), (tear_down, &cure.undo)] {
            match self.existing(hook) {
                _ if statements.is_empty() => {}
                Some(method) => self.extend(method, hook, &statements.join("\n"))?,
                None => self.add(hook, &statements.join("\n")),
            }
        }
        Ok(())
    }

    /// One that runs for some groups only will not do. One that asserts comes first, as the cure must follow it.
    fn existing(&self, hook: Hook) -> Option<&'a Method> {
        let is_selective = |method: &Method| {
            let mut annotations = method.modifiers.annotations.iter().map(|known| self.source.slice(&known.span));
            annotations.any(|text| text.contains("roups") || text.contains("enabled"))
        };
        let hooks = self.class.methods.iter().filter(|it| self.host.framework.is_hook(it, hook) && !is_selective(it));
        hooks.filter(|method| method.body.is_some()).min_by_key(|method| !self.asserts(method, hook))
    }

    fn asserts(&self, method: &Method, hook: Hook) -> bool {
        checks::extended(&self.host.checks, hook).is_some_and(|check| check.method == method.name)
    }

    fn holds(&self, method: Option<&Method>, statements: &[String]) -> bool {
        let body = method.map(|method| plain(self.source.slice(&method.span))).unwrap_or_default();
        statements.iter().all(|statement| body.contains(&plain(statement)))
    }

    /// A call on `super` stays outermost. After a `return` or a check, only a `finally` is sure to be reached.
    fn extend(&mut self, method: &Method, hook: Hook, code: &str) -> Result<()> {
        let body = method.body.as_ref().context("the fixture has no body")?;
        let text = self.source.slice(&body.span);
        let calls_super = |statement: &&_| self.source.slice(statement).starts_with("super.");
        // The last statement of a lambda is the value of a Kotlin function, which has to stay `Unit`.
        let is_a_value = is_lambda(self.source.node(&body.span));
        let may_end_early = mentions(text, "return") > 0 || self.asserts(method, hook) || is_a_value;
        let all = body.statements.first().zip(body.statements.last()).map(|(first, last)| first.start..last.end);
        if let Some(all) = all.filter(|_| may_end_early && !hook.is_set_up()) {
            self.editor.wrap_in_finally(&all, code);
            return Ok(());
        }
        match (body.statements.first().filter(calls_super), body.statements.last().filter(calls_super)) {
            (Some(first), _) if hook.is_set_up() => self.editor.insert_after(first, code),
            _ if hook.is_set_up() => self.editor.prepend(body, code),
            (_, Some(last)) => self.editor.insert_before(last, code),
            _ => self.editor.append(body, code),
        }
        Ok(())
    }

    fn add(&mut self, hook: Hook, code: &str) {
        let (framework, new) = (self.host.framework, self.host.new_method(hook));
        let first_test = self.class.methods.iter().find(|method| is_test(method));
        let (head, body) = match framework.annotation(hook) {
            Some(annotation) => {
                let has_groups = framework == Framework::TestNg && mentions(self.source.text(), "groups") > 0;
                let arguments = if has_groups { "(alwaysRun = true)" } else { "" };
                let is_public =
                    framework != Framework::Jupiter || first_test.is_none_or(|test| test.modifiers.has("public"));
                let modifiers = format!("{}{}", if is_public { "public " } else { "" }, self.static_keyword(hook));
                let annotation = self.in_kotlin_test(hook).map_or(annotation, String::from);
                (format!("@{}{arguments}\n{modifiers}void {}()", type_ref(&annotation), new.name), code.to_owned())
            }
            None => {
                let mark = if new.marks_overrides { "@Override\n" } else { "" };
                let visibility = if new.is_public { "public" } else { "protected" };
                let head = format!(
                    "{mark}{visibility} void {}(){}",
                    new.name,
                    if new.throws { " throws Exception" } else { "" }
                );
                let inherited = format!("super.{}();", new.name);
                (head, if hook.is_set_up() { format!("{inherited}\n{code}") } else { format!("{code}\n{inherited}") })
            }
        };
        let last_fixture = self.own_methods().rfind(|method| framework.hook_of(method).is_some());
        let place = match (self.existing(hook.counterpart()), first_test) {
            (Some(tear_down), _) if hook.is_set_up() => Place::Before(tear_down.span.clone()),
            (Some(set_up), _) => Place::After(set_up.span.clone()),
            (None, Some(test)) => Place::Before(test.span.clone()),
            (None, None) => last_fixture.map_or_else(|| self.end(), |fixture| Place::After(fixture.span.clone())),
        };
        self.editor.add_member(self.class, place, &format!("{head} {{\n\t{}\n}}", body.replace('\n', "\n\t")));
    }

    /// Only those that are still used, as a cure may have been reduced.
    fn copy_helpers(&mut self, cure: &Cure) {
        let mut code = cure.saved.iter().map(|it| &it.value).chain(&cure.prepare).chain(&cure.undo).join("\n");
        let mut lacking = cure.helpers.iter().filter(|helper| !self.has(helper)).collect_vec();
        while let Some(used) = lacking.iter().position(|helper| mentions(&code, &helper.name) > 0) {
            let helper = lacking.remove(used);
            code.push_str(&helper.code);
            if helper.is_method {
                self.editor.add_member(self.class, self.end(), &helper.code);
            } else {
                self.editor.add_field(self.class, &helper.code);
            }
        }
    }

    fn has(&self, helper: &Helper) -> bool {
        let around = self.source.class(&helper.owner).is_some_and(|owner| owner.span.contains(&self.class.span.start));
        let own = if helper.is_method {
            self.class.method(&helper.name).is_some()
        } else {
            self.class.field(&helper.name).is_some()
        };
        around || own || (!helper.is_private && self.host.ancestry.contains(&helper.owner))
    }

    fn end(&self) -> Place {
        let last = self.own_methods().next_back().map(|method| &method.span).or(self
            .class
            .fields
            .last()
            .map(|field| &field.span));
        last.map_or(Place::First, |last| Place::After(last.clone()))
    }

    /// Without those of a companion object.
    fn own_methods(&self) -> impl DoubleEndedIterator<Item = &'a Method> {
        let (source, class) = (self.source, self.class);
        class
            .methods
            .iter()
            .filter(move |it| source.class_at(it.span.start).is_some_and(|around| around.span == class.span))
    }

    fn in_kotlin_test(&self, hook: Hook) -> Option<&'static str> {
        let is_used = self.source.imports.iter().any(|it| ["kotlin.test.Test", "kotlin.test.*"].contains(&&*it.path));
        hook.in_kotlin_test().filter(|_| is_used && self.host.framework != Framework::TestNg)
    }

    fn static_keyword(&self, hook: Hook) -> &'static str {
        if hook.is_class_level() && self.host.framework != Framework::TestNg { "static " } else { "" }
    }
}

fn is_test(method: &Method) -> bool {
    method.name.starts_with("test")
        || method
            .modifiers
            .annotations
            .iter()
            .any(|known| known.name.ends_with("Test") && !["BeforeTest", "AfterTest"].contains(&known.name.as_str()))
}

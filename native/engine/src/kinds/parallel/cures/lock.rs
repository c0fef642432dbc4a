//! For frameworks that have no locks of their own: the tests take one in their set-up.
//!
//! A module has one such lock, since tests that took two in different orders could wait for each other for ever.

use anyhow::{Result, ensure};
use flaky_java::bytecode::Access;
use flaky_java::source::{Class, Editor, Source, type_ref};
use itertools::Itertools;

use super::{Users, classes};
use crate::console::{count, short};
use crate::kinds::parallel::wording::in_words;
use crate::repair::{Candidate, Cure, Framework, Host, Scope};
use crate::tuning::cures::MOST_LOCKED_CLASSES;

const NAME: &str = "ONE_AT_A_TIME";

pub fn candidate(users: &Users) -> Option<Candidate> {
    let (case, index) = (users.case, &users.case.code.index);
    let sharings = case.report.causes.iter().filter_map(|cause| cause.sharing.as_ref());
    let is_public = |class: &String| index.project_class(class).is_some_and(|it| it.access.contains(Access::PUBLIC));
    let all_writers = classes(&case.methods(sharings.flat_map(|sharing| &sharing.writers)));
    let owner =
        all_writers.into_iter().filter(|it| is_public(it) && !it.contains('$') && case.sources.is_test(it)).min()?;

    let hosts = Host::each_of(case, &users.all);
    // TestNG also runs the set-up of each test before that begins.
    let in_set_up = case.methods(&users.sharing.in_set_up);
    let scope_of = |host: &Host| {
        let mut annotations = index.fixtures(&host.class).into_iter().flat_map(|id| &index.method(id).1.annotations);
        let is_set_up_once = annotations.any(|it| it.simple_name() == "BeforeClass");
        let is_class_wide = is_set_up_once && in_set_up.iter().any(|test| test.class == host.class);
        if is_class_wide && users.framework != Framework::TestNg { Scope::Class } else { Scope::Each }
    };
    let around = |host: &Host| {
        let lock = if host.class == owner { NAME.into() } else { format!("{}.{NAME}", type_ref(&owner)) };
        let unlock = match users.framework {
            Framework::TestNg => format!("if ({lock}.isHeldByCurrentThread()) {{\n\t{lock}.unlock();\n}}"),
            _ => format!("{lock}.unlock();"),
        };
        let cure = Cure { prepare: vec![format!("{lock}.lock();")], ..Cure::undoing("Lock", [unlock]) };
        (host.class.clone(), cure.around([host.clone()], scope_of(host)))
    };
    let parts = hosts.iter().map(around).collect_vec();
    let place = if let [only] = &hosts[..] { short(&only.class).into() } else { count(hosts.len(), "test class") };
    let candidate = Candidate::new(format!("Lock {} in {place}", in_words(&users.shared)), move |workspace| {
        workspace.edit(&owner, |editor, _, class| {
            let lock = type_ref("java.util.concurrent.locks.ReentrantLock");
            if class.field(NAME).is_none() {
                let comment = "/** For tests that share state, and so must not run at the same time. */";
                editor.add_field(class, &format!("{comment}\npublic static final {lock} {NAME} = new {lock}();"));
            }
            Ok(())
        })?;
        for (class, part) in &parts {
            if !workspace.text_of(class)?.contains(&format!("{NAME}.lock()")) {
                *workspace = part.applied_to(workspace)?;
                workspace.edit(class, always_unlock)?;
            }
        }
        Ok(())
    });
    (hosts.len() <= MOST_LOCKED_CLASSES).then_some(candidate)
}

/// TestNG skips a tear-down after a set-up that threw, and all other tests would then wait for ever.
fn always_unlock(editor: &mut Editor, source: &Source, class: &Class) -> Result<()> {
    let unlocking = class.methods.iter().filter(|it| source.code(&it.span).contains(&format!("{NAME}.unlock()")));
    for annotation in unlocking.filter_map(|method| method.modifiers.annotation("AfterMethod")) {
        let text = source.code(&annotation.span);
        if !text.contains("alwaysRun = true") {
            ensure!(!text.contains('('), "its tear-down may be skipped, and would then keep the lock");
            editor.replace(&annotation.span, &format!("{text}(alwaysRun = true)"));
        }
    }
    Ok(())
}

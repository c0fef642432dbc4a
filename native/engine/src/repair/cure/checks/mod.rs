//! The fixtures that assert something. A cure must not take away what they look at.

mod find;

pub use find::around;

use super::{Cure, Hook, Scope};
use crate::console::short;
use crate::repair::Basis;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    pub class: String,
    pub method: String,
    pub hook: Hook,
    pub layer: Layer,
    /// False where it cannot depend on what a cure changes.
    pub may_see_state: bool,
}

/// Seen from the class that takes the cure. Outer set-ups run first, and outer tear-downs last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    /// A subclass's own fixture.
    Inner,
    Own,
    /// Inherited, of an enclosing class, a rule or an extension; or a subclass's override, which may call `super` first.
    Outer,
}

/// A check that would run only after the cure has changed the state.
pub fn blinded<'a>(checks: &'a [Check], cure: &Cure, scope: Scope) -> Option<&'a Check> {
    let own = if scope == Scope::Class { Hook::AfterClass } else { Hook::AfterEach };
    // The cure goes at the end of this one. Those of one class have no fixed order.
    let extended = extended(checks, own).filter(|_| scope != Scope::Test);
    let after_undo = |check: &Check| match (check.hook, scope) {
        (Hook::AfterEach | Hook::AfterClass, Scope::Test) | (Hook::AfterClass, Scope::Each) => true,
        (hook, _) => hook == own && check.layer != Layer::Inner && Some(check) != extended,
    };
    let after_prepare = |check: &Check| match (check.hook, scope) {
        (Hook::BeforeEach, Scope::Class) => true,
        (Hook::BeforeEach, Scope::Each) | (Hook::BeforeClass, Scope::Class) => check.layer != Layer::Outer,
        (Hook::AfterClass, Scope::Each | Scope::Test) => cure.basis == Basis::Shield,
        _ => false,
    };
    let mut relevant = checks.iter().filter(|check| check.may_see_state);
    relevant
        .find(|check| !cure.undo.is_empty() && after_undo(check) || !cure.prepare.is_empty() && after_prepare(check))
}

/// The class's own tear-down that a cure has to follow.
pub fn extended(checks: &[Check], hook: Hook) -> Option<&Check> {
    let own = checks.iter().filter(|check| check.hook == hook && check.layer == Layer::Own && !hook.is_set_up());
    own.min_by_key(|check| !check.may_see_state)
}

impl Check {
    pub fn name(&self) -> String {
        format!("the assertion in {}#{}", short(&self.class), self.method)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scopes in which the cure weakens none of the checks.
    fn open(cure: &Cure, checks: &[(Hook, Layer)]) -> Vec<Scope> {
        let check = |(number, &(hook, layer)): (usize, &(Hook, Layer))| Check {
            class: "T".into(),
            method: number.to_string(),
            hook,
            layer,
            may_see_state: true,
        };
        let checks: Vec<_> = checks.iter().enumerate().map(check).collect();
        let scopes = [Scope::Test, Scope::Each, Scope::Class].into_iter();
        scopes.filter(|scope| blinded(&checks, cure, *scope).is_none()).collect()
    }

    #[test]
    fn an_undoing_cure_runs_after_every_tear_down_that_checks() {
        let (cure, own) = (Cure::undoing("", ["clear();".into()]), (Hook::AfterEach, Layer::Own));
        assert_eq!(open(&cure, &[(Hook::BeforeEach, Layer::Own)]), [Scope::Test, Scope::Each, Scope::Class]);
        assert_eq!(open(&cure, &[own, (Hook::AfterEach, Layer::Inner)]), [Scope::Each, Scope::Class]);
        assert_eq!(open(&cure, &[own, own]), [Scope::Class]);
        assert_eq!(open(&cure, &[(Hook::AfterEach, Layer::Outer)]), [Scope::Class]);
        assert_eq!(open(&cure, &[(Hook::AfterClass, Layer::Own)]), [Scope::Class]);
        assert_eq!(open(&cure, &[(Hook::AfterClass, Layer::Outer)]), []);
    }

    #[test]
    fn a_preparing_cure_runs_after_every_set_up_that_checks() {
        let cure = Cure { prepare: vec!["clear();".into()], ..Cure::default() };
        assert_eq!(open(&cure, &[(Hook::BeforeEach, Layer::Own)]), [Scope::Test]);
        assert_eq!(open(&cure, &[(Hook::BeforeEach, Layer::Outer)]), [Scope::Test, Scope::Each]);
        assert_eq!(open(&cure, &[(Hook::BeforeClass, Layer::Own)]), [Scope::Test, Scope::Each]);
        assert_eq!(open(&Cure { basis: Basis::Shield, ..cure }, &[(Hook::AfterClass, Layer::Own)]), [Scope::Class]);
    }
}

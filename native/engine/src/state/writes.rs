//! Recognises the instructions that change a piece of state.

use flaky_java::bytecode::{Action, Class, Index, Member, Method, Op};

use super::subject::{Subject, is_field, names_file, sets_property};

/// How a method that changes its receiver tends to begin.
const MUTATORS: &str = "add put set remove clear offer push pop poll append insert replace compute merge retain register \
    unregister increment decrement getAnd compareAnd update reset enable disable install close shutdown load write init";

/// How sure it is that an instruction changes the state, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Writes,
    /// It changes an object of the kind that the state holds, or it writes only what is still unset.
    MayWrite,
    Uses,
}

pub struct Writes<'a> {
    index: &'a Index,
    subject: Subject<'a>,
    /// For a field, the class of the project that it holds an instance of.
    held: Option<&'a str>,
}

impl<'a> Writes<'a> {
    pub fn new(index: &'a Index, subject: Subject<'a>) -> Self {
        let held = match subject {
            Subject::Field { class, name } => index.project_class(class).and_then(|class| class.field(name)),
            _ => None,
        };
        let held = held.and_then(|field| {
            index.project_class(&field.descriptor.strip_prefix('L')?.trim_end_matches(';').replace('/', "."))
        });
        Self { index, subject, held: held.map(|class| class.name.as_str()) }
    }

    /// The surest line of the method. Among equals it is the last, whose value is the one that stays.
    pub fn best_in(&self, owner: &Class, method: &Method) -> Option<(Evidence, u32)> {
        let judged =
            (0..method.ops.len()).rev().filter_map(|at| Some((self.judge(owner, method, at)?, method.ops[at].line)));
        judged.min_by_key(|(evidence, _)| *evidence)
    }

    fn judge(&self, owner: &Class, method: &Method, at: usize) -> Option<Evidence> {
        let (op, rest) = (&method.ops[at], &method.ops[at + 1..]);
        match (self.subject, &op.action) {
            (Subject::Field { class, .. }, _) if owner.name == class && method.name == "<clinit>" => None,
            (Subject::Field { class, name }, _) => self.judge_field(class, name, owner, method, at),
            (Subject::Property(key), Action::Text(text)) if text == key => {
                let sets =
                    statement(op, rest).any(|action| matches!(action, Action::Call(call, _) if sets_property(call)));
                Some(if sets { Evidence::Writes } else { Evidence::Uses })
            }
            (Subject::Property(_), Action::Call(call, _)) => {
                (call.class == "java.lang.System" && call.name.ends_with("Property") && sets_property(call))
                    .then_some(Evidence::MayWrite)
            }
            (Subject::File(name), Action::Text(text)) => names_file(text, name).then_some(Evidence::Uses),
            (Subject::Mocked { call: opener, class }, Action::ClassLiteral(literal)) if literal == class => {
                let opens = statement(op, rest)
                    .any(|action| matches!(action, Action::Call(call, _) if call.name.starts_with(opener)));
                opens.then_some(Evidence::Writes)
            }
            (Subject::Setting { written_by, .. }, Action::Call(call, _)) => {
                written_by.include(call).then_some(Evidence::Writes)
            }
            _ => None,
        }
    }

    fn judge_field(&self, class: &str, name: &str, owner: &Class, method: &Method, at: usize) -> Option<Evidence> {
        let (op, rest) = (&method.ops[at], &method.ops[at + 1..]);
        let is_it = |field: &Member| is_field(self.index, field, class, name);
        let is_changed = || {
            statement(op, rest).any(|action| match action {
                Action::Call(call, _) => is_mutator(call),
                other => matches!(other, Action::WriteField(_)),
            })
        };
        let of_held = |field: &Member| {
            field.class == owner.name
                && method.name != "<init>"
                && self.held.is_some_and(|held| self.index.ancestry(&owner.name).iter().any(|class| class.name == held))
        };
        match &op.action {
            Action::WriteStatic(field) if is_it(field) => {
                Some(if is_lazy_write(method, at) { Evidence::MayWrite } else { Evidence::Writes })
            }
            Action::ReadStatic(field) if is_it(field) => {
                Some(if is_changed() { Evidence::Writes } else { Evidence::Uses })
            }
            Action::WriteField(field) if of_held(field) => Some(Evidence::MayWrite),
            Action::ReadField(field) if of_held(field) && is_changed() => Some(Evidence::MayWrite),
            // Reflection.
            Action::Text(text) if text == name && method.calls().any(|(_, call)| call.name.contains("Field")) => {
                Some(Evidence::MayWrite)
            }
            Action::Call(call, _) if call.class == class && self.index.project_class(class).is_none() => {
                Some(if is_mutator(call) { Evidence::Writes } else { Evidence::Uses })
            }
            _ => None,
        }
    }
}

/// Whether the instruction fills a static field that its method has looked at first and goes on to return.
pub fn is_lazy_write(method: &Method, at: usize) -> bool {
    let Action::WriteStatic(field) = &method.ops[at].action else { return false };
    let is_check =
        |earlier: &Op| earlier.line < method.ops[at].line && earlier.action == Action::ReadStatic(field.clone());
    !method.descriptor.ends_with('V') && method.ops[..at].iter().any(is_check)
}

/// What follows `op` in its statement. A call's line is where its name is, so those of its arguments may come between.
fn statement<'a>(op: &'a Op, rest: &'a [Op]) -> impl Iterator<Item = &'a Action> {
    rest.iter().filter(|later| later.line == op.line).map(|later| &later.action)
}

fn is_mutator(call: &Member) -> bool {
    !call.class.starts_with("java.lang.String") && MUTATORS.split(' ').any(|verb| call.name.starts_with(verb))
}

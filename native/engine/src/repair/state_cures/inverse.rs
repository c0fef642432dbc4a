//! For any library: the public call that undoes the one with which the culprit changed its state.

use flaky_java::bytecode::{Access, Member, Method};
use flaky_java::source::{Node, type_ref};
use itertools::Itertools;

use super::field::{label, parameters, spell};
use super::writing::Line;
use super::{Approach, Ranked, words};
use crate::repair::cure::{Copier, identifier};
use crate::repair::{Basis, Case, Cure, Saved};

/// How a call begins, and how those that undo it do.
const OPPOSITES: [(&str, &[&str]); 8] = [
    ("add", &["remove"]),
    ("register", &["unregister", "deregister", "remove"]),
    ("put", &["remove"]),
    ("set", &["clear", "remove", "unset"]),
    ("install", &["uninstall"]),
    ("enable", &["disable"]),
    ("disable", &["enable"]),
    ("subscribe", &["unsubscribe"]),
];
const LOOK_UPS: [&str; 4] = ["get", "lookup", "find", "is"];
const ADDITIONS: [&str; 4] = ["register", "put", "add", "set"];

/// A call of a library, on something that any test can name.
struct Call<'a> {
    member: &'a Member,
    receiver: String,
    /// `None` for one that only its own method can name.
    arguments: Vec<Option<String>>,
    /// The public ones that can be called on the same receiver.
    siblings: Vec<&'a Method>,
}

pub fn cures(case: &Case) -> Vec<Ranked> {
    let (lines, states) = (Line::all(case), case.cause.states());
    let Some((line, state)) = lines.first().zip(states.first()) else { return Vec::new() };
    let mut cures = Vec::new();
    for written in line.invocations() {
        let name = Some(line.source.text_of(written.name));
        let is_it = |call: &&Member| Some(&*call.name) == name && case.code.index.project_class(&call.class).is_none();
        let Some(member) = line.calls().rfind(is_it) else { continue };
        let (classes, mut copier) = (case.code.index.ancestry(&member.class), Copier::new(case));
        let methods = classes.iter().flat_map(|class| &class.methods);
        let Some(own) = methods.clone().find(|it| it.name == member.name && it.descriptor == member.descriptor) else {
            continue;
        };
        let mut copy = |node: Node| (!line.uses_a_local(node)).then(|| copier.copy(&line.source, &node.byte_range()));
        let receiver =
            if own.is_static() { Some(type_ref(&member.class)) } else { written.receiver.and_then(&mut copy) };
        let Some(receiver) = receiver else { continue };
        let arguments = written.arguments.into_iter().map(copy).collect();
        let siblings =
            methods.filter(|it| it.access.contains(Access::PUBLIC) && it.is_static() == own.is_static()).collect();
        let call = Call { member, receiver, arguments, siblings };
        let exact = call
            .restoring()
            .into_iter()
            .chain(call.opposite())
            .map(|cure| (Approach::SaveAndRestore, cure.based_on(Basis::Exact)));
        let all = exact.chain(call.resets().map(|cure| (Approach::SetUp, cure)));
        let summary = format!("Restore {}", label(state));
        cures.extend(all.map(|(approach, cure)| {
            (approach, Cure { summary: summary.clone(), helpers: copier.helpers.clone(), ..cure })
        }));
    }
    cures
}

impl Call<'_> {
    fn statement(&self, method: &Method, arguments: &[&str]) -> String {
        format!("{}.{}({})", self.receiver, method.name, arguments.join(", "))
    }

    fn first_arguments(&self, number: usize) -> Option<Vec<&str>> {
        self.arguments.get(..number)?.iter().map(Option::as_deref).collect()
    }

    /// Saves what a setter or a removal replaces. A key, if there is one, comes first.
    fn restoring(&self) -> Option<Cure> {
        let (types, name) = (parameters(&self.member.descriptor), &self.member.name);
        let removes = words::removes(name);
        let keys = if removes { &types[..] } else { types.split_last()?.1 };
        let (key, noun) = (self.first_arguments(keys.len())?, name.trim_start_matches(char::is_lowercase));
        let is_a =
            |method: &Method, verbs: &[&str]| verbs.iter().any(|verb| method.name.strip_prefix(verb) == Some(noun));
        let getters = self.siblings.iter().filter(|it| is_a(it, &LOOK_UPS) && parameters(&it.descriptor) == keys);
        getters.cartesian_product(&self.siblings).find_map(|(getter, setter)| {
            let value = getter.descriptor.rsplit(')').next()?;
            let fits = if removes { is_a(setter, &ADDITIONS) } else { setter.name == *name };
            let variable = identifier("original", if noun.is_empty() { "value" } else { noun });
            (fits && parameters(&setter.descriptor) == [keys, &[value]].concat()).then_some(())?;
            let mut undo = self.statement(setter, &[&key[..], &[&variable]].concat()) + ";";
            if let Some(removal) = self.opposite().filter(|_| !key.is_empty() && value.starts_with('L')) {
                undo = format!("if ({variable} == null) {{\n\t{}\n}} else {{\n\t{undo}\n}}", removal.undo[0]);
            }
            let saved = vec![Saved { type_name: spell(value), value: self.statement(getter, &key), name: variable }];
            Some(Cure { saved, ..Cure::undoing("", [undo]) })
        })
    }

    fn opposite(&self) -> Option<Cure> {
        let types = parameters(&self.member.descriptor);
        let (noun, verbs) =
            OPPOSITES.iter().find_map(|(verb, all)| Some((self.member.name.strip_prefix(verb)?, all)))?;
        self.siblings.iter().find_map(|method| {
            let own = parameters(&method.descriptor);
            let fits = verbs.iter().any(|verb| method.name.strip_prefix(verb) == Some(noun)) && types.starts_with(&own);
            let arguments = self.first_arguments(own.len())?;
            (fits && own.is_empty() == types.is_empty())
                .then(|| Cure::undoing("", [self.statement(method, &arguments) + ";"]))
        })
    }

    fn resets(&self) -> impl Iterator<Item = Cure> {
        let plain = self.siblings.iter().filter(|it| it.descriptor.starts_with("()") && words::resets(&it.name));
        let noun = self.member.name.trim_start_matches(char::is_lowercase);
        let ranked = plain.sorted_by_key(|method| (!method.name.ends_with(noun), words::rank(&method.name)));
        ranked.take(2).map(|method| Cure::undoing("", [self.statement(method, &[]) + ";"]))
    }
}

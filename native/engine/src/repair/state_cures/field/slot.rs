//! A field that holds leaked state, and the ways in which a test can reach it.

use std::sync::Arc;

use flaky_core::state::{self, State};
use flaky_java::bytecode::{Access, Action, Class, Field, Member, Method};
use flaky_java::source::member_ref;
use itertools::Itertools;

use super::{kotlin, label, value};
use crate::repair::Case;
use crate::report::StateDetail;

pub struct Slot<'a> {
    pub case: &'a Case<'a>,
    pub owner: Arc<Class>,
    pub name: String,
    /// For an instance field, the static one that holds its object.
    pub holder: Option<&'a Slot<'a>>,
}

/// A method that a culprit's class may call.
pub struct Callable {
    class: Arc<Class>,
    index: usize,
    /// Up to the opening parenthesis.
    pub call: String,
    pub reads: bool,
    pub writes: bool,
}

impl<'a> Slot<'a> {
    pub fn of_field(case: &'a Case<'a>, state::Field { class, name, .. }: &state::Field) -> Option<Self> {
        let owner = case.code.index.class(class).filter(|owner| owner.field(name).is_some())?;
        Some(Self { case, owner, name: name.to_owned(), holder: None })
    }

    pub fn field(&self) -> &Field {
        self.owner.field(&self.name).expect("a slot is made of a field that exists")
    }

    pub fn label(&self) -> String {
        label(&State::field(&self.owner.name, &self.name))
    }

    /// What the probe saw in it, if the cause names it.
    pub fn detail(&self) -> Option<&StateDetail> {
        self.case.cause.detail(&State::field(&self.owner.name, &self.name))
    }

    pub fn is_final(&self) -> bool {
        self.field().access.contains(Access::FINAL)
    }

    /// The class of the object in the field, then its supertypes. The JDK's are not known.
    pub fn value_classes(&self) -> Vec<Arc<Class>> {
        let name = value::class_name(&self.field().descriptor);
        name.map(|name| self.case.code.index.ancestry(&name)).unwrap_or_default()
    }

    /// The fields of the held object that a culprit can change, the one that it reaches soonest first.
    pub fn inner(&'a self) -> Vec<Slot<'a>> {
        let (index, graph) = (&self.case.code.index, &self.case.code.graph);
        let entries = self.case.culprits().into_iter().flat_map(|test| index.test_entries(&test.class, &test.method));
        let reach = graph.reach(entries);
        let slots = self.value_classes().into_iter().flat_map(|owner| {
            let names = owner
                .fields
                .iter()
                .filter(|field| !field.access.contains(Access::STATIC))
                .map(|field| field.name.clone());
            names
                .map(|name| Slot { case: self.case, owner: Arc::clone(&owner), name, holder: Some(self) })
                .collect_vec()
        });
        let distances = slots.filter_map(|slot| {
            let is_container = value::emptying(&slot.field().descriptor).is_some();
            let changers = index.methods_of(&slot.owner.name).filter(|(_, method)| {
                let (reads, writes) = slot.usage(method);
                method.name != "<init>" && (writes || (reads && is_container))
            });
            Some((changers.filter_map(|(id, _)| reach.distance(id)).min()?, slot))
        });
        distances.sorted_by_key(|(distance, _)| *distance).map(|(_, slot)| slot).take(4).collect()
    }

    /// The field itself as an expression, where the culprits may name it.
    pub fn direct(&self) -> Option<String> {
        self.is_visible(&self.owner, self.field().access).then_some(())?;
        match self.holder {
            None => Some(member_ref(&self.owner.name, &self.name)),
            Some(holder) => Some(format!("{}.{}", holder.value()?, self.name)),
        }
    }

    /// An expression for what the field holds.
    pub fn value(&self) -> Option<String> {
        let getter = || {
            let getters = self.callables().into_iter().filter(|getter| getter.reads && getter.parameters().is_empty());
            let mut fitting = getters.filter(|getter| value::are_alike(getter.returns(), &self.field().descriptor));
            fitting.next().map(|getter| format!("{}()", getter.call))
        };
        // A field that is filled on first use may still be null, while its getter never is.
        if self.is_final() { self.direct().or_else(getter) } else { getter().or_else(|| self.direct()) }
    }

    /// The methods in the field's own file that use it, themselves or through one call.
    pub fn callables(&self) -> Vec<Callable> {
        let nest = self.nest();
        let mut found = Vec::new();
        for class in &nest {
            for (index, method) in
                class.methods.iter().enumerate().filter(|(_, method)| self.is_callable(class, method))
            {
                let callees = method.calls().filter_map(|(_, callee)| declared(&nest, callee));
                let usages = callees
                    .filter(|callee| !callee.name.starts_with('<'))
                    .chain([method])
                    .map(|method| self.usage(method));
                let (reads, writes) = usages.fold((false, false), |all, one| (all.0 | one.0, all.1 | one.1));
                let call = (reads || writes).then(|| self.call(&nest, class, method)).flatten();
                found.extend(call.map(|call| Callable { class: Arc::clone(class), index, call, reads, writes }));
            }
        }
        found.sort_by_key(|callable| self.usage(callable.method()) == (false, false));
        found
    }

    /// The methods of the object in the field.
    pub fn value_callables(&self) -> Vec<Callable> {
        let Some(value) = self.value() else { return Vec::new() };
        let mut found = Vec::new();
        for class in self.value_classes() {
            let methods = class
                .methods
                .iter()
                .enumerate()
                .filter(|(_, method)| !method.is_static() && self.is_callable(&class, method));
            found.extend(methods.map(|(index, method)| Callable {
                class: Arc::clone(&class),
                index,
                call: format!("{value}.{}", kotlin::method_name(self.case, &class, method)),
                reads: true,
                writes: false,
            }));
        }
        found
    }

    /// Whether a method reads the field, and whether it assigns it.
    pub fn usage(&self, method: &Method) -> (bool, bool) {
        let is_it = |member: &Member| member.name == self.name && member.class == self.owner.name;
        method.ops.iter().fold((false, false), |(reads, writes), op| match &op.action {
            Action::ReadStatic(member) | Action::ReadField(member) => (reads || is_it(member), writes),
            Action::WriteStatic(member) | Action::WriteField(member) => (reads, writes || is_it(member)),
            _ => (reads, writes),
        })
    }

    fn call(&self, nest: &[Arc<Class>], class: &Class, method: &Method) -> Option<String> {
        let name = kotlin::method_name(self.case, class, method);
        if method.is_static() {
            return Some(member_ref(&class.name, &name));
        }
        let held = self.holder.filter(|_| class.name == self.owner.name).and_then(Slot::value);
        Some(format!("{}.{name}", held.or_else(|| self.singleton(nest, class))?))
    }

    fn singleton(&self, nest: &[Arc<Class>], class: &Class) -> Option<String> {
        let descriptor = format!("L{};", class.name.replace('.', "/"));
        nest.iter().find_map(|owner| {
            let mut methods =
                owner.methods.iter().filter(|method| method.is_static() && self.is_callable(owner, method));
            let accessor = methods.find(|method| method.descriptor == format!("(){descriptor}"));
            let mut fields = owner
                .fields
                .iter()
                .filter(|field| field.access.contains(Access::STATIC) && self.is_visible(owner, field.access));
            let constant = fields
                .find(|field| field.descriptor == descriptor)
                .map(|field| member_ref(&owner.name, &kotlin::field_name(owner, field)));
            accessor
                .map(|method| member_ref(&owner.name, &kotlin::method_name(self.case, owner, method)) + "()")
                .or(constant)
        })
    }

    /// The top-level class, and those in it.
    fn nest(&self) -> Vec<Arc<Class>> {
        let (index, top) = (&self.case.code.index, top_level(&self.owner.name));
        let nested = index.classes().map(|class| class.name.as_str()).filter(|name| top_level(name) == top);
        [&self.owner.name, top].into_iter().chain(nested).unique().filter_map(|name| index.class(name)).collect()
    }

    fn is_callable(&self, class: &Class, method: &Method) -> bool {
        let is_the_compilers = |name: &str| name.starts_with("kotlin.") || name.starts_with("org.jetbrains.");
        let is_framework_entry =
            method.annotations.iter().any(|it| !is_the_compilers(&it.name)) && self.case.sources.is_test(&class.name);
        !kotlin::unmangled(class, method).contains(['<', '$'])
            && !is_framework_entry
            && self.is_visible(class, method.access)
    }

    /// A protected member is open to its whole package.
    fn is_visible(&self, owner: &Class, access: Access) -> bool {
        access.contains(Access::PUBLIC)
            || self.case.culprits().iter().any(|test| match access.contains(Access::PRIVATE) {
                true => top_level(&test.class) == top_level(&owner.name),
                false => {
                    self.case.code.index.ancestry(&test.class).iter().any(|class| class.package() == owner.package())
                }
            })
    }
}

impl Callable {
    pub fn method(&self) -> &Method {
        &self.class.methods[self.index]
    }

    pub fn class(&self) -> &str {
        &self.class.name
    }

    /// As descriptors.
    pub fn parameters(&self) -> Vec<&str> {
        value::parameters(&self.method().descriptor)
    }

    pub fn returns(&self) -> &str {
        self.method().descriptor.rsplit(')').next().unwrap_or_default()
    }

    pub fn with(&self, arguments: &str) -> String {
        format!("{}({arguments});", self.call)
    }
}

fn declared<'c>(nest: &'c [Arc<Class>], member: &Member) -> Option<&'c Method> {
    nest.iter().find(|class| class.name == member.class)?.method(&member.name, &member.descriptor)
}

fn top_level(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

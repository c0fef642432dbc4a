//! Whether code can reach beyond the JVM's memory: a file, a process, a socket, a database or native code.
//!
//! What cannot be followed counts as reaching. Only `equals`, `hashCode`, `compareTo` and `toString`, where they are
//! called through the JDK, are trusted to keep their contracts.

mod jdk;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::Arc;

use super::{Access, Action, Class, Dispatch, Index, Member, Method, Op};

const BY_CONTRACT: [&str; 4] = ["equals", "hashCode", "compareTo", "toString"];

/// The first method found, as `pkg.Class.name`, through which `actions` may leave the JVM's memory. The initialisers
/// of the classes that are `initialised` have run already.
pub fn way_out(index: &Index, actions: &[Action], initialised: &dyn Fn(&str) -> bool) -> Option<String> {
    let mut walk = Walk { index, initialised, pending: actions.to_vec(), seen: HashSet::new() };
    while let Some(action) = walk.pending.pop() {
        let followed = match &action {
            Action::Call(call, dispatch) => walk.call(call, *dispatch).ok_or(call),
            Action::ReadStatic(field) | Action::WriteStatic(field) | Action::ReadField(field) => {
                walk.field(field, &action);
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(call) = followed {
            return Some(format!("{}.{}", call.class, call.name));
        }
    }
    None
}

struct Walk<'a> {
    index: &'a Index,
    initialised: &'a dyn Fn(&str) -> bool,
    pending: Vec<Action>,
    seen: HashSet<(Member, Option<Dispatch>)>,
}

impl Walk<'_> {
    /// `None` if the call is a way out, or cannot be followed.
    fn call(&mut self, call: &Member, dispatch: Dispatch) -> Option<()> {
        // Kotlin's checks for null only build an exception.
        if !self.seen.insert((call.clone(), Some(dispatch))) || call.class == "kotlin.jvm.internal.Intrinsics" {
            return Some(());
        }
        let ancestry = self.index.ancestry(&call.class);
        let declared = ancestry.iter().find_map(|class| Some((class, class.method(&call.name, &call.descriptor)?)));
        match declared {
            Some((_, method)) => self.enter(method)?,
            None => self.inherited_from_jdk(call, &ancestry)?,
        }
        if dispatch == Dispatch::Static || call.name == "<init>" {
            self.initialise(&call.class);
        }
        // The JDK may call back whatever a new object overrides, as a thread-local does for its first value.
        if call.name == "<init>" && ancestry.iter().any(|class| extends_the_jdk(class)) {
            let overrides = ancestry[0].methods.iter().filter(|method| is_callback(method));
            self.pending.extend(overrides.map(|method| exactly(&call.class, method)));
        }
        let is_fixed = declared.is_some_and(|(_, method)| {
            !method.is_virtual() || (method.access | ancestry[0].access).contains(Access::FINAL)
        });
        if dispatch == Dispatch::Virtual && !is_fixed { self.overrides(call, &ancestry) } else { Some(()) }
    }

    fn enter(&mut self, method: &Method) -> Option<()> {
        // A lambda that is written here is among the calls. One that comes from elsewhere could be any.
        let has_foreign_function = jdk::names_a_function(jdk::parameters(&method.descriptor))
            || method.ops.iter().any(|op| match &op.action {
                Action::ReadStatic(field) | Action::ReadField(field) => jdk::names_a_function(&field.descriptor),
                Action::Call(call, _) => call.descriptor.rsplit(')').next().is_some_and(jdk::names_a_function),
                _ => false,
            });
        let hands_it_over = method.calls().any(|(_, call)| {
            call.class.starts_with("java.") && jdk::names_a_function(jdk::parameters(&call.descriptor))
        });
        self.push(&method.ops);
        (!(method.access.contains(Access::NATIVE) || has_foreign_function && hands_it_over)).then_some(())
    }

    fn inherited_from_jdk(&self, call: &Member, ancestry: &[Arc<Class>]) -> Option<()> {
        let supertypes = ancestry.iter().flat_map(|class| class.supertypes()).chain([call.class.as_str()]);
        let mut unread = supertypes.filter(|name| ancestry.iter().all(|class| class.name != *name));
        let is_marker = |name: &str| ["java.io.Serializable", "java.lang.Cloneable"].contains(&name);
        unread.all(|name| is_marker(name) || jdk::is_harmless(name, call)).then_some(())
    }

    /// The project's subclasses are all known. A library's are not, and neither are lambdas and proxies.
    fn overrides(&mut self, call: &Member, ancestry: &[Arc<Class>]) -> Option<()> {
        let Some(named) = ancestry.first() else {
            let is_open = call.class.starts_with("java.util.") || call.class.ends_with("ThreadLocal");
            if is_open && !BY_CONTRACT.contains(&call.name.as_str()) {
                self.in_subtypes(call, |class| is_like(class, &call.class));
            }
            return Some(());
        };
        self.index.project_class(&named.name)?;
        let found = self.in_subtypes(call, |class| class.name == call.class);
        let methods = || ancestry.iter().flat_map(|class| &class.methods);
        let may_be_generated = methods().filter(|method| method.access.contains(Access::ABSTRACT)).count() <= 1
            || methods().any(|method| !method.annotations.is_empty())
            || ancestry.iter().any(|class| self.index.project_class(&class.name).is_none());
        let is_interface = named.access.contains(Access::INTERFACE);
        (!(is_interface && may_be_generated) && found).then_some(())
    }

    /// Follows the call in each of the project's concrete classes that has such a supertype. False if there is none.
    fn in_subtypes(&mut self, call: &Member, is_supertype: impl Fn(&Class) -> bool) -> bool {
        let mut found = false;
        for class in self.index.classes().filter(|class| !class.access.contains(Access::ABSTRACT)) {
            let ancestry = self.index.ancestry(&class.name);
            if ancestry.iter().any(|ancestor| is_supertype(ancestor)) {
                found = true;
                let own = ancestry.iter().find_map(|class| Some((class, class.method(&call.name, &call.descriptor)?)));
                self.pending.extend(own.map(|(class, method)| exactly(&class.name, method)));
            }
        }
        found
    }

    /// A library's map may be kept on disk, so what made the collection in a field counts as well.
    fn field(&mut self, field: &Member, action: &Action) {
        let Some(owner) = self.index.declaring_class(field) else { return };
        if !matches!(action, Action::ReadField(_)) {
            self.initialise(&owner.name);
        }
        let is_container = field.descriptor.starts_with("Ljava/util/") || field.descriptor.ends_with("ThreadLocal;");
        if is_container && !matches!(action, Action::WriteStatic(_)) && self.seen.insert((field.clone(), None)) {
            for value in owner.methods.iter().flat_map(|method| method.assignments(&field.name)) {
                let line = value.last().map(|op| op.line);
                let makers = value.iter().filter(|op| Some(op.line) == line && matches!(op.action, Action::Call(..)));
                self.pending.extend(makers.map(|op| op.action.clone()));
            }
        }
    }

    fn initialise(&mut self, class: &str) {
        if !(self.initialised)(class) {
            let ancestry = self.index.ancestry(class);
            let fresh = ancestry.iter().filter(|class| !(self.initialised)(&class.name));
            self.pending.extend(fresh.filter_map(|class| Some(exactly(&class.name, class.method("<clinit>", "()V")?))));
        }
    }

    fn push(&mut self, ops: &[Op]) {
        self.pending.extend(ops.iter().map(|op| op.action.clone()));
    }
}

fn exactly(class: &str, method: &Method) -> Action {
    let member = Member { class: class.to_owned(), name: method.name.clone(), descriptor: method.descriptor.clone() };
    Action::Call(Arc::new(member), Dispatch::Exact)
}

fn extends_the_jdk(class: &Class) -> bool {
    class.supertypes().any(|name| name.starts_with("java.util.") || name.ends_with("ThreadLocal"))
}

fn is_callback(method: &Method) -> bool {
    method.is_virtual() && method.access.intersects(Access::PUBLIC | Access::PROTECTED)
}

/// The JDK's own hierarchy is not read, so any of its maps may be any other, and so may its other collections.
fn is_like(class: &Class, jdk_type: &str) -> bool {
    let family = |name: &str| {
        let is_map = ["Map", "table", "Properties"].iter().any(|end| name.ends_with(end));
        (name.starts_with("java.util."), name.ends_with("ThreadLocal"), is_map)
    };
    class.supertypes().any(|name| family(name) == family(jdk_type))
}

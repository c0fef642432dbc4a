//! Finds the fixtures that assert, themselves or through any helper, in the bytecode.

use std::sync::Arc;

use flaky_core::state::{State, StateKind};
use flaky_java::bytecode::{Access, Action, Annotation, Class, Index, Member, Method};
use itertools::Itertools;

use super::{Check, Layer};
use crate::repair::Case;
use crate::repair::cure::{Framework, Hook};
use crate::repair::state_cures::asserts;

const FRAMEWORKS: [&str; 7] = [
    "org.junit.",
    "junit.",
    "org.testng.",
    "org.mockito.",
    "org.assertj.",
    "org.hamcrest.",
    "org.springframework.test.",
];
const CHECKING_WORDS: [&str; 5] = ["check", "require", "ensure", "validate", "should"];

/// A method that runs for a test, by its place in its class.
type Fixture = (Arc<Class>, usize, Hook, Layer);

/// The checks that run for the tests of `host`, and of every class that inherits from it.
pub fn around(case: &Case, host: &str, framework: Framework) -> Vec<Check> {
    let index = &case.code.index;
    let heirs = index.classes().filter(|class| has(&index.ancestry(&class.name), host));
    let fixtures = heirs.flat_map(|heir| {
        let rules = with_enclosing(index, &heir.name).into_iter().flat_map(|class| rules(index, &class));
        hooks(index, host, &heir.name, framework).into_iter().chain(rules)
    });
    let distinct = fixtures.unique_by(|(class, method, hook, layer)| (class.name.clone(), *method, *hook, *layer));
    distinct.filter_map(|fixture| check(case, fixture)).collect()
}

fn hooks(index: &Index, host: &str, heir: &str, framework: Framework) -> Vec<Fixture> {
    let (line, above) = (index.ancestry(heir), index.ancestry(host));
    let mut found = Vec::new();
    for owner in with_enclosing(index, heir) {
        for (place, method) in owner.methods.iter().enumerate() {
            let Some(hook) = Hook::ALL.into_iter().find(|hook| is_hook(framework, method, *hook)) else { continue };
            let same = |other: &Method| other.name == method.name && other.descriptor == method.descriptor;
            let mut overrides = line.iter().filter_map(|class| Some((class, class.methods.iter().position(same)?)));
            let is_inherited = has(&line, &owner.name);
            let (class, place) =
                overrides.next().filter(|_| method.is_virtual() && is_inherited).unwrap_or((&owner, place));
            let overrides_host = !hook.is_set_up() && above.iter().any(|class| class.methods.iter().any(same));
            let layer = match class.name == host {
                true => Layer::Own,
                false if has(&above, &class.name) || !is_inherited || overrides_host => Layer::Outer,
                false => Layer::Inner,
            };
            found.push((Arc::clone(class), place, hook, layer));
        }
    }
    found
}

fn is_hook(framework: Framework, method: &Method, hook: Hook) -> bool {
    let is_later = |known: &Annotation| ["AfterSuite", "AfterTest", "AfterGroups"].contains(&known.simple_name());
    match framework.annotation(hook) {
        Some(name) => method.annotations.iter().any(|it| it.name == name || hook == Hook::AfterClass && is_later(it)),
        None => method.name == hook.usual_name() && !hook.is_class_level(),
    }
}

/// The methods of a class's rules and extensions that may run after a test.
fn rules(index: &Index, owner: &Arc<Class>) -> Vec<Fixture> {
    let hook_of = |annotations: &[Annotation]| {
        annotations.iter().find_map(|known| match known.simple_name() {
            "Rule" | "RegisterExtension" => Some(Hook::AfterEach),
            "ClassRule" => Some(Hook::AfterClass),
            _ => None,
        })
    };
    let of_class = |name: &str, hook: Hook| {
        let methods = index
            .ancestry(name)
            .into_iter()
            .flat_map(|class| (0..class.methods.len()).map(move |n| (class.clone(), n)));
        let later = methods
            .filter(|(class, n)| class.methods[*n].is_virtual() && !class.methods[*n].name.starts_with("before"));
        let fixture = move |(class, n): (Arc<Class>, usize)| {
            let is_last = ["afterAll", "onAfterClass", "onFinish"].contains(&class.methods[n].name.as_str());
            (class, n, if is_last { Hook::AfterClass } else { hook }, Layer::Outer)
        };
        later.map(fixture).collect_vec()
    };
    let of_call = |call: &Member, hook: Hook| match index.declaring_class(call) {
        _ if call.name == "<init>" => of_class(&call.class, hook),
        Some(class) => {
            let place = class.methods.iter().position(|it| it.name == call.name && it.descriptor == call.descriptor);
            Vec::from_iter(place.map(|place| (class, place, hook, Layer::Outer)))
        }
        None => Vec::new(),
    };
    let annotations = owner.annotations.iter().chain(owner.methods.iter().flat_map(|method| &method.annotations));
    let composed = annotations.clone().filter_map(|it| index.project_class(&it.name)).flat_map(|it| &it.annotations);
    let naming = annotations
        .chain(composed)
        .filter(|it| matches!(it.simple_name(), "ExtendWith" | "Extensions" | "Listeners" | "RunWith"));
    let mut found = naming.flat_map(|it| &it.classes).flat_map(|class| of_class(class, Hook::AfterEach)).collect_vec();
    for (field, hook) in owner.fields.iter().filter_map(|field| Some((field, hook_of(&field.annotations)?))) {
        for op in owner.methods.iter().flat_map(|method| method.assignments(&field.name)).flatten() {
            if let Action::Call(call, _) = &op.action {
                found.extend(of_call(call, hook));
            }
        }
    }
    let makers = owner.methods.iter().enumerate().filter_map(|(n, method)| Some((n, hook_of(&method.annotations)?)));
    found.extend(makers.map(|(place, hook)| (Arc::clone(owner), place, hook, Layer::Outer)));
    found
}

fn check(case: &Case, (class, place, hook, layer): Fixture) -> Option<Check> {
    let (index, method) = (&case.code.index, &class.methods[place]);
    let (checks, may_see_state) = match index.method_id(&class.name, &method.name, &method.descriptor) {
        Some(id) => {
            let reach = case.code.graph.reach_through([id], |id| index.method(id).1.name != "<clinit>");
            let reached = reach.methods().map(|id| index.method(id)).collect_vec();
            let readers = reached.iter().filter(|(_, method)| reads_the_leak(case, method));
            let readers = readers.map(|(class, _)| &class.name).collect_vec();
            // Main code throws for many reasons, so it counts only where it has the leak at hand.
            let checks = reached.iter().any(|(class, method)| {
                let counts = case.execution.test_classes.contains(&class.origin)
                    || readers.contains(&&class.name)
                    || method.calls().any(|(_, call)| readers.contains(&&call.class));
                method.calls().any(|(_, call)| (counts || is_of_a_framework(&call.class)) && is_check(call))
            });
            (checks, !is_in_the_projects_fields(case) || reached.iter().any(|(_, method)| reads_state(index, method)))
        }
        None if is_of_a_framework(&class.name) => return None,
        None => {
            let own = method.calls().filter_map(|(_, call)| class.method(&call.name, &call.descriptor));
            (own.chain([method]).flat_map(Method::calls).any(|(_, call)| is_check(call)), true)
        }
    };
    // Where nothing leaks, a tear-down only takes back what its own set-up did.
    let may_see_state = may_see_state && (hook.is_set_up() || case.is_leak());
    checks.then(|| Check { class: class.name.clone(), method: method.name.clone(), hook, layer, may_see_state })
}

/// An exception that wraps another only passes on bad news.
fn is_check(call: &Member) -> bool {
    let is_thrown = call.class.ends_with("Error") || call.class.ends_with("Exception");
    match call.name.as_str() {
        // The compiler's own checks for null.
        _ if call.class.starts_with("kotlin.jvm.internal.") => false,
        "<init>" => is_thrown && !call.descriptor.contains("Throwable"),
        name => {
            asserts(name) || !call.class.starts_with("java.") && CHECKING_WORDS.iter().any(|it| name.starts_with(it))
        }
    }
}

fn is_in_the_projects_fields(case: &Case) -> bool {
    let details = &case.cause.state_details;
    !details.is_empty() && details.iter().all(|detail| detail.kind == StateKind::Static)
}

fn reads_the_leak(case: &Case, method: &Method) -> bool {
    let states = case.cause.states();
    method.ops.iter().any(|op| match &op.action {
        Action::ReadStatic(field) => states.contains(&State::field(&field.class, &field.name)),
        _ => false,
    })
}

/// Any field may be another name for the state, unless its type rules that out.
fn reads_state(index: &Index, method: &Method) -> bool {
    let may_hold = |field: &Member| {
        let class = field.descriptor.trim_start_matches('L').trim_end_matches(';').replace('/', ".");
        field.descriptor.len() > 1
            && !class.starts_with("java.io.")
            && !class.starts_with("java.nio.")
            && !is_of_a_framework(&class)
    };
    method.ops.iter().any(|op| match &op.action {
        Action::ReadStatic(field) => index.project_class(&field.class).is_some() && !field.name.starts_with('$'),
        Action::ReadField(field) => may_hold(field),
        Action::Call(call, _) => call.class.starts_with("java.lang.reflect."),
        _ => false,
    })
}

fn with_enclosing(index: &Index, class: &str) -> Vec<Arc<Class>> {
    let mut classes = index.ancestry(class);
    let inner = classes.first().filter(|class| !class.access.contains(Access::STATIC));
    if let Some(outer) = inner.and_then(|class| class.outer.clone()).filter(|outer| outer.len() < class.len()) {
        classes.extend(with_enclosing(index, &outer));
    }
    classes
}

fn has(classes: &[Arc<Class>], name: &str) -> bool {
    classes.iter().any(|class| class.name == name)
}

fn is_of_a_framework(class: &str) -> bool {
    FRAMEWORKS.iter().any(|prefix| class.starts_with(prefix))
}

//! Waits until the assertion that failed would pass. The assertion itself stays as it is.

use flaky_java::source::syntax::local;
use flaky_java::source::{Node, member_ref, mentions, type_ref};
use itertools::Itertools;

use super::condition::{self, expects_nothing, is_assertion};
use super::scene::{Remedy, Scene, after, before, removed};
use crate::kinds::edits::inlining::{Inlined, spelt};
use crate::kinds::edits::syntax::{Call, Change, How, fresh_name};
use crate::tuning::cures::POLL_MILLIS;

pub const SUMMARY: &str = "Wait for what the test asserts";
pub const AWAITILITY: &str = "org.awaitility.Awaitility";

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// A lambda with a condition, where the assertion can be made into one.
    Condition,
    Assertion,
    Loop,
}

pub fn remedies<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let failed = scene.failed().into_iter().find(|it| is_assertion(scene, *it) && scene.is_repeatable(*it));
    let Some(failed) = failed else { return Vec::new() };
    let sleep = scene.sleep_before(failed);
    // The assertions that follow a sleep together all rely on it.
    let more = expectations_after(scene, failed).into_iter().filter(|_| sleep.is_some());
    let awaited = [failed].into_iter().chain(more).collect_vec();
    // A truth may be meant to last, as that a connection is still open.
    let is_a_truth = |it: &Node<'s>| scene.calls_in(*it).any(|call| ["assertTrue", "isTrue"].contains(&&*call.name));
    let in_a_row = after(failed).take_while(|it| awaited.contains(it) && !is_a_truth(it));
    let last = in_a_row.last().unwrap_or(failed);

    let earlier = before(failed).take_while(|it| Some(*it) != sleep).collect_vec();
    let reads = |it: &&Node<'s>| is_assertion(scene, **it) || declared(scene, **it).is_some();
    let nearest = earlier.iter().take_while(reads).filter(|it| declared(scene, **it).is_some()).last();
    let nearest = nearest.copied().unwrap_or(failed);
    // What comes after a sleep, such as a shutdown, may keep the work from being done at all.
    // Kotlin does not compare a `Long` with an `Int`, though its assertions do.
    let styles = [Style::Condition, if scene.source.is_kotlin() { Style::Assertion } else { Style::Loop }];
    let places = sleep.into_iter().chain([nearest]).cartesian_product(styles);
    let remedy = |(place, style): (Node<'s>, Style)| {
        let passed_over = earlier.iter().rev().filter(|it| it.start_byte() >= place.start_byte());
        let inlined = passed_over.filter_map(|it| declared(scene, *it)).collect_vec();
        let mut changes = Vec::new();
        let code = match style {
            Style::Loop => in_a_loop(scene, place, &all_hold(scene, &awaited, &inlined)?),
            _ => with_a_helper(scene, &awaited, &inlined, style, &mut changes)?,
        };
        let how = match sleep {
            Some(sleep) if place == sleep && scene.is_needless(sleep, failed, last) => How::Replace(code),
            Some(sleep) if place == sleep => How::After(code),
            _ => How::Before(code),
        };
        changes.push(Change { node: place, how });
        if let Some(sleep) = sleep.filter(|sleep| style != Style::Loop && place == *sleep) {
            after_later_sleeps(scene, sleep, style, &mut changes);
        }
        Some(Remedy { summary: SUMMARY, changes })
    };
    let follows_the_sleep = |place: &Node| sleep.is_some() && *place == nearest && before(nearest).next() == sleep;
    places.filter(|(place, _)| !follows_the_sleep(place)).filter_map(remedy).collect()
}

/// Of the assertions that directly follow a statement, those that some work has to be done for.
fn expectations_after<'s>(scene: &Scene<'s>, statement: Node<'s>) -> Vec<Node<'s>> {
    let assertions = after(statement).take_while(|it| is_assertion(scene, *it) && scene.is_repeatable(*it));
    assertions.filter(|it| !expects_nothing(scene.source, *it)).collect()
}

/// A test that sleeps in the same way again has the same fault there, which the first one hid. No run has shown what
/// those sleeps are for, so they stay.
fn after_later_sleeps<'s>(scene: &Scene<'s>, sleep: Node<'s>, style: Style, changes: &mut Vec<Change<'s>>) {
    let name = |statement| scene.call(statement).map(|call| call.name);
    for node in after(sleep).filter(|it| name(*it).is_some() && name(*it) == name(sleep)) {
        let awaited = expectations_after(scene, node);
        if let Some(code) = (!awaited.is_empty()).then(|| with_a_helper(scene, &awaited, &[], style, changes)).flatten()
        {
            changes.push(Change { node, how: How::After(code) });
        }
    }
}

/// Gives Mockito's `verify` the time to see the call.
pub fn verify_with_timeout<'s>(scene: &Scene<'s>) -> Option<Remedy<'s>> {
    let failed = *scene.failed().first()?;
    let verify = scene.calls_in(failed).find(|call| call.name == "verify")?;
    let timeout = format!("{}({})", member_ref("org.mockito.Mockito", "timeout"), scene.limit.millis);
    let change = match verify.arguments.as_slice() {
        [_] => verify.with_arguments(scene.source, 1, &timeout)?,
        [_, mode] => {
            let is_count = |it: &Call| ["times", "atLeast", "atLeastOnce", "only"].contains(&&*it.name);
            let mode = Call::of(scene.source, *mode).filter(is_count)?;
            mode.replaced(format!("{timeout}.{}{}", mode.name, scene.source.part(mode.node, "arguments")?))
        }
        _ => return None,
    };
    let sleep = scene.sleep_before(failed).filter(|sleep| before(failed).next() == Some(*sleep));
    let sleep = sleep.filter(|sleep| scene.is_needless(*sleep, failed, failed));
    let changes = [change].into_iter().chain(sleep.map(removed)).collect();
    Some(Remedy { summary: "Let the verification wait for the call", changes })
}

/// Needs no lambda, so it suits any language level and variables that are not final.
pub fn in_a_loop(scene: &Scene, place: Node, condition: &str) -> String {
    let (deadline, units) = (fresh_name(scene.source, place, "deadline"), type_ref("java.util.concurrent.TimeUnit"));
    let may_throw = scene.source.method_at(place.start_byte()).is_some_and(|method| {
        method.throws.iter().any(|it| ["InterruptedException", "Exception", "Throwable"].contains(&it.as_str()))
    });
    let pause = if may_throw { format!("Thread.sleep({POLL_MILLIS});") } else { park() };
    let unmet = if condition.contains(' ') { format!("!({condition})") } else { format!("!{condition}") };
    let (amount, unit) = scene.limit.amount_and_unit();
    format!(
        "long {deadline} = System.nanoTime() + {units}.{unit}.toNanos({amount});\n\
         while ({} && System.nanoTime() < {deadline}) {{\n\t{pause}\n}}",
        unmet.strip_prefix("!!").unwrap_or(&unmet)
    )
}

/// The name and the value of the one variable that a statement declares, if that value may be had many times.
fn declared<'s>(scene: &Scene<'s>, statement: Node<'s>) -> Option<(&'s str, Node<'s>)> {
    let variable = local(statement).filter(|_| scene.is_repeatable(statement))?;
    Some((scene.source.text_of(variable.name), variable.value?))
}

fn all_hold<'s>(scene: &Scene<'s>, awaited: &[Node<'s>], inlined: &Inlined<'s>) -> Option<String> {
    Some(awaited.iter().map(|it| condition::of(scene, *it, inlined)).collect::<Option<Vec<_>>>()?.join(" && "))
}

fn with_a_helper<'s>(
    scene: &Scene<'s>,
    awaited: &[Node<'s>],
    inlined: &Inlined<'s>,
    style: Style,
    changes: &mut Vec<Change<'s>>,
) -> Option<String> {
    if !scene.has_lambdas {
        return None;
    }
    let condition = all_hold(scene, awaited, inlined).filter(|_| style == Style::Condition);
    let assertions = awaited.iter().map(|it| spelt(scene.source, *it, inlined)).collect_vec();
    let assertions = match assertions.as_slice() {
        [only] => only.trim_end_matches(';').to_owned(),
        several => format!("{{\n\t{}\n}}", several.join("\n").replace('\n', "\n\t")),
    };
    if scene.has_awaitility {
        let wait =
            format!("{}().atMost({}).ignoreExceptions()", member_ref(AWAITILITY, "await"), scene.limit.arguments());
        return Some(match condition {
            Some(condition) => format!("{wait}.until(() -> {condition});"),
            None => format!("{wait}.untilAsserted(() -> {assertions});"),
        });
    }
    let (name, parameter, look, caught) = match condition {
        Some(_) => {
            let parameter = format!("{}<Boolean> condition", type_ref("java.util.concurrent.Callable"));
            ("waitUntil", parameter, "if (condition.call()) {\n\t\t\t\treturn;\n\t\t\t}", "Exception")
        }
        None => {
            let look = "assertion.run();\n\t\t\treturn;";
            ("waitUntilPasses", "Runnable assertion".into(), look, "AssertionError | RuntimeException")
        }
    };
    // The name may mean something else here.
    if mentions(scene.source.text(), name) > 0 {
        return None;
    }
    let code = format!(
        "private static void {name}(long millis, {parameter}) {{\n\
         \tlong deadline = System.nanoTime() + {}.MILLISECONDS.toNanos(millis);\n\
         \twhile (System.nanoTime() < deadline) {{\n\
         \t\ttry {{\n\t\t\t{look}\n\t\t}} catch ({caught} notYet) {{\n\
         \t\t\t// If it lasts, the caller's assertion reports it.\n\t\t}}\n\
         \t\t{}\n\t}}\n}}",
        type_ref("java.util.concurrent.TimeUnit"),
        park()
    );
    changes.push(Change { node: awaited[0], how: How::Helper { name, code } });
    Some(format!("{name}({}, () -> {});", scene.limit.millis, condition.unwrap_or(assertions)))
}

/// A pause that declares no exception and leaves an interrupt pending.
fn park() -> String {
    let [lock_support, units] =
        ["locks.LockSupport", "TimeUnit"].map(|it| type_ref(&format!("java.util.concurrent.{it}")));
    format!("{lock_support}.parkNanos({units}.MILLISECONDS.toNanos({POLL_MILLIS}));")
}

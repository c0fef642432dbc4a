//! Waits through what the test already holds: a thread, a future, a latch or an executor.

use flaky_java::source::syntax::local;
use flaky_java::source::{Node, descendants};

use super::scene::{Remedy, Scene, after, before, interruptible, lines_of, removed};
use crate::kinds::edits::syntax::{Call, Change, How, simple_name};
use crate::kinds::timing::role;

/// The work that was late, as the test can wait for it.
struct Handle<'s> {
    name: &'s str,
    /// The statement after which it runs.
    started: Node<'s>,
    wait: String,
}

/// Waits for the late work to end before the statement that failed.
pub fn awaited<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    scene.failed().into_iter().flat_map(|failed| awaited_before(scene, failed)).collect()
}

fn awaited_before<'s>(scene: &Scene<'s>, failed: Node<'s>) -> Vec<Remedy<'s>> {
    let sleep = scene.sleep_before(failed);
    let needless = sleep.filter(|sleep| scene.is_needless(*sleep, failed, failed));
    let ahead_of_the_check = |wait: String| match (needless, sleep) {
        (Some(node), _) => vec![Change { node, how: How::Replace(wait) }],
        (_, Some(node)) => vec![Change { node, how: How::After(wait) }],
        _ => vec![Change { node: failed, how: How::Before(wait) }],
    };
    let own = handles(scene, failed).into_iter().map(|it| it.wait).chain(latch(scene, failed)).map(ahead_of_the_check);
    let shutdown = before(failed).filter_map(|it| Some((it, scene.call(it)?))).find(|(_, it)| it.name == "shutdown");
    let terminated = shutdown.filter(|(_, call)| is_an_executor(scene, failed, call.receiver)).map(|(node, call)| {
        let wait = format!("{}.awaitTermination({});", call.receiver, scene.limit.arguments());
        // An executor that is shut down takes no more work, which the sleep may have left time to hand over.
        let sleep =
            needless.filter(|sleep| before(*sleep).next().is_some_and(|it| is_handed(scene, it, call.receiver)));
        [Change { node, how: How::After(wait) }].into_iter().chain(sleep.map(removed)).collect()
    });
    let remedy = |mut changes: Vec<Change<'s>>| {
        changes.push(interruptible(failed));
        Remedy { summary: "Wait for the work to end", changes }
    };
    own.chain(terminated).map(remedy).collect()
}

/// Waits for the task that was late as soon as it is handed over, so that the next one follows it.
pub fn in_order<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let remedy = |Handle { name, started, wait }: Handle<'s>| {
        let waits = |it: &Node<'s>| {
            scene.call(*it).is_some_and(|it| it.receiver == name && ["get", "join"].contains(&&*it.name))
        };
        let later = after(started).find(waits).filter(|it| after(started).next() != Some(*it));
        let changes = [Change { node: started, how: How::After(wait) }].into_iter().chain(later.map(removed));
        Remedy { summary: "Let the first task end before the second starts", changes: changes.collect() }
    };
    scene.failed().into_iter().flat_map(|failed| handles(scene, failed)).map(remedy).collect()
}

/// Whether the file never waits for the latch.
pub fn is_never_awaited(scene: &Scene, latch: &str) -> bool {
    !scene.calls_in(scene.source.root()).any(|call| call.receiver == latch && call.name == "await")
}

fn has_the_late_line(scene: &Scene, statement: Node) -> bool {
    scene.lines(&[role::HANDS_OVER, role::IS_LATE]).iter().any(|line| lines_of(statement).contains(line))
}

fn handles<'s>(scene: &Scene<'s>, failed: Node<'s>) -> Vec<Handle<'s>> {
    let handle = |declaration: Node<'s>| {
        let variable = local(declaration)?;
        let name = scene.source.text_of(variable.name);
        let declared = variable.declared_type.map(|it| simple_name(scene.source.text_of(it)));
        let type_name =
            declared.filter(|it| *it != "var").or_else(|| type_made_by(&Call::of(scene.source, variable.value?)?))?;
        let starts = |it: &Node<'s>| scene.call(*it).is_some_and(|it| it.receiver == name && it.name == "start");
        let (started, wait) = match type_name {
            _ if type_name.ends_with("Future") => (declaration, format!("{name}.get({});", scene.limit.arguments())),
            _ if type_name.ends_with("Thread") => (
                after(declaration).find(starts).unwrap_or(declaration),
                format!("{name}.join({});", scene.limit.millis),
            ),
            _ => return None,
        };
        [declaration, started].iter().any(|it| has_the_late_line(scene, *it)).then_some(Handle { name, started, wait })
    };
    before(failed).filter_map(handle).collect()
}

/// Where the declaration names no type.
fn type_made_by(call: &Call) -> Option<&'static str> {
    match call.name.trim_start_matches("new ") {
        "thread" | "Thread" => Some("Thread"),
        name => (name == "submit" || name.ends_with("Async")).then_some("Future"),
    }
}

/// A wait for the latch that the late task counts down last.
fn latch<'s>(scene: &Scene<'s>, failed: Node<'s>) -> Option<String> {
    let task = before(failed).find(|it| has_the_late_line(scene, *it))?;
    let last = scene.calls_in(task).filter(|call| call.name == "countDown").last()?;
    is_never_awaited(scene, last.receiver).then(|| format!("{}.await({});", last.receiver, scene.limit.arguments()))
}

fn is_handed<'s>(scene: &Scene<'s>, statement: Node<'s>, executor: &str) -> bool {
    let uses = descendants(statement).filter(|node| scene.source.text_of(*node) == executor).count();
    uses == 1 && scene.call(statement).is_some_and(|call| call.receiver == executor)
}

fn is_an_executor<'s>(scene: &Scene<'s>, failed: Node<'s>, name: &str) -> bool {
    let hands_over =
        |it: Node<'s>| scene.calls_in(it).any(|it| it.receiver == name && ["submit", "execute"].contains(&&*it.name));
    before(failed).any(hands_over)
}

//! Keeps a test from using a server before that listens.

use flaky_java::bytecode::Index;
use flaky_java::source::{Node, ancestors, type_ref};

use super::handles::is_never_awaited;
use super::poll::in_a_loop;
use super::scene::{Remedy, Scene, after, interruptible, lines_of, removed, statement_around_task};
use crate::kinds::edits::syntax::{Call, Change, How, fresh_name, statement_of};
use crate::kinds::timing::role;

const WAITS: &str = "Wait for the server to listen";
const READY_WORDS: [&str; 6] = ["start", "listen", "ready", "bound", "bind", "server"];
/// The most telling first.
const READY_METHODS: [&str; 5] = ["isListening", "isBound", "isReady", "isStarted", "isRunning"];

pub fn remedies<'s>(scene: &Scene<'s>) -> Vec<Remedy<'s>> {
    let calls = || scene.calls_in(scene.source.root());
    let bound = calls().filter_map(|call| bound_first(scene, &call));
    let signalled = calls().filter_map(|call| signal_awaited(scene, &call));
    bound.chain(signalled).chain(calls().filter_map(|call| asked(scene, &call))).collect()
}

/// The method that tells whether the object that is started at a line is ready.
pub fn readiness(index: &Index, is_here: &dyn Fn(&str) -> bool, line: u32) -> Option<String> {
    let methods = index.classes().filter(|class| is_here(&class.name)).flat_map(|class| &class.methods);
    let (_, start) = methods.flat_map(|it| it.calls()).find(|(at, call)| *at == line && call.name == "start")?;
    let ancestry = index.ancestry(&start.class);
    let mut calls = ancestry.iter().flat_map(|class| &class.methods).flat_map(|method| method.calls());
    calls.find(|(_, call)| call.class.contains("Server") || call.name == "bind")?;
    READY_METHODS.into_iter().find(|name| ancestry.iter().any(|it| it.method(name, "()Z").is_some())).map(Into::into)
}

/// A socket that is bound queues its clients until the thread accepts them.
fn bound_first<'s>(scene: &Scene<'s>, call: &Call<'s>) -> Option<Remedy<'s>> {
    let is_bound = call.name == "new ServerSocket" && !call.arguments.is_empty();
    let outer = statement_around_task(call.node).filter(|outer| is_bound && has_a_part(scene, *outer))?;
    let statement = statement_of(call.node)?;
    let mut changes = match call.node.parent()?.kind() {
        "assignment_expression" => {
            let code = scene.source.code(&statement.byte_range());
            vec![Change { node: outer, how: How::Before(code) }, removed(statement)]
        }
        _ => {
            let (name, made) =
                (fresh_name(scene.source, outer, "listening"), scene.source.code(&call.node.byte_range()));
            let code = format!("final {} {name} = {made};", type_ref("java.net.ServerSocket"));
            vec![Change { node: outer, how: How::Before(code) }, call.replaced(name)]
        }
    };
    changes.push(Change { node: outer, how: How::Throws("java.io.IOException") });
    Some(Remedy { summary: "Bind the socket before the server's thread starts", changes })
}

/// The server counts a latch down when it is ready, and nobody waits for that.
fn signal_awaited<'s>(scene: &Scene<'s>, call: &Call<'s>) -> Option<Remedy<'s>> {
    let outer = statement_around_task(call.node).filter(|_| call.name == "countDown")?;
    let callback =
        ancestors(call.node).find(|it| it.kind() == "method_declaration" && it.start_byte() > outer.start_byte());
    let names =
        format!("{} {}", call.receiver, callback.and_then(|it| scene.source.part(it, "name")).unwrap_or_default());
    let means_ready = READY_WORDS.iter().any(|word| names.to_lowercase().contains(word));
    if !(means_ready && is_never_awaited(scene, call.receiver) && has_a_part(scene, outer)) {
        return None;
    }
    let node =
        [outer].into_iter().chain(after(outer)).find(|it| scene.call(*it).is_some_and(|it| it.name == "start"))?;
    let how = How::After(format!("{}.await({});", call.receiver, scene.limit.arguments()));
    Some(Remedy { summary: WAITS, changes: vec![Change { node, how }, interruptible(node)] })
}

fn asked<'s>(scene: &Scene<'s>, call: &Call<'s>) -> Option<Remedy<'s>> {
    let node = statement_of(call.node).filter(|it| call.name == "start" && has_a_part(scene, *it))?;
    let ready = format!("{}.{}()", call.receiver, (scene.readiness)(*lines_of(call.node).start())?);
    Some(Remedy { summary: WAITS, changes: vec![Change { node, how: How::After(in_a_loop(scene, node, &ready)) }] })
}

/// Whether the statement is in a fixture, or in a method that the failing run went through.
fn has_a_part(scene: &Scene, statement: Node) -> bool {
    scene.source.method_at(statement.start_byte()).is_some_and(|method| {
        let lines = lines_of(scene.source.node(&method.span));
        let late = scene.lines(&[role::HANDS_OVER, role::IS_LATE]);
        method.name == "setUp"
            || method.modifiers.annotations.iter().any(|it| it.name.starts_with("Before"))
            || late.iter().chain(&scene.failed_lines).any(|line| lines.contains(line))
    })
}

//! The native methods of the runner's class `Prover`, which says what each is for.

use std::ptr::null_mut;

use itertools::Itertools;
use jvmti_bindings::sys::jni::{JNIEnv, jboolean, jclass, jint, jstring};

use super::Prover;
use crate::agent::with_prover;
use crate::vm::{Ref, Vm};

/// No name or value has it.
const SEPARATOR: &str = "\0";

/// Throws if the prover fails.
///
/// # Safety
/// `jni` is the current thread's environment, and `text` is null or a string.
unsafe fn call(
    jni: *mut JNIEnv,
    text: jstring,
    work: impl FnOnce(&mut Prover, &Vm, &str) -> Option<String>,
) -> jstring {
    let (vm, text) = unsafe { (Vm::new(jni, null_mut()), Ref::new(text)) };
    let text = text.map(|text| vm.string(text, usize::MAX)).unwrap_or_default();
    match unsafe { with_prover(jni, |prover, vm| work(prover, vm, &text)) } {
        Some(answer) => vm.new_string(&answer),
        None => {
            vm.throw_illegal_state(c"state cannot be put back in this JVM");
            null_mut()
        }
    }
}

// SAFETY, for each of these: the JVM passes this thread's environment, and the arguments that Java declares.

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_flaky_runner_Prover_open(jni: *mut JNIEnv, _: jclass, json: jstring) -> jstring {
    unsafe { call(jni, json, |it, vm, json| it.open(vm, serde_json::from_str(json).ok()?).map(|()| String::new())) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_flaky_runner_Prover_mark(jni: *mut JNIEnv, _: jclass) -> jstring {
    unsafe { call(jni, null_mut(), |it, vm, _| it.mark(vm).map(|()| String::new())) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_flaky_runner_Prover_putBack(
    jni: *mut JNIEnv,
    _: jclass,
    changed: jstring,
) -> jstring {
    let work = |it: &mut Prover, vm: &Vm, changed: &str| {
        let changed = changed.split(SEPARATOR).tuples::<(_, _, _)>().map_into().collect_vec();
        Some(it.put_back(vm, &changed)?.join(SEPARATOR))
    };
    unsafe { call(jni, changed, work) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_flaky_runner_Prover_endRun(
    jni: *mut JNIEnv,
    _: jclass,
    passed: jboolean,
) -> jstring {
    let work = |it: &mut Prover, vm: &Vm, _: &str| match it.end_run(vm, passed != 0)? {
        Some(reply) => serde_json::to_string(&reply).ok(),
        None => Some(String::new()),
    };
    unsafe { call(jni, null_mut(), work) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_flaky_runner_Prover_traced(jni: *mut JNIEnv, _: jclass) -> jstring {
    unsafe { call(jni, null_mut(), |it, _, _| Some(it.traced().join(SEPARATOR))) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_flaky_runner_Prover_wasWritten(jni: *mut JNIEnv, _: jclass) -> jint {
    unsafe { with_prover(jni, Prover::was_written) }.map_or(-1, jint::from)
}

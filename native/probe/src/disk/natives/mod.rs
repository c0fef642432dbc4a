//! Wraps the JDK's native methods that work on files, sockets and processes.
//!
//! The JVM offers to swap a native method's address when it binds it. That changes no class and costs nothing
//! elsewhere, so a JVM behaves as it would without us.

mod arguments;
mod call;
mod table;

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use arguments::Arguments;
use jvmti_bindings::env::Jvmti;
use jvmti_bindings::sys::jni::{JNIEnv, jmethodID, jthread};
use jvmti_bindings::sys::jvmti::{JVMTI_EVENT_NATIVE_METHOD_BIND, jvmtiEnv, jvmtiEventCallbacks};
use table::Effect;

use super::{ACTIVITY, Activity, watcher};

/// Every wrapped method takes at most ten integers or pointers and returns at most one. On the 64-bit platforms a
/// caller clears up its own arguments, so one signature can pass on any of them.
#[rustfmt::skip]
type Native = unsafe extern "system" fn(
    *mut JNIEnv, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize,
) -> usize;

static HOOKS: [OnceLock<(Native, Effect)>; WRAPPERS.len()] = [const { OnceLock::new() }; WRAPPERS.len()];
static HOOKS_USED: AtomicUsize = AtomicUsize::new(0);
static LOCKING_BOUND: AtomicBool = AtomicBool::new(false);

macro_rules! wrappers {
    ($($slot:literal)*) => { [$(wrapper::<$slot> as Native),*] };
}
const WRAPPERS: [Native; 56] = wrappers!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27
    28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55
);

pub fn install(jvmti: &Jvmti) -> Option<()> {
    cfg!(target_pointer_width = "64").then_some(())?;
    jvmti.add_capabilities_with(|wanted| wanted.set_can_generate_native_method_bind_events(true)).ok()?;
    // From JDK 9 on, methods that are bound while modules load cannot be named without this.
    if jvmti.get_potential_capabilities().ok()?.can_generate_early_vmstart() {
        jvmti.add_capabilities_with(|wanted| wanted.set_can_generate_early_vmstart(true)).ok()?;
    }
    let mut callbacks = jvmtiEventCallbacks::default();
    callbacks.NativeMethodBind = Some(on_bind);
    jvmti.set_event_callbacks(callbacks).ok()?;
    // SAFETY: a null thread means every thread.
    unsafe { jvmti.enable_event(JVMTI_EVENT_NATIVE_METHOD_BIND, null_mut()) }.ok()
}

/// Whether the JVM has ever locked a file.
pub fn may_hold_locks() -> bool {
    LOCKING_BOUND.load(Ordering::Relaxed)
}

fn activity() -> Option<&'static Activity> {
    ACTIVITY.get()?.as_ref()
}

unsafe extern "system" fn on_bind(
    jvmti: *mut jvmtiEnv,
    _: *mut JNIEnv,
    _: jthread,
    method: jmethodID,
    address: *mut c_void,
    replacement: *mut *mut c_void,
) {
    // SAFETY: the JVM passes a live environment and method, that method's code, and a place for another address.
    let _ = catch_unwind(|| unsafe {
        let jvmti = Jvmti::from_raw(jvmti);
        let (name, descriptor, _) = jvmti.get_method_name(method).ok()?;
        let (class, _) = jvmti.get_class_signature(jvmti.get_method_declaring_class(method).ok()?).ok()?;
        LOCKING_BOUND.fetch_or(name == "lock0", Ordering::Relaxed);
        if table::is_a_librarys(&class) {
            watcher()?.library_bound();
        }
        let effect = table::recognise(&class, &name, &descriptor)?;
        let slot = HOOKS_USED.fetch_add(1, Ordering::Relaxed);
        HOOKS.get(slot)?.set((std::mem::transmute::<*mut c_void, Native>(address), effect)).ok()?;
        *replacement = WRAPPERS[slot] as *mut c_void;
        Some(())
    });
}

#[rustfmt::skip]
#[allow(clippy::too_many_arguments, reason = "the signature is the JVM's")]
unsafe extern "system" fn wrapper<const SLOT: usize>(
    jni: *mut JNIEnv, receiver: usize,
    a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize, h: usize, i: usize, j: usize,
) -> usize {
    let (original, effect) = *HOOKS[SLOT].wait();
    // SAFETY: these are the arguments of the method that `effect` describes.
    let arguments = unsafe { Arguments::new(jni, receiver, [a, b, c, d, e, f, g, h]) };
    let pending = catch_unwind(AssertUnwindSafe(|| call::before(activity()?, effect, &arguments)));
    // SAFETY: the original gets what it was called with.
    let result = unsafe { original(jni, receiver, a, b, c, d, e, f, g, h, i, j) };
    if let Ok(Some(pending)) = pending {
        let _ = catch_unwind(AssertUnwindSafe(|| call::after(watcher()?, pending, &arguments, result)));
    }
    result
}

//! The entry points that the JVM calls. No panic leaves them, and none of them stops the JVM from starting.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

use jvmti_bindings::env::Jvmti;
use jvmti_bindings::sys::jni::{JNI_OK, JNIEnv, JavaVM, jboolean, jclass, jint, jmethodID, jstring, jthread};
use jvmti_bindings::sys::jvmti::{
    JVMTI_EVENT_BREAKPOINT, JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_VM_INIT, jlocation, jvmtiEnv, jvmtiEventCallbacks,
};

use crate::disk;
use crate::heap::catalog::Catalog;
use crate::put_back::Prover;
use crate::settings::{Settings, Task};
use crate::vm::{Ref, Vm};
use crate::watch::Probe;

static AGENT: OnceLock<Agent> = OnceLock::new();

struct Agent {
    jvmti: *mut jvmtiEnv,
    /// A panic poisons the lock, which turns the probe off for good.
    probe: Mutex<Probe>,
    prover: Mutex<Prover>,
}

// SAFETY: a JVMTI environment is valid on every thread. The probe keeps only weak global references and ids, which
// are too, and its cells are only reached through the lock.
unsafe impl Send for Agent {}
unsafe impl Sync for Agent {}

#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnLoad(java: *mut JavaVM, options: *const c_char, _reserved: *mut c_void) -> jint {
    if !options.is_null() {
        // SAFETY: the JVM passes itself and a C string.
        let _ = catch_unwind(|| unsafe { load(java, CStr::from_ptr(options)) });
    }
    JNI_OK
}

unsafe fn load(java: *mut JavaVM, options: &CStr) -> Option<()> {
    // SAFETY: `java` is the running JVM.
    let environment = || unsafe { Jvmti::from_java_vm_raw(java) }.ok();
    let task = Task::parse(options.to_bytes())?;
    let files = disk::watch(environment()?);
    match task {
        Task::Journal(path) => files?.keep_journal(serde_json::from_slice(&std::fs::read(path).ok()?).ok()?),
        Task::Watch(settings) => watch(environment()?, &settings, files),
    }
}

fn watch(jvmti: Jvmti, settings: &Path, files: Option<&'static disk::Activity>) -> Option<()> {
    let settings: Settings = serde_json::from_slice(&std::fs::read(settings).ok()?).ok()?;
    // A debugger keeps breakpoints to itself. The probe then does without first values.
    let _ = jvmti.add_capabilities_with(|wanted| {
        wanted.set_can_generate_breakpoint_events(true);
        wanted.set_can_get_bytecodes(true);
    });
    let mut callbacks = jvmtiEventCallbacks::default();
    callbacks.VMInit = Some(on_start);
    callbacks.ClassPrepare = Some(on_class_prepared);
    callbacks.Breakpoint = Some(on_breakpoint);
    jvmti.set_event_callbacks(callbacks).ok()?;
    // SAFETY: a null thread means every thread.
    unsafe { jvmti.enable_event(JVMTI_EVENT_VM_INIT, null_mut()) }.ok()?;
    let prover = Mutex::new(Prover::new(Catalog { class_folders: settings.class_folders.clone() }));
    AGENT.set(Agent { jvmti: jvmti.raw(), prover, probe: Mutex::new(Probe::new(settings, files)) }).ok()
}

/// `None` when the probe did not start or has failed.
///
/// # Safety
/// `jni` is the current thread's environment.
unsafe fn with_probe<T>(jni: *mut JNIEnv, work: impl FnOnce(&mut Probe, &Vm) -> T) -> Option<T> {
    unsafe { with(&AGENT.get()?.probe, jni, work) }
}

/// As [`with_probe`].
pub(crate) unsafe fn with_prover<T>(jni: *mut JNIEnv, work: impl FnOnce(&mut Prover, &Vm) -> Option<T>) -> Option<T> {
    unsafe { with(&AGENT.get()?.prover, jni, work) }.flatten()
}

unsafe fn with<P, T>(part: &Mutex<P>, jni: *mut JNIEnv, work: impl FnOnce(&mut P, &Vm) -> T) -> Option<T> {
    // SAFETY: both environments are live for this call.
    let vm = unsafe { Vm::new(jni, AGENT.get()?.jvmti) };
    let locked = || vm.in_frame(|| Some(work(&mut *part.lock().ok()?, &vm)))?;
    catch_unwind(AssertUnwindSafe(locked)).ok()?
}

unsafe extern "system" fn on_start(jvmti: *mut jvmtiEnv, jni: *mut JNIEnv, _thread: jthread) {
    // SAFETY: the JVM passes live environments, and a null thread means every thread.
    unsafe {
        let jvmti = Jvmti::from_raw(jvmti);
        let _ = jvmti.enable_event(JVMTI_EVENT_CLASS_PREPARE, null_mut());
        let _ = jvmti.enable_event(JVMTI_EVENT_BREAKPOINT, null_mut());
        with_probe(jni, |probe, vm| vm.prepared_classes().for_each(|class| probe.class_prepared(vm, class)));
    }
}

unsafe extern "system" fn on_class_prepared(_: *mut jvmtiEnv, jni: *mut JNIEnv, _thread: jthread, class: jclass) {
    // SAFETY: the JVM passes this thread's environment and a live reference.
    unsafe { with_probe(jni, |probe, vm| Ref::new(class).map(|class| probe.class_prepared(vm, class))) };
}

unsafe extern "system" fn on_breakpoint(_: *mut jvmtiEnv, jni: *mut JNIEnv, _: jthread, at: jmethodID, _: jlocation) {
    // SAFETY: the JVM passes this thread's environment.
    unsafe { with_probe(jni, |probe, vm| probe.initialiser_ended(vm, at.into())) };
}

/// `Probe.look`: what changed since the last call, as JSON, or null. The JVM finds it among its agents' symbols.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_flaky_runner_Probe_look(
    jni: *mut JNIEnv,
    _: jclass,
    class_ended: jboolean,
) -> jstring {
    // SAFETY: the JVM passes this thread's environment. Neither call on `vm` needs JVMTI.
    let (seen, vm) =
        unsafe { (with_probe(jni, |probe, vm| probe.look(vm, class_ended != 0)), Vm::new(jni, null_mut())) };
    match seen.map(|observation| observation.map(|observation| serde_json::to_string(&observation))) {
        Some(None) => null_mut(),
        Some(Some(Ok(json))) => vm.new_string(&json),
        _ => {
            vm.throw_illegal_state(c"the state probe did not start, or has failed");
            null_mut()
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_flaky_runner_Probe_testStarts(jni: *mut JNIEnv, _: jclass) {
    // SAFETY: the JVM passes this thread's environment.
    unsafe { with_probe(jni, Probe::test_starts) };
}

/// `Probe.putBack`: gives the user's files back when no engine is left to do it.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_flaky_runner_Probe_putBack(_: *mut JNIEnv, _: jclass) {
    let _ = catch_unwind(disk::put_back);
}

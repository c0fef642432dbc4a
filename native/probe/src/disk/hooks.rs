//! Wraps the JDK's native methods that open, create, move and delete files.
//!
//! The JVM offers to swap a native method's address when it binds it. That changes no class and costs nothing
//! elsewhere, so a JVM behaves as it would without us. Child processes and native libraries are not seen.

use std::ffi::{CStr, c_char, c_void};
use std::panic::catch_unwind;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use jvmti_bindings::env::Jvmti;
use jvmti_bindings::sys::jni::{JNIEnv, jmethodID, jthread};
use jvmti_bindings::sys::jvmti::{JVMTI_EVENT_NATIVE_METHOD_BIND, jvmtiEnv, jvmtiEventCallbacks};

use super::{ACTIVITY, Operation};
use crate::vm::{Ref, Vm};

/// Every wrapped method takes at most six integers or pointers and returns at most one. On the 64-bit platforms a
/// caller clears up its own arguments, so one signature can pass on any of them.
type Native = unsafe extern "system" fn(*mut JNIEnv, usize, usize, usize, usize, usize, usize, usize) -> usize;

/// How a method is given a path.
#[derive(Clone, Copy)]
enum Spelling {
    String,
    File,
    Bytes,
    Wide,
}

#[derive(Clone, Copy)]
enum Effect {
    Read,
    Write,
    /// Writes if its second argument has one of these bits, and otherwise reads.
    Open(u32),
    Create,
    /// Creates what its second argument names.
    Link,
    Delete,
    Move,
}

struct Hook {
    original: Native,
    spelling: Spelling,
    effect: Effect,
}

static HOOKS: [OnceLock<Hook>; WRAPPERS.len()] = [const { OnceLock::new() }; WRAPPERS.len()];
static HOOKS_USED: AtomicUsize = AtomicUsize::new(0);
static LOCKING_BOUND: AtomicBool = AtomicBool::new(false);

macro_rules! wrappers {
    ($($slot:literal)*) => { [$(wrapper::<$slot> as Native),*] };
}
const WRAPPERS: [Native; 20] = wrappers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);

/// Names end in `0` in some JDKs and not in others.
fn recognise(class: &str, method: &str, descriptor: &str) -> Option<(Spelling, Effect)> {
    const GENERIC_WRITE: u32 = 0x4000_0000;
    let spelling = match class {
        "Ljava/io/FileInputStream;" | "Ljava/io/FileOutputStream;" | "Ljava/io/RandomAccessFile;" => Spelling::String,
        "Ljava/io/UnixFileSystem;" | "Ljava/io/WinNTFileSystem;" if descriptor.starts_with("(Ljava/io/File;") => {
            Spelling::File
        }
        "Ljava/io/UnixFileSystem;" | "Ljava/io/WinNTFileSystem;" => Spelling::String,
        "Lsun/nio/fs/UnixNativeDispatcher;" => Spelling::Bytes,
        "Lsun/nio/fs/WindowsNativeDispatcher;" => Spelling::Wide,
        _ => return None,
    };
    let effect = match method.trim_end_matches('0') {
        "open" if class.ends_with("InputStream;") => Effect::Read,
        "open" if class.ends_with("OutputStream;") => Effect::Write,
        "open" if class.ends_with("AccessFile;") => Effect::Open(2),
        "open" => Effect::Open(3),
        "CreateFile" => Effect::Open(GENERIC_WRITE),
        "createFileExclusively" | "createDirectory" | "mkdir" | "CreateDirectory" => Effect::Create,
        "link" | "symlink" | "CopyFileEx" => Effect::Link,
        "delete" | "unlink" | "rmdir" | "DeleteFile" | "RemoveDirectory" => Effect::Delete,
        "rename" | "MoveFileEx" => Effect::Move,
        _ => return None,
    };
    let parameter = match spelling {
        Spelling::String => "Ljava/lang/String;",
        Spelling::File => "Ljava/io/File;",
        Spelling::Bytes | Spelling::Wide => "J",
    };
    let paths = if matches!(effect, Effect::Link | Effect::Move) { 2 } else { 1 };
    descriptor[1..].starts_with(&parameter.repeat(paths)).then_some((spelling, effect))
}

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
        let (spelling, effect) = recognise(&class, &name, &descriptor)?;
        let slot = HOOKS_USED.fetch_add(1, Ordering::Relaxed);
        let original = std::mem::transmute::<*mut c_void, Native>(address);
        HOOKS.get(slot)?.set(Hook { original, spelling, effect }).ok()?;
        *replacement = WRAPPERS[slot] as *mut c_void;
        Some(())
    });
}

#[allow(clippy::too_many_arguments, reason = "the signature is the JVM's")]
unsafe extern "system" fn wrapper<const SLOT: usize>(
    jni: *mut JNIEnv,
    receiver: usize,
    first: usize,
    second: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
) -> usize {
    let hook = HOOKS[SLOT].wait();
    let activity = ACTIVITY.get().and_then(Option::as_ref);
    // SAFETY: these are the arguments of the method that `hook` describes.
    let expected = catch_unwind(|| activity?.before(unsafe { hook.operation(jni, first, second) }?));
    // SAFETY: the original gets what it was called with.
    let result = unsafe { (hook.original)(jni, receiver, first, second, c, d, e, f) };
    // An exception may be pending now, so the JVM is not called again.
    if let (Some(activity), Ok(Some(entry))) = (activity, expected) {
        let _ = catch_unwind(|| activity.after(&entry));
    }
    result
}

impl Hook {
    unsafe fn operation(&self, jni: *mut JNIEnv, first: usize, second: usize) -> Option<Operation> {
        // SAFETY: `recognise` has checked the type of each argument that is read as a path.
        let path = |argument| std::path::absolute(unsafe { self.spelling.read(jni, argument) }?).ok();
        Some(match self.effect {
            Effect::Write => Operation::Write(path(first)?),
            Effect::Open(writing) if second as u32 & writing != 0 => Operation::Write(path(first)?),
            Effect::Read | Effect::Open(_) => Operation::Read(path(first)?),
            Effect::Create => Operation::Create(path(first)?),
            Effect::Link => Operation::Create(path(second)?),
            Effect::Delete => Operation::Delete(path(first)?),
            Effect::Move => Operation::Move(path(first)?, path(second)?),
        })
    }
}

impl Spelling {
    unsafe fn read(self, jni: *mut JNIEnv, argument: usize) -> Option<PathBuf> {
        // SAFETY: the argument is null, or else a reference or a terminated string, as `self` says.
        unsafe {
            let vm = Vm::new(jni, null_mut());
            let reference = Ref::new(argument as *mut c_void)?;
            Some(PathBuf::from(match self {
                Self::String => vm.string(reference, usize::MAX),
                Self::File => vm.string(vm.path_of_file(reference)?, usize::MAX),
                Self::Bytes => CStr::from_ptr(argument as *const c_char).to_str().ok()?.to_owned(),
                Self::Wide => {
                    let start = argument as *const u16;
                    let length = (0..).take_while(|offset| *start.add(*offset) != 0).count();
                    let path = String::from_utf16(std::slice::from_raw_parts(start, length)).ok()?;
                    path.trim_start_matches(r"\\?\").to_owned()
                }
            }))
        }
    }
}

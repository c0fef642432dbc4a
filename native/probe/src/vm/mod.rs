//! The few JNI and JVMTI calls that the probe makes.
//!
//! As in JNI itself, callers must keep a [`Ref`] within the frame that made it, and read a field or an element only
//! from an object that has it. [`crate::heap`] sees to the second by pairing every object with its class's layout.

mod changes;
mod classes;
mod objects;

use std::ffi::{CStr, c_void};
use std::ptr::{NonNull, null_mut};

pub use changes::Global;
pub use classes::{Declared, MethodId, Status};
use jvmti_bindings::env::Jvmti;
use jvmti_bindings::jni_call;
use jvmti_bindings::sys::jni::{JNI_OK, JNIEnv, jobject, jstring};
use jvmti_bindings::sys::jvmti::{JVMTI_THREAD_STATE_INTERRUPTED, jvmtiEnv};
pub use objects::Slot;

/// A hint: the JVM grows a frame as needed.
const FRAME_CAPACITY: i32 = 65_536;

/// A reference that is not null.
#[derive(Clone, Copy)]
pub struct Ref(NonNull<c_void>);

/// A reference that outlives frames and keeps nothing alive.
#[derive(Clone, Copy)]
pub struct Weak(jobject);

/// The JVM, as one thread sees it during one call from Java.
pub struct Vm {
    jni: *mut JNIEnv,
    jvmti: Jvmti,
}

impl Ref {
    /// # Safety
    /// `raw` is null or a live JNI reference.
    pub unsafe fn new(raw: jobject) -> Option<Self> {
        NonNull::new(raw).map(Self)
    }

    fn raw(self) -> jobject {
        self.0.as_ptr()
    }
}

// SAFETY, for each block of this module: the environments are live by the contract of `new`, and the references by
// the rule at the top.
impl Vm {
    /// # Safety
    /// `jni` is the current thread's environment, and `jvmti` is live or null.
    pub unsafe fn new(jni: *mut JNIEnv, jvmti: *mut jvmtiEnv) -> Self {
        Self { jni, jvmti: unsafe { Jvmti::from_raw(jvmti) } }
    }

    /// Runs `work`, then frees the references that it made. `None` when the JVM is out of memory.
    pub fn in_frame<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        if unsafe { jni_call!(self.jni, PushLocalFrame, FRAME_CAPACITY) } != JNI_OK {
            unsafe { jni_call!(self.jni, ExceptionClear) };
            return None;
        }
        let result = work();
        unsafe { jni_call!(self.jni, PopLocalFrame, null_mut()) };
        Some(result)
    }

    pub fn weak(&self, object: Ref) -> Weak {
        Weak(unsafe { jni_call!(self.jni, NewWeakGlobalRef, object.raw()) })
    }

    /// `None` once the object has been collected.
    pub fn upgrade(&self, weak: Weak) -> Option<Ref> {
        unsafe { Ref::new(jni_call!(self.jni, NewLocalRef, weak.0)) }
    }

    pub fn same(&self, one: Ref, other: Ref) -> bool {
        self.points_to(Weak(one.raw()), other)
    }

    pub fn points_to(&self, weak: Weak, object: Ref) -> bool {
        unsafe { jni_call!(self.jni, IsSameObject, weak.0, object.raw()) != 0 }
    }

    pub fn current_thread(&self) -> Option<Ref> {
        unsafe { Ref::new(self.jvmti.get_current_thread().ok()?) }
    }

    pub fn is_interrupted(&self) -> bool {
        unsafe { self.jvmti.get_thread_state(null_mut()) }
            .is_ok_and(|state| state & JVMTI_THREAD_STATE_INTERRUPTED != 0)
    }

    /// The name and the group of each live platform thread.
    pub fn threads(&self) -> impl Iterator<Item = (String, Ref)> {
        self.jvmti.get_all_threads().unwrap_or_default().into_iter().filter_map(|thread| unsafe {
            let info = self.jvmti.get_thread_info(thread).ok()?;
            Some((info.name?, Ref::new(info.thread_group)?))
        })
    }

    pub fn new_string(&self, text: &str) -> jstring {
        let units: Vec<u16> = text.encode_utf16().collect();
        unsafe { jni_call!(self.jni, NewString, units.as_ptr(), units.len() as i32) }
    }

    pub fn throw_illegal_state(&self, message: &CStr) {
        let class = unsafe { jni_call!(self.jni, FindClass, c"java/lang/IllegalStateException".as_ptr()) };
        if !class.is_null() {
            unsafe { jni_call!(self.jni, ThrowNew, class, message.as_ptr()) };
        }
    }
}

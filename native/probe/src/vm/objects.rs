//! Reads fields, arrays and strings.

use std::ffi::CStr;
use std::ptr::null_mut;

use jvmti_bindings::jni_call;
use jvmti_bindings::sys::jni::JNI_ABORT;

use super::{Declared, Ref, Vm};

/// What a field holds: a primitive, widened, or a reference.
#[derive(Clone, Copy)]
pub enum Slot {
    Bits(i64),
    Reference(Option<Ref>),
}

impl Slot {
    pub fn reference(self) -> Option<Ref> {
        match self {
            Self::Reference(reference) => reference,
            Self::Bits(_) => None,
        }
    }

    pub fn bits(self) -> i64 {
        match self {
            Self::Bits(bits) => bits,
            Self::Reference(_) => 0,
        }
    }
}

impl Vm {
    /// `holder` is the declaring class of a static field, or else an instance of it.
    pub fn read(&self, holder: Ref, field: &Declared) -> Slot {
        macro_rules! get {
            ($of_object:ident, $of_class:ident) => {
                match field.is_static() {
                    true => unsafe { jni_call!(self.jni, $of_class, holder.raw(), field.id) },
                    false => unsafe { jni_call!(self.jni, $of_object, holder.raw(), field.id) },
                }
            };
        }
        Slot::Bits(match field.sort() {
            b'Z' => get!(GetBooleanField, GetStaticBooleanField).into(),
            b'B' => get!(GetByteField, GetStaticByteField).into(),
            b'C' => get!(GetCharField, GetStaticCharField).into(),
            b'S' => get!(GetShortField, GetStaticShortField).into(),
            b'I' => get!(GetIntField, GetStaticIntField).into(),
            b'J' => get!(GetLongField, GetStaticLongField),
            b'F' => get!(GetFloatField, GetStaticFloatField).to_bits().into(),
            b'D' => get!(GetDoubleField, GetStaticDoubleField).to_bits() as i64,
            _ => {
                let raw = get!(GetObjectField, GetStaticObjectField);
                return Slot::Reference(unsafe { Ref::new(raw) });
            }
        })
    }

    /// The `path` of a `java.io.File`. A subclass may have a field of that name too, so it is looked up at the top.
    pub fn path_of_file(&self, file: Ref) -> Option<Ref> {
        let classes: Vec<_> = std::iter::successors(self.class_of(file), |class| self.superclass(*class)).collect();
        let below_object = classes.iter().rev().nth(1)?;
        let (name, descriptor) = (c"path".as_ptr(), c"Ljava/lang/String;".as_ptr());
        let field = unsafe { jni_call!(self.jni, GetFieldID, below_object.raw(), name, descriptor) };
        if field.is_null() {
            unsafe { jni_call!(self.jni, ExceptionClear) };
            return None;
        }
        unsafe { Ref::new(jni_call!(self.jni, GetObjectField, file.raw(), field)) }
    }

    /// A field of one of the JDK's own objects, which has it. `descriptor` is `I`, `J` or that of a class.
    pub fn named_field(&self, object: Ref, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        let class = self.class_of(object)?;
        let field = unsafe { jni_call!(self.jni, GetFieldID, class.raw(), name.as_ptr(), descriptor.as_ptr()) };
        if field.is_null() {
            unsafe { jni_call!(self.jni, ExceptionClear) };
            return None;
        }
        Some(match descriptor.to_bytes() {
            b"I" => Slot::Bits(unsafe { jni_call!(self.jni, GetIntField, object.raw(), field) }.into()),
            b"J" => Slot::Bits(unsafe { jni_call!(self.jni, GetLongField, object.raw(), field) }),
            _ => Slot::Reference(unsafe { Ref::new(jni_call!(self.jni, GetObjectField, object.raw(), field)) }),
        })
    }

    /// While it is, no other call may be made.
    pub fn is_throwing(&self) -> bool {
        unsafe { jni_call!(self.jni, ExceptionCheck) != 0 }
    }

    pub fn array_length(&self, array: Ref) -> usize {
        unsafe { jni_call!(self.jni, GetArrayLength, array.raw()) as usize }
    }

    /// `index` is below the array's length.
    pub fn element(&self, array: Ref, index: usize) -> Option<Ref> {
        unsafe { Ref::new(jni_call!(self.jni, GetObjectArrayElement, array.raw(), index as i32)) }
    }

    /// Lends out the first `bytes` bytes of a primitive array, which has that many. `read` must not call the JVM.
    pub fn with_bytes<T: Default>(&self, array: Ref, bytes: usize, read: impl FnOnce(&[u8]) -> T) -> T {
        let start = unsafe { jni_call!(self.jni, GetPrimitiveArrayCritical, array.raw(), null_mut()) };
        if start.is_null() {
            return T::default();
        }
        let result = read(unsafe { std::slice::from_raw_parts(start.cast(), bytes) });
        unsafe { jni_call!(self.jni, ReleasePrimitiveArrayCritical, array.raw(), start, JNI_ABORT) };
        result
    }

    /// Puts the first `limit` UTF-16 units of a string in `units`, and returns its whole length.
    pub fn string_units(&self, string: Ref, limit: usize, units: &mut Vec<u16>) -> usize {
        let length = unsafe { jni_call!(self.jni, GetStringLength, string.raw()) } as usize;
        units.resize(length.min(limit), 0);
        unsafe { jni_call!(self.jni, GetStringRegion, string.raw(), 0, units.len() as i32, units.as_mut_ptr()) };
        length
    }

    pub fn string(&self, string: Ref, limit: usize) -> String {
        let mut units = Vec::new();
        self.string_units(string, limit, &mut units);
        String::from_utf16_lossy(&units)
    }
}

//! Keeps objects, tells them apart and writes to them.

use jvmti_bindings::jni_call;
use jvmti_bindings::sys::jni::jvalue;

use super::{Declared, Ref, Slot, Vm};

/// A reference that outlives frames and keeps its object alive, until it is given to [`Vm::release`].
#[derive(Clone, Copy)]
pub struct Global(pub Ref);

impl Vm {
    pub fn global(&self, object: Ref) -> Option<Global> {
        unsafe { Ref::new(jni_call!(self.jni, NewGlobalRef, object.raw())) }.map(Global)
    }

    pub fn release(&self, global: Global) {
        unsafe { jni_call!(self.jni, DeleteGlobalRef, global.0.raw()) };
    }

    pub fn allow_tags(&self) -> Option<()> {
        self.jvmti.add_capabilities_with(|wanted| wanted.set_can_tag_objects(true)).ok().map(drop)
    }

    /// 0 unless one was set.
    pub fn tag(&self, object: Ref) -> i64 {
        unsafe { self.jvmti.get_tag(object.raw()) }.unwrap_or_default()
    }

    pub fn set_tag(&self, object: Ref, tag: i64) {
        let _ = unsafe { self.jvmti.set_tag(object.raw(), tag) };
    }

    /// Those that it names itself.
    pub fn interfaces(&self, class: Ref) -> impl Iterator<Item = Ref> {
        let all = unsafe { self.jvmti.get_implemented_interfaces(class.raw()) }.unwrap_or_default();
        all.into_iter().filter_map(|interface| unsafe { Ref::new(interface) })
    }

    /// `slot` was read from the same field.
    pub fn write(&self, holder: Ref, field: &Declared, slot: Slot) {
        macro_rules! set {
            ($of_object:ident, $of_class:ident, $value:expr) => {
                match field.is_static() {
                    true => unsafe { jni_call!(self.jni, $of_class, holder.raw(), field.id, $value) },
                    false => unsafe { jni_call!(self.jni, $of_object, holder.raw(), field.id, $value) },
                }
            };
        }
        let bits = slot.bits();
        match field.sort() {
            b'Z' => set!(SetBooleanField, SetStaticBooleanField, bits as _),
            b'B' => set!(SetByteField, SetStaticByteField, bits as _),
            b'C' => set!(SetCharField, SetStaticCharField, bits as _),
            b'S' => set!(SetShortField, SetStaticShortField, bits as _),
            b'I' => set!(SetIntField, SetStaticIntField, bits as _),
            b'J' => set!(SetLongField, SetStaticLongField, bits),
            b'F' => set!(SetFloatField, SetStaticFloatField, f32::from_bits(bits as u32)),
            b'D' => set!(SetDoubleField, SetStaticDoubleField, f64::from_bits(bits as u64)),
            _ => set!(SetObjectField, SetStaticObjectField, slot.reference().map_or(std::ptr::null_mut(), Ref::raw)),
        }
    }

    /// `element` was read from the same array.
    pub fn set_element(&self, array: Ref, index: usize, element: Option<Ref>) {
        let element = element.map_or(std::ptr::null_mut(), Ref::raw);
        unsafe { jni_call!(self.jni, SetObjectArrayElement, array.raw(), index as i32, element) };
    }

    /// `bytes` were read from the same array.
    pub fn set_bytes(&self, array: Ref, bytes: &[u8]) {
        let start = unsafe { jni_call!(self.jni, GetPrimitiveArrayCritical, array.raw(), std::ptr::null_mut()) };
        if !start.is_null() {
            unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), start.cast(), bytes.len()) };
            unsafe { jni_call!(self.jni, ReleasePrimitiveArrayCritical, array.raw(), start, 0) };
        }
    }

    /// For this thread. A subclass has no say.
    pub fn set_thread_local(&self, local: Ref, value: Option<Ref>) {
        let (name, descriptor) = if value.is_some() { (c"set", c"(Ljava/lang/Object;)V") } else { (c"remove", c"()V") };
        let argument = jvalue { l: value.map_or(std::ptr::null_mut(), Ref::raw) };
        unsafe {
            let class = jni_call!(self.jni, FindClass, c"java/lang/ThreadLocal".as_ptr());
            let method = jni_call!(self.jni, GetMethodID, class, name.as_ptr(), descriptor.as_ptr());
            jni_call!(self.jni, CallNonvirtualVoidMethodA, local.raw(), class, method, &argument);
            jni_call!(self.jni, ExceptionClear);
        }
    }
}

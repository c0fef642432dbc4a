//! Asks about classes without initialising them, and stops at the end of their initialisers.

use jvmti_bindings::jni_call;
use jvmti_bindings::sys::jni::{jfieldID, jmethodID};
use jvmti_bindings::sys::jvmti::{
    JVMTI_CLASS_STATUS_ERROR, JVMTI_CLASS_STATUS_INITIALIZED, JVMTI_CLASS_STATUS_PREPARED,
};

use super::{Ref, Vm};

/// A field, as its class declares it.
pub struct Declared {
    pub(super) id: jfieldID,
    pub name: String,
    pub descriptor: String,
    modifiers: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodId(jmethodID);

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Waiting,
    Initialised,
    Failed,
}

impl From<jmethodID> for MethodId {
    fn from(raw: jmethodID) -> Self {
        Self(raw)
    }
}

impl Declared {
    /// The first letter of the descriptor.
    pub fn sort(&self) -> u8 {
        self.descriptor.as_bytes()[0]
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.sort(), b'L' | b'[')
    }

    /// The binary name of its type, unless that is a primitive or an array.
    pub fn type_name(&self) -> Option<String> {
        (self.sort() == b'L').then(|| binary_name(&self.descriptor))
    }

    pub fn is_static(&self) -> bool {
        self.modifiers & 0x8 != 0
    }

    pub fn is_final(&self) -> bool {
        self.modifiers & 0x10 != 0
    }

    pub fn is_transient(&self) -> bool {
        self.modifiers & 0x80 != 0
    }

    pub fn is_enum_constant(&self) -> bool {
        self.modifiers & 0x4000 != 0
    }
}

impl Vm {
    pub fn prepared_classes(&self) -> impl Iterator<Item = Ref> {
        let loaded = self.jvmti.get_loaded_classes().unwrap_or_default().into_iter();
        loaded
            .filter_map(|class| unsafe { Ref::new(class) })
            .filter(|class| self.flags(*class) & JVMTI_CLASS_STATUS_PREPARED != 0)
    }

    pub fn class_of(&self, object: Ref) -> Option<Ref> {
        unsafe { Ref::new(jni_call!(self.jni, GetObjectClass, object.raw())) }
    }

    pub fn superclass(&self, class: Ref) -> Option<Ref> {
        unsafe { Ref::new(jni_call!(self.jni, GetSuperclass, class.raw())) }
    }

    /// `None` for the bootstrap loader.
    pub fn loader(&self, class: Ref) -> Option<Ref> {
        unsafe { Ref::new(self.jvmti.get_class_loader(class.raw()).ok()?) }
    }

    /// Such as `shop.Cart$Line` or `[I`.
    pub fn class_name(&self, class: Ref) -> String {
        let signature = unsafe { self.jvmti.get_class_signature(class.raw()) };
        signature.map(|(signature, _)| binary_name(&signature)).unwrap_or_default()
    }

    pub fn status(&self, class: Ref) -> Status {
        match self.flags(class) {
            flags if flags & JVMTI_CLASS_STATUS_ERROR != 0 => Status::Failed,
            flags if flags & JVMTI_CLASS_STATUS_INITIALIZED != 0 => Status::Initialised,
            _ => Status::Waiting,
        }
    }

    fn flags(&self, class: Ref) -> i32 {
        unsafe { self.jvmti.get_class_status(class.raw()) }.unwrap_or_default()
    }

    /// Static or not, without inherited ones. JNI's own look-up would initialise the class.
    pub fn fields(&self, class: Ref) -> Vec<Declared> {
        let describe = |id| unsafe {
            let (name, descriptor, _) = self.jvmti.get_field_name(class.raw(), id).ok()?;
            Some(Declared { id, name, descriptor, modifiers: self.jvmti.get_field_modifiers(class.raw(), id).ok()? })
        };
        unsafe { self.jvmti.get_class_fields(class.raw()) }
            .unwrap_or_default()
            .into_iter()
            .filter_map(describe)
            .collect()
    }

    pub fn initialiser(&self, class: Ref) -> Option<MethodId> {
        let methods = unsafe { self.jvmti.get_class_methods(class.raw()) }.ok()?;
        let is_initialiser =
            |method| unsafe { self.jvmti.get_method_name(method) }.is_ok_and(|(name, ..)| name == "<clinit>");
        // Compilers put it last.
        methods.into_iter().rev().find(|method| is_initialiser(*method)).map(MethodId)
    }

    /// Sets a breakpoint on the method's closing `return`, and gives its offset.
    pub fn break_at_end(&self, method: MethodId) -> Option<i64> {
        let end = closing_return(&unsafe { self.jvmti.get_bytecodes(method.0) }.ok()?)? as i64;
        unsafe { self.jvmti.set_breakpoint(method.0, end) }.ok().map(|()| end)
    }

    pub fn clear_breakpoint(&self, method: MethodId, offset: i64) {
        // It is gone already if another agent has redefined the class.
        let _ = unsafe { self.jvmti.clear_breakpoint(method.0, offset) };
    }
}

fn binary_name(signature: &str) -> String {
    signature.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(signature).replace('/', ".")
}

/// Where the last instruction is, if it is certainly `return`. Code can also end in a backward jump or a `ret` whose
/// operand looks like one, and a breakpoint inside an instruction would corrupt it.
fn closing_return(code: &[u8]) -> Option<usize> {
    const GOTO: u8 = 0xa7;
    const RET: u8 = 0xa9;
    const RETURN: u8 = 0xb1;
    const WIDE: u8 = 0xc4;
    match code {
        [.., GOTO, 0x80..=0xff, _] | [.., 0xff, 0xff, _, _] | [.., WIDE, RET, _, _] => None,
        [.., RET, _] => None,
        [.., RETURN] => Some(code.len() - 1),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::closing_return;

    #[test]
    fn tells_a_return_from_an_operand_that_looks_like_one() {
        assert_eq!(closing_return(&[0x04, 0xb3, 0x00, 0x07, 0xb1]), Some(4));
        assert_eq!(closing_return(&[0x00, 0xa7, 0xff, 0xb1]), None);
        assert_eq!(closing_return(&[0xc8, 0xff, 0xff, 0xff, 0xb1]), None);
        assert_eq!(closing_return(&[0x01, 0xbf]), None);
    }
}

//! Reads the arguments of a wrapped method. Callers take the index and the type of each from `table`.

use std::ffi::{CStr, c_char, c_void};
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::ptr::null_mut;

use jvmti_bindings::sys::jni::JNIEnv;

use super::table::{At, Handle};
use crate::vm::{Ref, Vm};

pub struct Arguments {
    pub vm: Vm,
    receiver: usize,
    values: [usize; 8],
}

impl Arguments {
    /// # Safety
    /// `jni` is the current thread's environment, and the rest is what a native method was called with.
    pub unsafe fn new(jni: *mut JNIEnv, receiver: usize, values: [usize; 8]) -> Self {
        Self { vm: unsafe { Vm::new(jni, null_mut()) }, receiver, values }
    }

    /// The upper half of its register may hold anything.
    pub fn int(&self, index: usize) -> i32 {
        self.values[index] as i32
    }

    pub fn boolean(&self, index: usize) -> bool {
        self.values[index] as u8 != 0
    }

    pub fn string(&self, index: usize) -> Option<String> {
        Some(self.vm.string(reference(self.values[index])?, usize::MAX))
    }

    /// A `byte[]`.
    pub fn text(&self, index: usize) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(index)?).into())
    }

    pub fn bytes(&self, index: usize) -> Option<Vec<u8>> {
        self.bytes_of(self.values[index])
    }

    /// A `byte[]` that is an argument or the result.
    pub fn bytes_of(&self, value: usize) -> Option<Vec<u8>> {
        let array = reference(value)?;
        Some(self.vm.with_bytes(array, self.vm.array_length(array), <[u8]>::to_vec))
    }

    pub fn path(&self, at: At) -> Option<PathBuf> {
        let path = match at {
            At::String(index) => self.string(index)?.into(),
            At::File(index) => self.vm.string(self.vm.path_of_file(reference(self.values[index])?)?, usize::MAX).into(),
            At::Bytes(index) => self.terminated(index)?.into(),
            At::Relative(index) => folder_of(self.int(index - 1))?.join(self.terminated(index)?),
            At::Wide(index) => {
                let start = reference(self.values[index]).and(Some(self.values[index] as *const u16))?;
                // SAFETY: it is a terminated string.
                let units = unsafe {
                    std::slice::from_raw_parts(start, (0..).take_while(|offset| *start.add(*offset) != 0).count())
                };
                PathBuf::from(String::from_utf16(units).ok()?.trim_start_matches(r"\\?\"))
            }
        };
        std::path::absolute(path).ok()
    }

    fn terminated(&self, index: usize) -> Option<&str> {
        reference(self.values[index])?;
        // SAFETY: it is a terminated string.
        unsafe { CStr::from_ptr(self.values[index] as *const c_char) }.to_str().ok()
    }

    /// An `InetAddress`.
    pub fn host(&self, index: usize) -> Option<IpAddr> {
        const IPV4: i64 = 1;
        let (vm, address) = (&self.vm, reference(self.values[index])?);
        let holder = vm.named_field(address, c"holder", c"Ljava/net/InetAddress$InetAddressHolder;")?.reference()?;
        if vm.named_field(holder, c"family", c"I")?.bits() == IPV4 {
            return Some(Ipv4Addr::from_bits(vm.named_field(holder, c"address", c"I")?.bits() as u32).into());
        }
        let holder = vm.named_field(address, c"holder6", c"Ljava/net/Inet6Address$Inet6AddressHolder;")?.reference()?;
        let bytes = vm.named_field(holder, c"ipaddress", c"[B")?.reference()?;
        vm.with_bytes(bytes, vm.array_length(bytes), |bytes| <[u8; 16]>::try_from(bytes).ok().map(IpAddr::from))
    }

    pub fn receivers_int(&self, name: &CStr) -> Option<i64> {
        Some(self.vm.named_field(reference(self.receiver)?, name, c"I")?.bits())
    }

    pub fn descriptor(&self, handle: Handle) -> Option<i64> {
        let holder = match handle {
            Handle::Number => return Some(descriptor(self.values[0])),
            Handle::Argument => reference(self.values[0])?,
            Handle::Receiver => reference(self.receiver)?,
            Handle::Stream => {
                self.vm.named_field(reference(self.receiver)?, c"fd", c"Ljava/io/FileDescriptor;")?.reference()?
            }
        };
        let (name, sort) = if cfg!(windows) { (c"handle", c"J") } else { (c"fd", c"I") };
        Some(self.vm.named_field(holder, name, sort)?.bits())
    }
}

/// From the register that holds it.
pub fn descriptor(value: usize) -> i64 {
    if cfg!(windows) { value as i64 } else { (value as i32).into() }
}

fn reference(value: usize) -> Option<Ref> {
    // SAFETY: it is null or live for the call.
    unsafe { Ref::new(value as *mut c_void) }
}

/// A negative descriptor stands for the working directory.
fn folder_of(descriptor: i32) -> Option<PathBuf> {
    if descriptor < 0 {
        return Some(PathBuf::new());
    }
    #[cfg(target_os = "macos")]
    {
        let mut path = [0u8; libc::PATH_MAX as usize];
        // SAFETY: the buffer has the size that this request needs.
        (unsafe { libc::fcntl(descriptor, libc::F_GETPATH, path.as_mut_ptr()) } == 0).then_some(())?;
        Some(CStr::from_bytes_until_nul(&path).ok()?.to_str().ok()?.into())
    }
    #[cfg(not(target_os = "macos"))]
    std::fs::read_link(format!("/proc/self/fd/{descriptor}")).ok()
}

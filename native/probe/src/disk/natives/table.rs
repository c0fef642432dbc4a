//! Which native methods matter, from JDK 8 on, and where their arguments are.

use std::ffi::CStr;

/// A path among a method's arguments, with its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum At {
    String(usize),
    File(usize),
    Bytes(usize),
    /// The argument before it is the descriptor of the folder that it starts from.
    Relative(usize),
    Wide(usize),
}

/// Where the descriptor of an open file is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    /// In the `FileDescriptor` of the receiver.
    Stream,
    /// The receiver is a `FileDescriptor`.
    Receiver,
    /// The first argument is a `FileDescriptor`.
    Argument,
    /// The first argument, or for an open the result.
    Number,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Read(At),
    OpenStream,
    OpenRandomAccess,
    /// The flags follow the path.
    OpenUnix(At),
    OpenWindows,
    Close(Handle),
    Create(At),
    Link {
        from: At,
        to: At,
    },
    CopyOver(At),
    SetAttributes(At),
    Delete(At),
    Move(At, At),
    Connect {
        host: usize,
        port: usize,
    },
    /// Old socket classes leave the port that they were given in this field of the receiver.
    Bind {
        port: usize,
        given: Option<&'static CStr>,
    },
    LocalPort,
    /// Netty's native transports have sockets of their own.
    NettyConnect,
    NettyBind,
    NettyLocalAddress,
    ConnectFile,
    BindFile,
    StartUnix,
    StartWindows,
    AwaitExit,
}

const HOST: &str = "Ljava/net/InetAddress;";

/// Whether a class with a native method is neither the JDK's nor ours.
pub fn is_a_librarys(class: &str) -> bool {
    const KNOWN: [&str; 8] =
        ["Ljava/", "Ljavax/", "Ljdk/", "Lsun/", "Lcom/sun/management/", "Lapple/", "Lcom/ibm/", "Ldev/flaky/runner/"];
    !KNOWN.iter().any(|package| class.starts_with(package))
}

/// Names end in `0` in some JDKs and not in others.
pub fn recognise(class: &str, method: &str, descriptor: &str) -> Option<Effect> {
    let (class, method) = (class.strip_prefix('L')?.strip_suffix(';')?, method.trim_end_matches('0'));
    let takes = |start: &str| descriptor[1..].starts_with(start);
    Some(match (class, method) {
        ("java/io/FileInputStream", "open") if takes("Ljava/lang/String;") => Effect::Read(At::String(0)),
        ("java/io/FileOutputStream", "open") if takes("Ljava/lang/String;Z") => Effect::OpenStream,
        ("java/io/RandomAccessFile", "open") if takes("Ljava/lang/String;I") => Effect::OpenRandomAccess,
        ("java/io/FileOutputStream" | "java/io/RandomAccessFile", "close") => Effect::Close(Handle::Stream),
        ("java/io/FileDescriptor", "close") if takes(")") => Effect::Close(Handle::Receiver),
        ("sun/nio/ch/FileDispatcherImpl", "close") if takes("Ljava/io/FileDescriptor;") => {
            Effect::Close(Handle::Argument)
        }
        ("java/io/UnixFileSystem" | "java/io/WinNTFileSystem", _) => match method {
            "createFileExclusively" if takes("Ljava/lang/String;") => Effect::Create(At::String(0)),
            _ if !takes("Ljava/io/File;") => return None,
            "createDirectory" => Effect::Create(At::File(0)),
            "delete" => Effect::Delete(At::File(0)),
            "rename" if takes("Ljava/io/File;Ljava/io/File;") => Effect::Move(At::File(0), At::File(1)),
            "setPermission" | "setReadOnly" | "setLastModifiedTime" => Effect::SetAttributes(At::File(0)),
            _ => return None,
        },
        ("sun/nio/fs/UnixNativeDispatcher" | "sun/nio/fs/BsdNativeDispatcher", _) => match method {
            "open" if takes("JI") => Effect::OpenUnix(At::Bytes(0)),
            "openat" if takes("IJI") => Effect::OpenUnix(At::Relative(1)),
            "close" if takes("I") => Effect::Close(Handle::Number),
            "mkdir" if takes("J") => Effect::Create(At::Bytes(0)),
            "symlink" | "clonefile" if takes("JJ") => Effect::Create(At::Bytes(1)),
            "link" if takes("JJ") => Effect::Link { from: At::Bytes(0), to: At::Bytes(1) },
            "chmod" if takes("J") => Effect::SetAttributes(At::Bytes(0)),
            "fchmodat" if takes("IJ") => Effect::SetAttributes(At::Relative(1)),
            "unlink" | "rmdir" if takes("J") => Effect::Delete(At::Bytes(0)),
            "unlinkat" if takes("IJ") => Effect::Delete(At::Relative(1)),
            "rename" if takes("JJ") => Effect::Move(At::Bytes(0), At::Bytes(1)),
            "renameat" if takes("IJIJ") => Effect::Move(At::Relative(1), At::Relative(3)),
            _ => return None,
        },
        ("sun/nio/fs/WindowsNativeDispatcher", _) if takes("J") => match method {
            "CreateFile" if takes("JIIJI") => Effect::OpenWindows,
            "CloseHandle" => Effect::Close(Handle::Number),
            "CreateDirectory" | "CreateSymbolicLink" => Effect::Create(At::Wide(0)),
            "CreateHardLink" if takes("JJ") => Effect::Link { from: At::Wide(1), to: At::Wide(0) },
            "CopyFileEx" if takes("JJ") => Effect::CopyOver(At::Wide(1)),
            "SetFileAttributes" => Effect::SetAttributes(At::Wide(0)),
            "DeleteFile" | "RemoveDirectory" => Effect::Delete(At::Wide(0)),
            "MoveFileEx" if takes("JJ") => Effect::Move(At::Wide(0), At::Wide(1)),
            _ => return None,
        },
        ("sun/nio/ch/UnixDomainSockets", "connect") if takes("Ljava/io/FileDescriptor;[B") => Effect::ConnectFile,
        ("sun/nio/ch/UnixDomainSockets", "bind") if takes("Ljava/io/FileDescriptor;[B") => Effect::BindFile,
        ("java/lang/UNIXProcess" | "java/lang/ProcessImpl", "forkAndExec") if takes("I[B[B[BI[BI[B[IZ)") => {
            Effect::StartUnix
        }
        ("java/lang/ProcessImpl", "create") if takes(&"Ljava/lang/String;".repeat(3)) => Effect::StartWindows,
        ("java/lang/UNIXProcess" | "java/lang/ProcessHandleImpl", "waitForProcessExit") => Effect::AwaitExit,
        // Libraries carry copies of Netty under names of their own.
        _ if class.ends_with("netty/channel/unix/Socket") => match (method, descriptor) {
            ("connect", "(IZ[BII)I") => Effect::NettyConnect,
            ("bind", "(IZ[BII)I") => Effect::NettyBind,
            ("localAddress", "(I)[B") => Effect::NettyLocalAddress,
            _ => return None,
        },
        _ if class == "sun/nio/ch/Net" || class.starts_with("java/net/") && class.ends_with("SocketImpl") => {
            on_sockets(method, descriptor)?
        }
        _ => return None,
    })
}

fn on_sockets(method: &str, descriptor: &str) -> Option<Effect> {
    if method == "localPort" {
        return descriptor.ends_with(")I").then_some(Effect::LocalPort);
    }
    let (before, after) = descriptor[1..].split_once(HOST)?;
    let host = before.replace("Ljava/io/FileDescriptor;", "L").len();
    Some(match (method, before, after.starts_with('I')) {
        ("connect" | "socketConnect", _, true) => Effect::Connect { host, port: host + 1 },
        ("socketBind", "", true) => Effect::Bind { port: 1, given: Some(c"localport") },
        ("bind" | "socketBind", _, true) => Effect::Bind { port: host + 1, given: None },
        ("bind", "I", false) => Effect::Bind { port: 0, given: Some(c"localPort") },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_port_in_each_family_of_sockets() {
        let of = |class, method, descriptor: &str| recognise(class, method, &descriptor.replace('H', HOST));
        let bind = |port, given| Some(Effect::Bind { port, given });
        assert_eq!(of("Lsun/nio/ch/Net;", "bind0", "(Ljava/io/FileDescriptor;ZZHI)V"), bind(4, None));
        assert_eq!(of("Ljava/net/DualStackPlainSocketImpl;", "bind0", "(IHIZ)V"), bind(2, None));
        assert_eq!(of("Ljava/net/PlainSocketImpl;", "socketBind", "(HI)V"), bind(1, Some(c"localport")));
        assert_eq!(of("Ljava/net/PlainDatagramSocketImpl;", "bind0", "(IH)V"), bind(0, Some(c"localPort")));
        let connect = of("Lsun/nio/ch/Net;", "connect0", "(ZLjava/io/FileDescriptor;HI)I");
        assert_eq!(connect, Some(Effect::Connect { host: 2, port: 3 }));
        assert_eq!(of("Ljava/net/PlainDatagramSocketImpl;", "join", "(HLjava/net/NetworkInterface;)V"), None);
    }
}

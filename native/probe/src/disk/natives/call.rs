//! What the agent does before and after a wrapped method.

use std::ffi::CStr;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::path::PathBuf;

use super::arguments::{Arguments, descriptor};
use super::table::{At, Effect, Handle};
use crate::disk::command_line::CommandLine;
use crate::disk::watcher::Watcher;
use crate::disk::{Activity, Endpoint, Opening, Operation, resolved};

/// What is left to do once the method has returned.
pub enum Pending {
    Changed(Vec<PathBuf>),
    Opened(Vec<PathBuf>, Handle),
    Closed(Vec<PathBuf>),
    /// The port is in this field of the receiver, or else is the result.
    GivenPort(Option<&'static CStr>),
    /// The result is an array that ends in the port.
    GivenAddress,
    Started(String),
    Moved(String),
    Ended,
}

pub fn before(activity: &Activity, effect: Effect, arguments: &Arguments) -> Option<Pending> {
    if let Some(operation) = operation(effect, arguments) {
        let paths = Some(activity.before(&operation)).filter(|paths| !paths.is_empty())?;
        return Some(match effect {
            Effect::OpenStream | Effect::OpenRandomAccess => Pending::Opened(paths, Handle::Stream),
            Effect::OpenUnix(_) | Effect::OpenWindows => Pending::Opened(paths, Handle::Number),
            _ => Pending::Changed(paths),
        });
    }
    let watcher = activity.watcher.get()?;
    let port = |index| arguments.int(index) as u16;
    let socket_file = || std::path::absolute(arguments.text(1)?).ok();
    match effect {
        Effect::Close(handle) => watcher.closing(|| arguments.descriptor(handle)).map(Pending::Closed),
        Effect::Connect { host, port: index } => {
            let host = arguments.host(host).unwrap_or(Ipv4Addr::UNSPECIFIED.into());
            watcher.claim(Endpoint::Server((host, port(index)).into()));
            None
        }
        Effect::Bind { port: index, given } => {
            watcher.claim(Endpoint::Port(port(index)));
            given.map(|field| Pending::GivenPort(Some(field)))
        }
        Effect::LocalPort => Some(Pending::GivenPort(None)),
        Effect::NettyConnect => {
            let host = Ipv6Addr::from(<[u8; 16]>::try_from(arguments.bytes(2)?).ok()?).to_canonical();
            watcher.claim(Endpoint::Server((host, port(4)).into()));
            None
        }
        Effect::NettyBind => {
            watcher.claim(Endpoint::Port(port(4)));
            None
        }
        Effect::NettyLocalAddress => Some(Pending::GivenAddress),
        Effect::ConnectFile => {
            watcher.claim(Endpoint::SocketFile(resolved(&socket_file()?)));
            None
        }
        Effect::BindFile => {
            let path = socket_file()?;
            watcher.servers().bind_file(&path);
            Some(Pending::Changed(activity.before(&Operation::Create(path))))
        }
        Effect::StartUnix => {
            let words = [arguments.text(2)?, arguments.text(3)?].join("\0");
            let folder = arguments.text(7).map(|folder| folder.trim_end_matches('\0').to_owned());
            starting(watcher, words.split('\0').map(String::from).collect(), folder)
        }
        Effect::StartWindows => starting(watcher, vec![arguments.string(0)?], arguments.string(2)),
        // A name that is not UTF-8 cannot go in the journal, so the file is looked for as one that a child has moved.
        Effect::Move(..) => Some(Pending::Moved(watcher.lose_sight(true))),
        Effect::AwaitExit => Some(Pending::Ended),
        _ => None,
    }
}

pub fn after(watcher: &Watcher, pending: Pending, arguments: &Arguments, result: usize) -> Option<()> {
    let succeeded = !arguments.vm.is_throwing();
    match pending {
        Pending::Opened(paths, Handle::Number) if succeeded => watcher.opened(descriptor(result), paths),
        Pending::Opened(paths, handle) if succeeded => watcher.opened(arguments.descriptor(handle)?, paths),
        Pending::Opened(paths, _) | Pending::Changed(paths) => watcher.after(paths, false),
        Pending::Closed(paths) => watcher.after(paths, true),
        Pending::GivenPort(field) if succeeded => {
            let port = field.map_or(Some(result as i64), |field| arguments.receivers_int(field))?;
            watcher.servers().was_given(port as u16);
        }
        Pending::GivenAddress if succeeded => {
            watcher.servers().was_given(u16::from_be_bytes(*arguments.bytes_of(result)?.last_chunk()?));
        }
        Pending::GivenPort(_) | Pending::GivenAddress => {}
        Pending::Started(id) => watcher.started(id, succeeded.then_some(result as i32)),
        Pending::Moved(id) => watcher.started(id, None),
        Pending::Ended => watcher.ended(arguments.int(0)),
    }
    Some(())
}

fn starting(watcher: &Watcher, arguments: Vec<String>, folder: Option<String>) -> Option<Pending> {
    let working_dir = std::path::absolute(folder.as_deref().unwrap_or(".")).ok()?;
    watcher.starting(&CommandLine { arguments, working_dir }).map(Pending::Started)
}

fn operation(effect: Effect, arguments: &Arguments) -> Option<Operation> {
    let path = |at| arguments.path(at);
    Some(match effect {
        Effect::Read(at) => Operation::Read(path(at)?),
        Effect::OpenStream if arguments.boolean(1) => Operation::Write(path(At::String(0))?, Opening::Append),
        Effect::OpenStream => Operation::Write(path(At::String(0))?, Opening::Overwrite),
        Effect::OpenRandomAccess if arguments.int(1) & 2 == 0 => Operation::Read(path(At::String(0))?),
        Effect::OpenRandomAccess => Operation::Write(path(At::String(0))?, Opening::InPlace),
        Effect::OpenUnix(at) => open_unix(path(at)?, arguments.int(if at == At::Bytes(0) { 1 } else { 2 })),
        Effect::OpenWindows => open_windows(path(At::Wide(0))?, arguments.int(1), arguments.int(4)),
        Effect::Create(at) => Operation::Create(path(at)?),
        Effect::Link { from, to } => Operation::Link(path(from)?, path(to)?),
        Effect::CopyOver(at) => Operation::Write(path(at)?, Opening::Overwrite),
        Effect::SetAttributes(at) => Operation::SetAttributes(path(at)?),
        Effect::Delete(at) => Operation::Delete(path(at)?),
        Effect::Move(from, to) => Operation::Move(path(from)?, path(to)?),
        _ => return None,
    })
}

fn open_unix(path: PathBuf, flags: i32) -> Operation {
    const WRITING: i32 = 3;
    const WRITE_ONLY: i32 = 1;
    let [exclusive, truncate, append] =
        if cfg!(target_os = "linux") { [0x80, 0x200, 0x400] } else { [0x800, 0x400, 8] };
    match flags {
        _ if flags & WRITING == 0 => Operation::Read(path),
        _ if flags & exclusive != 0 => Operation::Create(path),
        _ if flags & truncate != 0 => Operation::Write(path, Opening::Overwrite),
        _ if flags & append != 0 => Operation::Write(path, Opening::Append),
        _ if flags & WRITING == WRITE_ONLY => Operation::Write(path, Opening::Overwrite),
        _ => Operation::Write(path, Opening::InPlace),
    }
}

fn open_windows(path: PathBuf, access: i32, disposition: i32) -> Operation {
    const GENERIC_READ: i32 = i32::MIN;
    const GENERIC_WRITE: i32 = 0x4000_0000;
    const CREATE_NEW: i32 = 1;
    const CREATE_ALWAYS: i32 = 2;
    const TRUNCATE_EXISTING: i32 = 5;
    match disposition {
        _ if access & GENERIC_WRITE == 0 => Operation::Read(path),
        CREATE_NEW => Operation::Create(path),
        CREATE_ALWAYS | TRUNCATE_EXISTING => Operation::Write(path, Opening::Overwrite),
        _ if access & GENERIC_READ == 0 => Operation::Write(path, Opening::Overwrite),
        _ => Operation::Write(path, Opening::InPlace),
    }
}

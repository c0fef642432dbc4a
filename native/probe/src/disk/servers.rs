//! Takes a lock before the JVM connects to a server or binds a fixed port, so that no two of our JVMs meet there.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Entry, Stop, resolved};
use crate::JournalSettings;

/// One server may have several ports, so the JVMs of one search share one lock for all servers.
pub const ANY_SERVER: &str = "any-server";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Endpoint {
    /// The JVM connects to it.
    Server(SocketAddr),
    /// The JVM binds it.
    Port(u16),
    /// The JVM connects to this Unix-domain socket.
    SocketFile(PathBuf),
    /// The JVM starts this program, which may do any of these out of our sight.
    Program(String),
}

impl Endpoint {
    /// The port alone counts, since one host may have many addresses.
    pub fn lock_name(&self) -> Option<String> {
        Some(match self {
            Self::Server(address) => format!("port-{}", address.port()),
            Self::Port(port) => format!("port-{port}"),
            Self::SocketFile(path) => format!("socket-{:x}", xxh3_64(path.as_os_str().as_encoded_bytes())),
            Self::Program(_) => return None,
        })
    }

    pub fn is_server(&self) -> bool {
        !matches!(self, Self::Port(_))
    }
}

/// An empty file of this name tells that the lock is held for that JVM: by the engine, by itself, or by a JVM that it
/// started with its own arguments.
pub fn held_marker(own_folder: &Path, lock_name: &str) -> PathBuf {
    own_folder.join(format!("holds-{lock_name}"))
}

pub struct Servers {
    settings: &'static JournalSettings,
    journal: &'static File,
    /// The system chose them for this JVM.
    given_ports: HashSet<u16>,
    /// The JVM has bound them.
    fixed_ports: HashSet<u16>,
    own_files: HashSet<PathBuf>,
    used: HashSet<Option<String>>,
    /// The system drops them with the process.
    locks: Vec<File>,
}

impl Servers {
    pub fn new(settings: &'static JournalSettings, journal: &'static File) -> Self {
        let (given_ports, fixed_ports) = (HashSet::from([settings.channel_port]), HashSet::new());
        Self {
            settings,
            journal,
            given_ports,
            fixed_ports,
            own_files: HashSet::new(),
            used: HashSet::new(),
            locks: Vec::new(),
        }
    }

    /// The JVM has asked for the port of one of its sockets.
    pub fn was_given(&mut self, port: u16) {
        if !self.fixed_ports.contains(&port) {
            self.given_ports.insert(port);
        }
    }

    /// The file that this makes is journalled like any other.
    pub fn bind_file(&mut self, path: &Path) {
        self.own_files.insert(resolved(path));
    }

    /// Whether no other JVM can be there, so that it needs no lock.
    pub fn is_own(&self, endpoint: &Endpoint) -> bool {
        let is_given = |port| port == 0 || self.given_ports.contains(&port);
        let is_here = |host: IpAddr| host.is_loopback() || host.is_unspecified() || UdpSocket::bind((host, 0)).is_ok();
        match endpoint {
            Endpoint::Port(port) => is_given(*port),
            Endpoint::Server(at) => (is_given(at.port()) || self.fixed_ports.contains(&at.port())) && is_here(at.ip()),
            Endpoint::SocketFile(path) => self.own_files.contains(path) || path.starts_with(&self.settings.own_folder),
            Endpoint::Program(_) => false,
        }
    }

    pub fn take(&mut self, endpoint: &Endpoint) -> Result<(), Stop> {
        let (settings, name) = (self.settings, endpoint.lock_name());
        if !self.used.contains(&name) {
            let is_free = (!endpoint.is_server() || self.lock(&settings.store, ANY_SERVER))
                && name.as_ref().is_none_or(|name| self.lock(&settings.locks, name));
            if !is_free {
                return Err(Stop::Busy(endpoint.clone()));
            }
            self.used.insert(name);
            // The locks keep JVMs apart without it; the entry only saves them from trying.
            let _ = Entry::Used(endpoint.clone()).append_to(self.journal);
        }
        if let Endpoint::Port(port) = endpoint {
            self.fixed_ports.insert(*port);
        }
        Ok(())
    }

    /// False if another JVM has it. The engine overlaps no JVMs where locks do not work.
    fn lock(&mut self, folder: &Path, name: &str) -> bool {
        let marker = held_marker(&self.settings.own_folder, name);
        let Some(file) = (!marker.exists()).then(|| File::create(folder.join(name)).ok()).flatten() else {
            return true;
        };
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return false;
        }
        self.locks.push(file);
        let _ = File::create(marker);
        true
    }
}

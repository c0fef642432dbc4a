//! Takes turns at servers and fixed ports with the JVMs of other modules and other builds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use flaky_core::run::Halt;
use flaky_probe::disk::Endpoint;

use crate::session::Session;

const POLL: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Turns {
    used: BTreeSet<String>,
    /// By the name of the lock. A port that only one JVM has used may have been drawn at random, and is not here.
    pub contested: BTreeMap<String, Endpoint>,
    /// Those used since the last restore at which JVMs that overlap would meet.
    pub shared: BTreeSet<Endpoint>,
}

impl Turns {
    pub fn note_use(&mut self, endpoint: Endpoint) {
        if endpoint.lock_name().is_some_and(|name| !self.used.insert(name)) {
            self.note_clash(endpoint);
        } else if endpoint.is_server() {
            self.shared.insert(endpoint);
        }
    }

    pub fn note_clash(&mut self, endpoint: Endpoint) {
        self.shared.insert(endpoint.clone());
        self.contested.extend(endpoint.lock_name().map(|name| (name, endpoint)));
    }
}

pub fn doing(endpoint: &Endpoint) -> String {
    match endpoint {
        Endpoint::Server(address) => format!("connect to the server at {address}"),
        Endpoint::SocketFile(path) => format!("connect to the server at {}", path.display()),
        Endpoint::Port(port) => format!("bind port {port}"),
        Endpoint::Program(name) => format!("start {name}, which may use a server or a port"),
    }
}

/// Waits for the lock. Whoever waits holds a second one, which keeps the holder from taking the first again at once.
pub fn wait_for(session: &Session, locks: &Path, name: &str, mut on_wait: impl FnMut()) -> Result<File, Halt> {
    let mut take = |name: &str| {
        let cannot_lock = |error| Halt::Broken(format!("Cannot lock {}: {error}", locks.join(name).display()));
        let file = File::create(locks.join(name)).map_err(cannot_lock)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(cannot_lock(error)),
                Err(TryLockError::WouldBlock) => on_wait(),
            }
            session.carry_on()?;
            std::thread::sleep(POLL);
        }
    };
    let _next_in_line = take(&format!("{name}.next"))?;
    take(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_counts_at_once_and_a_port_once_two_jvms_have_bound_it() {
        let mut turns = Turns::default();
        [40_001, 40_002].into_iter().for_each(|port| turns.note_use(Endpoint::Port(port)));
        assert!(turns.shared.is_empty());
        turns.note_use(Endpoint::Port(40_001));
        assert_eq!(doing(turns.shared.first().unwrap()), "bind port 40001");

        let mut turns = Turns::default();
        turns.note_use(Endpoint::Server(([127, 0, 0, 1], 5432).into()));
        assert_eq!(doing(turns.shared.first().unwrap()), "connect to the server at 127.0.0.1:5432");
    }
}

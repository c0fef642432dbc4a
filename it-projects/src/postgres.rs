//! A PostgreSQL server of a test's own, on a free loopback port.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::tool;

/// Stops when dropped.
pub struct Postgres {
    server: Child,
    programs: PathBuf,
    port: String,
    _data: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        let (programs, data) = (tool(&["postgres"]).join("bin"), tempfile::tempdir().unwrap());
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let command = |program: &str| {
            let mut command = Command::new(programs.join(program));
            command.current_dir(data.path()).args(["-D", "data"]).stdout(Stdio::null());
            without_root(&mut command, &data);
            command
        };
        assert!(command("initdb").args(["--no-sync", "--auth=trust", "--username=tests"]).status().unwrap().success());
        let settings = ["-F", "-h", "127.0.0.1", "-k", "", "-p", &port];
        let server = command("postgres").args(settings).stderr(Stdio::null()).spawn().unwrap();
        let postgres = Self { server, programs, port, _data: data };
        let is_up = |_| {
            std::thread::sleep(Duration::from_millis(100));
            postgres.psql("select 1").is_some()
        };
        assert!((0..600).any(is_up), "PostgreSQL did not start");
        postgres
    }

    pub fn url(&self) -> String {
        format!("jdbc:postgresql://127.0.0.1:{}/postgres?user=tests", self.port)
    }

    /// A line for each row, with `|` between the columns.
    pub fn sql(&self, statements: &str) -> String {
        self.psql(statements).unwrap_or_else(|| panic!("PostgreSQL refused: {statements}"))
    }

    fn psql(&self, statements: &str) -> Option<String> {
        let mut psql = Command::new(self.programs.join("psql"));
        let output =
            psql.args(["-qAtX", "-h", "127.0.0.1", "-p", &self.port, "-U", "tests", "-c", statements, "postgres"]);
        let output = output.output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

impl Drop for Postgres {
    /// Its other processes end when they miss this one.
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// It will not run as root.
#[cfg(unix)]
fn without_root(command: &mut Command, folder: &TempDir) {
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65_534;
    if std::os::unix::fs::chown(folder, Some(NOBODY), None).is_ok() {
        command.uid(NOBODY).gid(NOBODY);
    }
}

#[cfg(not(unix))]
fn without_root(_: &mut Command, _: &TempDir) {}

//! Has a test JVM wait for a debugger.

use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result};

use super::runner::JvmOptions;
use crate::session::Session;

/// Tells the user where to attach, and returns the JVM's argument. Of two forks, the second has the next port.
pub fn announce(session: &Session, options: &JvmOptions) -> Result<Option<String>> {
    let Some(port) = options.debug_port.map(|port| port + u16::from(options.fork > 1)) else { return Ok(None) };
    let prefix = &session.request.commands.option_prefix;
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("Port {port} is not free for the debugger. Name another with {prefix}debug=PORT"))?;
    session.console.info(format!("Waiting for a debugger at 127.0.0.1:{port}."));
    Ok(Some(format!("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,quiet=y,address=127.0.0.1:{port}")))
}

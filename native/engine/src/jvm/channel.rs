//! The loopback connection to one runner. Only a peer that knows the token gets through.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result};
use crossbeam::channel::{Receiver, RecvTimeoutError, bounded};

use super::wire::{self, Message};

/// The runner cuts what it sends well below this.
const MAX_LINE_BYTES: u64 = 16 << 20;
const QUEUED_MESSAGES: usize = 4096;
const MAX_UNKNOWN_CALLERS: usize = 64;

/// Waits for the runner, without letting a silent stranger hold it up.
pub struct Listener {
    socket: TcpListener,
    token: String,
    callers: Vec<TcpStream>,
}

pub struct Channel {
    stream: TcpStream,
    messages: Receiver<Message>,
}

impl Listener {
    pub fn open() -> Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("Cannot listen on the loopback address")?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, token: format!("{:032x}", rand::random::<u128>()), callers: Vec::new() })
    }

    pub fn port(&self) -> Result<u16> {
        Ok(self.socket.local_addr()?.port())
    }

    /// The line that tells the runner where to call.
    pub fn connect_line(&self) -> Result<String> {
        Ok(wire::line(&["connect", &self.port()?.to_string(), &self.token]))
    }

    /// The runner's channel, if it has called by now.
    pub fn poll(&mut self) -> Result<Option<Channel>> {
        while let Ok((caller, _)) = self.socket.accept() {
            caller.set_nonblocking(true)?;
            self.callers.push(caller);
        }
        let hello = wire::line(&["hello", &self.token]);
        let mut received = vec![0; hello.len()];
        let mut waiting = Vec::new();
        for mut caller in self.callers.drain(..) {
            match caller.peek(&mut received) {
                Ok(length) if received[..length] == *hello.as_bytes() => {
                    caller.read_exact(&mut received)?;
                    return Channel::over(caller).map(Some);
                }
                Ok(length) if (1..hello.len()).contains(&length) => waiting.push(caller),
                Err(error) if error.kind() == ErrorKind::WouldBlock => waiting.push(caller),
                _ => {}
            }
        }
        self.callers = waiting.split_off(waiting.len().saturating_sub(MAX_UNKNOWN_CALLERS));
        Ok(None)
    }
}

impl Channel {
    fn over(stream: TcpStream) -> Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream.try_clone()?);
        let (sender, messages) = bounded(QUEUED_MESSAGES);
        std::thread::spawn(move || {
            let mut line = Vec::new();
            while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok()
                && line.pop() == Some(b'\n')
                && sender.send(Message::parse(&String::from_utf8_lossy(&line))).is_ok()
            {
                line.clear();
            }
        });
        Ok(Self { stream, messages })
    }

    /// A runner that is gone shows as a closed channel at the next receive.
    pub fn send(&mut self, lines: &str) {
        let _ = self.stream.write_all(lines.as_bytes());
    }

    pub fn receive(&self, wait: Duration) -> Result<Message, RecvTimeoutError> {
        self.messages.recv_timeout(wait)
    }

    pub fn close(&self) {
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_caller_with_the_token_gets_through() {
        let mut listener = Listener::open().unwrap();
        let call = |listener: &Listener, words: String| {
            let mut stream = TcpStream::connect(listener.socket.local_addr().unwrap()).unwrap();
            stream.write_all(words.as_bytes()).unwrap();
            stream
        };
        let _silent = call(&listener, String::new());
        let _wrong = call(&listener, format!("hello\t{:032}\nwarning\tstranger\n", 0));
        assert!(listener.poll().unwrap().is_none());

        let _runner = call(&listener, format!("hello\t{}\nwarning\trunner\n", listener.token));
        let channel = std::iter::repeat_with(|| listener.poll().unwrap()).flatten().next().unwrap();
        assert_eq!(channel.receive(Duration::from_secs(60)).unwrap().field(1), "runner");
    }
}

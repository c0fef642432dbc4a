//! From a finding into a debugger, with the JDK's own as the client.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::thread::{scope, sleep};
use std::time::Duration;

use flaky_it::Project;

/// Stops in the victim, prints the state that leaked and lets the run end. Returns nothing if no JVM listens yet.
fn look_at_the_rates(project: &Project, port: u16) -> Option<String> {
    let mut jdb = project.command("jdb");
    jdb.args(["-J-Duser.language=en", "-connect", &format!("com.sun.jdi.SocketAttach:hostname=127.0.0.1,port={port}")]);
    let mut jdb = jdb.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut output) = (jdb.stdin.take().unwrap(), BufReader::new(jdb.stdout.take().unwrap()));
    let mut after = |awaited: &str, commands: &str| {
        let line = output.by_ref().lines().map_while(Result::ok).find(|line| line.contains(awaited))?;
        writeln!(input, "{commands}").ok().map(|()| line)
    };
    let value = after("No frames on the current call stack", "stop in shop.CartTest.total\ncont")
        .and_then(|_| after("Breakpoint hit", "print shop.Rates.provider"))
        .and_then(|_| after("shop.Rates.provider", "cont"));
    after("The application exited", "exit");
    drop(input);
    jdb.wait().unwrap();
    value
}

#[test]
fn a_replay_waits_for_a_debugger_which_then_sees_the_leaked_state() {
    let project = Project::copy("shop").with_usual_java();
    project.engine("detect", &[]).succeeded();
    let occupied = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = occupied.local_addr().unwrap().port();
    // No test could be debugged within that time.
    let options = [&format!("-Dflaky.debug={port}"), "-Dflaky.timeout=1s", "-Dflaky.tests=CartTest#total"];
    project.engine("replay", &options).failed().says(&format!("Port {port} is not free for the debugger"));
    drop(occupied);

    let (output, value) = scope(|threads| {
        let replay = threads.spawn(|| project.engine("replay", &options));
        let mut value = None;
        while value.is_none() && !replay.is_finished() {
            sleep(Duration::from_secs(3));
            value = look_at_the_rates(&project, port);
        }
        (replay.join().unwrap(), value)
    });
    let output = output.failed();
    output.says(&format!("Waiting for a debugger at 127.0.0.1:{port}")).says("CartTest#total fails with");
    output.says("Put breakpoints at:").says("RatesTest.java:");
    assert!(value.as_ref().is_some_and(|it| it.contains("shop.RatesTest")), "{value:?}");
}

//! The user's files outlast any test, and no two JVMs meet at a server or a port.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::thread;

use flaky_it::{Output, Project};

const ONE_AT_A_TIME: &str = "so runs that hold them go one at a time";

/// Finds nothing, since all these tests are sound in any order.
fn search(project: &Project, args: &[&str]) -> Output {
    let output = project.engine("detect", &[&["-Dflaky.kinds=order", "-Dflaky.forks=2"], args].concat()).succeeded();
    assert_eq!(project.report().verdicts(), [], "{output}");
    assert_eq!(project.report().json["complete"], true, "{output}");
    output
}

/// Below those that the system hands out, so that no other test is given it meanwhile.
fn free_port(from: u16) -> u16 {
    (from..30_000).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

#[cfg(unix)]
#[test]
fn files_are_put_back_wherever_tests_take_them_and_a_cache_stays_full() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use walkdir::WalkDir;

    let files = "nio.conf io.conf data/deep/a.csv ../outside.conf winner.conf loser.conf rewritten.conf ../child.conf \
        script.xml script.conf overwritten.conf private.conf ../home/a.conf";
    let project = Project::copy("careless");
    let (cache, state) = (project.path("../cache"), project.path("../state"));
    let project = project.with_env("XDG_CACHE_HOME", cache).with_env("XDG_STATE_HOME", &state);
    project.write("../downloads", "");
    project.write("../unseen.conf", "out of sight");
    for file in files.split(' ') {
        project.write(file, format!("the only {file}"));
        fs::set_permissions(project.path(file), Permissions::from_mode(0o640)).unwrap();
    }
    fs::set_permissions(project.path("data"), Permissions::from_mode(0o750)).unwrap();

    let output = search(&project, &[]);
    output.says("Tests changed, moved or deleted").says("io.conf").says("flaky put them back");
    let (_, folder) = output.lines_with("left files in its temporary folder")[0].split_once("now in ").unwrap();
    let kept = WalkDir::new(folder).into_iter().flatten().find(|file| file.file_name() == "backup.conf").unwrap();
    assert_eq!(fs::read_to_string(kept.path()).unwrap(), "out of sight");
    fs::remove_dir_all(folder).unwrap();
    let mode = |file| project.path(file).metadata().unwrap().permissions().mode() & 0o777;
    for file in files.split(' ') {
        assert_eq!((project.read(file), mode(file)), (format!("the only {file}"), 0o640));
    }
    assert_eq!(mode("data"), 0o750);
    assert!(["io.conf", "data", "script.conf"].iter().all(|name| !project.path("target").join(name).exists()));
    assert_eq!(project.read("../downloads"), "x");
    let left: Vec<_> = fs::read_dir(state.join("flaky")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert!(left.iter().all(|name| ["locks", "kept", "rows"].iter().any(|own| name == own)), "{left:?}");
    assert_eq!(fs::read_dir(state.join("flaky/rows")).into_iter().flatten().count(), 0);
}

/// The server also plays an IDE, which writes to the build directory while a test runs.
#[test]
fn the_jvms_of_two_builds_take_turns_at_a_server_that_no_first_run_shows() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let (projects, connect) = (["servers"; 2].map(Project::copy), format!("-Dconnect={}", address.port()));
    let serve = || {
        let mut visitors = Vec::new();
        loop {
            let (mut visit, mut name) = (BufReader::new(server.accept().unwrap().0), String::new());
            if visit.read_line(&mut name).unwrap() == 0 {
                return visitors;
            }
            projects[0].write(format!("target/ide/{}", visitors.len()), &name);
            visitors.push(name);
        }
    };
    let (outputs, mut visitors) = thread::scope(|scope| {
        let serving = scope.spawn(serve);
        let searches = projects.each_ref().map(|project| scope.spawn(|| search(project, &[&connect])));
        let outputs = searches.map(|search| search.join());
        TcpStream::connect(address).unwrap();
        (outputs.map(Result::unwrap), serving.join().unwrap())
    });

    for output in outputs {
        output.says(&format!("connect to the server at {address}, {ONE_AT_A_TIME}"));
    }
    for (number, name) in visitors.iter().enumerate() {
        assert_eq!(projects[0].read(&format!("target/ide/{number}")), *name);
    }
    visitors.dedup();
    let came_back = |(turn, name): (usize, &String)| visitors[..turn].contains(name);
    assert!(visitors.len() > 2 && !visitors.iter().enumerate().any(came_back), "{visitors:?}");
}

#[test]
fn jvms_overlap_unless_their_port_is_fixed() {
    let project = Project::copy("servers");
    search(&project, &[]).never_says(ONE_AT_A_TIME);
    let port = free_port(20_000);
    search(&project, &[&format!("-Dbind={port}")]).says(&format!("bind port {port}, {ONE_AT_A_TIME}"));
}

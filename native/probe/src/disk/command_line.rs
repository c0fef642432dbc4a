//! The files that a child process is told about. Those outside the module are in no listing.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::{State, resolved_parent};

const MOST_BYTES: u64 = 64 << 20;
const MOST_IN_A_FOLDER: usize = 1000;
/// Most programs that are given a folder only work in it.
const TAKE_FOLDERS: [&str; 7] = ["mv", "rm", "move", "ren", "rmdir", "rd", "del"];
/// Programs that use no server and no port, as tests and their libraries call them.
const LOCAL_PROGRAMS: &str = "arch cat chmod chown cp date df diff echo false find getconf git grep gzip hostname id kill \
    ld ldconfig ldd ln ls mkdir mkfifo mv ps pwd readlink rm rmdir sed sleep sort stat stty sw_vers sysctl tar test touch \
    tput true tty uname unzip wc which whoami zip";

pub struct CommandLine {
    pub arguments: Vec<String>,
    pub working_dir: PathBuf,
}

impl CommandLine {
    /// Mocking libraries start such a JVM to attach themselves. It writes no file of ours.
    pub fn only_attaches_an_agent(&self) -> bool {
        self.arguments.iter().any(|argument| argument.contains("bytebuddy.agent.Attacher"))
    }

    /// The program's name, unless it is known to stay off the network.
    pub fn networked_program(&self) -> Option<String> {
        let first = self.arguments.first()?;
        // Windows has one string for the whole line.
        let program = match first.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None if cfg!(windows) => first.split(' ').next()?,
            None => first,
        };
        let name = Path::new(program).file_stem()?.to_string_lossy();
        (!LOCAL_PROGRAMS.split(' ').any(|local| local == name)).then(|| name.into_owned())
    }

    /// Without programs and their libraries, and without the folders that hold `temp_dir`.
    pub fn named_files(&self, temp_dir: &Path) -> Vec<PathBuf> {
        let takes_folders = self.words().any(|word| TAKE_FOLDERS.iter().any(|name| Path::new(word).ends_with(name)));
        let mut named = Vec::new();
        for path in self.words().unique().map(|word| resolved_parent(&self.working_dir.join(word))) {
            match State::of(&path) {
                State::File(facts) if takes_folders || !facts.access.is_executable() && !is_code(&path) => {
                    named.push(path)
                }
                State::Link(_) if takes_folders => named.push(path),
                State::Folder(_) if takes_folders && path.file_name().is_some() && !temp_dir.starts_with(&path) => {
                    let inside = WalkDir::new(path).into_iter().flatten().map(DirEntry::into_path);
                    let inside = inside.take(MOST_IN_A_FOLDER + 1).collect_vec();
                    named.extend(if inside.len() <= MOST_IN_A_FOLDER { inside } else { Vec::new() });
                }
                _ => {}
            }
        }
        let mut total = 0;
        let sized = named.into_iter().map(|path| (State::of(&path).file().map_or(0, |facts| facts.bytes), path));
        let fitting = sized.sorted().take_while(|(bytes, _)| {
            total += bytes;
            total <= MOST_BYTES
        });
        fitting.map(|(_, path)| path).collect()
    }

    /// Each argument, and its parts as a shell might take them.
    fn words(&self) -> impl Iterator<Item = &str> {
        let parts = self.arguments.iter().flat_map(|argument| {
            let bare = argument.split(|letter: char| letter.is_whitespace() || ";&|<>()=\"'".contains(letter));
            bare.chain(argument.split(['"', '\''])).chain([argument.as_str()])
        });
        parts.filter(|word| !word.is_empty() && *word != ".")
    }
}

pub fn is_code(path: &Path) -> bool {
    let codes = ["class", "jar", "exe", "dll", "so", "dylib"];
    path.extension().is_some_and(|extension| codes.iter().any(|code| extension == *code))
}

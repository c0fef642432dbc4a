//! Plays the agent's part against real folders.

use std::fs;
use std::path::Path;

use flaky_probe::disk::{COPIES, Entry, Mark, Original, State, copy, listing};

use super::*;

struct Project<'a> {
    guard: Guard<'a>,
}

fn with_files(files: &[&str], story: impl FnOnce(&Session)) {
    let folder = tempfile::tempdir().unwrap();
    let root = resolved(folder.path()).join("project");
    files.iter().for_each(|name| write(&root.join(name), "original"));
    story(&Session::for_test(&root, &[]).0);
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn path(session: &Session, name: &str) -> PathBuf {
    resolved(&session.request.module.root_dir.join(name))
}

fn read(session: &Session, name: &str) -> Option<String> {
    fs::read_to_string(path(session, name)).ok()
}

impl<'a> Project<'a> {
    fn of(session: &'a Session) -> Self {
        let execution = Execution { working_dir: path(session, ""), ..Execution::default() };
        Self { guard: Guard::with_agent(session, &execution, true).unwrap() }
    }

    fn journal(&self, entry: Entry) {
        self.guard.records().store.record(&entry).unwrap();
    }

    fn shared(&self) -> Option<String> {
        self.guard.effects().unwrap().shared.first().map(|resource| self.guard.doing(resource))
    }

    /// `None` deletes the file.
    fn test_leaves(&self, name: &str, text: Option<&str>) {
        let path = path(self.guard.session, name);
        let state = State::of(&path);
        let kept = self.guard.records().store.folder.join(COPIES).join(rand::random::<u64>().to_string());
        let copy = state.file().map(|facts| copy(&path, &kept, facts).map(|()| kept).unwrap());
        self.journal(Entry::Found(path.clone(), Original { state, copy }));
        self.journal(Entry::Changing { path: path.clone(), in_place: false });
        text.map_or_else(|| fs::remove_file(&path).unwrap(), |text| write(&path, text));
        self.journal(Entry::Left(path.clone(), Mark::of(&path)));
    }

    fn test_writes(&self, name: &str) {
        self.test_leaves(name, Some("by a test"));
    }

    fn start_a_child(&self) {
        listing::take(&self.guard.places, &self.guard.records().store.folder).unwrap();
        self.journal(Entry::Unseen { id: "child".into(), by_child: true, from: SystemTime::now() });
    }

    fn while_a_child_runs(&self, work: impl FnOnce()) {
        self.start_a_child();
        work();
        self.journal(Entry::UnseenEnded { id: "child".into(), at: SystemTime::now() });
    }

    /// What the warning about `name` says that it is kept in.
    fn kept(&self, name: &str) -> String {
        let warnings = self.guard.session.console.warnings();
        let warning = warnings.iter().find(|warning| warning.contains(name) && warning.contains("kept")).unwrap();
        read(self.guard.session, warning.rsplit_once(" is in ").unwrap().1).unwrap()
    }
}

#[test]
fn undoes_what_tests_did_and_nothing_else() {
    let (ours, theirs) = (["a.conf", "../b.conf", "target/c.txt"], ["d.conf", "target/classes/e.txt"]);
    with_files(&[&ours[..], &theirs, &["gone.txt"]].concat(), |session| {
        let project = Project::of(session);
        ours.iter().chain(&["new.txt", "target/new.txt"]).for_each(|name| project.test_writes(name));
        project.test_leaves("gone.txt", None);
        theirs.iter().chain(&["target/ide.txt"]).for_each(|name| write(&path(session, name), "by an IDE"));
        project.guard.restore().unwrap();

        ours.iter().chain(&["gone.txt"]).for_each(|name| assert_eq!(read(session, name).unwrap(), "original"));
        theirs.iter().chain(&["target/ide.txt"]).for_each(|name| assert_eq!(read(session, name).unwrap(), "by an IDE"));
        assert_eq!([read(session, "new.txt"), read(session, "target/new.txt")], [None, None]);
        let [warning] = &session.console.warnings()[..] else { panic!("{:?}", session.console.warnings()) };
        assert!(warning.ends_with("b.conf, a.conf, gone.txt. flaky put them back."), "{warning}");
    });
}

#[test]
fn an_edit_after_a_tests_change_stays_and_the_original_is_kept() {
    with_files(&["a.conf"], |session| {
        let project = Project::of(session);
        for name in ["a.conf", "adopted.txt"] {
            project.test_writes(name);
            write(&path(session, name), "by the user");
        }
        project.guard.restore().unwrap();
        ["a.conf", "adopted.txt"].iter().for_each(|name| assert_eq!(read(session, name).unwrap(), "by the user"));
        assert_eq!(project.kept("a.conf"), "original");
    });
}

#[test]
fn what_a_brief_child_overwrites_is_put_back_unless_it_is_a_source_and_both_versions_last() {
    with_files(&["a.conf", "B.java"], |session| {
        let project = Project::of(session);
        project.while_a_child_runs(|| ["a.conf", "B.java"].iter().for_each(|name| write(&path(session, name), "new")));
        project.guard.restore().unwrap();
        assert_eq!([read(session, "a.conf").unwrap(), project.kept("a.conf")], ["original", "new"]);
        assert_eq!([read(session, "B.java").unwrap(), project.kept("B.java")], ["new", "original"]);
    });
}

#[test]
fn what_changes_beside_a_child_that_goes_on_running_stays() {
    with_files(&["a.conf"], |session| {
        let project = Project::of(session);
        project.start_a_child();
        write(&path(session, "a.conf"), "by either");
        project.guard.restore().unwrap();
        assert_eq!([read(session, "a.conf").unwrap(), project.kept("a.conf")], ["by either", "original"]);
    });
}

#[test]
fn no_version_of_a_users_file_is_undone_without_a_copy() {
    with_files(&["a.conf"], |session| {
        let project = Project::of(session);
        for version in 0..5 {
            project.while_a_child_runs(|| write(&path(session, "a.conf"), &format!("version {version}")));
            project.guard.restore().unwrap();
        }
        let places =
            session.console.warnings().into_iter().filter_map(|it| Some(it.split_once(" is in ")?.1.to_owned()));
        let kept: Vec<_> = places.map(|place| read(session, &place).unwrap()).collect();
        assert_eq!(kept, [0, 1, 2, 3, 4].map(|version| format!("version {version}")));
    });
}

#[test]
fn a_file_that_tests_read_is_known_to_have_changed_only_if_it_stays_so() {
    with_files(&["a.txt", "b.txt", "target/c.txt"], |session| {
        let project = Project::of(session);
        ["a.txt", "b.txt", "target/c.txt"].iter().for_each(|name| project.journal(Entry::Read(path(session, name))));
        for _ in 0..2 {
            project.test_writes("a.txt");
            project.guard.restore().unwrap();
        }
        assert_eq!(session.data_files.read(), ["a.txt", "b.txt"].map(|name| path(session, name)));
        assert_eq!(session.data_files.first_changed(), None);
        write(&path(session, "b.txt"), "by the user");
        project.guard.restore().unwrap();
        assert_eq!(session.data_files.first_changed(), Some(path(session, "b.txt")));
    });
}

#[test]
fn once_a_test_has_waited_for_the_listing_it_is_made_before_each_jvm() {
    with_files(&["a.txt"], |session| {
        let project = Project::of(session);
        fs::create_dir_all(&session.request.host.temp_dir).unwrap();
        let is_listed_ahead = || {
            project.guard.restore().unwrap();
            drop(JvmFolder::new(&project.guard, 1).unwrap());
            listing::read(&project.guard.records().store.folder).is_some()
        };
        [Entry::ListingBegan, Entry::ListedQuickly].into_iter().for_each(|entry| project.journal(entry));
        assert!(!is_listed_ahead());
        project.journal(Entry::ListingBegan);
        assert!(is_listed_ahead());
    });
}

#[test]
fn what_came_only_once_while_a_child_ran_is_handed_back() {
    with_files(&["target/classes/a.txt"], |session| {
        let project = Project::of(session);
        let theirs = ["target/classes/a.txt", "target/site-data/b.txt"];
        for by_an_ide in [&theirs[..], &[]] {
            project.while_a_child_runs(|| {
                write(&path(session, "target/child.txt"), "by a child");
                by_an_ide.iter().for_each(|name| write(&path(session, name), "by an IDE"));
            });
            project.guard.restore().unwrap();
            assert_eq!(read(session, "target/child.txt"), None);
        }
        drop(project);
        theirs.iter().for_each(|name| assert_eq!(read(session, name).unwrap(), "by an IDE"));
        assert_eq!(read(session, "target/child.txt"), None);
    });
}

#[test]
fn the_next_engine_finishes_the_work_of_a_killed_one() {
    with_files(&["a.conf"], |session| {
        let killed = Project::of(session);
        killed.test_leaves("a.conf", None);
        killed.test_writes("left.txt");
        drop(Project::of(session));
        assert_eq!(read(session, "a.conf"), None, "that engine is still at work");

        killed.guard.records().store.abandon().unwrap();
        std::mem::forget(killed);
        drop(Project::of(session));
        assert_eq!([read(session, "a.conf"), read(session, "left.txt")], [Some("original".into()), None]);
        assert!(session.console.warnings()[0].starts_with("In a run that was killed"));
    });
}

#[test]
fn a_log_only_counts_once_a_test_reads_it() {
    with_files(&["old.log"], |session| {
        let project = Project::of(session);
        ["old.log", "logs/app.log", "target/junit1234567890123.tmp"].iter().for_each(|name| project.test_writes(name));
        assert_eq!(project.shared(), None);
        project.journal(Entry::Read(path(session, "old.log")));
        assert_eq!(project.shared().unwrap(), "write old.log");
    });
}

#[test]
fn all_that_is_left_but_an_unread_log_needs_a_restore() {
    with_files(&["a.txt"], |session| {
        let project = Project::of(session);
        for (name, needs_restore) in [("logs/app.log", false), ("junit1234567890123.tmp", true)] {
            project.test_writes(name);
            assert_eq!((project.shared(), project.guard.effects().unwrap().needs_restore), (None, needs_restore));
        }
    });
}

#[test]
fn a_file_that_is_removed_again_only_counts_outside_the_build_directory() {
    with_files(&["target/a.txt"], |session| {
        let project = Project::of(session);
        for (name, meeting) in [("target/scratch.txt", None), ("scratch.txt", Some("write scratch.txt"))] {
            project.test_writes(name);
            project.test_leaves(name, None);
            assert_eq!(project.shared().as_deref(), meeting);
        }
    });
}

#[test]
fn cleans_up_when_dropped() {
    with_files(&["target/a.txt"], |session| {
        let project = Project::of(session);
        ["target/a.txt", "left.txt"].iter().for_each(|name| project.test_writes(name));
        let store = project.guard.records().store.folder.clone();
        drop(project);
        assert_eq!([read(session, "target/a.txt"), read(session, "left.txt")], [Some("original".into()), None]);
        assert!(!store.exists());
    });
}

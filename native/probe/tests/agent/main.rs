//! Checks the agent in real JVMs, against the scenes in `java/Scenes.java`.

mod stage;

use flaky_probe::disk::{Endpoint, Entry, Original};
use stage::{PLAYS, Stage, javas, run};

#[track_caller]
fn assert_changes(scene: &str, expected: &[&str]) {
    for play in PLAYS.iter() {
        assert_eq!(play.changes(scene), expected, "{scene} on {}", play.java.display());
    }
}

#[test]
fn knows_the_first_value_of_a_class_that_one_test_initialises_and_changes() {
    assert_changes("first use", &[r#"Static shop.Shop$Rates.provider: "live" -> "fixed""#]);
    assert_changes("no initialiser", &["Static shop.Shop$Bare.count: 0 -> 1"]);
    assert_changes("library", &["LibraryStatic vendor.Pool.size: 4 -> 9"]);
    for play in PLAYS.iter() {
        assert_eq!(play.seen("first use")[0].initialised, ["shop.Shop$Rates"]);
        assert_eq!(play.seen("broken")[0].initialised, ["shop.Shop$Broken"]);
        assert_eq!(
            play.seen("restored")[0].changes[0].after,
            play.seen("first use")[0].changes[0].before.clone().unwrap()
        );
    }
}

#[test]
fn reading_state_is_no_change() {
    for scene in ["only read", "lazy defaults", "broken", "same web"] {
        assert_changes(scene, &[]);
    }
}

#[test]
fn initialises_no_class() {
    assert_changes("only linked", &[]);
    assert!(PLAYS.iter().all(|play| play.seen("only linked")[0].initialised.is_empty()));
}

#[test]
fn a_singleton_or_enum_constant_changes_only_its_own_field() {
    assert_changes(
        "singleton",
        &[r#"Static shop.Shop$Registry.INSTANCE: Shop$Registry{entries={}} -> Shop$Registry{entries={"a"=1}}"#],
    );
    assert_changes("enum", &["Static shop.Shop$Mode.FAST: Shop$Mode{uses=0} -> Shop$Mode{uses=1}"]);
}

#[test]
fn compares_containers_by_content() {
    assert_changes("churn", &[]);
    for play in PLAYS.iter() {
        assert!(play.seen("replace").iter().all(|seen| seen.changes.len() == 1), "{:#?}", play.changes("replace"));
        assert_eq!(play.changes("replace")[..18], ["Static shop.Shop$Holder.value: [1] -> [2]"; 18]);
    }
}

#[test]
fn names_each_setting_of_the_jvm() {
    assert_changes("thread-local", &[r#"ThreadLocal shop.Shop$Rates.USER: unset -> "ann""#]);
    assert_changes("property", &[r#"Property property:shop.mode: unset -> "fast""#]);
    assert_changes("locale", &["Locale default:locale: en_US -> fr_CA"]);
    assert_changes("stream", &["Stream stream:err: the original -> another PrintStream"]);
    assert_changes("interrupt", &["Thread thread:interrupted: false -> true"]);
    for play in PLAYS.iter() {
        assert!(
            matches!(&play.changes("zone")[..], [zone] if zone.starts_with("TimeZone default:timezone: ") && zone.ends_with("-> Pacific/Apia"))
        );
        assert!(play.changes("thread").contains(&"Thread thread:worker-N: none -> 1 running".to_owned()));
    }
}

#[test]
fn follows_files() {
    assert_changes("io", &["File file:io.txt: absent -> 0 bytes"]);
    assert_changes("nio", &["File file:io.txt: 0 bytes -> 3 bytes"]);
    assert_changes("move", &["File file:io.txt: 3 bytes -> absent", "File file:moved.txt: absent -> 3 bytes"]);
    assert_changes("tree", &["File file:a: absent -> a folder"]);
    assert_changes("delete", &["File file:moved.txt: 3 bytes -> absent"]);
    assert_changes("temporary", &["File file:${java.io.tmpdir}/t: absent -> 0 bytes"]);
    assert_changes("scratch", &[]);
    assert_changes("log", &[]);
}

#[test]
fn journals_what_it_does_to_files() {
    for play in PLAYS.iter() {
        // The length after each change, or `None` once it is gone.
        let left = |name| {
            let marks = play.journal.iter().filter_map(|entry| match entry {
                Entry::Left(path, mark) if *path == play.home.join(name) => Some(mark),
                _ => None,
            });
            marks.map(|mark| mark.state.file().map(|facts| facts.bytes)).collect::<Vec<_>>()
        };
        let first = play.journal.iter().find(|entry| !matches!(entry, Entry::Read(_)));
        assert_eq!(first, Some(&Entry::Found(play.home.join("io.txt"), Original::ABSENT)));
        assert_eq!(left("io.txt"), [Some(0), Some(3), None], "{:?}", play.java);
        assert_eq!(left("moved.txt"), [Some(3), None]);
        assert_eq!([left("a/b/c"), left("app.log")], [[Some(0)]; 2]);
        assert_eq!(left("temporary/t"), []);
    }
}

#[test]
fn takes_no_lock_for_a_port_that_the_system_gave_it() {
    for play in PLAYS.iter() {
        let used: Vec<_> = play.journal.iter().filter(|entry| matches!(entry, Entry::Used(_))).collect();
        assert_eq!(used, [&Entry::Used(Endpoint::Program("java".into()))], "{:?}", play.java);
    }
}

#[test]
fn marks_what_is_named_like_a_secret() {
    let marked = format!("{}hunter2{}", flaky_probe::SECRET_START, flaky_probe::SECRET_END);
    for play in PLAYS.iter() {
        let afters: Vec<_> = play.seen("secret").iter().map(|seen| seen.changes[0].after.text.as_str()).collect();
        assert_eq!(afters, [&marked, &marked, &format!(r#"{{"password"={marked}}}"#)]);
    }
}

#[test]
fn fingerprints_are_equal_in_another_jvm_and_every_jni_call_is_sound() {
    let other =
        Stage::new().play("java".as_ref(), &["-Xcheck:jni", "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3"]);
    for scene in ["first use", "singleton", "web", "replace", "property", "nio"] {
        assert_eq!(other.seen(scene), PLAYS[0].seen(scene), "{scene}");
    }
}

#[test]
fn shifts_no_identity_hash() {
    let stage = Stage::new();
    for java in javas() {
        let hashes = |looks| run(stage.command(&java).0.args(["shop.Hashes", looks]));
        assert_eq!(hashes("true"), hashes("false"), "{}", java.display());
    }
}

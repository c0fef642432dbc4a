//! Generates a Maven suite of a given size, which passes in its own order.

mod builds;
mod plants;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use plants::{PLANTS, Plant};

use crate::answers::{self, Answer};

const TESTS_IN_A_CLASS: usize = 20;
const DEPENDENT_TESTS: usize = 3;
/// The build runs classes by name, so the number of a package is a place in its order.
const PACKAGES: usize = 10;

struct Class {
    package: usize,
    name: String,
    bodies: Vec<String>,
}

pub fn generate(dir: &Path, tests: usize, plants: &[Plant], builds: usize) -> Result<()> {
    let planted = plants.len() * (TESTS_IN_A_CLASS + DEPENDENT_TESTS);
    ensure!(tests >= planted, "The planted causes take {planted} tests. Ask for at least that many.");
    let is_empty = fs::read_dir(dir).map_or(true, |mut entries| entries.next().is_none());
    ensure!(is_empty, "{} is not empty. Give a new folder.", dir.display());

    let write = |path: &str, text: &str| {
        let file = dir.join(path);
        let written = fs::create_dir_all(file.parent().unwrap_or(dir)).and_then(|()| fs::write(&file, text));
        written.with_context(|| format!("Cannot write {}", file.display()))
    };
    write("pom.xml", include_str!("../../suite/pom.xml"))?;
    write("src/main/java/bench/Shop.java", include_str!("../../suite/Shop.java"))?;
    write("src/main/java/bench/Primes.java", include_str!("../../suite/Primes.java"))?;

    let mut classes = sound_classes(tests - planted);
    let mut answers = Vec::new();
    for (place, plant) in plants.iter().enumerate() {
        let (pair, answer) = planted_classes(place, plant);
        classes.extend(pair);
        answers.push(answer);
    }
    for (place, class) in classes.iter().enumerate() {
        for (path, text) in (0..builds).map(|build| builds::report(build, place, class)) {
            write(&path, &text)?;
        }
        write(&format!("src/test/java/bench/p{}/{}.java", class.package, class.name), &class.source())?;
    }
    write(answers::FILE, &serde_json::to_string_pretty(&answers)?)
}

/// These share a counter and a cache that do no harm, as real suites do.
fn sound_classes(tests: usize) -> Vec<Class> {
    let body = |test: usize| {
        let limit = 100 + test % 900;
        let primes = (2..limit).filter(|n| (2..=n.isqrt()).all(|divisor| n % divisor != 0)).count();
        format!("assertEquals({primes}, Primes.below({limit}));")
    };
    let bodies: Vec<_> = (0..tests).map(body).collect();
    let class = |(number, bodies): (usize, &[String])| Class {
        package: number % PACKAGES,
        name: format!("Primes{number}Test"),
        bodies: bodies.to_vec(),
    };
    bodies.chunks(TESTS_IN_A_CLASS).enumerate().map(class).collect()
}

/// Victims run half a suite before their culprit, and brittle tests as long after their state-setter.
fn planted_classes(place: usize, plant: &Plant) -> ([Class; 2], Answer) {
    let (early, late) = (place, place + PACKAGES / 2);
    let (writes_in, reads_in) = if plant.verdict == "brittle" { (early, late) } else { (late, early) };
    let culprit = TESTS_IN_A_CLASS / 2;
    let bodies = (0..TESTS_IN_A_CLASS).map(|test| if test == culprit { plant.leak } else { plant.sibling }.into());
    let writer = Class { package: writes_in, name: format!("{}SettingTest", plant.topic), bodies: bodies.collect() };
    let bodies = vec![plant.check.into(); DEPENDENT_TESTS];
    let reader = Class { package: reads_in, name: format!("{}UseTest", plant.topic), bodies };
    let answer = Answer {
        state: plant.state.into(),
        culprit: writer.id(culprit),
        verdict: plant.verdict.into(),
        tests: (0..DEPENDENT_TESTS).map(|test| reader.id(test)).collect(),
    };
    ([writer, reader], answer)
}

impl Class {
    fn id(&self, test: usize) -> String {
        format!("{}#case{test}", self.qualified_name())
    }

    fn qualified_name(&self) -> String {
        format!("bench.p{}.{}", self.package, self.name)
    }

    fn source(&self) -> String {
        let method = |(test, body): (usize, &String)| {
            format!("\n  @Test\n  void case{test}() {{\n    {}\n  }}\n", body.replace("; ", ";\n    "))
        };
        format!(
            "package bench.p{};\n\n\
             import static org.junit.jupiter.api.Assertions.assertEquals;\n\n\
             import bench.*;\n\
             import org.junit.jupiter.api.Test;\n\n\
             class {} {{{}}}\n",
            self.package,
            self.name,
            self.bodies.iter().enumerate().map(method).collect::<String>()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many tests were written, and the answers.
    fn generated(tests: usize, plants: &[Plant]) -> (usize, String) {
        let dir = tempfile::tempdir().unwrap();
        generate(dir.path(), tests, plants, 0).unwrap();
        let files =
            walkdir::WalkDir::new(&dir).into_iter().filter_map(|file| fs::read_to_string(file.unwrap().path()).ok());
        (
            files.map(|text| text.matches("@Test").count()).sum(),
            fs::read_to_string(dir.path().join(answers::FILE)).unwrap(),
        )
    }

    #[test]
    fn a_suite_has_the_size_asked_for_and_the_same_causes_at_any_size() {
        let (small, large) = (generated(115, &PLANTS), generated(1003, &PLANTS));
        assert_eq!((small.0, large.0), (115, 1003));
        assert_eq!(small.1, large.1);
        assert_eq!(small.1.matches("culprit").count(), 5);
        assert_eq!(generated(7, &[]), (7, "[]".into()));
    }

    #[test]
    fn each_build_has_a_report_of_its_own_for_each_class() {
        let dir = tempfile::tempdir().unwrap();
        generate(dir.path(), 40, &[], 2).unwrap();
        let read = |build| fs::read_to_string(dir.path().join(format!("builds/{build}/TEST-bench.p0.Primes0Test.xml")));
        let [first, second] = ["build-0", "build-1"].map(|build| read(build).unwrap());
        assert_eq!([&first, &second].map(|text| text.matches("<failure").count()), [1, 0]);
        assert_eq!(second.matches("<testcase").count(), 20);
    }

    #[test]
    fn a_folder_that_holds_files_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("pom.xml"), "mine").unwrap();
        assert!(generate(dir.path(), 200, &PLANTS, 0).unwrap_err().to_string().contains("is not empty"));
        assert_eq!(fs::read_to_string(dir.path().join("pom.xml")).unwrap(), "mine");
    }
}

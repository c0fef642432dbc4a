//! Whatever `mvn test` runs, we run: the same tests, with the same settings.

use std::sync::LazyLock;

use flaky_it::{Output, Project, tool};

const CULPRIT: &str = "till.ClosingTest#locks";
const VICTIM: &str = "till.SaleTest#opens";

/// Its tests fail unless their settings are honoured, and so do those that the build excludes.
static SETTINGS: LazyLock<(Project, Output)> = LazyLock::new(|| {
    let project = Project::copy("surefire-settings").with_usual_java();
    let output = project.flaky("detect", &["-Pcoverage", "-Dflaky.failsafe"]).succeeded();
    (project, output)
});

#[test]
fn surefires_executions_and_failsafes_each_run_with_their_own_settings() {
    let report = SETTINGS.0.report();
    assert_eq!((report.test_count(), report.verdicts()), (5, vec![]), "{}", SETTINGS.1);
}

#[test]
fn our_runs_add_nothing_to_the_coverage_data() {
    let (project, output) = &*SETTINGS;
    output.says("jacoco.exec").says("jacoco-it.exec");
    assert!(!project.path("target/jacoco.exec").exists() && !project.path("target/jacoco-it.exec").exists());
}

#[test]
fn a_setting_that_is_not_honoured_is_named_and_no_other() {
    let warnings = SETTINGS.1.lines_with("flaky does not honour");
    assert!(matches!(warnings[..], [only] if only.contains("useSystemClassLoader=false")), "{warnings:?}");
}

#[test]
fn dash_d_test_narrows_the_suite_and_arg_line_needs_no_jacoco() {
    let project = Project::copy("surefire-settings");
    // Like Surefire, we give -Dtest to every execution, so the second one is taken out.
    project.edit("pom.xml", "<id>dollars</id>", "<id>dollars</id><phase>none</phase>");
    project.flaky("detect", &["-Dtest=SettingsTest#hasIts*,!#hasItsP*"]).succeeded();
    let report = project.report();
    assert_eq!((report.test_count(), report.verdicts()), (2, vec![]));
}

#[test]
fn a_cause_across_jupiter_and_junit_4_is_found_and_a_tagged_test_is_not_run() {
    let project = Project::copy("two-junits");
    project.flaky("detect", &[]).succeeded();
    let report = project.report();
    assert_eq!((report.test_count(), report.verdicts()), (2, vec![(VICTIM, "victim")]));
    assert_eq!(report.cause_of(VICTIM).culprits(), [CULPRIT]);
}

#[test]
#[ignore = "no class-data archive serves the module path"]
fn tests_and_their_patches_run_on_the_module_path() {
    let project = Project::copy("modular");
    project.flaky("repair", &[]).succeeded();
    let report = project.report();
    assert_eq!((report.test_count(), report.verdicts()), (3, vec![(VICTIM, "victim")]));
    assert_eq!(report.cause_of(VICTIM).repair_status(), Some("verified"));
}

/// Built by Maven first, and given thousands of class files that match no pattern and would not load.
static PLAIN: LazyLock<(Project, Output, Output)> = LazyLock::new(|| {
    let project = Project::copy("plain").in_git();
    let build = project.maven(&["test", "-Dmaven.test.failure.ignore"]).succeeded();
    (0..3000).for_each(|n| project.write(format!("target/test-classes/generated/Model{n}.class"), "not a class"));
    let ours = project.flaky("detect repair", &["-Dflaky.seed=7"]).succeeded();
    (project, build, ours)
});

#[test]
fn without_a_surefire_entry_the_defaults_are_those_of_this_maven() {
    let (project, build, _) = &*PLAIN;
    let report = project.report();
    assert_eq!(report.test_count(), build.lines_with("Running till.").len() as u64);
    assert_eq!(report.verdicts(), [(VICTIM, "victim")]);
}

#[test]
fn classes_that_are_not_selected_are_not_loaded() {
    let (project, _, ours) = &*PLAIN;
    assert!(project.path("target/test-classes/generated/Model2999.class").exists());
    ours.never_says("generated.Model");
    assert_eq!(project.report().warnings(), [""; 0]);
}

#[test]
fn nothing_that_we_write_trips_a_licence_check() {
    let project = &PLAIN.0;
    assert_eq!(project.git(&["status", "--porcelain"]).text, "");
    // The sample's own five files have no header, and they alone may be counted.
    let rat = |allowed| project.maven(&["org.apache.rat:apache-rat-plugin:0.16.1:check", allowed]);
    rat("-Drat.numUnapprovedLicenses=5").succeeded().says("Unapproved: 5,");
}

#[test]
fn one_seed_gives_the_same_orders_however_the_classes_are_listed() {
    let project = Project::copy("reactor");
    let sweep = |listing: &str| {
        project.write("pom.xml", project.read("pom.xml").replace(">alphabetical<", &format!(">{listing}<")));
        project.flaky("detect", &["-pl", "base", "-Dflaky.seed=7"]).succeeded();
        project.report_in("base/target").json["coverage"]["sweep"].clone()
    };
    let test = project.read("base/src/test/java/till/TillTest.java");
    for name in ["ATest", "BTest"] {
        project.write(format!("base/src/test/java/till/{name}.java"), test.replace("TillTest", name));
    }
    let forwards = sweep("alphabetical");
    assert_ne!(forwards.as_array().unwrap().len(), 0);
    assert_eq!(forwards, sweep("reversealphabetical"));
}

#[test]
#[ignore = "fetches a JDK"]
fn a_toolchain_compiles_and_runs_the_tests_even_with_a_classpath_too_long_for_a_command() {
    let project = Project::copy("plain").with_usual_java();
    let jdk = tool(&["jdk", "8"]);
    let toolchains = format!(
        "<toolchains><toolchain><type>jdk</type><provides><version>8</version></provides>
           <configuration><jdkHome>{}</jdkHome></configuration></toolchain></toolchains>",
        jdk.display()
    );
    project.write("jdks.xml", toolchains);
    let elements: String = (0..2000).map(|n| format!("<e>a library with a long, long name/é{n}</e>")).collect();
    let build = format!(
        "<build><plugins>
           <plugin><artifactId>maven-toolchains-plugin</artifactId><version>3.2.0</version>
             <configuration><toolchains><jdk><version>8</version></jdk></toolchains></configuration>
             <executions><execution><goals><goal>toolchain</goal></goals></execution></executions></plugin>
           <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.4</version>
             <configuration><additionalClasspathElements>{elements}</additionalClasspathElements></configuration></plugin>
         </plugins></build></project>"
    );
    project.edit("pom.xml", "</project>", &build);
    project.edit(
        "src/test/java/till/ReceiptTests.java",
        "5, 2 + 3",
        r#""1.8", System.getProperty("java.specification.version")"#,
    );
    project.flaky("repair", &["-t", "jdks.xml"]).succeeded().says("-t jdks.xml");
    let report = project.report();
    assert_eq!((report.test_count(), report.verdicts()), (3, vec![(VICTIM, "victim")]));
    assert_eq!(report.cause_of(VICTIM).repair_status(), Some("verified"));
}

/// Two classes whose nested classes have one display name. In the first, `b` fails only after `a`.
fn with_namesakes(surefire: &str) -> Project {
    let project = Project::copy("two-junits").with_property("surefire.version", surefire);
    for (class, check) in [("Cart", "Assertions.assertFalse(used);"), ("Till", "")] {
        let methods = format!("@Test void a() {{ used = true; }} @Test void b() {{ {check} }}");
        let nested = format!("static boolean used; @Nested @DisplayName(\"when empty\") class Empty {{ {methods} }}");
        let source = format!("package names; import org.junit.jupiter.api.*; class {class}Test {{ {nested} }}");
        project.write(format!("src/test/java/names/{class}Test.java"), source);
    }
    project.with_property("test", "CartTest*,TillTest*")
}

#[test]
fn reports_with_a_suffix_and_with_display_names_are_read() {
    let project = with_namesakes("3.5.4");
    project.maven(&["test", "-Dsurefire.reportNameSuffix=on CI"]).failed();
    project.flaky("explain history", &[]).succeeded().says("CartTest$Empty#a leaves CartTest.used changed");
    assert_eq!(project.report().verdicts(), [("names.CartTest$Empty#b", "victim")]);
    assert!(project.read("target/flaky/history.json").contains("\"tests_seen\": 4"));
}

#[test]
#[ignore = "fetches another Surefire"]
fn surefire_3_6_sorts_methods_too_and_takes_no_suite_file() {
    let project = with_namesakes("3.6.1").with_property("surefire.runOrder", "reversealphabetical");
    project.maven(&["test"]).succeeded();
    project.flaky("detect", &[]).succeeded().says("The same outcomes as in the build's reports, for 4 tests");
    assert_eq!(project.report().verdicts(), [("names.CartTest$Empty#b", "victim")]);
    project
        .flaky("detect", &["-Dsurefire.suiteXmlFiles=suite.xml"])
        .failed()
        .says("fails a build that sets suiteXmlFiles");
}

//! The Maven plugin's options, and its errors.

use std::sync::LazyLock;

use flaky_it::{Output, PLUGIN, Project};

const VICTIM: &str = "till.SaleTest#opens";

/// The one line in which Maven gives the reason for a failed goal.
fn error_of(output: &Output) -> &str {
    let errors = output.lines_with("Failed to execute goal dev.flaky");
    assert_eq!(errors.len(), 1, "{output}");
    errors[0].split_once(" on project ").unwrap().1
}

#[test]
fn help_describes_the_goals_and_options() {
    let output = Project::copy("plain").flaky("help", &["-Ddetail"]).succeeded();
    output.says("flaky:detect").says("flaky:merge");
    for name in flaky_it::option_names().iter().filter(|name| *name != "testTask") {
        output.says(&format!("User property: flaky.{name}"));
    }
}

#[test]
fn skip_does_nothing_at_all() {
    let project = Project::copy("plain");
    project.flaky("detect", &["-Dflaky.skip"]).succeeded().says("Skipped, as flaky.skip is set.");
    assert!(!project.path("target").exists());
}

#[test]
fn a_build_that_skips_its_tests_is_told_so() {
    let project = Project::copy("plain");
    project.flaky("detect", &["-DskipTests"]).succeeded().says("the build skips them (skipTests)");
    assert!(!project.path("target/flaky").exists());
}

#[test]
fn a_wrong_option_is_named() {
    let project = Project::copy("plain");
    let value = project.flaky("detect", &["-Dflaky.forks=many"]).failed();
    assert!(error_of(&value).starts_with("plain: flaky.forks cannot be 'many'. Use a number"), "{value}");
    let name = project.flaky("detect", &["-Dflaky.sead=7"]).failed();
    assert!(error_of(&name).starts_with("plain: There is no option flaky.sead. Did you mean flaky.seed?"), "{name}");
}

#[test]
fn a_project_that_does_not_compile_gets_one_error_and_the_next_step() {
    let project = Project::copy("plain");
    project.edit("src/test/java/till/SaleTest.java", "isLocked", "isJammed");
    let output = project.flaky("detect", &[]).failed();
    assert!(
        error_of(&output).starts_with("plain: The module does not compile. Make `mvn test-compile` pass"),
        "{output}"
    );
    output.says("isJammed");
}

#[test]
fn a_library_that_will_not_load_is_named() {
    let project = Project::copy("plain").with_property("flaky.library", "pom.xml");
    let output = project.flaky("history", &[]).failed();
    assert!(error_of(&output).starts_with("plain: Could not load flaky's engine"), "{output}");
    output.never_says("\tat ");
}

#[test]
fn a_spent_budget_gives_an_incomplete_report() {
    let project = Project::copy("plain");
    project.engine("detect", &["-Dflaky.budget=1ms"]).succeeded();
    assert_eq!(project.report().json["complete"], false);
}

#[test]
fn an_excluded_test_is_never_run_nor_is_it_by_the_printed_commands() {
    let project = Project::copy("plain");
    let leaves_a_mark = r#"package till;
        public class SharedServerTest {
          @org.junit.Test public void connects() throws Exception { new java.io.File("../mark").createNewFile(); }
        }"#;
    project.write("src/test/java/till/SharedServerTest.java", leaves_a_mark);
    let output = project.flaky("detect", &["-Dflaky.exclude=Shared*", "-Dflaky.forks=1"]).succeeded();
    assert_eq!(project.report().verdicts(), [(VICTIM, "victim")]);
    assert!(!project.path("../mark").exists());
    assert!(output.command(":repair").contains("flaky.exclude=Shared*"), "{output}");
}

#[test]
fn findings_that_do_not_involve_the_named_tests_are_left_out() {
    let project = Project::copy("plain");
    project.write(
        "src/test/java/till/RefundTest.java",
        project.read("src/test/java/till/SaleTest.java").replace("Sale", "Refund"),
    );
    project.engine("detect", &["-Dflaky.tests=SaleTest#op*"]).succeeded();
    assert_eq!(project.report().verdicts(), [(VICTIM, "victim")]);
}

/// The plugin is declared and configured in the pom, and the build runs from outside the project's folder.
static DECLARED: LazyLock<(Project, Output)> = LazyLock::new(|| {
    let project = Project::copy("plain");
    let version = PLUGIN.rsplit(':').next().unwrap();
    let build = format!(
        "<build><plugins><plugin>
           <groupId>dev.flaky</groupId><artifactId>flaky-maven-plugin</artifactId><version>{version}</version>
           <configuration><seed>7</seed><budget>1ms</budget></configuration>
         </plugin></plugins></build></project>"
    );
    project.edit("pom.xml", "</project>", &build);
    project.write("elsewhere/empty", "");
    let mut maven = project.maven_command(&["-f", "../pom.xml", "flaky:detect", "flaky:repair", "-Dflaky.budget=10m"]);
    let output = project.run(maven.current_dir(project.path("elsewhere"))).succeeded();
    (project, output)
});

#[test]
fn options_come_from_the_pom_unless_the_command_line_gives_them() {
    let report = DECLARED.0.report();
    assert_eq!((&report.json["seed"], &report.json["complete"]), (&7.into(), &true.into()));
}

#[test]
fn two_goals_compile_once() {
    assert_eq!(DECLARED.1.lines_with("(default-testCompile)").len(), 1, "{}", DECLARED.1);
}

#[test]
fn printed_commands_keep_the_prefix_and_the_path_to_the_pom() {
    let (project, output) = &*DECLARED;
    let replay = output.command("mvn flaky:replay");
    project.paste(&format!("cd elsewhere && {replay}")).failed().says("AssertionError");
}

#[test]
fn a_plugin_group_resolves_the_short_form_with_no_entry_in_the_pom() {
    let project = Project::copy("plain");
    let settings = "<settings><pluginGroups><pluginGroup>dev.flaky</pluginGroup></pluginGroups></settings>";
    project.write("settings.xml", settings);
    project.maven(&["--global-settings", "settings.xml", "flaky:help"]).succeeded().says("flaky:detect");
}

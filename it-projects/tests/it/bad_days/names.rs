//! Accents and spaces in paths, symbolic links, a very long classpath, and a test whose name needs quoting.

use std::fs;
use std::os::unix::fs::symlink;

use flaky_it::Project;

#[test]
#[ignore = "no class-data archive serves so long a classpath"]
fn the_printed_commands_work_when_pasted() {
    let project = Project::copy("odd-names").renamed("dépôt d'été").with_env("LC_ALL", "C.UTF-8");
    for (link, real) in [("src/test/java/days", "vraies sources"), ("target", "../sortie à part")] {
        fs::create_dir_all(project.path(link)).unwrap();
        fs::rename(project.path(link), project.path(real)).unwrap();
        symlink(project.path(real), project.path(link)).unwrap();
    }
    // Linux allows one argument 128 KiB.
    let elements: String = (0..1000).map(|number| format!("<e>lib/{number:0200}</e>")).collect();
    let surefire = format!(
        "<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>\
         <additionalClasspathElements>{elements}</additionalClasspathElements>\
         </configuration></plugin></plugins></build></project>"
    );
    project.edit("pom.xml", "</project>", &surefire);

    let detected = project.flaky("detect", &[]).succeeded();
    let report = project.report();
    let victim = r#"days.NamesTest#reads[it's "a/b\c", $NAME `é` *\r\nand a second line]"#;
    assert_eq!(report.verdicts(), [(victim, "victim")]);
    assert_eq!(report.cause_of(victim).culprits(), ["days.SpoilerTest#spoilsThéName"]);

    project.paste(detected.command(":replay")).failed().says("AssertionError: it was spoilt");
    let repaired = project.paste(detected.command(":repair")).succeeded();
    project.paste(repaired.command("flaky.apply")).succeeded();
    assert!(project.path("src/test/java/days").is_symlink());
    assert!(project.read("vraies sources/SpoilerTest.java").contains("@After"));
}

//! The jars of a sample. Maven resolves each distinct list of dependencies once.

use std::path::PathBuf;
use std::sync::Mutex;
use std::{env, fs};

use super::pom::Pom;
use crate::{Project, kept, tools};

const RESOLVE: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
/// Surefire would add it.
const LAUNCHER: &str =
    "<dependency><groupId>org.junit.platform</groupId><artifactId>junit-platform-launcher</artifactId></dependency>";

/// Maven before 3.9 does not lock its local repository.
static DOWNLOADING: Mutex<()> = Mutex::new(());

pub fn of(pom: &Pom) -> Vec<PathBuf> {
    let versions = pom.properties.iter().filter(|(name, _)| name.ends_with(".version"));
    let versions: String = versions.map(|(name, value)| format!("<{name}>{value}</{name}>")).collect();
    let launcher = if pom.dependencies.contains("org.junit.jupiter") { LAUNCHER } else { "" };
    let jupiter = pom.get("jupiter.version").unwrap_or("${jupiter.version}");
    let text = format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>jars</artifactId>
           <parent><groupId>samples</groupId><artifactId>parent</artifactId><version>1</version></parent>
           <properties>{versions}</properties>
           <dependencyManagement><dependencies><dependency>
             <groupId>org.junit</groupId><artifactId>junit-bom</artifactId><version>{jupiter}</version>
             <type>pom</type><scope>import</scope>
           </dependency></dependencies></dependencyManagement>
           <dependencies>{}{launcher}</dependencies>
         </project>",
        pom.dependencies
    );
    let parent = fs::read(tools::repository().join("it-projects/samples/pom.xml")).unwrap();
    let folder = kept::folder(&format!("jars-{}", kept::key(&text)), parent, |folder| {
        let project = Project::empty("jars").with_usual_java();
        project.write("pom.xml", &text);
        let _turn = DOWNLOADING.lock();
        project.maven(&[RESOLVE, &format!("-Dmdep.outputFile={}", folder.join("classpath").display())]).succeeded();
    });
    env::split_paths(&fs::read_to_string(folder.join("classpath")).unwrap()).collect()
}

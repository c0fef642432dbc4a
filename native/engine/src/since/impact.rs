//! Follows each changed file through the bytecode to the tests that can run or read it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use flaky_core::suite::{Suite, UnitId};
use flaky_java::bytecode::{Action, CallGraph, Class, Index, MethodId};
use itertools::Itertools;

use super::changes::{Changes, Hunk};
use super::lines::ChangedSource;
use crate::options::Options;
use crate::request::{Execution, Module, Request};

const SOURCE_TYPES: [&str; 4] = ["java", "kt", "groovy", "scala"];
const MODULE_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];
/// At the top of the build, these shape every module.
const BUILD_SETTINGS: [&str; 8] = [
    ".mvn",
    "gradle",
    "buildSrc",
    "build-logic",
    "gradle.properties",
    "settings.gradle",
    "settings.gradle.kts",
    "lombok.config",
];

#[derive(Debug, Default)]
pub struct Impact {
    /// Why any test may be affected, such as `the build file pom.xml changed`.
    pub widened: Option<String>,
    /// Each changed file that some unit can run or read, from the top of the repository.
    pub files: Vec<(String, BTreeSet<UnitId>)>,
    pub sources: Vec<ChangedSource>,
}

impl Impact {
    pub fn since(
        request: &Request,
        options: &Options,
        execution: &Execution,
        suite: &Suite,
        revision: &str,
    ) -> Result<Self> {
        let changes = Changes::since(request, revision)?;
        let layout = Layout::of(&request.module, options, execution);
        let code = crate::state::code(execution)?;
        let with_siblings = layout.load_with_siblings(execution)?;
        let (index, graph) = with_siblings.as_ref().map_or((&code.index, &code.graph), |(index, graph)| (index, graph));
        let tracer = Tracer { index, graph, suite };

        let mut impact = Self::default();
        for file in changes.files.iter().filter(|file| !layout.is_output(file)) {
            let name = changes.git.relative(file);
            let classes = tracer.compiled_from(file);
            let units = if !classes.is_empty() {
                let hunks = changes.hunks(file)?;
                let units = tracer.running(&classes, hunks.as_deref());
                let (name, classes) = (file_name(&name).into(), classes.iter().map(|it| it.name.clone()).collect());
                impact.sources.push(ChangedSource { name, classes, hunks });
                units
            } else if let Some(what) = layout.shapes_every_test(file) {
                impact.widened.get_or_insert(format!("the {what} {name} changed"));
                continue;
            } else if layout.is_deleted_source(file) {
                // No bytecode is left to tell what it set up for others, or what loaded it.
                impact.widened.get_or_insert(format!("the source {name} is gone"));
                continue;
            } else {
                tracer.naming(file)
            };
            let Some(units) = units else {
                impact.widened.get_or_insert(format!("{name} changed, and a framework may load it by its annotations"));
                continue;
            };
            impact.files.extend((!units.is_empty()).then_some((name, units)));
        }
        Ok(impact)
    }

    /// How the changes bear on one unit. `ran` has the changed lines that it ran, where that was measured.
    pub fn in_words(&self, unit: UnitId, revision: &str, ran: Option<&[String]>) -> String {
        let files = self.files.iter().filter(|(_, units)| units.contains(&unit));
        let names = files.map(|(path, _)| file_name(path)).take(3).join(", ");
        let none = match ran {
            Some(places @ [_, ..]) => {
                return format!("It ran lines that changed since {revision}, at {}", places.iter().take(3).join(", "));
            }
            Some([]) => format!("It ran no line that changed since {revision}"),
            None if names.is_empty() => format!("It can reach no code that changed since {revision}"),
            None => return format!("It can reach code that changed since {revision}, in {names}"),
        };
        match &self.widened {
            _ if !names.is_empty() => format!("{none}, though it depends on {names}"),
            Some(reason) => format!("{none}, but {reason}"),
            None => none,
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Where things are in this build.
struct Layout {
    /// The folders of this module and of those that it depends on.
    modules: Vec<PathBuf>,
    sibling_jars: Vec<PathBuf>,
    class_folders: Vec<PathBuf>,
    build_files: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl Layout {
    fn of(module: &Module, options: &Options, execution: &Execution) -> Self {
        let is_module = |folder: &&Path| MODULE_FILES.iter().any(|name| folder.join(name).is_file());
        let is_built = |entry: &&PathBuf| {
            entry.is_dir() || ["target", "build/libs"].iter().any(|end| entry.with_file_name("").ends_with(end))
        };
        let built = execution.classpath.iter().filter(|entry| entry.starts_with(&module.root_dir)).filter(is_built);
        let (class_folders, sibling_jars): (Vec<_>, Vec<_>) = built.clone().cloned().partition(|entry| entry.is_dir());
        let homes = built.filter_map(|entry| entry.ancestors().skip(1).find(is_module));
        let modules = homes.map(Path::to_owned).chain([module.base_dir.clone()]).unique().collect_vec();
        let own_files = modules.iter().cartesian_product(MODULE_FILES).map(|(folder, name)| folder.join(name));
        let settings = BUILD_SETTINGS.iter().chain(&MODULE_FILES).map(|name| module.root_dir.join(name));
        let build_files = module.build_files.iter().cloned().chain(own_files).chain(settings).collect();
        let outputs = modules.iter().cartesian_product(["target", "build"]).map(|(folder, name)| folder.join(name));
        let outputs = outputs.chain([module.build_dir.clone(), options.known_list(module)]).collect();
        Self { modules, sibling_jars, class_folders, build_files, outputs }
    }

    /// A module that reaches the classpath as a jar is the project's code all the same.
    fn load_with_siblings(&self, execution: &Execution) -> Result<Option<(Index, CallGraph)>> {
        if self.sibling_jars.is_empty() {
            return Ok(None);
        }
        let index = Index::load(&execution.classpath, &[&execution.test_classes[..], &self.sibling_jars].concat())?;
        let graph = CallGraph::new(&index);
        Ok(Some((index, graph)))
    }

    /// Git lists these where the project does not ignore them.
    fn is_output(&self, file: &Path) -> bool {
        self.outputs.iter().any(|output| file.starts_with(output))
    }

    fn shapes_every_test(&self, file: &Path) -> Option<&'static str> {
        if self.build_files.iter().any(|build_file| file.starts_with(build_file)) {
            return Some("build file");
        }
        let home = self
            .modules
            .iter()
            .filter_map(|module| file.strip_prefix(module).ok())
            .min_by_key(|path| path.iter().count())?;
        let mut tails = (1..home.iter().count()).map(|skipped| home.iter().skip(skipped).collect::<PathBuf>());
        let copied = tails.any(|tail| self.class_folders.iter().any(|folder| folder.join(&tail).is_file()));
        let descriptor = file.ends_with("module-info.java");
        (descriptor || copied || home.starts_with("src") && !home.starts_with("src/site") && !is_source(file))
            .then_some("resource")
    }

    fn is_deleted_source(&self, file: &Path) -> bool {
        is_source(file) && !file.exists() && self.modules.iter().any(|module| file.starts_with(module.join("src")))
    }
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|extension| SOURCE_TYPES.iter().any(|known| extension == *known))
}

pub(super) struct Tracer<'a> {
    pub index: &'a Index,
    pub graph: &'a CallGraph,
    pub suite: &'a Suite,
}

impl<'a> Tracer<'a> {
    /// Only Java keeps a source in its package's folder.
    fn compiled_from(&self, file: &Path) -> Vec<&'a Class> {
        let name = file.file_name().and_then(|name| name.to_str());
        let is_java = file.extension().is_some_and(|extension| extension == "java");
        let is_from = |class: &&Class| match is_java {
            true => file.ends_with(class.source_path()),
            false => class.source_file.as_deref() == name,
        };
        self.index.classes().filter(is_from).collect()
    }

    /// An edit inside methods affects those who can call them; any other edit, all who depend on the class.
    /// Nothing means that it cannot be told.
    fn running(&self, classes: &[&'a Class], hunks: Option<&[Hunk]>) -> Option<BTreeSet<UnitId>> {
        let edited = hunks.and_then(|hunks| self.methods_around(classes, hunks));
        if let Some(methods) = edited {
            let callers = self.reaching(methods.iter().copied());
            if methods.is_empty() || !callers.is_empty() {
                return Some(callers);
            }
        }
        let users = self.index.dependents(classes.iter().map(|class| class.name.as_str()));
        let mut units =
            self.reaching(classes.iter().flat_map(|class| self.index.methods_of(&class.name)).map(|(id, _)| id));
        units.extend(
            self.suite.build_order().into_iter().filter(|unit| users.contains(self.suite.unit(*unit).class.as_str())),
        );
        let is_test = |class: &&Class| {
            class.methods.iter().flat_map(|method| &method.annotations).any(|it| it.name.ends_with("Test"))
        };
        let scanned = classes.iter().any(|class| !class.annotations.is_empty()) && !classes.iter().any(is_test);
        (!units.is_empty() || !scanned).then_some(units)
    }

    /// Nothing if some hunk lies outside every method. An initialiser's lines are scattered, so it covers none.
    fn methods_around(&self, classes: &[&Class], hunks: &[Hunk]) -> Option<Vec<MethodId>> {
        let methods = classes.iter().flat_map(|class| self.index.methods_of(&class.name));
        let bodies = methods
            .filter(|(_, method)| !method.name.starts_with('<'))
            .filter_map(|(id, method)| Some((id, method.lines?)));
        let bodies = bodies.collect_vec();
        let mut edited = Vec::new();
        for hunk in hunks {
            let (first, last) = hunk.lines;
            if !hunk.cosmetic && !bodies.iter().any(|(_, (start, end))| *start <= first && last <= *end) {
                return None;
            }
            edited.extend(bodies.iter().filter(|(_, (start, end))| *start <= last && first <= *end).map(|(id, _)| *id));
        }
        Some(edited)
    }

    /// The units that can run code with the file's name in a string.
    fn naming(&self, file: &Path) -> Option<BTreeSet<UnitId>> {
        let names_it = |action: &Action| match action {
            Action::Text(text) => {
                text.rsplit(['/', '\\']).next().is_some_and(|name| file.file_name() == Some(name.as_ref()))
            }
            _ => false,
        };
        let methods = self.index.methods().filter(|(_, method)| method.ops.iter().any(|op| names_it(&op.action)));
        Some(self.reaching(methods.map(|(id, _)| id)))
    }

    pub fn reaching(&self, methods: impl IntoIterator<Item = MethodId>) -> BTreeSet<UnitId> {
        let mut methods = methods.into_iter().peekable();
        if methods.peek().is_none() {
            return BTreeSet::new();
        }
        let reach = self.graph.leading_to(methods);
        let leads = |entries: Vec<MethodId>| entries.into_iter().any(|entry| reach.distance(entry).is_some());
        let mut by_fixture: HashMap<&str, bool> = HashMap::new();
        let reaches = |id: &UnitId| {
            let unit = self.suite.unit(*id);
            *by_fixture.entry(&unit.class).or_insert_with(|| leads(self.index.fixtures(&unit.class)))
                || leads(self.index.test_methods(&unit.class, &unit.method))
        };
        self.suite.build_order().into_iter().filter(reaches).collect()
    }
}

//! The project's classes, all read at once, and the libraries' classes, read when asked for.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use itertools::Itertools;

use super::classpath::{Libraries, each_class_file};
use super::parse::Parser;
use super::{Class, Member, Method};

/// A method of the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MethodId {
    class: u32,
    method: u16,
}

pub struct Index {
    classes: Vec<Arc<Class>>,
    positions: HashMap<String, u32>,
    unreadable: Vec<(PathBuf, String)>,
    libraries: Mutex<LibraryCache>,
}

struct LibraryCache {
    jars: Libraries,
    classes: HashMap<String, Option<Arc<Class>>>,
}

impl Index {
    /// The folders of `classpath` hold the project, and so do the folders or jars in `also_project`.
    pub fn load(classpath: &[PathBuf], also_project: &[PathBuf]) -> Result<Self> {
        let entries = classpath.iter().chain(also_project).unique().cloned();
        let (project, jars): (Vec<_>, _) = entries.partition(|path| path.is_dir() || also_project.contains(path));
        let libraries = Mutex::new(LibraryCache { jars: Libraries::new(jars), classes: HashMap::new() });
        let mut index = Self { classes: Vec::new(), positions: HashMap::new(), unreadable: Vec::new(), libraries };
        let mut parser = Parser::default();
        for root in &project {
            each_class_file(root, |path, bytes| match parser.parse(bytes, root) {
                Ok(class) => index.add(class),
                Err(error) => index.unreadable.push((path.to_owned(), error.to_string())),
            })?;
        }
        Ok(index)
    }

    /// The first class of a name hides any later one.
    fn add(&mut self, class: Class) {
        if !self.positions.contains_key(&class.name) {
            self.positions.insert(class.name.clone(), self.classes.len() as u32);
            self.classes.push(Arc::new(class));
        }
    }

    /// The project's classes, in the order of the classpath and then by name.
    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter().map(|class| &**class)
    }

    /// The project's class files that could not be parsed, each with the reason.
    pub fn unreadable(&self) -> &[(PathBuf, String)] {
        &self.unreadable
    }

    pub fn project_class(&self, name: &str) -> Option<&Class> {
        self.positions.get(name).map(|position| &*self.classes[*position as usize])
    }

    /// A class of the project or of a library. The JDK's are not known.
    pub fn class(&self, name: &str) -> Option<Arc<Class>> {
        if let Some(position) = self.positions.get(name) {
            return Some(Arc::clone(&self.classes[*position as usize]));
        }
        if name.starts_with("java.") {
            return None;
        }
        let LibraryCache { jars, classes } = &mut *self.libraries.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || jars.find(name).and_then(|(jar, bytes)| Parser::default().parse(&bytes, &jar).ok()).map(Arc::new);
        classes.entry(name.to_owned()).or_insert_with(read).clone()
    }

    /// The class, its superclasses, then their interfaces, as far as [`Self::class`] knows them.
    pub fn ancestry(&self, name: &str) -> Vec<Arc<Class>> {
        let mut seen = HashSet::new();
        let mut unseen = |name: &str| seen.insert(name.to_owned()).then(|| self.class(name)).flatten();
        let mut line: Vec<_> =
            std::iter::successors(unseen(name), |class| unseen(class.superclass.as_ref()?)).collect();
        let mut next = 0;
        while let Some(class) = line.get(next).cloned() {
            line.extend(class.interfaces.iter().filter_map(|name| unseen(name)));
            next += 1;
        }
        line
    }

    /// The class that declares the field or method that `member` refers to.
    pub fn declaring_class(&self, member: &Member) -> Option<Arc<Class>> {
        let declares = |class: &Arc<Class>| match member.descriptor.starts_with('(') {
            true => class.method(&member.name, &member.descriptor).is_some(),
            false => class.field(&member.name).is_some(),
        };
        self.class(&member.class).filter(declares).or_else(|| self.ancestry(&member.class).into_iter().find(declares))
    }

    /// The given classes, and every class of the project that depends on one of them, however indirectly.
    pub fn dependents<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let uses = self.classes().flat_map(|user| user.dependencies.iter().map(|used| (used.as_str(), &*user.name)));
        let users = uses.into_group_map();
        let mut found = BTreeSet::new();
        let mut pending: Vec<_> = names.into_iter().collect();
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(users.get(name).into_iter().flatten());
            }
        }
        found
    }

    pub fn method(&self, id: MethodId) -> (&Class, &Method) {
        let class = &self.classes[id.class as usize];
        (class, &class.methods[usize::from(id.method)])
    }

    /// Every method of the project.
    pub fn methods(&self) -> impl Iterator<Item = (MethodId, &Method)> {
        (0..self.classes.len() as u32).flat_map(|class| self.methods_at(class))
    }

    /// The methods that a class of the project declares.
    pub fn methods_of(&self, class: &str) -> impl Iterator<Item = (MethodId, &Method)> + use<'_> {
        self.positions.get(class).copied().into_iter().flat_map(|class| self.methods_at(class))
    }

    /// The project's method that `member` refers to, declared or inherited.
    pub fn resolve(&self, member: &Member) -> Option<MethodId> {
        self.project_class(&member.class)?;
        self.method_id(&self.declaring_class(member)?.name, &member.name, &member.descriptor)
    }

    pub fn method_id(&self, class: &str, name: &str, descriptor: &str) -> Option<MethodId> {
        self.methods_of(class)
            .find(|(_, method)| method.name == name && method.descriptor == descriptor)
            .map(|(id, _)| id)
    }

    fn methods_at(&self, class: u32) -> impl Iterator<Item = (MethodId, &Method)> {
        let methods = self.classes[class as usize].methods.iter().enumerate();
        methods.map(move |(position, method)| (MethodId { class, method: position as u16 }, method))
    }
}

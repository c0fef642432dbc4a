//! The agent's side of the journal. It ties the JDK's native calls to the backups of files and to the locks of servers.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, Once};
use std::time::{Duration, Instant, SystemTime};

use super::backups::Backups;
use super::command_line::{CommandLine, is_code};
use super::servers::Servers;
use super::{Endpoint, Entry, JOURNAL, Operation, Resource, STOP, Stop, Zone, listing, locked};
use super::{resolved, resolved_parent};
use crate::JournalSettings;

/// Less than this is lost in the noise of any time limit that a test sets itself.
const NOTICEABLE: Duration = Duration::from_millis(50);

pub struct Watcher {
    settings: &'static JournalSettings,
    journal: &'static File,
    backups: Mutex<Backups>,
    servers: Mutex<Servers>,
    /// The files that are open for writing, by descriptor.
    open: Mutex<HashMap<i64, Vec<PathBuf>>>,
    has_opened: AtomicBool,
    /// The id in the journal of each running child, by its process id.
    children: Mutex<HashMap<i32, String>>,
    unseen: AtomicUsize,
    first_library: Once,
    is_orphaned: AtomicBool,
    used_by_this_class: Mutex<BTreeSet<Resource>>,
    class: AtomicUsize,
    read: Mutex<HashSet<PathBuf>>,
}

impl Watcher {
    pub fn new(settings: JournalSettings) -> Option<Self> {
        let journal = &*Box::leak(Box::new(File::options().append(true).open(settings.store.join(JOURNAL)).ok()?));
        let settings = &*Box::leak(Box::new(settings));
        Some(Self {
            settings,
            journal,
            backups: Mutex::new(Backups::new(settings, journal)),
            servers: Mutex::new(Servers::new(settings, journal)),
            open: Mutex::default(),
            has_opened: AtomicBool::new(false),
            children: Mutex::default(),
            unseen: AtomicUsize::new(0),
            first_library: Once::new(),
            is_orphaned: AtomicBool::new(false),
            used_by_this_class: Mutex::default(),
            class: AtomicUsize::new(0),
            read: Mutex::default(),
        })
    }

    pub fn is_cache(&self, path: &Path) -> bool {
        let (places, path) = (&self.settings.places, resolved_parent(path));
        places.zone(&path) == Zone::Cache || places.leads_to_a_cache(&path)
    }

    /// For an entry that nothing is lost without.
    pub fn record(&self, entry: &Entry) {
        let _ = entry.append_to(self.journal);
    }

    pub(super) fn before(&self, operation: &Operation) -> Vec<PathBuf> {
        let changing = locked(&self.backups).before(operation);
        let paths = changing.unwrap_or_else(|stop| self.hold_back(&stop));
        paths.iter().for_each(|path| self.note_use(Resource::File(path.clone())));
        paths
    }

    pub fn reading(&self, path: &Path) {
        if is_code(path) || !locked(&self.read).insert(path.to_owned()) {
            return;
        }
        let path = resolved(path);
        if !path.starts_with(&self.settings.own_folder) && self.settings.places.zone(&path) != Zone::Ignored {
            self.record(&Entry::Read(path));
        }
    }

    /// Also called once before the first class.
    pub fn end_class(&self) {
        self.class.fetch_add(1, Ordering::Relaxed);
        locked(&self.used_by_this_class).clear();
    }

    fn note_use(&self, resource: Resource) {
        if locked(&self.used_by_this_class).insert(resource.clone()) {
            let (jvm, class) = (self.settings.channel_port, self.class.load(Ordering::Relaxed));
            self.record(&Entry::ByClass { resource, jvm, class });
        }
    }

    pub fn after(&self, paths: Vec<PathBuf>, was_closed: bool) {
        if !paths.is_empty() {
            locked(&self.backups).after(paths, was_closed);
        }
    }

    pub fn opened(&self, descriptor: i64, paths: Vec<PathBuf>) {
        self.has_opened.store(true, Ordering::Relaxed);
        locked(&self.open).insert(descriptor, paths);
    }

    /// Most JVMs write no shared file, and then a close costs nothing.
    pub fn closing(&self, descriptor: impl FnOnce() -> Option<i64>) -> Option<Vec<PathBuf>> {
        let descriptor = self.has_opened.load(Ordering::Relaxed).then(descriptor)??;
        locked(&self.open).remove(&descriptor)
    }

    pub fn servers(&self) -> MutexGuard<'_, Servers> {
        locked(&self.servers)
    }

    /// Returns only once the JVM has the endpoint to itself.
    pub fn claim(&self, endpoint: Endpoint) {
        if self.servers().is_own(&endpoint) {
            return;
        }
        let taken = self.servers().take(&endpoint);
        taken.unwrap_or_else(|stop| self.hold_back(&stop));
        self.note_use(Resource::Endpoint(endpoint));
    }

    /// Returns the id to pass to [`Watcher::started`].
    pub fn starting(&self, command: &CommandLine) -> Option<String> {
        if command.only_attaches_an_agent() || self.is_orphaned.load(Ordering::Relaxed) {
            return None;
        }
        if let Some(program) = command.networked_program() {
            self.claim(Endpoint::Program(program));
        }
        let named = command.named_files(&self.settings.own_folder);
        let kept = named.iter().try_for_each(|path| locked(&self.backups).keep(path));
        kept.unwrap_or_else(|stop| self.hold_back(&stop));
        Some(self.lose_sight(true))
    }

    /// `process` is `None` if it did not start.
    pub fn started(&self, id: String, process: Option<i32>) {
        match process {
            Some(process) => drop(locked(&self.children).insert(process, id)),
            None => self.record(&Entry::UnseenEnded { id, at: SystemTime::now() }),
        }
    }

    pub fn ended(&self, process: i32) {
        if let Some(id) = locked(&self.children).remove(&process) {
            self.record(&Entry::UnseenEnded { id, at: SystemTime::now() });
        }
    }

    /// A native library, such as an embedded database, is about to be called.
    pub fn library_bound(&self) {
        self.first_library.call_once(|| drop(self.lose_sight(false)));
    }

    /// The engine is gone, and the JVM is about to end itself. The next engine does the rest.
    pub fn put_back(&self) {
        self.is_orphaned.store(true, Ordering::Relaxed);
        self.record(&Entry::Orphaned);
        locked(&self.backups).put_back();
    }

    pub fn lose_sight(&self, by_child: bool) -> String {
        let (settings, started) = (self.settings, Instant::now());
        self.record(&Entry::ListingBegan);
        if let Err(error) = listing::take(&settings.places, &settings.store) {
            self.hold_back(&Stop::CannotKeep { path: settings.places.root_dir.clone(), reason: error.to_string() });
        }
        if started.elapsed() < NOTICEABLE {
            self.record(&Entry::ListedQuickly);
        }
        let id = format!("{}-{}", std::process::id(), self.unseen.fetch_add(1, Ordering::Relaxed));
        self.record(&Entry::Unseen { id: id.clone(), by_child, from: SystemTime::now() });
        id
    }

    /// An exception would let the test go on, and fail by our doing. No lock may be held, so that the JVM can end.
    fn hold_back(&self, stop: &Stop) -> ! {
        let told = self.settings.own_folder.join(STOP);
        if serde_json::to_vec(stop).ok().and_then(|text| fs::write(&told, text).ok()).is_none() && !told.exists() {
            std::process::abort();
        }
        loop {
            std::thread::park();
        }
    }
}

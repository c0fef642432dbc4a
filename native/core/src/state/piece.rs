//! One piece of shared state: what it is, and the name that it goes by.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Stands for the temporary folder in a file's name, since each JVM has one of its own.
pub const TEMP_FOLDER: &str = "${java.io.tmpdir}/";

/// States are equal, and sorted, by their names. Stored keys hash those names, so they never change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum State {
    /// A static field, with all that it leads to.
    Field(Field),
    /// A class that Mockito or MockK still intercepts.
    Mock(Mocking, String),
    Property(String),
    Locale,
    TimeZone,
    Charset,
    Stream(Stream),
    /// The path has forward slashes. It starts from the temporary or the working folder, unless it is absolute.
    File {
        path: String,
        in_temp: bool,
    },
    /// The live threads of this name.
    Thread(String),
    /// Of the thread that runs the tests.
    InterruptFlag,
    /// Of the thread that runs the tests.
    ContextLoader,
    /// What a class kept of the moment at which it was initialised.
    Initialiser(String),
    /// What a database, a Spring context or a registry keeps under this name.
    Entry(Registry, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Registry {
    Table,
    Sequence,
    Bean,
    Cache,
    Logger,
    MBean,
    Security,
}

/// Each with the start of its names, and their kind.
const REGISTRIES: [(Registry, &str, StateKind); 7] = [
    (Registry::Table, "table", StateKind::Table),
    (Registry::Sequence, "sequence", StateKind::Sequence),
    (Registry::Bean, "bean", StateKind::Bean),
    (Registry::Cache, "cache", StateKind::Cache),
    (Registry::Logger, "logger", StateKind::Logger),
    (Registry::MBean, "mbean", StateKind::Mbean),
    (Registry::Security, "security", StateKind::Security),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    pub class: String,
    pub name: String,
    /// No part of its identity: a field shows itself to be a thread-local only once it is not null.
    pub kind: FieldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FieldKind {
    Project,
    Library,
    ThreadLocal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mocking {
    Static,
    Construction,
    MockkObject,
    MockkStatic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    In,
    Out,
    Err,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum StateKind {
    Static,
    ThreadLocal,
    Property,
    Locale,
    TimeZone,
    Stream,
    File,
    Thread,
    LibraryStatic,
    /// What a class kept of the moment at which it was initialised.
    Initialiser,
    Table,
    Sequence,
    Bean,
    Cache,
    Logger,
    Mbean,
    Security,
}

impl State {
    /// A static field of the project.
    pub fn field(class: &str, name: &str) -> Self {
        Self::Field(Field { class: class.to_owned(), name: name.to_owned(), kind: FieldKind::Project })
    }

    /// From the name and kind in a stored file.
    pub fn read(name: &str, kind: StateKind) -> Self {
        let (prefix, rest) = name.split_once(':').unwrap_or(("", name));
        let field = |kind| {
            let (class, name) = name.rsplit_once('.').unwrap_or(("", name));
            Self::Field(Field { class: class.to_owned(), name: name.to_owned(), kind })
        };
        match (kind, prefix, rest) {
            (StateKind::Static, ..) => field(FieldKind::Project),
            (StateKind::ThreadLocal, ..) => field(FieldKind::ThreadLocal),
            (StateKind::LibraryStatic, "mockStatic", _) => Self::Mock(Mocking::Static, rest.to_owned()),
            (StateKind::LibraryStatic, "mockConstruction", _) => Self::Mock(Mocking::Construction, rest.to_owned()),
            (StateKind::LibraryStatic, "mockkObject", _) => Self::Mock(Mocking::MockkObject, rest.to_owned()),
            (StateKind::LibraryStatic, "mockkStatic", _) => Self::Mock(Mocking::MockkStatic, rest.to_owned()),
            (StateKind::LibraryStatic, ..) => field(FieldKind::Library),
            (StateKind::Property, "default", _) => Self::Charset,
            (StateKind::Property, ..) => Self::Property(rest.to_owned()),
            (StateKind::Locale, ..) => Self::Locale,
            (StateKind::TimeZone, ..) => Self::TimeZone,
            (StateKind::Stream, _, "in") => Self::Stream(Stream::In),
            (StateKind::Stream, _, "out") => Self::Stream(Stream::Out),
            (StateKind::Stream, ..) => Self::Stream(Stream::Err),
            (StateKind::File, ..) => {
                let below = rest.strip_prefix(TEMP_FOLDER);
                Self::File { path: below.unwrap_or(rest).to_owned(), in_temp: below.is_some() }
            }
            (StateKind::Thread, _, "interrupted") => Self::InterruptFlag,
            (StateKind::Thread, _, "contextClassLoader") => Self::ContextLoader,
            (StateKind::Thread, ..) => Self::Thread(rest.to_owned()),
            (StateKind::Initialiser, ..) => Self::Initialiser(rest.to_owned()),
            _ => match REGISTRIES.iter().find(|(.., own)| *own == kind) {
                Some((registry, ..)) => Self::Entry(*registry, rest.to_owned()),
                None => field(FieldKind::Library),
            },
        }
    }

    /// From a name that begins with its sort, as all but those of fields do.
    pub fn named(name: &str) -> Option<Self> {
        let kind = match name.split_once(':')? {
            ("property", _) => StateKind::Property,
            ("default", "locale") => StateKind::Locale,
            ("default", _) => StateKind::TimeZone,
            ("stream", _) => StateKind::Stream,
            ("file", _) => StateKind::File,
            ("thread", _) => StateKind::Thread,
            (prefix, _) => REGISTRIES.iter().find(|(_, own, _)| *own == prefix)?.2,
        };
        Some(Self::read(name, kind))
    }

    /// Its name in that registry, if it is there.
    pub fn entry_in(&self, registry: Registry) -> Option<&str> {
        match self {
            Self::Entry(own, name) if *own == registry => Some(name),
            _ => None,
        }
    }

    pub fn is_entry(&self) -> bool {
        matches!(self, Self::Entry(..))
    }

    /// The bytecode shows only some of its readers, as Spring also calls beans for a request or an event.
    pub fn has_unseen_readers(&self) -> bool {
        matches!(self, Self::Entry(Registry::Bean | Registry::Cache, _))
    }

    pub fn is_table(&self) -> bool {
        self.kind() == StateKind::Table
    }

    pub fn kind(&self) -> StateKind {
        match self {
            Self::Field(Field { kind: FieldKind::Project, .. }) => StateKind::Static,
            Self::Field(Field { kind: FieldKind::ThreadLocal, .. }) => StateKind::ThreadLocal,
            Self::Field(Field { kind: FieldKind::Library, .. }) | Self::Mock(..) => StateKind::LibraryStatic,
            Self::Property(_) | Self::Charset => StateKind::Property,
            Self::Locale => StateKind::Locale,
            Self::TimeZone => StateKind::TimeZone,
            Self::Stream(_) => StateKind::Stream,
            Self::File { .. } => StateKind::File,
            Self::Thread(_) | Self::InterruptFlag | Self::ContextLoader => StateKind::Thread,
            Self::Initialiser(_) => StateKind::Initialiser,
            Self::Entry(registry, _) => REGISTRIES[*registry as usize].2,
        }
    }

    pub fn as_field(&self) -> Option<&Field> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }

    pub fn is_field(&self) -> bool {
        self.as_field().is_some()
    }

    /// A library's field, or a mock.
    pub fn is_library(&self) -> bool {
        self.kind() == StateKind::LibraryStatic
    }

    /// Most of these are caches, and the probe reads only their surface.
    pub fn is_library_field(&self) -> bool {
        self.is_library() && self.is_field()
    }

    /// Embedded databases register themselves in a static field.
    pub fn is_database(&self) -> bool {
        self.is_library_field() && {
            let name = self.last_word().to_lowercase();
            name.contains("database") && ["database", "databases", "map"].iter().any(|end| name.ends_with(end))
        }
    }

    /// A field's name, or the end of a dotted one such as a property's. It hints at what the state is for.
    pub(super) fn last_word(&self) -> &str {
        self.name_parts()[2].rsplit('.').next().unwrap_or_default()
    }

    fn name_parts(&self) -> [&str; 3] {
        match self {
            Self::Field(Field { class, name, .. }) => [class, if class.is_empty() { "" } else { "." }, name],
            Self::Mock(mocking, class) => [mocking.method(), ":", class],
            Self::Property(name) => ["property", ":", name],
            Self::Locale => ["default", ":", "locale"],
            Self::TimeZone => ["default", ":", "timezone"],
            Self::Charset => ["default", ":", "charset"],
            Self::Stream(stream) => ["stream", ":", stream.name()],
            Self::File { path, in_temp } => ["file:", if *in_temp { TEMP_FOLDER } else { "" }, path],
            Self::Thread(name) => ["thread", ":", name],
            Self::InterruptFlag => ["thread", ":", "interrupted"],
            Self::ContextLoader => ["thread", ":", "contextClassLoader"],
            Self::Initialiser(class) => ["initialiser", ":", class],
            Self::Entry(registry, name) => [REGISTRIES[*registry as usize].1, ":", name],
        }
    }
}

impl Mocking {
    /// The library's method that starts it.
    pub fn method(self) -> &'static str {
        match self {
            Self::Static => "mockStatic",
            Self::Construction => "mockConstruction",
            Self::MockkObject => "mockkObject",
            Self::MockkStatic => "mockkStatic",
        }
    }
}

impl Stream {
    /// Its field in `System`.
    pub fn name(self) -> &'static str {
        match self {
            Self::In => "in",
            Self::Out => "out",
            Self::Err => "err",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.name_parts().into_iter().try_for_each(|part| out.write_str(part))
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.name_parts() == other.name_parts()
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name_parts().hash(hasher);
    }
}

impl Ord for State {
    fn cmp(&self, other: &Self) -> Ordering {
        let (own, others) = (self.name_parts(), other.name_parts());
        if own == others {
            return Ordering::Equal;
        }
        own.into_iter().flat_map(str::bytes).cmp(others.into_iter().flat_map(str::bytes)).then(own.cmp(&others))
    }
}

impl PartialOrd for State {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, HashSet};

    use super::*;

    #[test]
    fn every_stored_name_is_read_back_as_its_state() {
        let file = |in_temp| State::File { path: "out/a:b.csv".into(), in_temp };
        for (state, name) in [
            (State::field("shop.Cart$Line", "count"), "shop.Cart$Line.count"),
            (State::Mock(Mocking::Static, "shop.Clock".into()), "mockStatic:shop.Clock"),
            (State::Mock(Mocking::Construction, "shop.Clock".into()), "mockConstruction:shop.Clock"),
            (State::Mock(Mocking::MockkObject, "shop.Clock".into()), "mockkObject:shop.Clock"),
            (State::Mock(Mocking::MockkStatic, "shop.ClockKt".into()), "mockkStatic:shop.ClockKt"),
            (State::Property("default:a.b".into()), "property:default:a.b"),
            (State::Locale, "default:locale"),
            (State::TimeZone, "default:timezone"),
            (State::Charset, "default:charset"),
            (State::Stream(Stream::In), "stream:in"),
            (State::Stream(Stream::Out), "stream:out"),
            (State::Stream(Stream::Err), "stream:err"),
            (file(false), "file:out/a:b.csv"),
            (file(true), "file:${java.io.tmpdir}/out/a:b.csv"),
            (State::Thread("pool-N".into()), "thread:pool-N"),
            (State::InterruptFlag, "thread:interrupted"),
            (State::ContextLoader, "thread:contextClassLoader"),
            (State::Initialiser("shop.Pool".into()), "initialiser:shop.Pool"),
            (State::Entry(Registry::Table, "orders".into()), "table:orders"),
            (State::Entry(Registry::MBean, "app:type=Queue".into()), "mbean:app:type=Queue"),
            (State::Entry(Registry::Security, "providers".into()), "security:providers"),
        ] {
            assert_eq!(state.to_string(), name);
            assert_eq!(format!("{:?}", State::read(name, state.kind())), format!("{state:?}"));
        }
    }

    #[test]
    fn a_field_is_one_state_whatever_it_holds() {
        let seen = [StateKind::Static, StateKind::ThreadLocal].map(|kind| State::read("shop.Users.CURRENT", kind));
        assert_eq!(seen.each_ref().map(State::kind), [StateKind::Static, StateKind::ThreadLocal]);
        assert_eq!((HashSet::from(seen.clone()).len(), BTreeSet::from(seen).len()), (1, 1));
    }

    #[test]
    fn a_mock_or_a_setting_is_no_database() {
        let names = ["x.Engine.DATABASES", "x.Manager.memDatabaseMap", "mockStatic:x.Database", "x.Pool.databaseUrl"];
        let states = names.map(|name| State::read(name, StateKind::LibraryStatic));
        assert_eq!(states.map(|state| state.is_database()), [true, true, false, false]);
    }
}

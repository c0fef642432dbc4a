//! What a piece of state stands for in code.

use flaky_core::state::{State, Stream};
use flaky_java::bytecode::{Index, Member};

/// Calls into the JDK, as `class#method` with spaces between. Each half is a prefix, and a `$` ends the name.
#[derive(Clone, Copy)]
pub struct Calls(&'static str);

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Field {
        class: &'a str,
        name: &'a str,
    },
    Property(&'a str),
    /// By the last part of its path.
    File(&'a str),
    /// A class that Mockito or MockK intercepts, since `call`.
    Mocked {
        call: &'a str,
        class: &'a str,
    },
    /// `written_by` changes it. No call can be said to read it where `read_by` is empty.
    Setting {
        read_by: Calls,
        written_by: Calls,
    },
}

const LOCALE_READS: Calls = Calls(
    "java.util.Locale#getDefault java.lang.String#format java.lang.String#toLowerCase java.lang.String#toUpperCase \
     java.text.# java.util.Formatter# java.util.Scanner#<init> java.util.ResourceBundle#getBundle \
     java.util.Calendar#getInstance java.util.GregorianCalendar#<init> java.util.Currency#get java.util.Locale#getDisplay \
     java.time.format.# java.io.Print#printf java.io.Print#format",
);

const ZONE_READS: Calls = Calls(
    "java.util.TimeZone#getDefault java.time.ZoneId#systemDefault java.time.Clock#systemDefaultZone \
     java.time.Local#now java.time.Zoned#now java.time.Offset#now java.util.Calendar#getInstance \
     java.util.GregorianCalendar#<init> java.text.SimpleDateFormat#<init> java.text.DateFormat#get java.util.Date# \
     java.sql.Date# java.sql.Time#",
);

impl<'a> Subject<'a> {
    pub fn of(state: &'a State) -> Option<Self> {
        let written_by = |calls| Self::Setting { read_by: Calls(""), written_by: Calls(calls) };
        Some(match state {
            State::Field(field) => Self::Field { class: &field.class, name: &field.name },
            State::Mock(mocking, class) => Self::Mocked { call: mocking.method(), class },
            State::Property(name) => Self::Property(name),
            State::File { path, .. } => Self::File(path.rsplit(['/', '\\']).next()?),
            State::Locale => Self::Setting { read_by: LOCALE_READS, written_by: Calls("java.util.Locale#setDefault") },
            State::TimeZone => {
                Self::Setting { read_by: ZONE_READS, written_by: Calls("java.util.TimeZone#setDefault") }
            }
            State::Stream(Stream::In) => written_by("java.lang.System#setIn"),
            State::Stream(Stream::Out) => written_by("java.lang.System#setOut"),
            State::Stream(Stream::Err) => written_by("java.lang.System#setErr"),
            State::InterruptFlag => written_by("java.lang.Thread#interrupt$"),
            State::ContextLoader => written_by("java.lang.Thread#setContextClassLoader"),
            State::Thread(_) => {
                written_by("java.lang.Thread#start java.util.concurrent.Executors#new java.util.Timer#<init>")
            }
            State::Charset | State::Initialiser(_) | State::Entry(..) => return None,
        })
    }
}

impl Calls {
    pub fn include(self, call: &Member) -> bool {
        call.class.starts_with("java.")
            && self.0.split(' ').filter_map(|entry| entry.split_once('#')).any(|(class, method)| {
                call.class.starts_with(class)
                    && method.strip_suffix('$').map_or(call.name.starts_with(method), |whole| call.name == whole)
            })
    }
}

/// Whether code that says `field` means the one that `class` declares as `name`.
pub fn is_field(index: &Index, field: &Member, class: &str, name: &str) -> bool {
    field.name == name
        && (field.class == class || index.declaring_class(field).is_some_and(|found| found.name == class))
}

/// Whether a string constant could be a path to the file of this name.
pub fn names_file(text: &str, name: &str) -> bool {
    text.trim_end_matches('/').rsplit(['/', '\\']).next() == Some(name)
}

pub fn sets_property(call: &Member) -> bool {
    matches!(&*call.name, "setProperty" | "clearProperty")
        || call.class == "java.util.Properties" && matches!(&*call.name, "put" | "remove")
}

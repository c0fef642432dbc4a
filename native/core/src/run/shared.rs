//! What two tests that run at the same time may have in common.

use serde::{Deserialize, Serialize};

/// Where it is also state that can leak, it has that state's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Shared {
    Port(String),
    File(String),
    Property(String),
    Locale,
    TimeZone,
    /// `in`, `out` or `err`.
    Stream(String),
    /// A static field or one of a shared object, with the object that it holds.
    Field {
        class: String,
        name: String,
    },
    /// The mocks of a class.
    Mock(String),
    Database,
}

impl Shared {
    /// Whether two JVMs may have it in common.
    pub fn is_outside(&self) -> bool {
        matches!(self, Self::Port(_) | Self::File(_) | Self::Database)
    }
}

impl From<String> for Shared {
    fn from(name: String) -> Self {
        match name.split_once(':') {
            Some(("port", port)) => Self::Port(port.into()),
            Some(("file", path)) => Self::File(path.into()),
            Some(("property", key)) => Self::Property(key.into()),
            Some(("default", "locale")) => Self::Locale,
            Some(("default", _)) => Self::TimeZone,
            Some(("stream", stream)) => Self::Stream(stream.into()),
            Some(("mock", class)) => Self::Mock(class.into()),
            _ => match name.rsplit_once('.') {
                Some((class, name)) => Self::Field { class: class.into(), name: name.into() },
                None => Self::Database,
            },
        }
    }
}

impl From<Shared> for String {
    fn from(shared: Shared) -> Self {
        shared.to_string()
    }
}

impl std::fmt::Display for Shared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Port(port) => write!(f, "port:{port}"),
            Self::File(path) => write!(f, "file:{path}"),
            Self::Property(key) => write!(f, "property:{key}"),
            Self::Locale => f.write_str("default:locale"),
            Self::TimeZone => f.write_str("default:timezone"),
            Self::Stream(stream) => write!(f, "stream:{stream}"),
            Self::Field { class, name } => write!(f, "{class}.{name}"),
            Self::Mock(class) => write!(f, "mock:{class}"),
            Self::Database => f.write_str("database"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_as_it_was_written() {
        let names =
            "port:80 file:C:/a.b property:a:b default:locale default:timezone stream:out a.B$C.d mock:a.B database";
        for name in names.split(' ') {
            assert_eq!(Shared::from(name.to_owned()).to_string(), name);
        }
    }
}

//! How the JDK's containers keep their elements, so that they can be compared by content.

use super::layout::Field;

type Known = &'static Field;

#[derive(Clone, Copy)]
pub enum Shape {
    /// Nothing but its fields.
    Plain,
    Text,
    Class,
    Enum {
        name: Known,
    },
    ThreadLocal {
        key: Known,
    },
    /// An array of primitives of this many bytes each.
    Primitives(usize),
    References,
    /// Keeps its elements at the start of an array.
    Prefix {
        array: Known,
        size: Option<Known>,
    },
    /// Keeps its elements anywhere in an array. With a `head`, they run on from there in order.
    Sparse {
        array: Known,
        head: Option<Known>,
    },
    /// A map that keeps keys and values side by side in an array.
    Pairs {
        array: Known,
    },
    /// Keeps its elements in linked nodes: one chain, a tree, or an array of chains.
    Linked {
        start: Known,
        size: Option<Known>,
        keyed: bool,
    },
    /// Stands for another container, or for its keys alone.
    Wrapper {
        inner: Known,
        keys_only: bool,
    },
}

impl Shape {
    /// `None` when the class is no container, or this JDK builds it otherwise. It then has its superclass's shape.
    pub fn of(class: &str, field: impl Fn(&str) -> Option<Known>) -> Option<Self> {
        let object = |name| field(name).filter(|field| field.is_reference());
        let prefix = |array, size| Some(Self::Prefix { array: object(array)?, size: field(size) });
        let sparse = |array, head| Some(Self::Sparse { array: object(array)?, head: field(head) });
        let linked = |start, size, keyed| Some(Self::Linked { start: object(start)?, size: field(size), keyed });
        let wrapper = |inner, keys_only| Some(Self::Wrapper { inner: object(inner)?, keys_only });
        match class.strip_prefix("java.util.").unwrap_or(class) {
            "[Z" | "[B" => Some(Self::Primitives(1)),
            "[C" | "[S" => Some(Self::Primitives(2)),
            "[I" | "[F" => Some(Self::Primitives(4)),
            "[J" | "[D" => Some(Self::Primitives(8)),
            array if array.starts_with('[') => Some(Self::References),
            "java.lang.String" => Some(Self::Text),
            "java.lang.Class" => Some(Self::Class),
            "java.lang.Enum" => Some(Self::Enum { name: object("name")? }),
            "java.lang.ThreadLocal" => Some(Self::ThreadLocal { key: field("threadLocalHashCode")? }),
            "java.lang.AbstractStringBuilder" => prefix("value", "count"),
            "java.io.ByteArrayOutputStream" | "java.io.CharArrayWriter" => prefix("buf", "count"),
            "java.io.StringWriter" => wrapper("buf", false),
            "ArrayList" => prefix("elementData", "size"),
            "Vector" => prefix("elementData", "elementCount"),
            "Arrays$ArrayList" => prefix("a", ""),
            "ImmutableCollections$ListN" => prefix("elements", ""),
            "concurrent.CopyOnWriteArrayList" => prefix("array", ""),
            "ArrayDeque" => sparse("elements", "head"),
            "concurrent.ArrayBlockingQueue" => sparse("items", "takeIndex"),
            "PriorityQueue" | "concurrent.PriorityBlockingQueue" => sparse("queue", ""),
            "ImmutableCollections$SetN" => sparse("elements", ""),
            "IdentityHashMap" | "ImmutableCollections$MapN" => Some(Self::Pairs { array: object("table")? }),
            "HashMap" | "WeakHashMap" => linked("table", "size", true),
            "Hashtable" => linked("table", "count", true),
            "TreeMap" => linked("root", "size", true),
            "concurrent.ConcurrentHashMap" => linked("table", "baseCount", true),
            "concurrent.ConcurrentSkipListMap" => linked("head", "", true),
            "LinkedList" => linked("first", "size", false),
            "concurrent.LinkedBlockingDeque" => linked("first", "count", false),
            "concurrent.LinkedBlockingQueue"
            | "concurrent.ConcurrentLinkedQueue"
            | "concurrent.ConcurrentLinkedDeque" => linked("head", "", false),
            "Properties" => wrapper("map", false),
            "HashSet" => wrapper("map", true),
            "TreeSet" | "Collections$SetFromMap" | "concurrent.ConcurrentSkipListSet" => wrapper("m", true),
            "concurrent.ConcurrentHashMap$KeySetView" => wrapper("map", true),
            "concurrent.CopyOnWriteArraySet" => wrapper("al", false),
            "Collections$UnmodifiableCollection" | "Collections$SynchronizedCollection" => wrapper("c", false),
            "Collections$UnmodifiableMap" | "Collections$SynchronizedMap" => wrapper("m", false),
            _ => None,
        }
    }
}

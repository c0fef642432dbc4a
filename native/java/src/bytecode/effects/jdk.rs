//! The parts of the JDK that are known to stay in memory. Whatever is not listed may not.

use crate::bytecode::Member;

/// With all that is below them.
const PACKAGES: &str = "java.lang.ref. java.math. java.nio.charset. java.text. java.time. java.util.concurrent.atomic. \
    java.util.concurrent.locks. java.util.regex. java.util.stream.";

/// With their nested classes.
const CLASSES: &str = "Boolean Byte CharSequence Character Comparable Double Enum Float InheritableThreadLocal Integer \
    Iterable Long Math Number Object Record Short StrictMath String StringBuffer StringBuilder ThreadLocal \
    Arrays Base64 Calendar Collection Collections Comparator Currency Date Enumeration GregorianCalendar Hashtable \
    Iterator ListIterator Locale Objects Optional OptionalDouble OptionalInt OptionalLong Properties Random \
    SplittableRandom Stack StringJoiner StringTokenizer ThreadLocalRandom TimeUnit TimeZone UUID Vector \
    ByteArrayInputStream ByteArrayOutputStream StringReader StringWriter";
const HOMES: [&str; 4] = ["java.lang", "java.util", "java.util.concurrent", "java.io"];
const COLLECTIONS: [&str; 5] = ["Map", "List", "Set", "Queue", "Deque"];

/// Classes of which only some methods are harmless.
const METHODS: [(&str, &str); 3] = [
    (
        "java.lang.System",
        "arraycopy clearProperty currentTimeMillis getProperties getProperty getenv identityHashCode lineSeparator \
         nanoTime setErr setIn setOut setProperty",
    ),
    ("java.lang.Thread", "currentThread getContextClassLoader getId getName interrupted setContextClassLoader"),
    ("java.lang.Class", "cast desiredAssertionStatus getClassLoader getName getSimpleName isAssignableFrom isInstance"),
];

/// A call that is handed one of these may write to it.
const OUTLETS: [&str; 5] = ["Ljava/io/", "Ljava/net/", "Ljava/nio/file/", "Ljava/nio/channels/", "Ljava/sql/"];

pub fn is_harmless(class: &str, call: &Member) -> bool {
    let listed = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
    if let Some((_, methods)) = METHODS.iter().find(|(known, _)| *known == class) {
        return listed(methods, &call.name);
    }
    let (package, name) = class.split('$').next().and_then(|outer| outer.rsplit_once('.')).unwrap_or_default();
    let is_throwable = name.ends_with("Exception") || name.ends_with("Error") || name == "Throwable";
    let is_known = PACKAGES.split_whitespace().any(|known| class.starts_with(known))
        || HOMES.contains(&package) && (listed(CLASSES, name) || COLLECTIONS.iter().any(|end| name.ends_with(end)))
        || is_throwable && ["<init>", "getMessage", "getCause"].contains(&call.name.as_str());
    class.starts_with('[') || is_known && !OUTLETS.iter().any(|outlet| parameters(&call.descriptor).contains(outlet))
}

/// Whether a descriptor names a type that a lambda can have.
pub fn names_a_function(descriptor: &str) -> bool {
    ["Ljava/util/function/", "Ljava/lang/Runnable;", "/Callable;"].iter().any(|name| descriptor.contains(name))
}

pub fn parameters(descriptor: &str) -> &str {
    descriptor.split(')').next().unwrap_or_default()
}

//! Which classes and fields hold state, and which are machinery or caches.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Project,
    Library,
    Jdk,
    /// Test frameworks, mocks, loggers and generated classes. They change all the time and link to everything.
    Machinery,
}

const JDK: [&str; 5] = ["java.", "jdk.", "sun.", "com.sun.proxy.", "com.sun.org.apache."];

const MACHINERY: &str = "dev.flaky. junit. org.junit. org.testng. org.opentest4j. org.hamcrest. org.apache.maven.surefire. \
    org.gradle. org.jacoco. com.vladium. org.mockito. net.bytebuddy. org.objenesis. \
    javassist. org.powermock. org.slf4j. ch.qos.logback. org.apache.log4j. \
    org.apache.logging. org.apache.commons.logging. org.jboss.logging. org.codehaus.groovy. groovy.lang. \
    kotlin.reflect. org.springframework.util.ConcurrentReferenceHashMap";

/// What follows one of these in a class's name differs from one JVM to the next.
const GENERATED: [&str; 7] =
    ["$$Lambda", "$MockitoMock", "$ByteBuddy", "$HibernateProxy", "$Proxy", "$$Enhancer", "$$SpringCGLIB"];

/// The fields that make up the value of a JDK class. Any other, but for collections, is known by its class alone.
const JDK_VALUES: &str = "java.lang.Boolean:value java.lang.Byte:value java.lang.Character:value java.lang.Short:value \
    java.lang.Integer:value java.lang.Long:value java.lang.Float:value java.lang.Double:value \
    java.math.BigInteger:signum,mag java.math.BigDecimal:intCompact,scale \
    java.io.File:path sun.nio.fs.UnixPath:path sun.nio.fs.WindowsPath:path java.nio.charset.Charset:name \
    java.nio.Buffer:position,limit java.net.URI:scheme,host,port,path java.net.URL:protocol,host,port,path \
    java.text.SimpleDateFormat:pattern java.text.DateFormat:calendar \
    java.text.NumberFormat:groupingUsed,maximumFractionDigits,minimumFractionDigits \
    java.util.Calendar:zone,lenient java.util.Date:fastTime java.util.TimeZone:ID java.util.Locale:baseLocale \
    sun.util.locale.BaseLocale:language,script,region,variant java.util.UUID:mostSigBits,leastSigBits \
    java.util.Optional:value java.util.Random:seed java.util.BitSet:words java.util.RegularEnumSet:elements \
    java.util.JumboEnumSet:elements java.util.EnumMap:vals java.util.regex.Pattern:pattern \
    java.util.logging.Level:name java.util.AbstractMap$SimpleEntry:key,value \
    java.util.Collections$SingletonList:element java.util.Collections$SingletonSet:element \
    java.util.Collections$SingletonMap:k,v java.util.ImmutableCollections$List12:e0,e1 \
    java.util.ImmutableCollections$Set12:e0,e1 java.util.ImmutableCollections$Map1:k0,v0 \
    java.util.concurrent.CompletableFuture:result";

/// The JDK's own settings that tests are known to replace, besides those that have a kind of state to themselves.
const JDK_STATICS: &str = "java.lang.System:security java.lang.Thread:defaultUncaughtExceptionHandler \
    java.net.Authenticator:theAuthenticator java.net.CookieHandler:cookieHandler \
    java.net.ResponseCache:theResponseCache java.net.ProxySelector:theProxySelector java.net.URL:factory \
    java.net.HttpURLConnection:followRedirects javax.net.ssl.HttpsURLConnection:defaultHostnameVerifier";

/// Types whose instances never change in a way that the probe would see.
const IMMUTABLE: &str = "java.lang.String java.lang.Class java.lang.Boolean java.lang.Character java.lang.Integer \
    java.lang.Long java.lang.Double java.math.BigInteger java.math.BigDecimal java.io.File java.net.URI java.net.URL \
    java.nio.charset.Charset java.nio.file.Path java.util.Locale java.util.UUID java.util.regex.Pattern \
    java.util.logging.Logger java.lang.reflect.Method java.lang.reflect.Field java.lang.invoke.MethodHandle";

pub struct Catalog {
    pub class_folders: Vec<PathBuf>,
}

impl Catalog {
    pub fn origin(&self, class: &str, from_jdk_loader: bool) -> Origin {
        if from_jdk_loader || JDK.iter().any(|prefix| class.starts_with(prefix)) {
            return Origin::Jdk;
        }
        // A lambda's fields are what it captured.
        if class.contains("$$Lambda") {
            return if is_machinery(class) { Origin::Machinery } else { Origin::Library };
        }
        let file = format!("{}.class", class.replace('.', "/"));
        if self.class_folders.iter().any(|folder| folder.join(&file).exists()) {
            Origin::Project
        } else if is_machinery(class) || stable_name(class) != class {
            Origin::Machinery
        } else {
            Origin::Library
        }
    }
}

fn is_machinery(class: &str) -> bool {
    // Libraries carry copies of the generators of classes in packages of their own.
    MACHINERY.split(' ').any(|prefix| class.starts_with(prefix))
        || class.split('.').any(|part| matches!(part, "asm" | "cglib"))
}

/// The part of a class's name that is the same in every JVM.
pub fn stable_name(class: &str) -> &str {
    if !class.contains('$') {
        return class;
    }
    let generated = GENERATED.iter().find_map(|marker| Some((class.find(marker)?, *marker)));
    match generated {
        Some((start, "$Proxy")) if class[..start].ends_with('.') => "$Proxy",
        Some((_, "$Proxy")) | None => class,
        Some((start, marker)) => &class[..start + marker.len()],
    }
}

pub fn is_immutable(type_name: &str) -> bool {
    let is_logger = is_machinery(type_name) && (type_name.ends_with("Logger") || type_name.ends_with("Log"));
    is_logger || type_name.starts_with("java.time.") || IMMUTABLE.split(' ').any(|name| name == type_name)
}

/// Whether an instance field is part of its object's content.
pub fn is_content(origin: Origin, class: &str, field: &str, transient: bool) -> bool {
    match origin {
        Origin::Machinery => false,
        Origin::Jdk if class.starts_with("java.util.concurrent.atomic.") => matches!(field, "value" | "array" | "base"),
        Origin::Jdk if class.starts_with("java.time.") => !transient && class.matches('.').count() == 2,
        Origin::Jdk => listed(JDK_VALUES, class).any(|name| name == field),
        Origin::Project | Origin::Library => !is_derived(field, transient),
    }
}

/// Whether a static field is watched.
pub fn is_root(origin: Origin, class: &str, field: &str) -> bool {
    match origin {
        Origin::Machinery => false,
        Origin::Jdk => listed(JDK_STATICS, class).any(|name| name == field),
        Origin::Project | Origin::Library => !is_injected(field),
    }
}

pub fn has_roots(origin: Origin, class: &str) -> bool {
    matches!(origin, Origin::Project | Origin::Library) || listed(JDK_STATICS, class).next().is_some()
}

fn listed(table: &'static str, class: &str) -> impl Iterator<Item = &'static str> {
    let fields = table.split(' ').find_map(|entry| entry.strip_prefix(class)?.strip_prefix(':'));
    fields.into_iter().flat_map(|fields| fields.split(','))
}

/// Compilers and coverage tools add fields such as `$VALUES`, `$SWITCH_TABLE$…`, `class$…` and `$jacocoData`.
fn is_injected(field: &str) -> bool {
    ["$", "__$", "class$", "ENUM$", "ajc$"].iter().any(|prefix| field.starts_with(prefix))
}

/// Cached hashes, modification counts and views made on first use.
fn is_derived(field: &str, transient: bool) -> bool {
    matches!(
        field,
        "hash" | "hashCode" | "cachedHash" | "cachedHashCode" | "memoizedHashCode" | "memoizedSize" | "modCount"
    ) || transient && matches!(field, "keySet" | "entrySet" | "values" | "asList" | "asMap" | "metaClass" | "reflected")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_names_lose_what_differs_between_jvms() {
        assert_eq!(stable_name("shop.Cart$$Lambda$14.0x0000000800c03000"), "shop.Cart$$Lambda");
        assert_eq!(stable_name("shop.Rates$MockitoMock$x81KqZ"), "shop.Rates$MockitoMock");
        assert_eq!(stable_name("jdk.proxy2.$Proxy17"), "$Proxy");
        assert_eq!(stable_name("shop.Cart$ProxySettings"), "shop.Cart$ProxySettings");
    }

    #[test]
    fn a_project_may_live_in_the_package_of_a_logger() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("org/slf4j")).unwrap();
        std::fs::write(folder.path().join("org/slf4j/Own.class"), "").unwrap();
        let catalog = Catalog { class_folders: vec![folder.path().to_owned()] };
        assert_eq!(catalog.origin("org.slf4j.Own", false), Origin::Project);
        assert_eq!(catalog.origin("org.slf4j.Logger", false), Origin::Machinery);
        assert_eq!(catalog.origin("org.example.Pool", false), Origin::Library);
    }
}

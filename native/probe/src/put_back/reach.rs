//! What is copied, and what must be left as it is because threads, files or the JVM itself rely on it.

use std::collections::HashMap;

use crate::heap::catalog::{self, Origin};
use crate::heap::{Field, Layout, Layouts, Object, Shape};
use crate::vm::{Declared, Ref, Vm};

/// No field that one of these classes declares is touched. Databases are put back by SQL.
const LEFT_ALONE: &str = "dev.flaky. junit. org.junit. org.testng. org.opentest4j. org.apache.maven.surefire. org.gradle. \
    org.jacoco. net.bytebuddy. org.objenesis. javassist. org.powermock. org.codehaus.groovy. groovy.lang. kotlin.reflect. \
    org.springframework.test.context. org.springframework.util.ConcurrentReferenceHashMap io.netty. com.sun.jna. \
    org.h2. org.hsqldb. org.apache.derby. org.sqlite. org.postgresql. com.mysql. org.mariadb. oracle. \
    com.microsoft.sqlserver. com.zaxxer.hikari. \
    java.lang.Module java.lang.Package java.lang.Throwable java.lang.Process java.lang.invoke. java.lang.reflect. \
    java.lang.ref. java.nio.channels. java.nio.Direct java.util.zip. java.util.jar. java.util.concurrent.locks. \
    java.io.File java.io.RandomAccessFile java.io.PrintStream java.io.Object jdk. sun.nio. sun.reflect. sun.misc. sun.invoke.";

/// Nor is a library's object that is one of these.
const ALIVE: &str = "java.lang.Class java.lang.ClassLoader java.lang.Thread java.lang.ThreadGroup java.util.Timer \
    java.util.concurrent.Executor java.net.Socket java.net.ServerSocket java.net.DatagramSocket java.sql.Connection \
    java.sql.Statement javax.sql.DataSource org.springframework.beans.factory.BeanFactory \
    org.mockito.internal.creation.bytebuddy.BytecodeGenerator java.lang.String java.lang.Integer java.lang.Long \
    java.lang.Boolean java.math.BigInteger java.math.BigDecimal java.net.URL java.net.URI java.util.Locale";

/// The JDK's classes that have settings and registries among their static fields.
const STATICS_OF_THE_JDK: &str = "java.util.logging. java.security.Security java.security.Policy sun.security.jca. \
    javax.net. javax.security. java.net.Authenticator java.net.CookieHandler java.net.ResponseCache java.net.ProxySelector \
    java.net.URL java.net.HttpURLConnection sun.net.www.protocol.http.AuthCache java.sql.DriverManager \
    java.lang.management.ManagementFactory javax.management.MBeanServerFactory javax.naming.spi. javax.imageio. \
    java.util.ResourceBundle java.time.zone.ZoneRulesProvider";
const SINGLE_STATICS: [(&str, &str); 2] =
    [("java.lang.Thread", "defaultUncaughtExceptionHandler"), ("java.lang.System", "security")];

#[derive(Default)]
pub struct Reach(HashMap<*const Layout, &'static [&'static Field]>);

impl Reach {
    /// The instance fields that are copied.
    pub fn fields(&mut self, vm: &Vm, layouts: &Layouts, object: Object) -> &'static [&'static Field] {
        self.0.entry(object.layout).or_insert_with(|| {
            let classes: Vec<_> =
                std::iter::successors(vm.class_of(object.reference), |it| vm.superclass(*it)).collect();
            let is_alive = classes.iter().any(|class| is_alive(vm, *class));
            let kept = classes.iter().filter(|class| {
                let name = vm.class_name(**class);
                layouts.origin(vm, **class, &name) == Origin::Project || !is_alive && !is_left_alone(&name)
            });
            let fields = kept.flat_map(|class| vm.fields(*class)).filter(|field| !field.is_static());
            fields.map(Field::leak).collect::<Vec<_>>().leak()
        })
    }
}

pub fn statics(vm: &Vm, class: Ref, name: &str, origin: Origin) -> Vec<&'static Field> {
    let is_whole = match origin {
        Origin::Project => true,
        Origin::Jdk => is_listed(STATICS_OF_THE_JDK, name),
        Origin::Library | Origin::Machinery => !is_left_alone(name) && catalog::stable_name(name) == name,
    };
    if !is_whole && SINGLE_STATICS.iter().all(|(class, _)| *class != name) {
        return Vec::new();
    }
    let can_change = |field: &Declared| field.is_static() && (field.is_reference() || !field.is_final());
    let is_wanted =
        |field: &Declared| is_whole && !field.name.starts_with('$') || SINGLE_STATICS.contains(&(name, &field.name));
    vm.fields(class).into_iter().filter(|field| can_change(field) && is_wanted(field)).map(Field::leak).collect()
}

/// The insides of a container, which only make sense together.
pub fn is_container(layout: &Layout) -> bool {
    let of_the_jdk = ["[", "java.util.", "java.lang."].iter().any(|start| layout.name.starts_with(start));
    of_the_jdk && !layout.name.starts_with("java.util.logging.")
        || !matches!(layout.shape, Shape::Plain | Shape::Enum { .. })
}

fn is_left_alone(class: &str) -> bool {
    is_listed(LEFT_ALONE, class) || class.split('.').any(|part| matches!(part, "asm" | "cglib"))
}

fn is_listed(starts: &str, class: &str) -> bool {
    starts.split(' ').any(|start| class.starts_with(start))
}

fn is_alive(vm: &Vm, class: Ref) -> bool {
    let name = vm.class_name(class);
    ALIVE.split(' ').any(|alive| alive == name) || vm.interfaces(class).any(|interface| is_alive(vm, interface))
}

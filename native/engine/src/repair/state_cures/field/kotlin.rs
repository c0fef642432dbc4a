//! How Kotlin source names the members that its compiler makes.

use flaky_java::bytecode::{Access, Class, Field, Method};
use flaky_java::source::accessor;

use crate::repair::Case;
use crate::repair::cure::decapitalised;

fn is_kotlin(class: &Class) -> bool {
    class.annotations.iter().any(|annotation| annotation.name == "kotlin.Metadata")
}

/// The compiler adds the module's name to that of an `internal` member.
pub fn unmangled<'m>(class: &Class, method: &'m Method) -> &'m str {
    let is_written = is_kotlin(class) && !method.access.contains(Access::SYNTHETIC);
    method.name.split_once('$').filter(|_| is_written).map_or(&method.name, |(name, _)| name)
}

/// As neutral code.
pub fn method_name(case: &Case, class: &Class, method: &Method) -> String {
    let name = unmangled(class, method);
    let source = case.sources.of(&class.name).ok().filter(|_| is_kotlin(class));
    let is_a_function = source.is_some_and(|it| it.class(&class.name).is_some_and(|it| it.method(name).is_some()));
    let outer = class.outer.as_ref().and_then(|outer| case.code.index.class(outer));
    let is_a_field = |name: &String| class.field(name).or(outer.as_ref().and_then(|it| it.field(name))).is_some();
    let names = match name.strip_prefix("get").or(name.strip_prefix("set")) {
        Some(noun) => vec![decapitalised(noun), noun.to_owned(), format!("is{noun}")],
        None => Vec::from_iter(name.starts_with("is").then(|| name.to_owned())),
    };
    let property = names.into_iter().find(is_a_field).filter(|_| is_kotlin(class) && !is_a_function);
    property.map_or(name.to_owned(), |property| accessor(&method.name, &property))
}

/// As neutral code. An object goes by the name of its class, and a companion by that of the class around it.
pub fn field_name(class: &Class, field: &Field) -> String {
    let companion = format!("L{}${};", class.name.replace('.', "/"), field.name);
    let is_implied = is_kotlin(class) && (field.name == "INSTANCE" || field.descriptor == companion);
    if is_implied { accessor(&field.name, "") } else { field.name.clone() }
}

//! Reads the declarations out of a Kotlin syntax tree, under the names that the compiler gives them.

use crate::source::syntax::{child, invocation, is_statement, local};
use crate::source::{
    Annotation, Block, Class, Field, Import, Method, Modifiers, Node, Parameter, children, descendants,
};

const CLASSES: [&str; 3] = ["class_declaration", "object_declaration", "companion_object"];

/// The package, imports and classes of a file. Top-level members are in a class that spans all of it.
pub fn outline(root: Node<'_>, text: &str, stem: &str) -> (String, Vec<Import>, Vec<Class>) {
    let reader = Reader { text };
    let path = |node: Node| child(node, "qualified_identifier").map(|path| reader.name(path));
    let package = child(root, "package_header").and_then(path).unwrap_or_default();
    let imports = children(root).into_iter().filter(|node| node.kind() == "import").filter_map(|node| {
        let path = path(node)? + if child(node, "*").is_some() { ".*" } else { "" };
        let is_static = path.rsplit('.').next()?.starts_with(char::is_lowercase);
        let span = node.start_byte()..node.start_byte() + text[node.byte_range()].trim_end().len();
        Some(Import { path, is_static, span })
    });

    let prefix = if package.is_empty() { String::new() } else { format!("{package}.") };
    let file = reader.class(root, root, &prefix, reader.name_of_the_file(root, stem));
    let mut classes = Vec::from_iter((!file.fields.is_empty() || !file.methods.is_empty()).then_some(file));
    reader.add_classes_in(root, &prefix, &mut classes);
    (package, imports.collect(), classes)
}

struct Reader<'a> {
    text: &'a str,
}

impl Reader<'_> {
    fn name_of_the_file(&self, root: Node<'_>, stem: &str) -> String {
        let annotations = children(root).into_iter().filter(|node| node.kind() == "file_annotation");
        let given = annotations.map(|node| self.name(node)).find(|text| text.contains("JvmName("));
        let capitalised = stem.chars().take(1).flat_map(char::to_uppercase).chain(stem.chars().skip(1));
        let usual = || capitalised.map(|it| if it.is_alphanumeric() { it } else { '_' }).collect::<String>() + "Kt";
        given.and_then(|text| Some(text.split('"').nth(1)?.to_owned())).unwrap_or_else(usual)
    }

    fn add_classes_in(&self, body: Node<'_>, prefix: &str, classes: &mut Vec<Class>) {
        for node in children(body).into_iter().filter(|node| CLASSES.contains(&node.kind())) {
            let name = node.child_by_field_name("name").map_or("Companion".into(), |name| self.name(name));
            let inner = format!("{prefix}{name}$");
            classes.push(self.class(node, body_of(node).unwrap_or(node), prefix, name));
            body_of(node).into_iter().for_each(|body| self.add_classes_in(body, &inner, classes));
        }
    }

    /// The JVM has a companion's properties and `@JvmStatic` functions in the class around it.
    fn class(&self, node: Node<'_>, body: Node<'_>, prefix: &str, name: String) -> Class {
        let of_kind = |body, kind| children(body).into_iter().filter(move |member: &Node| member.kind() == kind);
        let with_companion = || [body].into_iter().chain(of_kind(body, "companion_object").filter_map(body_of));
        let supertypes = child(node, "delegation_specifiers").into_iter().flat_map(children);
        let superclass = supertypes.filter_map(|it| child(it, "constructor_invocation")?.named_child(0)).next();
        let initialisers = with_companion().flat_map(|body| of_kind(body, "anonymous_initializer"));
        let properties = with_companion().flat_map(|body| of_kind(body, "property_declaration"));
        let functions = |body| of_kind(body, "function_declaration").filter_map(|node| self.method(node));
        let statics =
            with_companion().skip(1).flat_map(functions).filter(|it| it.modifiers.annotation("JvmStatic").is_some());
        Class {
            binary_name: format!("{prefix}{name}"),
            name,
            modifiers: self.modifiers(node),
            superclass: superclass.and_then(|class| self.name(class).split('<').next().map(str::to_owned)),
            fields: properties.filter_map(|node| self.field(node)).collect(),
            methods: functions(body).chain(statics).collect(),
            static_blocks: initialisers.filter_map(|node| child(node, "block")).map(block).collect(),
            body: body.byte_range(),
            span: node.byte_range(),
        }
    }

    fn field(&self, node: Node<'_>) -> Option<Field> {
        let property = local(node)?;
        Some(Field {
            name: self.name(property.name),
            type_name: property.declared_type.map(|it| self.name(it)).unwrap_or_default(),
            modifiers: self.modifiers(node),
            initialiser: property.value.map(|value| value.byte_range()),
            span: node.byte_range(),
        })
    }

    fn method(&self, node: Node<'_>) -> Option<Method> {
        let list = child(node, "function_value_parameters")?;
        let parameter = |node: Node| {
            Some(Parameter { name: self.name(node.named_child(0)?), type_name: self.name(children(node).pop()?) })
        };
        let value = child(node, "function_body").and_then(|body| children(body).pop());
        // `runTest { }` always runs its lambda, and `server?.let { }` may not.
        let braces = value.and_then(|value| match invocation(value) {
            Some(mut call) => call.arguments.pop().filter(|_| call.receiver.is_none()),
            None => Some(value),
        });
        Some(Method {
            name: self.text[node.child_by_field_name("name")?.byte_range()].trim_matches('`').to_owned(),
            modifiers: self.modifiers(node),
            parameters: children(list)
                .into_iter()
                .filter(|it| it.kind() == "parameter")
                .filter_map(parameter)
                .collect(),
            // Kotlin checks no exception.
            throws: vec!["Throwable".into()],
            signature_end: list.end_byte(),
            body: braces.filter(|it| matches!(it.kind(), "block" | "lambda_literal")).map(block),
            span: node.byte_range(),
        })
    }

    fn modifiers(&self, declaration: Node<'_>) -> Modifiers {
        let mut modifiers = Modifiers::default();
        for node in child(declaration, "modifiers").into_iter().flat_map(children) {
            match descendants(node).find(|it| it.kind() == "user_type") {
                Some(class) => {
                    let name = self.name(class).rsplit('.').next().unwrap_or_default().to_owned();
                    modifiers.annotations.push(Annotation { name, span: node.byte_range() });
                }
                None => modifiers.keywords.push((self.name(node), node.byte_range())),
            }
        }
        modifiers
    }

    fn name(&self, node: Node<'_>) -> String {
        let text = &self.text[node.byte_range()];
        if node.kind() == "identifier" { text.trim_matches('`').into() } else { text.split_whitespace().collect() }
    }
}

fn body_of(class: Node<'_>) -> Option<Node<'_>> {
    child(class, "class_body").or(child(class, "enum_class_body"))
}

fn block(node: Node<'_>) -> Block {
    let statements = children(node).into_iter().filter(|it| is_statement(*it));
    Block { statements: statements.map(|it| it.byte_range()).collect(), span: node.byte_range() }
}

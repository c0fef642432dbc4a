//! Reads the declarations out of a syntax tree.

use tree_sitter::Node;

use super::syntax::child;
use super::{Annotation, Block, Class, Field, Import, Method, Modifiers, Parameter, children};

const CLASSES: [&str; 5] = [
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
];

/// The package, imports and classes of a file.
pub(super) fn read(root: Node<'_>, text: &str) -> (String, Vec<Import>, Vec<Class>) {
    let reader = Reader { text };
    let (mut package, mut imports, mut classes) = (String::new(), Vec::new(), Vec::new());
    for node in children(root) {
        match node.kind() {
            "package_declaration" => package = children(node).last().map(|name| reader.name(*name)).unwrap_or_default(),
            "import_declaration" => imports.push(reader.import(node)),
            kind if CLASSES.contains(&kind) => {
                let prefix = if package.is_empty() { String::new() } else { format!("{package}.") };
                reader.class(node, &prefix, &mut classes);
            }
            _ => {}
        }
    }
    (package, imports, classes)
}

struct Reader<'a> {
    text: &'a str,
}

impl Reader<'_> {
    fn import(&self, node: Node<'_>) -> Import {
        let path: Vec<_> = children(node).into_iter().map(|part| self.name(part)).collect();
        Import { path: path.join("."), is_static: child(node, "static").is_some(), span: node.byte_range() }
    }

    fn class(&self, node: Node<'_>, prefix: &str, classes: &mut Vec<Class>) {
        let Some(body) = node.child_by_field_name("body") else { return };
        let name = self.part(node, "name");
        let members: Vec<_> = children(body)
            .into_iter()
            .flat_map(|member| if member.kind() == "enum_body_declarations" { children(member) } else { vec![member] })
            .collect();
        let of_kind = |kinds: &'static [&str]| members.iter().copied().filter(|member| kinds.contains(&member.kind()));
        let superclass = node.child_by_field_name("superclass").and_then(|clause| children(clause).pop());
        classes.push(Class {
            binary_name: format!("{prefix}{name}"),
            name: name.clone(),
            modifiers: self.modifiers(node),
            superclass: superclass.and_then(|class| self.name(class).split('<').next().map(str::to_owned)),
            fields: of_kind(&["field_declaration", "constant_declaration"]).flat_map(|n| self.fields(n)).collect(),
            methods: of_kind(&["method_declaration", "constructor_declaration"]).map(|n| self.method(n)).collect(),
            static_blocks: of_kind(&["static_initializer"]).filter_map(|n| child(n, "block")).map(block).collect(),
            body: body.byte_range(),
            span: node.byte_range(),
        });
        of_kind(&CLASSES).for_each(|nested| self.class(nested, &format!("{prefix}{name}$"), classes));
    }

    fn fields(&self, node: Node<'_>) -> Vec<Field> {
        let declarators = children(node).into_iter().filter(|part| part.kind() == "variable_declarator");
        declarators
            .map(|declarator| Field {
                name: self.part(declarator, "name"),
                type_name: self.part(node, "type") + &self.part(declarator, "dimensions"),
                modifiers: self.modifiers(node),
                initialiser: declarator.child_by_field_name("value").map(|value| value.byte_range()),
                span: node.byte_range(),
            })
            .collect()
    }

    fn method(&self, node: Node<'_>) -> Method {
        let parameters = node.child_by_field_name("parameters");
        let throws = child(node, "throws");
        let is_constructor = node.kind() == "constructor_declaration";
        Method {
            name: if is_constructor { "<init>".to_owned() } else { self.part(node, "name") },
            modifiers: self.modifiers(node),
            parameters: parameters.into_iter().flat_map(children).map(|node| self.parameter(node)).collect(),
            throws: throws.into_iter().flat_map(children).map(|thrown| self.name(thrown)).collect(),
            signature_end: throws.or(parameters).unwrap_or(node).end_byte(),
            body: node.child_by_field_name("body").map(block),
            span: node.byte_range(),
        }
    }

    fn parameter(&self, node: Node<'_>) -> Parameter {
        match (node.kind(), children(node).as_slice()) {
            ("spread_parameter", [.., element, declarator]) => {
                Parameter { name: self.part(*declarator, "name"), type_name: self.name(*element) + "..." }
            }
            _ => Parameter { name: self.part(node, "name"), type_name: self.part(node, "type") },
        }
    }

    fn modifiers(&self, declaration: Node<'_>) -> Modifiers {
        let mut modifiers = Modifiers::default();
        let Some(list) = child(declaration, "modifiers") else { return modifiers };
        for node in list.children(&mut list.walk()).filter(|node| !node.is_extra()) {
            if node.kind().ends_with("annotation") {
                let name = self.part(node, "name").rsplit('.').next().unwrap_or_default().to_owned();
                modifiers.annotations.push(Annotation { name, span: node.byte_range() });
            } else {
                modifiers.keywords.push((self.name(node), node.byte_range()));
            }
        }
        modifiers
    }

    fn part(&self, node: Node<'_>, field: &str) -> String {
        node.child_by_field_name(field).map(|part| self.text[part.byte_range()].to_owned()).unwrap_or_default()
    }

    /// A dotted name may be broken over lines.
    fn name(&self, node: Node<'_>) -> String {
        self.text[node.byte_range()].split_whitespace().collect()
    }
}

fn block(node: Node<'_>) -> Block {
    Block { statements: children(node).iter().map(Node::byte_range).collect(), span: node.byte_range() }
}

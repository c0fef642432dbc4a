//! Makes code from one class fit to stand in another, with the imports and members that it needs.

use std::collections::HashSet;
use std::sync::Arc;

use flaky_java::bytecode::{Access, Action, Index};
use flaky_java::source::syntax::invocation;
use flaky_java::source::{Node, Source, Span, ancestors, descendants, member_ref, type_ref};

use crate::repair::Case;

const SCOPES: [&str; 4] = ["method_declaration", "static_initializer", "function_declaration", "anonymous_initializer"];

/// A private or instance member that copied code uses.
#[derive(Clone, Debug, PartialEq)]
pub struct Helper {
    pub name: String,
    pub owner: String,
    pub is_method: bool,
    pub is_private: bool,
    /// Its whole declaration.
    pub code: String,
}

pub struct Copier<'a> {
    case: &'a Case<'a>,
    pub helpers: Vec<Helper>,
    visited: HashSet<(String, String)>,
}

impl<'a> Copier<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        Self { case, helpers: Vec::new(), visited: HashSet::new() }
    }

    pub fn copy(&mut self, source: &Source, span: &Span) -> String {
        let node = source.node(span);
        let scope = ancestors(node).filter(|outer| SCOPES.contains(&outer.kind()));
        let locals = variables(source, scope.last().unwrap_or(node));
        let class = source.class_at(span.start).map_or("", |class| &class.binary_name);
        let mut replacements = Vec::new();
        for name in descendants(node).filter(|name| span.contains(&name.start_byte()) && is_unqualified(*name)) {
            let text = source.text_of(name);
            let is_call = name.parent().and_then(invocation).is_some_and(|call| call.name == name);
            let is_type = name.kind() == "type_identifier"
                || name.parent().is_some_and(|up| up.kind().ends_with("annotation") || up.kind() == "user_type");
            if !is_call && !is_type && locals.contains(text) {
                continue;
            }
            let member = if is_type { None } else { self.member(source, class, text, is_call) };
            let spelt = member.or_else(|| Some(type_ref(&resolve_type(&self.case.code.index, source, class, text)?)));
            replacements.extend(spelt.map(|spelt| (name.byte_range(), spelt)));
        }
        source.code_with(span, &replacements)
    }

    fn member(&mut self, source: &Source, class: &str, name: &str, is_method: bool) -> Option<String> {
        let index = &self.case.code.index;
        let enclosing = std::iter::successors(Some(class), |inner| Some(inner.rsplit_once('$')?.0));
        let of_the_file =
            source.classes.iter().filter(|it| it.span == source.root().byte_range() && source.is_kotlin());
        let enclosing = enclosing.chain(of_the_file.map(|it| it.binary_name.as_str()));
        let declared = enclosing.flat_map(|class| index.ancestry(class)).find_map(|owner| {
            let access = match is_method {
                true => owner.methods.iter().find(|method| method.name == name)?.access,
                false => owner.field(name)?.access,
            };
            Some((Arc::clone(&owner), access))
        });
        let Some((owner, access)) = declared else {
            return static_import(index, source, class, name).map(|owner| member_ref(&owner, name));
        };
        // The field behind a property is private even where the property is not.
        let property = source.class(&owner.name).and_then(|it| it.field(name)).filter(|_| source.is_kotlin());
        let access =
            if property.is_some_and(|it| !it.modifiers.has("private")) { access - Access::PRIVATE } else { access };
        let is_variable = !is_method && !access.contains(Access::FINAL);
        if access.contains(Access::STATIC) && (is_variable || !access.contains(Access::PRIVATE)) {
            return Some(member_ref(&owner.name, name));
        }
        if self.visited.insert((owner.name.clone(), name.to_owned())) {
            self.copy_member(&owner.name, name, is_method, access.contains(Access::PRIVATE));
        }
        Some(name.to_owned())
    }

    fn copy_member(&mut self, owner: &str, name: &str, is_method: bool, is_private: bool) -> Option<()> {
        let source = self.case.sources.of(owner).ok()?;
        let class = source.class(owner)?;
        let code = self.copy(&source, if is_method { &class.method(name)?.span } else { &class.field(name)?.span });
        self.helpers.push(Helper { name: name.to_owned(), owner: owner.to_owned(), is_method, is_private, code });
        Some(())
    }
}

/// The binary name of the class that a simple name means inside `class`.
fn resolve_type(index: &Index, source: &Source, class: &str, name: &str) -> Option<String> {
    if !name.starts_with(char::is_uppercase) {
        return None;
    }
    let own = source.classes.iter().find(|own| own.name == name).map(|own| own.binary_name.clone());
    let imported =
        || source.imports.iter().find(|import| import.last_name() == name).map(|import| binary(&import.path));
    let mentioned = |candidate: &String| {
        index.class(candidate).is_some()
            || index.class(class).is_some_and(|class| class.dependencies.contains(candidate))
    };
    let inherited = index.ancestry(class).into_iter().map(|ancestor| format!("{}${name}", ancestor.name));
    let packages =
        [source.package.as_str()].into_iter().chain(source.imports.iter().filter_map(|import| import.on_demand()));
    let on_demand = packages.map(|package| binary(format!("{package}.{name}").trim_start_matches('.')));
    own.or_else(imported).or_else(|| inherited.chain(on_demand).find(mentioned))
}

/// The class from which a member is imported.
fn static_import(index: &Index, source: &Source, class: &str, name: &str) -> Option<String> {
    let imports = || source.imports.iter().filter(|import| import.is_static);
    if let Some(import) = imports().find(|import| import.last_name() == name) {
        let is_class = index.class(&binary(&import.path)).is_some();
        return import.path.rsplit_once('.').filter(|_| !is_class).map(|(owner, _)| binary(owner));
    }
    let user = index.class(class)?;
    imports().filter_map(|import| import.on_demand()).map(binary).find(|owner| {
        let used = user.methods.iter().flat_map(|method| &method.ops).any(|op| match &op.action {
            Action::Call(member, _) | Action::ReadStatic(member) => member.class == *owner && member.name == name,
            _ => false,
        });
        used || index.class(owner).is_some_and(|owner| owner.field(name).is_some())
    })
}

/// By convention, what follows a capitalised part of a name is a nested class.
fn binary(dotted: &str) -> String {
    dotted.split('.').fold(String::new(), |name, part| match name.rsplit('.').next() {
        _ if name.is_empty() => part.to_owned(),
        Some(last) if last.starts_with(char::is_uppercase) => format!("{name}${part}"),
        _ => format!("{name}.{part}"),
    })
}

/// A name that is looked up in scope, as opposed to one that follows a dot or is being declared.
pub fn is_unqualified(node: Node<'_>) -> bool {
    let follows_a_dot =
        node.prev_sibling().is_some_and(|before| [".", "?.", "::", "type_arguments"].contains(&before.kind()));
    let is_declared = node.parent().is_some_and(|up| {
        let is_named = up.child_by_field_name("name") == Some(node);
        is_named && up.kind() != "method_invocation" && !up.kind().ends_with("annotation")
            || matches!(up.kind(), "variable_declaration" | "parameter")
    });
    let is_key = node.next_sibling().is_some_and(|next| next.kind() == "=")
        && node.parent().is_some_and(|up| matches!(up.kind(), "element_value_pair" | "value_argument"));
    matches!(node.kind(), "identifier" | "type_identifier") && !follows_a_dot && !is_declared && !is_key
}

/// The names of the variables and parameters that are declared within `scope`.
pub fn variables<'s>(source: &'s Source, scope: Node<'_>) -> HashSet<&'s str> {
    let declares =
        ["variable_declarator", "formal_parameter", "catch_formal_parameter", "enhanced_for_statement", "resource"];
    let names = descendants(scope).filter(|node| node.kind() == "identifier").filter(|node| {
        node.parent().is_some_and(|up| match up.kind() {
            "inferred_parameters" | "variable_declaration" | "parameter" | "catch_block" => true,
            "lambda_expression" => up.child_by_field_name("parameters") == Some(*node),
            kind => declares.contains(&kind) && up.child_by_field_name("name") == Some(*node),
        })
    });
    names.map(|name| source.text_of(name)).collect()
}

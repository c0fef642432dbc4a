//! What a source file declares. Types are spelt as the file spells them.

use super::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// Ends with `.*` for an import on demand.
    pub path: String,
    pub is_static: bool,
    pub span: Span,
}

/// A class, interface, enum or record.
#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    /// Such as `shop.Cart$Line`.
    pub binary_name: String,
    pub modifiers: Modifiers,
    /// Without type arguments.
    pub superclass: Option<String>,
    pub fields: Vec<Field>,
    /// Constructors are among them, with the name `<init>`.
    pub methods: Vec<Method>,
    pub static_blocks: Vec<Block>,
    /// With its braces.
    pub body: Span,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub type_name: String,
    pub modifiers: Modifiers,
    pub initialiser: Option<Span>,
    /// The whole declaration, which may declare other fields too.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Method {
    pub name: String,
    pub modifiers: Modifiers,
    pub parameters: Vec<Parameter>,
    pub throws: Vec<String>,
    /// Where the parameters end, or the `throws` clause if there is one.
    pub signature_end: usize,
    pub body: Option<Block>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub type_name: String,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Span>,
    /// With its braces.
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Modifiers {
    pub keywords: Vec<(String, Span)>,
    pub annotations: Vec<Annotation>,
}

#[derive(Clone, Debug)]
pub struct Annotation {
    /// Without its package.
    pub name: String,
    pub span: Span,
}

impl Import {
    /// The package or class whose members it imports on demand.
    pub fn on_demand(&self) -> Option<&str> {
        self.path.strip_suffix(".*")
    }

    pub fn last_name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }
}

impl Class {
    /// Among overloads, the one that is annotated, as a test is.
    pub fn method(&self, name: &str) -> Option<&Method> {
        let named = self.methods.iter().filter(|method| method.name == name);
        named.min_by_key(|method| (method.modifiers.annotations.is_empty(), method.parameters.len()))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl Method {
    pub fn statements(&self) -> &[Span] {
        self.body.as_ref().map_or(&[], |body| &body.statements)
    }
}

impl Modifiers {
    pub fn keyword(&self, keyword: &str) -> Option<&Span> {
        self.keywords.iter().find(|(word, _)| word == keyword).map(|(_, span)| span)
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.keyword(keyword).is_some()
    }

    pub fn annotation(&self, name: &str) -> Option<&Annotation> {
        self.annotations.iter().find(|annotation| annotation.name == name)
    }
}

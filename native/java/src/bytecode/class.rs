//! What we keep of a class file.

use std::path::PathBuf;
use std::sync::Arc;

pub use cafebabe::AccessFlags as Access;

#[derive(Debug)]
pub struct Class {
    pub name: String,
    /// For a nested class, as declared in the source.
    pub access: Access,
    pub superclass: Option<String>,
    pub interfaces: Vec<String>,
    /// The class in whose body this one is declared.
    pub outer: Option<String>,
    /// Such as `Cart.java`.
    pub source_file: Option<String>,
    pub annotations: Vec<Annotation>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    /// Every other class that it mentions, sorted.
    pub dependencies: Vec<String>,
    /// Of the class file's bytes.
    pub hash: [u8; 32],
    /// The folder or jar that holds it.
    pub origin: PathBuf,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub descriptor: String,
    pub access: Access,
    pub annotations: Vec<Annotation>,
}

#[derive(Debug)]
pub struct Method {
    /// `<init>` for a constructor and `<clinit>` for the static initialiser.
    pub name: String,
    pub descriptor: String,
    pub access: Access,
    pub annotations: Vec<Annotation>,
    /// The checked exceptions that it declares.
    pub throws: Vec<String>,
    /// The first and last line of its code, where the class has line numbers.
    pub lines: Option<(u32, u32)>,
    /// In the order of the bytecode.
    pub ops: Vec<Op>,
}

#[derive(Debug, Default)]
pub struct Annotation {
    pub name: String,
    /// The strings and enum constants among its values, nested annotations included.
    pub texts: Vec<String>,
    /// The class literals among them.
    pub classes: Vec<String>,
}

/// A field or method as code refers to it. A supertype of `class` may be the one that declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Member {
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Op {
    /// 0 where the class has no line numbers.
    pub line: u32,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    ReadStatic(Arc<Member>),
    WriteStatic(Arc<Member>),
    ReadField(Arc<Member>),
    WriteField(Arc<Member>),
    /// A lambda or method reference counts as a call, at the place where it is written.
    Call(Arc<Member>, Dispatch),
    Text(String),
    ClassLiteral(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dispatch {
    Static,
    /// A constructor, a private method or a call on `super`.
    Exact,
    Virtual,
}

impl Class {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.name == name && method.descriptor == descriptor)
    }

    pub fn supertypes(&self) -> impl Iterator<Item = &str> {
        self.superclass.iter().chain(&self.interfaces).map(String::as_str)
    }

    /// Empty for the unnamed package.
    pub fn package(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(package, _)| package)
    }

    /// Where its source is expected below a source root, such as `shop/Cart.java`.
    pub fn source_path(&self) -> PathBuf {
        let simple = self.name.rsplit('.').next().unwrap_or_default();
        let top_level = simple.split('$').next().unwrap_or_default();
        let file = self.source_file.clone().unwrap_or_else(|| format!("{top_level}.java"));
        self.package().split('.').collect::<PathBuf>().join(file)
    }
}

impl Method {
    pub fn is_static(&self) -> bool {
        self.access.contains(Access::STATIC)
    }

    /// Whether a subclass can override it.
    pub fn is_virtual(&self) -> bool {
        !self.access.intersects(Access::STATIC | Access::PRIVATE) && self.name != "<init>"
    }

    pub fn calls(&self) -> impl Iterator<Item = (u32, &Member)> {
        self.ops.iter().filter_map(|op| match &op.action {
            Action::Call(member, _) => Some((op.line, &**member)),
            _ => None,
        })
    }

    /// For each assignment to `field`, the instructions since the last one to any field. They make up its value.
    pub fn assignments<'a>(&'a self, field: &str) -> impl Iterator<Item = &'a [Op]> {
        fn written(op: &Op) -> Option<&str> {
            match &op.action {
                Action::WriteStatic(member) | Action::WriteField(member) => Some(&member.name),
                _ => None,
            }
        }
        self.ops.split_inclusive(|op| written(op).is_some()).filter_map(move |ops| {
            let (last, value) = ops.split_last()?;
            (written(last) == Some(field)).then_some(value)
        })
    }
}

impl Annotation {
    pub fn simple_name(&self) -> &str {
        self.name.rsplit(['.', '$']).next().unwrap_or_default()
    }
}

//! Turns the bytes of a class file into a [`Class`].

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use cafebabe::attributes::{AnnotationElementValue, AttributeData, AttributeInfo, BootstrapMethodEntry, CodeData};
use cafebabe::bytecode::Opcode;
use cafebabe::constant_pool::{
    BootstrapArgument, ConstantPoolItem, LiteralConstant, Loadable, MemberRef, NameAndType, ReferenceKind,
};
use cafebabe::{ClassFile, FieldInfo, MethodInfo};

use super::{Access, Action, Annotation, Class, Dispatch, Field, Member, Method, Op};

/// Shares one copy of each member among all the classes that it parses.
#[derive(Default)]
pub struct Parser {
    members: HashSet<Arc<Member>>,
}

impl Parser {
    pub fn parse(&mut self, bytes: &[u8], origin: &Path) -> Result<Class> {
        let file = cafebabe::parse_class(bytes).map_err(|error| anyhow!("{error}"))?;
        let mut access = Access::from_bits_truncate(file.access_flags.bits());
        let (mut outer, mut source_file, mut bootstraps) = (None, None, &[][..]);
        for attribute in &file.attributes {
            match &attribute.data {
                AttributeData::SourceFile(name) => source_file = Some(name.to_string()),
                AttributeData::BootstrapMethods(entries) => bootstraps = entries,
                AttributeData::EnclosingMethod { class_name, .. } => outer = Some(dotted(class_name)),
                AttributeData::InnerClasses(entries) => {
                    if let Some(own) = entries.iter().find(|entry| *entry.inner_class_info == *file.this_class) {
                        access = Access::from_bits_truncate(own.access_flags.bits());
                        outer = own.outer_class_info.as_deref().map(dotted).or(outer);
                    }
                }
                _ => {}
            }
        }
        let mut class = Class {
            name: dotted(&file.this_class),
            access,
            superclass: file.super_class.as_deref().map(dotted),
            interfaces: file.interfaces.iter().map(|name| dotted(name)).collect(),
            outer,
            source_file,
            annotations: annotations(&file.attributes),
            fields: file.fields.iter().map(field).collect(),
            methods: file.methods.iter().map(|info| self.method(info, bootstraps)).collect(),
            dependencies: Vec::new(),
            hash: *blake3::hash(bytes).as_bytes(),
            origin: origin.to_owned(),
        };
        class.dependencies = dependencies(&file, &class);
        Ok(class)
    }

    fn method(&mut self, info: &MethodInfo, bootstraps: &[BootstrapMethodEntry]) -> Method {
        let mut method = Method {
            name: info.name.to_string(),
            descriptor: info.descriptor.to_string(),
            access: Access::from_bits_truncate(info.access_flags.bits()),
            annotations: annotations(&info.attributes),
            throws: Vec::new(),
            lines: None,
            ops: Vec::new(),
        };
        for attribute in &info.attributes {
            match &attribute.data {
                AttributeData::Exceptions(names) => method.throws = names.iter().map(|name| dotted(name)).collect(),
                AttributeData::Code(code) => self.read_code(code, bootstraps, &mut method),
                _ => {}
            }
        }
        method
    }

    fn read_code(&mut self, code: &CodeData, bootstraps: &[BootstrapMethodEntry], method: &mut Method) {
        let table = line_table(code);
        let lines = table.iter().map(|(_, line)| *line);
        method.lines = lines.clone().min().zip(lines.max());
        for (offset, opcode) in code.bytecode.iter().flat_map(|bytecode| &bytecode.opcodes) {
            let earlier = &table[..table.partition_point(|(start, _)| start <= offset)];
            let line = earlier.last().map_or(0, |(_, line)| *line);
            if let Opcode::Invokedynamic(site) = opcode {
                let Some(BootstrapMethodEntry { method: linker, arguments }) =
                    bootstraps.get(usize::from(site.attr_index))
                else {
                    continue;
                };
                // Another language's call site can lead anywhere, and its linker stands for that.
                if !linker.class_name.starts_with("java/lang/") {
                    let action = Action::Call(self.member(&linker.class_name, &linker.member_ref), Dispatch::Static);
                    method.ops.push(Op { line, action });
                }
                let actions = arguments.iter().filter_map(|argument| self.bootstrap_action(argument));
                method.ops.extend(actions.map(|action| Op { line, action }));
            } else if let Some(action) = self.action(opcode) {
                method.ops.push(Op { line, action });
            }
        }
        method.ops.shrink_to_fit();
    }

    fn action(&mut self, opcode: &Opcode) -> Option<Action> {
        let mut member = |target: &MemberRef| self.member(&target.class_name, &target.name_and_type);
        Some(match opcode {
            Opcode::Getstatic(field) => Action::ReadStatic(member(field)),
            Opcode::Putstatic(field) => Action::WriteStatic(member(field)),
            Opcode::Getfield(field) => Action::ReadField(member(field)),
            Opcode::Putfield(field) => Action::WriteField(member(field)),
            Opcode::Invokestatic(method) => Action::Call(member(method), Dispatch::Static),
            Opcode::Invokespecial(method) => Action::Call(member(method), Dispatch::Exact),
            Opcode::Invokevirtual(method) | Opcode::Invokeinterface(method, _) => {
                Action::Call(member(method), Dispatch::Virtual)
            }
            Opcode::Ldc(constant) | Opcode::LdcW(constant) => match constant {
                Loadable::LiteralConstant(LiteralConstant::String(text)) => Action::Text(text.to_string()),
                Loadable::ClassInfo(name) => Action::ClassLiteral(dotted(name)),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The arguments of an `invokedynamic` hold a lambda's body, or the constant parts of a concatenation.
    fn bootstrap_action(&mut self, argument: &BootstrapArgument) -> Option<Action> {
        match argument {
            BootstrapArgument::LiteralConstant(LiteralConstant::String(text)) => Some(Action::Text(text.to_string())),
            BootstrapArgument::MethodHandle(handle) => {
                let dispatch = match handle.kind {
                    ReferenceKind::InvokeStatic => Dispatch::Static,
                    ReferenceKind::InvokeSpecial | ReferenceKind::NewInvokeSpecial => Dispatch::Exact,
                    ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface => Dispatch::Virtual,
                    _ => return None,
                };
                Some(Action::Call(self.member(&handle.class_name, &handle.member_ref), dispatch))
            }
            _ => None,
        }
    }

    fn member(&mut self, class: &str, target: &NameAndType) -> Arc<Member> {
        let member =
            Member { class: dotted(class), name: target.name.to_string(), descriptor: target.descriptor.to_string() };
        self.members.get(&member).cloned().unwrap_or_else(|| {
            let member = Arc::new(member);
            self.members.insert(Arc::clone(&member));
            member
        })
    }
}

fn line_table(code: &CodeData) -> Vec<(usize, u32)> {
    let mut table = Vec::new();
    for attribute in &code.attributes {
        if let AttributeData::LineNumberTable(entries) = &attribute.data {
            table.extend(entries.iter().map(|entry| (usize::from(entry.start_pc), u32::from(entry.line_number))));
        }
    }
    table.sort_unstable();
    table
}

fn field(info: &FieldInfo) -> Field {
    Field {
        name: info.name.to_string(),
        descriptor: info.descriptor.to_string(),
        access: Access::from_bits_truncate(info.access_flags.bits()),
        annotations: annotations(&info.attributes),
    }
}

fn annotations(attributes: &[AttributeInfo]) -> Vec<Annotation> {
    let found = attributes.iter().flat_map(|attribute| match &attribute.data {
        AttributeData::RuntimeVisibleAnnotations(list) | AttributeData::RuntimeInvisibleAnnotations(list) => &list[..],
        _ => &[],
    });
    found
        .map(|info| {
            let name = classes_in(&info.type_descriptor.to_string()).collect();
            let mut annotation = Annotation { name, ..Annotation::default() };
            info.elements.iter().for_each(|element| add_value(&element.value, &mut annotation));
            annotation
        })
        .collect()
}

fn add_value(value: &AnnotationElementValue, annotation: &mut Annotation) {
    match value {
        AnnotationElementValue::StringConstant(text)
        | AnnotationElementValue::EnumConstant { const_name: text, .. } => {
            annotation.texts.push(text.to_string());
        }
        AnnotationElementValue::ClassLiteral { class_name } => annotation.classes.extend(classes_in(class_name)),
        AnnotationElementValue::AnnotationValue(inner) => {
            inner.elements.iter().for_each(|element| add_value(&element.value, annotation));
        }
        AnnotationElementValue::ArrayValue(values) => values.iter().for_each(|value| add_value(value, annotation)),
        _ => {}
    }
}

fn dependencies<'a>(file: &'a ClassFile<'a>, class: &Class) -> Vec<String> {
    let mut names = BTreeSet::new();
    for item in file.constantpool_iter() {
        match item {
            ConstantPoolItem::ClassInfo(name) if name.starts_with('[') => names.extend(classes_in(&name)),
            ConstantPoolItem::ClassInfo(name) => names.extend([dotted(&name)]),
            ConstantPoolItem::NameAndType(member) => names.extend(classes_in(&member.descriptor)),
            ConstantPoolItem::MethodType(descriptor) => names.extend(classes_in(&descriptor)),
            _ => {}
        }
    }
    let fields = class.fields.iter().map(|field| (field.descriptor.as_str(), &field.annotations));
    let methods = class.methods.iter().map(|method| (method.descriptor.as_str(), &method.annotations));
    for (descriptor, annotations) in fields.chain(methods).chain([("", &class.annotations)]) {
        names.extend(classes_in(descriptor));
        names.extend(annotations.iter().flat_map(|found| found.classes.iter().chain([&found.name])).cloned());
    }
    names.remove(&class.name);
    names.into_iter().collect()
}

/// The classes that a field or method descriptor names.
fn classes_in(descriptor: &str) -> impl Iterator<Item = String> {
    descriptor.split_terminator(';').filter_map(|part| part.split_once('L')).map(|(_, name)| dotted(name))
}

fn dotted(internal_name: &str) -> String {
    internal_name.replace('/', ".")
}

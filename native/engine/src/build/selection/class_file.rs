//! Rules out, without a JVM, the classes that no test framework would run.

use cafebabe::attributes::{AnnotationElementValue, AttributeData, AttributeInfo, InnerClassAccessFlags};
use cafebabe::{ClassAccessFlags, ClassFile};

use crate::build::class_root::outline;

/// Errs towards true: the runner has the last word, and reports a class that will not load.
pub(super) fn may_hold_tests(bytes: &[u8], name: &str) -> bool {
    let Some(class) = outline(bytes) else { return true };
    // A class file kept as a resource lies elsewhere than its name says.
    let in_place = class.this_class.replace('/', ".") == name;
    let concrete = !class.access_flags.intersects(ClassAccessFlags::ABSTRACT | ClassAccessFlags::INTERFACE);
    let local =
        class.attributes.iter().any(|attribute| matches!(attribute.data, AttributeData::EnclosingMethod { .. }));
    in_place && concrete && !local && !is_plain(&class)
}

/// Nested, and not static.
pub(super) fn is_inner(bytes: &[u8]) -> bool {
    let Some(class) = outline(bytes) else { return false };
    class.attributes.iter().any(|attribute| match &attribute.data {
        AttributeData::InnerClasses(entries) => entries.iter().any(|entry| {
            *entry.inner_class_info == *class.this_class && !entry.access_flags.contains(InnerClassAccessFlags::STATIC)
        }),
        _ => false,
    })
}

/// Has `@RunWith(Enclosed.class)`.
pub(super) fn encloses_tests(bytes: &[u8]) -> bool {
    let Some(class) = outline(bytes) else { return false };
    let annotations = class.attributes.iter().flat_map(|attribute| match &attribute.data {
        AttributeData::RuntimeVisibleAnnotations(all) => &all[..],
        _ => &[],
    });
    annotations.flat_map(|annotation| &annotation.elements).any(|element| match &element.value {
        AnnotationElementValue::ClassLiteral { class_name } => {
            class_name == "Lorg/junit/experimental/runners/Enclosed;"
        }
        _ => false,
    })
}

/// Inherits nothing, nests nothing, and has neither an annotation nor a method that JUnit 3 knows by name.
fn is_plain(class: &ClassFile) -> bool {
    let nests = class.attributes.iter().any(|attribute| match &attribute.data {
        AttributeData::InnerClasses(entries) => {
            entries.iter().any(|entry| entry.outer_class_info.as_deref() == Some(&*class.this_class))
        }
        _ => false,
    });
    class.super_class.as_deref() == Some("java/lang/Object")
        && class.interfaces.is_empty()
        && !nests
        && !annotated(&class.attributes)
        && !class.fields.iter().any(|field| annotated(&field.attributes))
        && !class.methods.iter().any(|m| annotated(&m.attributes) || m.name.starts_with("test") || m.name == "suite")
}

fn annotated(attributes: &[AttributeInfo]) -> bool {
    attributes.iter().any(|attribute| matches!(attribute.data, AttributeData::RuntimeVisibleAnnotations(_)))
}

//! An index of compiled classes, and the calls between them.
//!
//! Classes go by their binary names, such as `shop.Cart$Line`. Descriptors are the JVM's, such as `(I)V`.

mod class;
mod classpath;
mod effects;
mod fixtures;
mod graph;
mod index;
mod parse;
#[cfg(test)]
mod tests;

pub use class::{Access, Action, Annotation, Class, Dispatch, Field, Member, Method, Op};
pub use classpath::provides;
pub use effects::way_out;
pub use graph::{CallGraph, Hop, Reach};
pub use index::{Index, MethodId};

//! What the engine knows of the Java language: class files and source text.

pub mod bytecode;

pub mod source;

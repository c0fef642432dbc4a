//! The product as users run it, on the builds in `samples/`. One module for each topic.

mod gradle;
mod matrix;
mod maven_plugin;
mod maven_reactor;
mod maven_settings;
mod release;

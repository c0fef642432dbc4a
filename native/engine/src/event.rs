//! What the engine tells the plugin while it works.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", content = "text", rename_all = "kebab-case")]
pub enum Event {
    Info(String),
    Warning(String),
    /// The last event of a goal that did its job.
    Succeeded,
    /// The last event of a goal whose answer is no: a replay that reproduces, or a gate that stays shut.
    Failed(String),
    /// The last event of a goal that could not do its job: the cause and the next step.
    Error(String),
}

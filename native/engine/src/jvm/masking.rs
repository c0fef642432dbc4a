//! Masks what a runner says, before anything else reads it.

use std::collections::HashMap;

use flaky_core::state::{Observation, Reply, Value};

use super::wire::Message;
use crate::secrets::Masker;

pub struct Masking<'a> {
    masker: &'a Masker,
    /// How many units have each id that had a secret in it.
    namesakes: HashMap<String, usize>,
}

impl<'a> Masking<'a> {
    pub fn new(masker: &'a Masker) -> Self {
        Self { masker, namesakes: HashMap::new() }
    }

    /// A unit's locator stays as it is. It only goes back to a runner.
    pub fn apply(&mut self, mut message: Message) -> Message {
        let masker = self.masker;
        match message.name() {
            "unit" => message.rewrite(&[3], |id| self.unit_id(id)),
            "start" => message.rewrite(&[2], |invocation| masker.test_id(invocation)),
            "finish" => {
                message.rewrite(&[2], |invocation| masker.test_id(invocation));
                message.rewrite(&[5, 7], |text| masker.message(text));
            }
            "fixture" => message.rewrite(&[3, 5], |text| masker.message(text)),
            "reply" => message.rewrite(&[2], |json| self.reply(json).unwrap_or_default()),
            "warning" | "error" | "dump" | "kept" => message.rewrite(&[1], |text| masker.printed(text)),
            "state" => message.rewrite(&[1], |json| self.observation(json).unwrap_or_default()),
            _ => {}
        }
        message
    }

    /// Tests that differ only in a secret are told apart by a number.
    fn unit_id(&mut self, id: &str) -> String {
        let masked = self.masker.test_id(id);
        if masked == id {
            return masked;
        }
        match self.namesakes.entry(masked.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => masked,
            count => format!("{masked}[{count}]"),
        }
    }

    fn observation(&self, json: &str) -> serde_json::Result<String> {
        let mut seen: Observation = serde_json::from_str(json)?;
        for value in seen.changes.iter_mut().flat_map(|change| change.before.iter_mut().chain([&mut change.after])) {
            self.value(value);
        }
        serde_json::to_string(&seen)
    }

    fn reply(&self, json: &str) -> serde_json::Result<String> {
        let mut reply: Reply = serde_json::from_str(json)?;
        if let Reply::Proved(shown) = &mut reply {
            shown.iter_mut().flat_map(|it| [&mut it.before, &mut it.after]).for_each(|value| self.value(value));
        }
        serde_json::to_string(&reply)
    }

    fn value(&self, value: &mut Value) {
        (value.text, value.difference) = (self.masker.state(&value.text), self.masker.state(&value.difference));
    }
}

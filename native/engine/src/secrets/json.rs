//! Masks JSON string by string, so that it stays valid and keeps its layout.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Masker, Place};

/// The fields that quote the project. A secret in one may have become known only after it was read.
const QUOTING: [&str; 5] = ["message", "trace", "before", "after", "source"];

impl Masker {
    /// A copy to make pages and lines from, since they escape and shorten what they show.
    pub fn data<T: Serialize + DeserializeOwned>(&self, data: &T) -> Result<T> {
        Ok(serde_json::from_str(&self.json(&serde_json::to_string(data)?)?)?)
    }

    pub fn json(&self, json: &str) -> Result<String> {
        let (mut masked, mut rest, mut earlier) = (String::with_capacity(json.len()), json, String::new());
        while let Some(start) = rest.find('"') {
            let (between, from_string) = rest.split_at(start);
            let mut strings = serde_json::Deserializer::from_str(from_string).into_iter::<String>();
            let text = strings.next().transpose()?.unwrap_or_default();
            let is_quoting = between.trim() == ":" && QUOTING.contains(&earlier.as_str());
            let safe = self.by_value(&text, if is_quoting { Place::Quoted } else { Place::Own });
            masked.extend([between, &serde_json::to_string(&safe)?]);
            (rest, earlier) = (&from_string[strings.byte_offset()..], text);
        }
        Ok(masked + rest)
    }
}

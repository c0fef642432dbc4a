//! Values that are costly to make, kept for the length of a goal.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;

use crate::mutex::locked;

pub struct Memo<T>(Mutex<HashMap<String, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    pub fn get_or_try(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut known = locked(&self.0);
        if !known.contains_key(key) {
            known.insert(key.into(), make()?);
        }
        Ok(known[key].clone())
    }
}

//! A rough copy of a value, kept so that a change can be put in words.

use flaky_core::state::{Form, Value};
use itertools::Itertools;

use super::catalog::Origin;
use super::shape::Shape;
use super::{Field, Heap, Object};
use crate::secrets::{MASK, SECRET_END, SECRET_START, Secrecy};
use crate::vm::Ref;

const DEEPEST: usize = 4;
/// How many fields or elements a text shows.
const SHOWN: usize = 3;
/// Under a name such as `key`, a shorter string is hidden there, but is most likely no secret.
const SHORTEST_DOUBTFUL: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum Snapshot {
    Null,
    /// A thread-local that holds nothing.
    Unset,
    Atom(String),
    /// A mock's stubs and recorded calls, in words.
    Mock(String),
    Object {
        class: String,
        fields: Vec<(&'static str, Snapshot)>,
    },
    Container {
        size: usize,
        keyed: bool,
        items: Vec<(Option<Snapshot>, Snapshot)>,
    },
}

impl Snapshot {
    /// The value with this fingerprint, in words that tell it from `other`.
    pub fn value(&self, fingerprint: u64, other: Option<&Self>) -> Value {
        let form = match self {
            Self::Null => Form::Null,
            Self::Unset => Form::Unset,
            Self::Container { size: 0, keyed: true, .. } => Form::EmptyMap,
            Self::Container { size: 0, .. } => Form::EmptyList,
            Self::Container { .. } => Form::Filled,
            Self::Mock(_) => Form::Mock,
            Self::Atom(_) | Self::Object { .. } => Form::Other,
        };
        Value::new(fingerprint, &self.text(other)).with_form(form)
    }

    /// Both values, of which the second says how it differs.
    pub fn change_to(&self, after: &Self, fingerprints: [u64; 2]) -> (Value, Value) {
        let (old, mut new) = (self.value(fingerprints[0], Some(after)), after.value(fingerprints[1], Some(self)));
        if new.text == old.text && new.text != MASK {
            new.text.push_str(", changed inside");
        }
        new.difference = self.difference(after).unwrap_or_default();
        (old, new)
    }

    /// The text of this value. Where it shares parts with `other`, it leaves those out or puts them last.
    pub(super) fn text(&self, other: Option<&Self>) -> String {
        match (self, other) {
            (Self::Null, _) => "null".into(),
            (Self::Unset, _) => "unset".into(),
            (Self::Atom(text) | Self::Mock(text), _) => text.clone(),
            (Self::Object { class, fields }, Some(Self::Object { class: same, fields: others })) if class == same => {
                let changed = fields.iter().zip(others).filter(|(field, other)| field != other);
                let parts = changed.map(|((name, value), (_, other))| format!("{name}={}", value.text(Some(other))));
                braced(class, parts.collect())
            }
            (Self::Object { class, fields }, _) => {
                braced(class, fields.iter().map(|(name, value)| format!("{name}={}", value.text(None))).collect())
            }
            (Self::Container { size, keyed, items }, _) => {
                let others = if let Some(Self::Container { items, .. }) = other { &items[..] } else { &[] };
                let shown = items.iter().sorted_by_key(|item| *size > SHOWN && others.contains(item)).take(SHOWN);
                let parts = shown.map(|(key, value)| match key {
                    Some(name) => {
                        let other = others.iter().find(|other| other.0 == *key && other.1 != *value);
                        format!("{}={}", name.text(None), value.text(other.map(|(_, value)| value)))
                    }
                    None => value.text(None),
                });
                let rest = (*size > SHOWN.min(items.len())).then(|| format!("… {size} in all"));
                let (open, close) = if *keyed { ('{', '}') } else { ('[', ']') };
                format!("{open}{}{close}", parts.chain(rest).join(", "))
            }
        }
    }

    /// Hides the value if `name` suggests a secret.
    pub fn under(self, name: &str) -> Self {
        self.hidden(Secrecy::of(name))
    }

    fn hidden(self, secrecy: Secrecy) -> Self {
        match self {
            _ if secrecy == Secrecy::None => self,
            Self::Atom(text) => Self::Atom(match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                _ if text.starts_with(SECRET_START) => text,
                string if !secrecy.hides(string.unwrap_or(&text)) => text,
                Some(string) if secrecy == Secrecy::Sure || string.len() >= SHORTEST_DOUBTFUL => {
                    format!("{SECRET_START}{string}{SECRET_END}")
                }
                _ => MASK.into(),
            }),
            Self::Null | Self::Unset | Self::Mock(_) | Self::Container { size: 0, .. } => self,
            _ if secrecy == Secrecy::Sure => Self::Atom(MASK.into()),
            Self::Object { class, fields } => {
                let fields = fields.into_iter().map(|(name, value)| (name, value.hidden(secrecy)));
                Self::Object { class, fields: fields.collect() }
            }
            Self::Container { size, keyed, items } => {
                let hide = |value: Self| value.hidden(secrecy);
                let items = items.into_iter().map(|(key, value)| (key.map(hide), hide(value)));
                Self::Container { size, keyed, items: items.collect() }
            }
        }
    }
}

fn braced(class: &str, parts: Vec<String>) -> String {
    let rest = (parts.len() > SHOWN).then(|| "…".to_owned());
    if parts.is_empty() {
        class.into()
    } else {
        format!("{class}{{{}}}", parts.into_iter().take(SHOWN).chain(rest).join(", "))
    }
}

impl Heap<'_> {
    /// What a static field holds. `owns` says that it is the home of an enum constant or a singleton.
    pub fn snapshot_static(&self, class: Ref, field: &Field, owns: bool, budget: usize) -> Snapshot {
        match self.follow(class, field).filter(|_| owns) {
            Some(object) => self.snapshot_content(object, budget, 0).under(&field.name),
            None => self.snapshot_field(class, field, budget, 0),
        }
    }

    pub fn snapshot_field(&self, holder: Ref, field: &Field, budget: usize, depth: usize) -> Snapshot {
        let snapshot = match field.is_reference() {
            true => self.snapshot(self.follow(holder, field), budget, depth),
            false => Snapshot::Atom(primitive(field.sort(), self.vm.read(holder, field).bits())),
        };
        snapshot.under(&field.name)
    }

    pub fn snapshot(&self, object: Option<Object>, budget: usize, depth: usize) -> Snapshot {
        let Some(object) = object else { return Snapshot::Null };
        match (object.layout.shape, self.constant_name(object)) {
            (Shape::Enum { .. }, Some(name)) => Snapshot::Atom(name),
            (_, Some(name)) => Snapshot::Atom(format!("{}.{name}", object.layout.simple_name())),
            _ => self.snapshot_content(object, budget, depth),
        }
    }

    /// A library may extend a map of the JDK only for its type, and keep the entries in another.
    fn map_within(&self, map: Object) -> Option<Object> {
        let fields = map.layout.content.iter().filter(|it| map.layout.origin == Origin::Library && it.is_reference());
        let mut held = fields.filter_map(|field| self.follow(map.reference, field));
        held.find(|inner| matches!(inner.layout.shape, Shape::Linked { keyed: true, .. }))
    }

    fn snapshot_content(&self, object: Object, budget: usize, depth: usize) -> Snapshot {
        let layout = object.layout;
        let class = layout.simple_name();
        let budget = if depth < DEEPEST { budget } else { 0 };
        match (layout.shape, self.text(object)) {
            (Shape::Text, Some(text)) => return Snapshot::Atom(format!("\"{text}\"")),
            (_, Some(name)) => return Snapshot::Atom(format!("{name}.class")),
            (Shape::ThreadLocal { key }, _) if budget > 0 => {
                let value = self.thread_local(object, key);
                return value.map_or(Snapshot::Unset, |value| self.snapshot(Some(value), budget, depth + 1));
            }
            _ => {}
        }
        if let Some(contents) = self.contents(object, budget.min(self.most_items)) {
            if contents.primitives.is_some() {
                return Snapshot::Atom(format!(
                    "{} of {}",
                    if class.starts_with('[') { "array" } else { class },
                    contents.size
                ));
            }
            if contents.size == 0
                && contents.keyed
                && budget > 0
                && let Some(inner) = self.map_within(object)
            {
                return self.snapshot_content(inner, budget, depth + 1);
            }
            let share = budget / contents.items.len().max(1);
            let items = contents.items.iter().map(|item| {
                let key = contents.keyed.then(|| self.snapshot(item.key.or(item.weak_key), 0, depth + 1));
                let name = key.as_ref().map(|key| key.text(None)).unwrap_or_default();
                (key, self.snapshot(item.value, share, depth + 1).under(&name))
            });
            let mut items = items.collect_vec();
            if !contents.ordered {
                items.sort_by_cached_key(|(key, value)| key.as_ref().unwrap_or(value).text(None));
            }
            return Snapshot::Container { size: contents.size, keyed: contents.keyed, items };
        }
        match &layout.content[..] {
            // A box, an atomic or the like stands for what it holds.
            [only] if layout.origin == Origin::Jdk && only.name != "seed" && (budget > 0 || !only.is_reference()) => {
                self.snapshot_field(object.reference, only, budget.saturating_sub(1), depth)
            }
            fields => {
                let shown = if budget > 0 && Secrecy::of(class) == Secrecy::None { fields } else { &[] };
                // Most fields need no share, so each is offered more than its part.
                let share = budget / (fields.iter().filter(|field| field.is_reference()).count() / 2 + 2);
                let fields = shown
                    .iter()
                    .map(|field| (&*field.name, self.snapshot_field(object.reference, field, share, depth + 1)));
                Snapshot::Object { class: class.into(), fields: fields.collect() }
            }
        }
    }
}

fn primitive(sort: u8, bits: i64) -> String {
    match sort {
        b'Z' => (bits != 0).to_string(),
        b'C' => format!("{:?}", char::from_u32(bits as u32).unwrap_or(char::REPLACEMENT_CHARACTER)),
        b'F' => format!("{:?}", f32::from_bits(bits as u32)),
        b'D' => format!("{:?}", f64::from_bits(bits as u64)),
        _ => bits.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(items: &[&str]) -> Snapshot {
        let items = items.iter().map(|item| (None, Snapshot::Atom(item.to_string()))).collect_vec();
        Snapshot::Container { size: items.len(), keyed: false, items }
    }

    #[test]
    fn shows_only_the_fields_that_differ() {
        let cart =
            |lines| Snapshot::Object { class: "Cart".into(), fields: vec![("tags", list(&["x"])), ("lines", lines)] };
        assert_eq!(cart(list(&["1"])).text(Some(&cart(list(&[])))), "Cart{lines=[1]}");
    }

    #[test]
    fn a_doubtful_name_shows_only_plain_words() {
        let words = list(&["\"draft\"", "\"k3y\""]);
        assert_eq!(words.clone().under("filterTokens").text(None), "[\"draft\", ***]");
        assert_eq!(words.under("apiTokens").text(None), "***");
    }

    #[test]
    fn the_form_of_a_value_does_not_come_from_its_text() {
        let snapshotes = [Snapshot::Null, Snapshot::Atom("null".into()), list(&[]), list(&["1"])];
        let forms = snapshotes.map(|snapshot| snapshot.value(0, None).form);
        assert_eq!(forms, [Form::Null, Form::Other, Form::EmptyList, Form::Filled]);
    }

    #[test]
    fn puts_the_new_elements_of_a_long_list_first() {
        let (before, after) = (list(&["1", "2", "3", "4"]), list(&["1", "2", "3", "4", "5"]));
        assert_eq!(after.text(Some(&before)), "[5, 1, 2, … 5 in all]");
    }
}

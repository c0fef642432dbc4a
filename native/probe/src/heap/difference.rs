//! Says in a few words how one snapshot differs from another.

use itertools::Itertools;

use super::Snapshot;

/// How many fields or elements are named.
const NAMED: usize = 3;

impl Snapshot {
    /// Such as `level: INFO -> ERROR` or `lost the key "csv"`. `None` where the snapshots do not show it.
    pub fn difference(&self, after: &Self) -> Option<String> {
        let inside = match (self, after) {
            _ if self == after => return None,
            (Self::Object { class, fields }, Self::Object { class: same, fields: now }) if class == same => {
                let each = fields
                    .iter()
                    .filter_map(|(name, old)| Some((name, old.difference(&now.iter().find(|it| it.0 == *name)?.1)?)));
                each.take(NAMED).map(|(name, difference)| format!("{name}: {difference}")).join("; ")
            }
            (Self::Object { class, .. }, Self::Object { class: other, .. }) => {
                [class, other].map(|name| name.rsplit('.').next().unwrap_or_default()).join(" -> ")
            }
            (Self::Container { size, items, .. }, Self::Container { size: new_size, items: now, .. }) => {
                match (items.len(), now.len()) == (*size, *new_size) {
                    true => of_elements(items, now),
                    false if size != new_size => format!("{size} -> {new_size} elements"),
                    false => String::new(),
                }
            }
            _ => String::new(),
        };
        let texts = [self.text(Some(after)), after.text(Some(self))];
        Some(inside).filter(|it| !it.is_empty()).or_else(|| (texts[0] != texts[1]).then(|| texts.join(" -> ")))
    }
}

type Item = (Option<Snapshot>, Snapshot);

fn of_elements(before: &[Item], after: &[Item]) -> String {
    let name = |(key, value): &Item| key.as_ref().unwrap_or(value).text(None);
    let only_in = |verb: &str, own: &[Item], others: &[Item]| {
        let mut unmatched = others.iter().map(name).collect_vec();
        let mut take = |text: &String| unmatched.iter().position(|it| it == text).map(|at| unmatched.swap_remove(at));
        let names = own.iter().map(name).filter(|text| take(text).is_none()).collect_vec();
        let noun = own.first()?.0.as_ref().map_or("", |_| if names.len() == 1 { "the key " } else { "the keys " });
        let more = names.len().checked_sub(NAMED + 1).map(|more| format!(" and {} more", more + 1)).unwrap_or_default();
        (!names.is_empty()).then(|| format!("{verb} {noun}{}{more}", names.iter().take(NAMED).join(", ")))
    };
    let changed = before.iter().filter_map(|(key, old)| {
        let (_, new) = after.iter().find(|(same, _)| key.is_some() && same == key)?;
        Some(format!("{}: {}", key.as_ref()?.text(None), old.difference(new)?))
    });
    only_in("lost", before, after)
        .into_iter()
        .chain(only_in("gained", after, before))
        .chain(changed.take(NAMED))
        .join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn atom(text: &str) -> Snapshot {
        Snapshot::Atom(text.into())
    }

    fn container(items: &[(Option<&str>, &str)]) -> Snapshot {
        let items = items.iter().map(|(key, value)| (key.map(atom), atom(value))).collect_vec();
        Snapshot::Container { size: items.len(), keyed: items.iter().any(|it| it.0.is_some()), items }
    }

    #[test]
    fn a_field_is_named_with_what_happened_to_it() {
        let holder =
            |handlers| Snapshot::Object { class: "C".into(), fields: vec![("n", atom("1")), ("handlers", handlers)] };
        let before = holder(container(&[(Some("\"csv\""), "A"), (Some("\"xml\""), "B")]));
        let after = holder(container(&[(Some("\"xml\""), "C")]));
        assert_eq!(before.difference(&after).unwrap(), "handlers: lost the key \"csv\"; \"xml\": B -> C");
        assert_eq!(before.difference(&before), None);
    }

    #[test]
    fn a_list_gains_a_second_of_a_kind_or_changes_its_order() {
        let list = |items: &[&str]| container(&items.iter().map(|item| (None, *item)).collect_vec());
        assert_eq!(list(&["A"]).difference(&list(&["A", "A"])).unwrap(), "gained A");
        assert_eq!(list(&["A", "B"]).difference(&list(&["B", "A"])).unwrap(), "[A, B] -> [B, A]");
    }
}

//! What the probe says about a candidate that makes the victims pass: did it really put the state back?

use flaky_core::state::{Form, Named, State, StateKind, Value, is_named_a_cache, is_named_a_counter};

use crate::repair::judge;
use crate::repair::state_cures::label;

/// What the witness showed without the patch.
#[derive(Clone, Default)]
pub struct Control {
    /// All that the culprits left changed.
    pub leaked: Vec<Named>,
    /// What the victims leave when they run without the culprits, once that has been run.
    pub settled: Option<Vec<Named>>,
    /// The victims share a class-level set-up with the culprits, whose work is no leak.
    pub shares_set_up: bool,
    /// State that two runs left at different values, such as a port or a time.
    pub varying: Vec<State>,
}

impl Control {
    /// `named` is the cause's state, the likeliest first. `left` is what the patched culprits leave changed.
    pub fn compare(&self, named: &[State], left: &[Named]) -> judge::State {
        let stays = |state: &State| left.iter().find(|now| now.state == *state && !self.is_as_before(now));
        let leaks = named.iter().filter_map(|state| self.leak(state)).filter(|leak| leak.before.is_some());
        let is_restored = leaks.clone().any(|leak| stays(&leak.state).is_none());
        let watched: Vec<_> = leaks.filter(|leak| is_watchable(leak)).collect();
        let changed = || watched.iter().filter_map(|leak| stays(&leak.state));
        let others = || left.iter().filter(|now| is_watchable(now) && !self.is_as_before(now));
        let name = |now: &Named| label(&now.state);

        if let Some(now) = others().find(|now| self.is_moved(now) && is_wiped(now)) {
            return judge::State::Wiped(name(now));
        }
        // Its bytes may be in the very file that the cure deletes.
        let is_about_a_file = watched.iter().any(|leak| leak.state.kind() == StateKind::File);
        if let Some(now) = others().find(|now| is_about_a_file && now.state.kind() == StateKind::File && is_wiped(now))
        {
            return judge::State::Wiped(name(now));
        }
        let is_main = |now: &Named| now.state == watched[0].state;
        let moved = changed().find(|now| self.is_moved(now) && (is_main(now) || !self.varying.contains(&now.state)));
        let side_effect = others().find(|now| self.leak(&now.state).is_none() && !is_first_use(now));
        match (moved, side_effect, changed().next()) {
            (Some(now), ..) if !is_restored || is_main(now) => judge::State::Moved(name(now)),
            (None, Some(now), Some(_)) if !is_restored => judge::State::Moved(name(now)),
            (Some(now), ..) | (_, Some(now), _) => judge::State::Disturbed(name(now)),
            _ if is_restored => match changed().find(|now| !self.is_routine(now)) {
                // The victims pass only because another field hides it.
                Some(now) if is_main(now) && !is_setting(now) => judge::State::Moved(name(now)),
                Some(now) => judge::State::Disturbed(name(now)),
                None => judge::State::Restored,
            },
            (.., Some(now)) => judge::State::Left(name(now)),
            _ => judge::State::Unseen,
        }
    }

    /// With what another run of the witness leaked, and what the victims leave by themselves.
    pub fn refined(&self, leaked: Vec<Named>, settled: Vec<Named>) -> Self {
        let differs = |again: &&Named| self.leak(&again.state).is_some_and(|first| first.after != again.after);
        let varying = leaked.iter().filter(differs).map(|again| again.state.clone()).collect();
        Self { leaked, settled: Some(settled), shares_set_up: self.shares_set_up, varying }
    }

    fn leak(&self, state: &State) -> Option<&Named> {
        self.leaked.iter().find(|leak| leak.state == *state)
    }

    /// Whether any use of the code changes it, as with a cache or a counter. The JDK's settings reach every test.
    fn is_routine(&self, now: &Named) -> bool {
        let is_lazy = now.before.as_ref().is_none_or(|before| before.is_unset() || before.is_empty_map());
        let by_victims_too = self.settled.iter().flatten().any(|settled| settled.state == now.state);
        let is_so_named = is_named_a_cache(&now.state) || is_named_a_counter(&now.state);
        !is_setting(now) && (is_lazy || by_victims_too || is_so_named || self.varying.contains(&now.state))
    }

    /// State that is filled on first use need not be empty again. What the victims would fill it with is as good.
    fn is_as_before(&self, now: &Named) -> bool {
        let Some(leak) = self.leak(&now.state) else { return false };
        let may_settle = (self.shares_set_up || leak.before.as_ref().is_none_or(is_blank)) && now.after != leak.after;
        let mut settled = self.settled.iter().flatten().filter(|_| may_settle);
        leak.before.as_ref() == Some(&now.after) || settled.any(|it| it.state == now.state && it.after == now.after)
    }

    /// A value with a time or an address deep inside has another fingerprint in each JVM, but reads the same.
    fn is_moved(&self, now: &Named) -> bool {
        self.leak(&now.state).is_none_or(|leak| leak.after != now.after && leak.after.text != now.after.text)
    }
}

/// The probe reads only the surface of a library's objects, and most of them are caches.
fn is_watchable(named: &Named) -> bool {
    !named.state.is_library_field() && !matches!(named.state, State::Thread(_) | State::Initialiser(_))
}

fn is_setting(named: &Named) -> bool {
    matches!(named.state.kind(), StateKind::Property | StateKind::Locale | StateKind::TimeZone | StateKind::Stream)
}

fn is_blank(value: &Value) -> bool {
    value.is_unset() || value.is_removed() || is_empty(value)
}

fn is_empty(value: &Value) -> bool {
    value.form.is_empty_collection() || value.form == Form::Absent
}

fn is_wiped(now: &Named) -> bool {
    is_empty(&now.after) && now.before.as_ref().is_some_and(|before| !is_blank(before))
}

fn is_first_use(now: &Named) -> bool {
    !is_setting(now) && now.before.as_ref().is_none_or(is_blank)
}

#[cfg(test)]
mod tests {
    use super::*;

    type Changed<'a> = (&'a str, &'a str, &'a str);

    fn state(name: &str) -> State {
        match name {
            "database" => State::read(name, StateKind::LibraryStatic),
            "property:p" => State::Property("p".into()),
            _ => State::field("T", name),
        }
    }

    fn changes(changes: &[Changed]) -> Vec<Named> {
        let value = |text: &str| {
            Value::new(text.bytes().fold(0, |n, byte| n * 7 + u64::from(byte)), text).with_form(Form::read(text))
        };
        let named = |&(name, before, after): &Changed| Named {
            state: state(name),
            before: Some(value(before)),
            after: value(after),
        };
        changes.iter().map(named).collect()
    }

    fn after(leaked: &[Changed], settled: &[Changed], left: &[Changed]) -> judge::State {
        let named: Vec<State> = leaked.iter().map(|leak| state(leak.0)).collect();
        Control::default().refined(changes(leaked), changes(settled)).compare(&named, &changes(left))
    }

    #[test]
    fn the_leak_is_restored_left_moved_or_wiped() {
        let leaked = [("names", "[a]", "[a, b]")];
        assert_eq!(after(&leaked, &[], &[]), judge::State::Restored);
        assert_eq!(after(&leaked, &[], &leaked), judge::State::Left("T.names".into()));
        assert_eq!(after(&leaked, &[], &[("names", "[a]", "[c]")]), judge::State::Moved("T.names".into()));
        assert_eq!(after(&leaked, &[], &[("names", "[a]", "[]")]), judge::State::Wiped("T.names".into()));
    }

    #[test]
    fn what_the_probe_did_not_see_leak_is_never_called_restored() {
        assert_eq!(Control::default().compare(&[state("names")], &[]), judge::State::Unseen);
        assert_eq!(after(&[("database", "a", "b")], &[], &[("database", "a", "c")]), judge::State::Unseen);
    }

    #[test]
    fn a_cure_may_change_no_other_state_but_by_using_it_first() {
        let leaked = [("mode", "a", "b")];
        assert_eq!(after(&leaked, &[], &[("limit", "1", "2")]), judge::State::Disturbed("T.limit".into()));
        assert_eq!(after(&leaked, &[], &[("names", "[a]", "[]")]), judge::State::Wiped("T.names".into()));
        assert_eq!(
            after(&leaked, &[], &[leaked[0], ("bypass", "false", "true")]),
            judge::State::Moved("T.bypass".into())
        );
        assert_eq!(after(&leaked, &[], &[("instance", "null", "X")]), judge::State::Restored);
    }

    #[test]
    fn of_several_pieces_only_a_routine_one_may_stay_changed() {
        let (mode, count, property) = (("mode", "a", "b"), ("count", "0", "1"), ("property:p", "unset", "b"));
        let (flag, used) = (("sale", "false", "true"), ("used", "0", "5"));
        assert_eq!(after(&[mode, count], &[], &[count]), judge::State::Restored);
        assert_eq!(after(&[mode, used], &[("used", "0", "1")], &[used]), judge::State::Restored);
        assert_eq!(after(&[mode, flag], &[], &[flag]), judge::State::Disturbed("T.sale".into()));
        assert_eq!(after(&[flag, mode], &[], &[flag]), judge::State::Moved("T.sale".into()));
        assert_eq!(after(&[mode, property], &[], &[property]), judge::State::Disturbed("the property p".into()));
        assert_eq!(after(&[mode, count], &[], &[("mode", "a", "c")]), judge::State::Moved("T.mode".into()));
    }

    #[test]
    fn a_cure_is_not_blamed_for_a_lesser_piece_that_differs_in_every_run() {
        let run = |port| changes(&[("mode", "a", "b"), ("port", "0", port)]);
        let ending = |again| {
            let control = Control { leaked: run("1"), ..Control::default() }.refined(run(again), Vec::new());
            control.compare(&["mode", "port"].map(state), &changes(&[("port", "0", "3")]))
        };
        assert_eq!((ending("2"), ending("1")), (judge::State::Restored, judge::State::Disturbed("T.port".into())));
    }

    #[test]
    fn only_state_that_began_empty_may_keep_what_the_victim_would_put_there() {
        let ending = |first| after(&[("x", first, "b")], &[("x", first, "c")], &[("x", first, "c")]);
        assert_eq!((ending("null"), ending("a")), (judge::State::Restored, judge::State::Moved("T.x".into())));
    }
}

//! Whether a failure here is the one that the build saw. Messages are left out, as they hold times, ports and hashes.

use flaky_core::run::Failure;

use crate::console::short;
use crate::results::ReportedFailure;

/// The closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// The same line, and the build's exception is not known.
    SameLine,
    /// The same exception, and there is no line to compare.
    SameException,
    Unknown,
    OtherLine,
    OtherException,
}

impl Likeness {
    pub fn of(ours: &Failure, theirs: &ReportedFailure) -> Self {
        // A paste may begin at a cause.
        let causes = ours.trace.lines().filter_map(|line| line.strip_prefix("Caused by: "));
        let mut exceptions = causes.filter_map(|rest| rest.split(':').next()).chain([ours.exception.as_str()]);
        let exception = (!theirs.exception.is_empty()).then(|| exceptions.any(|it| it == theirs.exception));
        match (exception, their_line(ours, theirs).map(|line| *line == ours.site)) {
            (Some(false), _) => Self::OtherException,
            (_, Some(false)) => Self::OtherLine,
            (Some(true), Some(true)) => Self::Same,
            (Some(true), None) => Self::SameException,
            (None, Some(true)) => Self::SameLine,
            (None, None) => Self::Unknown,
        }
    }

    pub fn may_be_the_same(self) -> bool {
        self <= Self::Unknown
    }
}

pub fn in_words(ours: &Failure, theirs: &ReportedFailure) -> Option<String> {
    let describe = |exception: &str, line: Option<&String>| {
        let what = if exception.is_empty() { "a failure" } else { short(exception) };
        format!("{what}{}", line.filter(|line| !line.is_empty()).map(|line| format!(" at {line}")).unwrap_or_default())
    };
    let (here, there) =
        (describe(&ours.exception, Some(&ours.site)), describe(&theirs.exception, their_line(ours, theirs)));
    Some(match Likeness::of(ours, theirs) {
        Likeness::Same => format!("It is the same failure as the build's: {there}"),
        Likeness::SameLine => format!("It fails at the same line as in the build, {}", ours.site),
        Likeness::SameException => format!("It is the same exception as the build's, {there}, with no line to compare"),
        Likeness::Unknown => return None,
        Likeness::OtherLine | Likeness::OtherException => {
            format!("It is another failure: here {here}, but the build saw {there}")
        }
    })
}

/// Their innermost line in the file in which ours failed.
fn their_line<'a>(ours: &Failure, theirs: &'a ReportedFailure) -> Option<&'a String> {
    let (file, _) = ours.site.split_once(':')?;
    theirs.places.iter().find(|place| place.split(':').next() == Some(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exception_and_the_innermost_line_of_the_test_decide() {
        let ours = Failure {
            exception: "a.Late".into(),
            site: "T.java:3".into(),
            trace: "a.Late: x\nCaused by: a.Root: y".into(),
            ..Failure::default()
        };
        let theirs = |exception: &str, places: &[&str]| ReportedFailure {
            exception: exception.into(),
            places: places.iter().map(|place| place.to_string()).collect(),
            ..ReportedFailure::default()
        };
        let of = |exception, places| Likeness::of(&ours, &theirs(exception, places));
        assert_eq!(of("a.Late", &["Assert.java:9", "T.java:3", "T.java:8"]), Likeness::Same);
        assert_eq!(of("a.Root", &["T.java:3"]), Likeness::Same);
        assert_eq!(of("a.Late", &["T.java:8", "T.java:3"]), Likeness::OtherLine);
        assert_eq!(of("a.Lat", &["T.java:3"]), Likeness::OtherException);
        assert_eq!(of("a.Late", &["MyT.java:3"]), Likeness::SameException);
        assert_eq!((of("", &["T.java:3"]), of("", &[])), (Likeness::SameLine, Likeness::Unknown));
        assert_eq!(
            in_words(&ours, &theirs("a.Odd", &["T.java:8"])).unwrap(),
            "It is another failure: here Late at T.java:3, but the build saw Odd at T.java:8"
        );
    }
}

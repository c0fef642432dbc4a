//! A report as the console shows it: each cause once, the nearest to failing the build first.

use flaky_core::Kind;
use flaky_core::run::{Failure, FailureKind};
use flaky_core::state::{Registry, State};
use itertools::Itertools;

use super::edit::Nearness;
use super::{Cause, Finding, RepairStatus, Report, Verdict};
use crate::console::{count, duration, grouped, short};

pub const LISTED: usize = 10;
const CAUSES_IN_FULL: usize = 5;
const MESSAGE_CHARS: usize = 110;
const VALUE_CHARS: usize = 56;
/// What users call the state in fields whose names begin like this.
const WELL_KNOWN: [(&str, &str); 13] = [
    ("io.mockk.", "MockK's mocks of objects and static methods"),
    ("org.mockito.internal.progress.", "Mockito's pending matchers and stubbing"),
    ("org.springframework.security.core.context.", "Spring Security's context"),
    ("org.slf4j.MDC.", "the MDC"),
    ("org.apache.logging.log4j.ThreadContext.", "Log4j's thread context"),
    ("java.sql.DriverManager.", "the registered JDBC drivers"),
    ("javax.net.ssl.SSLContext.", "the default SSLContext"),
    ("java.net.Authenticator.", "the default Authenticator"),
    ("java.net.ProxySelector.", "the default ProxySelector"),
    ("java.net.CookieHandler.", "the default CookieHandler"),
    ("io.reactivex.rxjava3.plugins.", "RxJava's hooks"),
    ("io.reactivex.plugins.", "RxJava's hooks"),
    ("reactor.core.publisher.Hooks.", "Reactor's hooks"),
];

/// Spells the command for a goal with options.
pub type Spell<'a> = &'a dyn Fn(&str, &[(&str, &str)]) -> String;

pub fn render(report: &Report, command: Spell) -> String {
    let mut blocks = vec![headline(report)];
    blocks.extend(report.causes.iter().take(CAUSES_IN_FULL).map(|cause| describe(report, cause, command)));
    blocks.extend(report.causes.get(CAUSES_IN_FULL..).and_then(|rest| counted(report, rest)));
    let with = |verdict| {
        report.tests.iter().filter(|finding| finding.verdict == verdict && finding.causes.is_empty()).collect_vec()
    };
    blocks.extend(by_chance(&with(Verdict::Nondeterministic), command));
    blocks.extend(list("Failing in every run, so not flaky", with(Verdict::Failing).into_iter().map(with_failure)));
    let unconfirmed = report.unconfirmed.iter().map(|id| short(id).to_owned());
    blocks.extend(list("Failed during the search but not when checked, so not accused", unconfirmed));
    let suspects = report.coverage.undone.iter().flat_map(|undone| &undone.tests).unique().collect_vec();
    blocks.extend(list("Suspects, not judged", suspects.into_iter().map(|id| short(id).to_owned())));
    blocks.extend(report.advice_on_parallel_mode());
    blocks.push(coverage(report, command));
    blocks.join("\n\n")
}

pub fn flaky_tests(report: &Report) -> usize {
    report
        .tests
        .iter()
        .filter(|finding| finding.verdict != Verdict::Failing)
        .map(|finding| &finding.id)
        .unique()
        .count()
}

/// A narrow search can find more victims than it selected tests.
pub fn share_of_tests(flaky: usize, selected: usize) -> String {
    if flaky > selected { count(flaky, "test") } else { format!("{} of {}", grouped(flaky), count(selected, "test")) }
}

pub fn headline(report: &Report) -> String {
    let (flaky, tests) = (flaky_tests(report), report.stats.tests as usize);
    let explained =
        report.tests.iter().filter(|finding| !finding.causes.is_empty()).map(|finding| &finding.id).unique().count();
    let result = match report.causes.len() {
        0 if flaky == 0 => nothing_found(report),
        0 => format!("{} {} flaky", share_of_tests(flaky, tests), if flaky == 1 { "is" } else { "are" }),
        causes => {
            let verb = if causes == 1 { "makes" } else { "make" };
            let others = if flaky > explained {
                format!(", and chance {} more", grouped(flaky - explained))
            } else {
                String::new()
            };
            format!("{} {verb} {} flaky{others}", count(causes, "cause"), share_of_tests(explained, tests))
        }
    };
    let incomplete = match report.complete {
        true => String::new(),
        false => format!(", but the search is incomplete: {}", report.why_incomplete()),
    };
    format!("{result}{incomplete} ({}, seed {})", duration(report.stats.seconds), report.seed)
}

/// It calls a suite clean only if the search was complete and saw nothing flicker.
fn nothing_found(report: &Report) -> String {
    let tests = count(report.stats.tests as usize, "test");
    match report.unconfirmed.len() {
        0 if report.complete => format!("No flaky test found in {tests}"),
        0 => format!("Nothing confirmed in {tests}"),
        failed => format!("Nothing confirmed in {tests}, though {} failed at some point", grouped(failed)),
    }
}

/// The finding that a cause's shortest order shows.
pub fn lead_finding<'a>(report: &'a Report, cause: &'a Cause) -> Option<&'a Finding> {
    let last = cause.failing_order.last();
    let is_last = |finding: &Finding| last.is_some_and(|last| finding.id.starts_with(last));
    report.findings_of(cause).min_by_key(|finding| (!is_last(finding), finding.verdict))
}

/// The shortest name that `flaky.tests` takes for this finding alone.
pub fn name_for_option<'a>(report: &Report, id: &'a str) -> &'a str {
    let plain = short(id).chars().all(|c| c.is_alphanumeric() || "#_".contains(c));
    let shared = report.tests.iter().any(|other| other.id != id && short(&other.id).starts_with(short(id)));
    if plain && !shared { short(id) } else { id }
}

pub fn one_line(failure: &Failure) -> String {
    let message = failure.message.lines().map(str::trim).filter(|line| !line.is_empty()).join(" ");
    let message = cut(&message, MESSAGE_CHARS);
    match (failure.kind, failure.exception.rsplit('.').next().unwrap_or_default()) {
        (FailureKind::Thrown, exception) if message.is_empty() => exception.into(),
        (FailureKind::Thrown, exception) => format!("{exception}: {message}"),
        _ => message,
    }
}

/// Its message, and its changes.
pub fn split_patch(patch: &str) -> (&str, &str) {
    let starts = [0].into_iter().chain(patch.match_indices('\n').map(|(at, _)| at + 1));
    let mut starts = starts.filter(|at| ["diff --git ", "--- a/"].iter().any(|it| patch[*at..].starts_with(it)));
    patch.split_at(starts.next().unwrap_or(0))
}

fn cut(text: &str, most_chars: usize) -> String {
    text.char_indices().nth(most_chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

fn describe(report: &Report, cause: &Cause, command: Spell) -> String {
    let site = cause
        .sites
        .first()
        .map(|site| format!("      {}:{}", site.file.rsplit('/').next().unwrap_or_default(), site.line));
    let mut lines = vec![format!("{:<3} {}{}", cause.id, cause.summary, site.unwrap_or_default())];
    let mut row = |label: &str, text: String| lines.push(format!("    {label:<8} {text}"));
    for detail in cause.named_details().take(2) {
        let label = if cause.is_a_guess(detail) { "guess" } else { "state" };
        // The insides of a database tell a reader nothing.
        if detail.state().is_database() {
            row(label, format!("the database behind {}", short_state(&detail.state())));
            continue;
        }
        let is_plain = cause.state.len() == 1 && label == "state";
        let name = if is_plain { String::new() } else { format!("{}: ", short_state(&detail.state())) };
        let before =
            detail.before.as_ref().map(|before| format!("{} -> ", cut(before, VALUE_CHARS))).unwrap_or_default();
        let values = || format!("{before}{}", cut(&detail.after, VALUE_CHARS));
        row(label, name + &if detail.difference.is_empty() { values() } else { detail.difference.clone() });
    }
    let account = cause.race.iter().flat_map(|race| &race.account);
    let width = account.clone().map(|step| step.text.chars().count()).max().unwrap_or_default();
    account.for_each(|step| row(&step.label, format!("{:<width$}      {}", step.text, step.place).trim_end().into()));
    if cause.culprits.len() > 1 && cause.sharing.is_none() {
        row("culprits", some_of(&cause.culprits));
    }
    if !cause.needs.is_empty() {
        row("needs", some_of(&cause.needs));
    }
    if let Some(lead) = lead_finding(report, cause) {
        let findings = report.findings_of(cause).unique_by(|finding| &finding.id).collect_vec();
        let classes = findings.iter().filter_map(|finding| finding.id.split('#').next()).unique().count();
        let others = match findings.len() - 1 {
            0 => String::new(),
            others => format!(" and {} more, in {}", grouped(others), count(classes, "class")),
        };
        row(
            if lead.verdict == Verdict::Victim || cause.race.is_some() { "breaks" } else { "fails" },
            format!("{}{others}", short(&lead.id)),
        );
        row("with", one_line(&lead.failure));
        row("when", in_time(report.nearness(cause)).into());
        if !cause.drawn.is_empty() {
            row("drew", cause.drawn.join(", "));
        }
        if let Some(rate) = lead.rate.filter(|_| cause.race.is_none()) {
            row("rate", format!("{} of {} runs", grouped(rate.failures as usize), grouped(rate.runs as usize)));
        }
        row("replay", command("replay", &[("tests", name_for_option(report, &lead.id))]));
    }
    match &cause.repair {
        Some(repair) if repair.status == RepairStatus::None => row("repair", repair.reason.clone().unwrap_or_default()),
        Some(repair) => row("patch", repair.patch.clone().unwrap_or_default()),
        None => row("repair", command("repair", &[])),
    }
    lines.join("\n")
}

fn counted(report: &Report, causes: &[Cause]) -> Option<String> {
    let each = causes.iter().map(|cause| report.nearness(cause)).dedup_with_count();
    let each = each.map(|(number, nearness)| format!("{} {}", grouped(number), in_time(nearness))).join("; ");
    (!causes.is_empty()).then(|| format!("and {} in the report, failing: {each}", count(causes.len(), "more cause")))
}

fn in_time(nearness: Nearness) -> &'static str {
    match nearness {
        Nearness::FailsToday => "today",
        Nearness::ByChance => "by chance, on this machine",
        Nearness::AtAnotherTime => "at another time",
        Nearness::AfterARenameOrElsewhere => "after a rename, or on another machine",
        Nearness::OnASecondRunOrAnotherJdk => "only on a second run or another JDK",
        Nearness::InParallelMode => "only once parallel mode is on",
    }
}

/// `Rates.provider` for a static field; other names as they are.
pub fn short_state(state: &State) -> String {
    state.as_field().map_or_else(|| state.to_string(), |field| as_written(short(&field.class), &field.name))
}

/// Kotlin keeps top-level properties in a class that is named after their file, and a delegate in a field of its own.
pub fn as_written(class: &str, field: &str) -> String {
    let field = field.trim_end_matches("$delegate");
    class.strip_suffix("Kt").map_or_else(|| format!("{class}.{field}"), |file| format!("{field} in {file}.kt"))
}

pub fn in_words(state: &State) -> String {
    match state {
        _ if state.is_database() => "an embedded database".into(),
        State::Field(field) => {
            let known =
                WELL_KNOWN.iter().find(|(start, _)| format!("{}.{}", field.class, field.name).starts_with(start));
            known.map_or_else(|| short_state(state), |(_, words)| (*words).into())
        }
        State::Entry(Registry::Logger, name) if name == "ROOT" => "the root logger".into(),
        State::Entry(Registry::MBean, name) => format!("the MBean {name}"),
        State::Entry(Registry::Security, _) => "the security providers".into(),
        State::Entry(..) => format!("the {}", state.to_string().replacen(':', " ", 1)),
        State::Mock(_, class) => format!("the mocking of {}", short(class)),
        State::Property(name) => format!("the system property {name}"),
        State::Initialiser(class) => format!("the first values of {}", short(class)),
        State::Locale => "the default locale".into(),
        State::TimeZone => "the default time zone".into(),
        State::Charset => "the default charset".into(),
        State::Stream(stream) => format!("System.{}", stream.name()),
        State::File { .. } => format!("the {}", state.to_string().replacen(':', " ", 1)),
        State::InterruptFlag => "the thread's interrupt flag".into(),
        State::ContextLoader => "the thread's context class loader".into(),
        State::Thread(name) => format!("the thread {name}"),
    }
}

fn by_chance(findings: &[&Finding], command: Spell) -> Option<String> {
    let line = |finding: &&Finding| {
        let rate = finding.rate.map(|rate| format!(" (failed {} of {} runs)", rate.failures, rate.runs));
        with_failure(finding) + &rate.unwrap_or_default()
    };
    let listed = list("Nondeterministic, with no other test to blame", findings.iter().map(line))?;
    Some(format!("{listed}\n    replay   {}", command("replay", &[("tests", &findings[0].id)])))
}

fn with_failure(finding: &Finding) -> String {
    format!("{}  {}", short(&finding.id), one_line(&finding.failure))
}

fn coverage(report: &Report, command: Spell) -> String {
    let mut lines = Vec::new();
    if !report.coverage.tried.is_empty() {
        lines.push(format!("Covered: {}.", report.coverage.tried.join("; ")));
    }
    if !report.coverage.scope.is_empty() {
        lines.push(format!(
            "Limited by {}.",
            report
                .coverage
                .scope
                .iter()
                .map(|(name, value)| format!("{}{name}={value}", if name.starts_with('-') { "" } else { "flaky." }))
                .join(", ")
        ));
    }
    let untried = report.kinds_not_tried().into_iter().map(Kind::name).collect_vec();
    if !untried.is_empty() {
        lines.push(format!(
            "Kinds not tried: {}. To try them: {}",
            untried.join(", "),
            command("detect", &[("kinds", "all")])
        ));
    }
    if !report.risks.is_empty() {
        let states = report.risks.iter().take(3).map(|risk| short_state(&risk.state.state())).join(", ");
        let ellipsis = if report.risks.len() > 3 { ", ..." } else { "" };
        lines.push(format!(
            "Risks: {} that no test trips over today ({states}{ellipsis}).",
            count(report.risks.len(), "leak")
        ));
    }
    if !report.complete {
        lines.push(format!("Incomplete. {}", report.remedies()));
    }
    lines.join("\n")
}

fn list(title: &str, items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let total = items.len();
    let more = (total > LISTED).then(|| format!("and {}", count(total - LISTED, "more test")));
    let shown = items.take(LISTED).chain(more).map(|item| format!("\n    {item}")).join("");
    (total > 0).then(|| format!("{title}:{shown}"))
}

fn some_of(ids: &[String]) -> String {
    let rest = if ids.len() > 3 { format!(" and {} more", ids.len() - 3) } else { String::new() };
    ids.iter().take(3).map(|id| short(id)).join(", ") + &rest
}

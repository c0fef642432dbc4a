use flaky_java::source::Source;

use super::*;
use crate::kinds::LEADS_THERE;
use crate::kinds::edits::changed;
use crate::kinds::edits::syntax::Change;

/// The lines of a test after its best remedy. Comments in `body` mark the sites and the line that failed.
fn cured(answer: &str, drawn: &str, body: &str) -> Option<String> {
    let answer = format!("{answer} | t").parse::<flaky_core::run::Input>().unwrap().answer;
    let text = format!("class T {{\n  void m() {{\n    {}\n  }}\n}}\n", body.replace('\n', "\n    "));
    let marked = |mark| (1..).zip(text.lines()).filter(move |(_, it)| it.contains(mark)).map(|(line, _)| line);
    let own = [role::READS_THE_CLOCK, role::DRAWS, role::HOLDS_WEAKLY, role::BINDS].map(|role| ("//s", role));
    let roles = own.into_iter().chain([("//l", LEADS_THERE)]);
    let plain = ["//s", "//l", "//f"].iter().fold(text.clone(), |text, mark| text.replace(mark, ""));
    let (source, drawn) = (Source::parse(&plain).unwrap(), [drawn.to_owned()]);
    let scene = Scene {
        source: &source,
        sites: roles.flat_map(|(mark, role)| marked(mark).map(move |line| (role, line))).collect(),
        failed_lines: marked("//f").collect(),
        drawn: &drawn,
        main_code: "split(\"|\")".into(),
        take_a_clock: vec!["new Desk".into()],
    };
    let best = remedies(&scene, &answer).into_iter().filter(|it| !it.changes.is_empty()).min_by_key(|it| it.rank)?;
    let changes = best.changes.iter().map(|it| (it.node.byte_range(), it.how.clone())).collect_vec();
    let after = changed(&plain, |source| {
        changes.iter().map(|(span, how)| Change { node: source.node(span), how: how.clone() }).collect()
    });
    let body = after.lines().skip_while(|it| !it.contains("void m()")).skip(1).take_while(|it| *it != "  }");
    Some(body.map(str::trim).join(" "))
}

fn ticked(body: &str) -> String {
    cured("still 0 9 1", "", body).unwrap()
}

#[test]
fn the_present_gives_way_to_a_constant_but_a_date_that_will_pass_does_not() {
    let body = "LocalTime now = LocalTime.now();//s";
    assert_eq!(cured("date 0 time-of-day", "", body).unwrap(), "LocalTime now = LocalTime.of(10, 30);");
    assert_eq!(cured("date 0 expiry", "", body), None);
}

#[test]
fn two_readings_of_the_test_become_one() {
    assert_eq!(
        ticked("go(LocalDate.now());//s\nassertEquals(LocalDate.now(), x);//s//f"),
        "LocalDate now = LocalDate.now(); go(now); assertEquals(now, x);"
    );
}

#[test]
fn code_that_takes_a_clock_gets_a_fixed_one() {
    assert_eq!(
        ticked("Desk d = new Desk();\nassertEquals(LocalDate.now(), d.day());//s//l//f"),
        "Desk d = new Desk(Clock.fixed(Instant.parse(\"2024-06-12T10:30:00Z\"), ZoneOffset.UTC)); \
         assertEquals(LocalDate.of(2024, 6, 12), d.day());"
    );
}

#[test]
fn a_reading_of_the_main_code_may_lie_between_two_of_the_test() {
    assert_eq!(
        ticked("long t = System.currentTimeMillis();//s\nassertEquals(t, stamp());//l//f"),
        "long t = System.currentTimeMillis(); long actual = stamp(); \
         assertTrue(t <= actual && actual <= System.currentTimeMillis());"
    );
    assert_eq!(
        ticked("String s = name();//l\nassertEquals(\"a\" + Year.now(), s);//s//f"),
        "Object before = \"a\" + Year.now(); String s = name(); \
         assertEquals(Objects.equals(before, s) ? before : \"a\" + Year.now(), s);"
    );
}

#[test]
fn only_the_value_that_failed_is_kept_out_of_a_draw() {
    let drawing = |drawn, call| cured("draws 1", drawn, &format!("go({call});//s"));
    assert_eq!(drawing("\"a;|\"", "randomAscii(8)").unwrap(), "go(randomAscii(8).replace('|', 'x'));");
    assert_eq!(drawing("0", "r.nextInt(100)").unwrap(), "go(1 + r.nextInt(99));");
    assert_eq!(drawing("9", "r.nextInt(1, 10)").unwrap(), "go(r.nextInt(1, 9));");
    assert_eq!(drawing("5", "r.nextInt(10)"), None);
}

#[test]
fn what_is_held_weakly_goes_into_a_field() {
    assert_eq!(cured("collect", "", "r.gauge(new Count(7));//s").unwrap(), "count = new Count(7); r.gauge(count);");
    assert_eq!(cured("collect", "", "r.gauge(new Box<>());//s").unwrap(), "r.gauge(keep(new Box<>()));");
}

#[test]
fn a_server_gets_port_0_and_its_clients_ask_it() {
    assert_eq!(
        cured("taken 1", "", "int port = freePort();\nS s = new S(port);\ns.start();//s\ncall(port);").unwrap(),
        "S s = new S(0); s.start(); call(s.getLocalPort());"
    );
}

#[test]
fn no_assertion_is_left_comparing_a_value_with_itself() {
    let timed = "long t = System.currentTimeMillis();//s\nassertTrue(System.currentTimeMillis() - t < 1);//s//f";
    assert_eq!(cured("still 0 9 1", "", timed), None);
    assert_eq!(cured("taken 1", "", "S s = new S(8080);//s\nassertEquals(8080, s.getPort());"), None);
}

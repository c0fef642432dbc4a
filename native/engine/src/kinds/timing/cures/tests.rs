use flaky_java::source::Source;

use super::*;
use crate::kinds::edits::changed;

/// The lines of a test after its best remedy. Comments in `body` mark the sites and the line that failed.
fn cured(shape: Shape, level: u32, has_awaitility: bool, body: &str) -> Option<String> {
    let text = format!("class T {{\n  @Test\n  void m() {{\n    {}\n  }}\n}}\n", body.replace('\n', "\n    "));
    let marked = |mark| (1..).zip(text.lines()).filter(move |(_, it)| it.ends_with(mark)).map(|(line, _)| line);
    let roles = [("//s", role::SLEEPS), ("//h", role::HANDS_OVER), ("//b", role::WAITS_BRIEFLY)];
    let plain = ["//s", "//h", "//b", "//f"].iter().fold(text.clone(), |text, mark| text.replace(mark, ""));
    let source = Source::parse(&plain).unwrap();
    let scene = Scene {
        source: &source,
        failed_lines: marked("//f").collect(),
        sites: roles.iter().flat_map(|(mark, role)| marked(mark).map(|line| (*role, line))).collect(),
        limit: Limit::generous_for(100),
        has_lambdas: level >= 8,
        has_awaitility,
        only_reads: &|mut lines| lines.all(|line| !source.slice(&source.line_span(line).unwrap()).contains("poll()")),
        readiness: &|_| None,
    };
    let (_, best) = remedies(&scene, shape).into_iter().next()?;
    let changes = best.changes.iter().map(|it| (it.node.byte_range(), it.how.clone())).collect_vec();
    let after = changed(&plain, |source| {
        changes.iter().map(|(span, how)| edits::syntax::Change { node: source.node(span), how: how.clone() }).collect()
    });
    let body = after.lines().skip_while(|it| !it.contains("void m()")).skip(1).take_while(|it| *it != "  }");
    Some(body.map(str::trim).join(" "))
}

fn after_a_sleep(rest: &str) -> Option<String> {
    cured(Shape::FixedSleep, 8, false, &format!("Thread.sleep(100);//s\n{rest}"))
}

#[test]
fn a_sleep_gives_way_to_a_wait_for_the_assertion_which_stays() {
    for (rest, wait) in [
        ("assertEquals(2, q.size());//f", "waitUntil(10000, () -> q.size() == 2);"),
        ("int n = q.size();\nassertEquals(2, n);//f", "waitUntil(10000, () -> q.size() == 2);"),
        ("job.stop();\nassertTrue(a.b());//f\nassertNotNull(c);", "waitUntil(10000, () -> a.b() && c != null);"),
        ("assertThat(q).hasSize(2);//f", "waitUntilPasses(10000, () -> assertThat(q).hasSize(2));"),
    ] {
        assert_eq!(after_a_sleep(rest), Some(format!("{wait} {}", rest.replace("//f", "").replace('\n', " "))));
    }
}

#[test]
fn a_sleep_stays_if_anything_else_may_rely_on_it() {
    let debounced = "go();\ngo();\nThread.sleep(100);//s\nassertEquals(1, runs());//f";
    assert!(cured(Shape::FixedSleep, 8, false, debounced).unwrap().contains("Thread.sleep(100); waitUntil("));
    assert!(after_a_sleep("assertTrue(a);//f\nassertTrue(isOpen);").unwrap().starts_with("Thread.sleep(100); "));
    for rest in ["assertTrue(a);//f\nassertFalse(b);", "assertNull(b);\nassertTrue(a);//f", "assertTrue(a);//f\ngo();"]
    {
        assert!(after_a_sleep(rest).unwrap().starts_with("Thread.sleep(100); waitUntil(10000, () -> a);"), "{rest}");
    }
}

#[test]
fn a_later_sleep_of_the_same_test_gets_a_wait_too() {
    let code = after_a_sleep("assertTrue(a);//f\ngo();\nThread.sleep(90);\nassertNull(c);\nassertTrue(b);").unwrap();
    assert!(code.ends_with("Thread.sleep(90); waitUntil(10000, () -> b); assertNull(c); assertTrue(b);"), "{code}");
}

#[test]
fn a_latch_that_the_server_counts_down_is_awaited_once_it_is_started() {
    let body = "s = new Server() { void onStart() { up.countDown(); } };\ns.start();//h\nconnect();//f";
    let code = cured(Shape::NoWait, 7, false, body).unwrap();
    assert!(code.ends_with("s.start(); up.await(10, TimeUnit.SECONDS); connect();"), "{code}");
}

#[test]
fn an_expression_with_a_side_effect_is_not_polled() {
    assert_eq!(after_a_sleep("assertNotNull(q.poll());//f"), None);
    assert_eq!(after_a_sleep("assertEquals(1, n++);//f"), None);
}

#[test]
fn what_the_project_has_comes_first() {
    assert_eq!(
        after_a_sleep("verify(m, times(2)).go();//f").unwrap(),
        "verify(m, Mockito.timeout(10000).times(2)).go();"
    );
    let no_wait = |has_awaitility, body| cured(Shape::NoWait, 8, has_awaitility, body).unwrap();
    assert!(no_wait(true, "assertTrue(a);//f").starts_with("Awaitility.await().atMost(10, TimeUnit.SECONDS)"));
    assert!(
        no_wait(true, "Thread t = make();\nt.start();//h\nassertTrue(a);//f").contains("t.join(10000); assertTrue")
    );
    assert!(
        no_wait(false, "Future<?> f = go();//h\nassertTrue(a);//f").contains("f.get(10, TimeUnit.SECONDS); assert")
    );
}

#[test]
fn without_lambdas_the_wait_is_a_loop_that_declares_nothing() {
    let code = cured(Shape::NoWait, 6, false, "assertThat(q.size(), is(1));//f").unwrap();
    assert!(code.contains("while (!is(1).matches(q.size()) && System.nanoTime() < deadline) { LockSupport."), "{code}");
}

#[test]
fn a_limit_is_raised_unless_it_is_meant_to_run_out() {
    let body = "assertFalse(l.await(50, MILLISECONDS));\ngo();\nassertTrue(l.await(50, MILLISECONDS));//b";
    let raised = "assertFalse(l.await(50, MILLISECONDS)); go(); assertTrue(l.await(10, TimeUnit.SECONDS));";
    assert_eq!(cured(Shape::ShortLimit, 8, false, body).unwrap(), raised);
}

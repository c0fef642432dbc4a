//! State in libraries and in the JDK's registries gets a proved name, its line, and a cure through the public API.

use flaky_it::{Project, Report};

/// The culprit's class, the state, words of its difference, the line that writes it, and a line of the patch.
const LEAKS: [(&str, &str, &str, &str, &str); 18] = [
    ("Level", "logger:shop", "level: inherited -> ERROR", "setLevel(Level.ERROR)", "setLevel(originalLevel)"),
    ("Stub", "registries.StubTest.PRICES", "stubbed: gained", "thenReturn(5)", "reset(PRICES)"),
    ("Gauge", "mbean:shop:type=Gauge", "-> registered", "registerMBean", "try (Gauge gauge = new Gauge())"),
    (
        "Style",
        "org.apache.commons.lang3.builder.ToStringBuilder.defaultStyle",
        "Simple",
        "SIMPLE_STYLE",
        "setDefaultStyle(original",
    ),
    ("Appender", "logger:audit", "appenders: gained ListAppender", "addAppender", "detachAppender"),
    ("Log4j", "logger:ROOT", "level: ERROR -> DEBUG", "setRootLevel", "setRootLevel(originalLevel)"),
    ("Handler", "logger:billing", "appenders: gained StreamHandler", "addHandler", "removeHandler"),
    ("Mdc", "org.slf4j.MDC.mdcAdapter", "", "MDC.put", "MDC.clear();"),
    ("Provider", "security:providers", "gained Shop", "addProvider", "removeProvider"),
    ("Tls", "javax.net.ssl.SSLContext.defaultContext", "", "setDefault", "SSLContext.setDefault(original"),
    ("Login", "java.net.Authenticator.theAuthenticator", "null ->", "setDefault", "Authenticator.setDefault(null)"),
    ("Proxy", "java.net.ProxySelector.theProxySelector", "-> null", "setDefault", "ProxySelector.setDefault(original"),
    ("Driver", "java.sql.DriverManager.registeredDrivers", "lost", "deregisterDriver", "registerDriver(driver)"),
    ("Calls", "registries.CallsTest.BELL", "invocations: gained", "BELL.run()", "reset(BELL)"),
    (
        "Matcher",
        "org.mockito.internal.progress.ThreadSafeMockingProgress.MOCKING_PROGRESS_PROVIDER",
        "matcherStack: gained",
        "anyString()",
        "startsWith(\"\")",
    ),
    (
        "SignIn",
        "org.springframework.security.core.context.ThreadLocalSecurityContextHolderStrategy.contextHolder",
        "authentication: null ->",
        "setAuthentication",
        "SecurityContextHolder.clearContext();",
    ),
    (
        "Rx",
        "io.reactivex.rxjava3.plugins.RxJavaPlugins.onIoHandler",
        "null ->",
        "setIoSchedulerHandler",
        "RxJavaPlugins.reset();",
    ),
    (
        "Reactor",
        "reactor.core.publisher.Hooks.onLastOperatorHook",
        "null ->",
        "onLastOperator",
        "Hooks.resetOnLastOperator();",
    ),
];

fn repaired(names: &[&str]) -> (Project, Report) {
    let classes: Vec<_> = names.iter().map(|name| format!("*{name}Test")).collect();
    let project = Project::copy("registries").with_property("test", &classes.join(","));
    project.engine("repair", &[]).succeeded();
    let report = project.report();
    (project, report)
}

#[track_caller]
fn assert_named_and_cured(leaks: &[(&str, &str, &str, &str, &str)]) {
    let (_project, report) = repaired(&leaks.iter().map(|leak| leak.0).collect::<Vec<_>>());
    for (name, state, difference, line, cure) in leaks {
        let culprit = format!("registries.{name}Test#leaks");
        let cause = report.causes().into_iter().find(|cause| cause.culprits() == [&culprit]).expect(name);
        let (detail, sites) = (&cause.json["state_details"][0], cause.json["sites"].as_array().unwrap());
        assert_eq!((cause.state(), &detail["proved"]), (vec![*state], &true.into()), "{name}");
        assert!(detail["difference"].as_str().unwrap_or_default().contains(difference), "{detail}");
        assert!(sites.last().unwrap()["source"].as_str().unwrap().contains(line), "{sites:?}");
        assert_eq!(cause.repair_status(), Some("verified"), "{name}: {}", cause.json["repair"]);
        assert!(cause.added_lines().join("\n").contains(cure), "{}", cause.patch());
        assert!(!cause.patch().contains("setAccessible"), "{}", cause.patch());
    }
}

#[test]
fn a_logger_a_mock_an_mbean_and_a_library_that_flaky_does_not_know() {
    assert_named_and_cured(&LEAKS[..4]);
}

#[test]
#[ignore = "takes minutes"]
fn every_other_library() {
    assert_named_and_cured(&LEAKS[4..]);
}

#[test]
#[ignore = "one more search"]
fn two_leaks_in_a_library_that_share_a_victim_are_two_causes() {
    let two = LEAKS.into_iter().filter(|leak| ["Calls", "Matcher"].contains(&leak.0));
    assert_named_and_cured(&two.collect::<Vec<_>>());
}

#[test]
#[ignore = "one more search"]
fn state_deep_in_a_library_is_named_and_a_call_that_cannot_be_followed_is_not_run() {
    let (_project, report) = repaired(&["Converter"]);
    let cause = report.cause_of("registries.BeforeConverterTest#minds");
    assert_eq!(cause.state(), ["org.apache.commons.beanutils.BeanUtilsBean.BEANS_BY_CLASSLOADER"]);
    let difference = &cause.json["state_details"][0]["difference"];
    assert_eq!(difference, "convertUtilsBean.converters: lost the key java.lang.Integer.class");
    assert_eq!(cause.repair_status(), Some("none"));
    assert!(cause.json["repair"]["reason"].as_str().unwrap().contains("but it was not run"), "{}", cause.json);
}

#[test]
#[ignore = "takes a minute"]
fn what_cannot_be_put_back_is_not_named_and_its_class_gets_a_jvm_of_its_own() {
    let project = Project::copy("registries").with_property("surefire.runOrder", "reversealphabetical");
    for file in std::fs::read_dir(project.path("src/test/java/registries")).unwrap().flatten() {
        if file.file_name() != "PoolTest.java" {
            std::fs::remove_file(file.path()).unwrap();
        }
    }
    let project = project.in_git();
    project.flaky("repair", &[]).succeeded().says("leaves state changed for").says("Run PoolTest in a JVM of its own");
    project.maven(&["test"]).failed();
    project.git(&["apply", report_patch(&project).as_str()]).succeeded();
    project.maven(&["test"]).succeeded().says("Running registries.PoolTest").says("Running registries.BeforePoolTest");
}

fn report_patch(project: &Project) -> String {
    project.report().causes()[0].patch_file().display().to_string()
}

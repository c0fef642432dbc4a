use std::fs;
use std::path::Path;

use proptest::prelude::*;
use walkdir::WalkDir;

use super::*;
use crate::request::{Execution, Request};

fn pairs<T: FromIterator<(String, String)>>(pairs: &[(&str, &str)]) -> T {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

fn of(request: &Request) -> Masker {
    let masker = Masker::default();
    masker.learn_build(request);
    masker
}

fn knowing(properties: &[(&str, &str)]) -> Masker {
    let execution = Execution { system_properties: pairs(properties), ..Execution::default() };
    of(&Request { executions: vec![execution], ..Request::default() })
}

#[test]
fn values_come_from_every_setting_and_from_urls() {
    let mut request = Request::default();
    request.host.environment = pairs(&[("JAVA_TOOL_OPTIONS", "-Xmx1g \"-Dpin=one 01\" -Dlevel=open-10")]);
    request.commands.properties = vec!["-PdbToken=two-02".into()];
    request.executions = vec![Execution {
        jvm_args: vec!["-Dapi.key=three-03".into()],
        framework_settings: pairs(&[("platform.grid.password", "four-04")]),
        system_properties: pairs(&[
            ("a", "jdbc:postgresql://db/shop?user=app&password=five%2605&ssl=true"),
            ("b", "jdbc:sqlserver://db;password={six;06};user=app"),
            ("c", "amqp://app:seven@07@queue/shop"),
            ("d", "jdbc:oracle:thin:app/eight-08@db:1521/shop"),
            ("e.password", "${UNSET:nine-09}"),
        ]),
        ..Execution::default()
    }];
    assert_eq!(
        of(&request).own("one 01, two-02, three-03, four-04, five&05, six;06, seven@07, eight-08, nine-09, open-10"),
        "***, ***, ***, ***, ***, ***, ***, ***, ***, open-10"
    );
}

#[test]
fn values_come_from_files_as_users_save_them() {
    const BEANS: &str = r#"<!DOCTYPE beans SYSTEM "beans.dtd"><beans><property name="password" value="xml-01"/>
        <pool password="xml&amp;02" user="open-03"/><db.secret> xml-03 </db.secret><entry key="token"><value>xml-04</value></entry>
        <source url="jdbc:h2:mem:a;PASSWORD=xml-05"/><entry key="open-04" value="open-05"/></beans>"#;
    let dir = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 12] = [
        ("local.properties", b"\xEF\xBB\xBFpassword = one\\:\\u0030\\\r\n   1\r\nbad=\\uZZ\r\npin two-02\r\n"),
        ("target/classes/app.properties", b"db.password=tr\xE8s-03\n"),
        ("my conf/app.yml", b"a: [1]\r\napi:\r\n  key: 'four-04'\r\n  host: open-01\r\n---\r\nsecret: five-05\r\n{"),
        (".env", b"export TOKEN=\"six 06\" # ours\nPASS=seven-07 # theirs\n"),
        ("messages_de.properties", b"login.password=Kennwort:\npassword.old=open 02\n"),
        ("messages-queue.properties", b"password=eight-08"),
        ("odd.properties", b"\t a.password \t: \tnine-09 \t\r\x0Cb.token\tten-10"),
        ("target/classes/shop/oauth2/Client.class", b""),
        ("target/classes/beans.xml", BEANS.as_bytes()),
        ("application.conf", b"db {\r\n  password = \"conf-01\"\r\n  user = open-06\r\n}"),
        ("client.json", br#"{"key":"4bada36fb202","client_secret":"json-01"}"#),
        ("more.properties", b"client.secret=oauth2"),
    ];
    for (name, bytes) in files {
        fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
        fs::write(dir.path().join(name), bytes).unwrap();
    }
    let mut request = Request::default();
    (request.module.base_dir, request.module.build_dir) = (dir.path().into(), dir.path().join("target"));
    request.executions = vec![Execution { classpath: vec![dir.path().join("target/classes")], ..Default::default() }];
    assert_eq!(
        of(&request).printed(
            "one:01 two-02 très-03 four-04 five-05 six 06 seven-07 oauth2 open-01 open 02 Kennwort: shop.oauth2.A"
        ),
        "*** *** *** *** *** *** *** *** open-01 open 02 Kennwort: shop.oauth2.A"
    );
    assert_eq!(of(&request).printed("eight-08 nine-09 ten-10"), "*** *** ***");
    assert_eq!(
        of(&request).printed("conf-01 json-01 JSON-01 open-06 4bada36fb202"),
        "*** *** *** open-06 4bada36fb202"
    );
    assert_eq!(
        of(&request).printed("xml-01 xml&02 xml-03 xml-04 xml-05 open-03 open-04 open-05"),
        "*** *** *** *** *** open-03 open-04 open-05"
    );
}

#[test]
fn a_value_is_found_encoded_escaped_and_cut() {
    let masker = knowing(&[("password", "plum \"otter\"&41"), ("token", "teal-heron-52-over-the-wide-grey-lake-7")]);
    for (text, masked) in [
        ("?p=plum+%22otter%22%2641 plum%20%22otter%22%2641", "?p=*** ***"),
        (r#"plum \"otter\"&41 plum &quot;otter&quot;&amp;41"#, "*** ***"),
        ("cGx1bSAib3R0ZXIiJjQx", "***"),
        ("got teal-her... and ...grey-lake-7", "got ***... and ...***"),
        ("the-wide-grey-lake-7 was the start", "*** was the start"),
        ("expected:<pl[um \"otter\"&]41> but was:<pl[]41>", "expected:<***> but was:<pl[]41>"),
        (
            "expected:<...r-the-wide-grey-lake-[7]> but was:<...r-the-wide-grey-lake-[8]>",
            "expected:<...***]> but was:<...***[8]>",
        ),
        ("expected:<teal-[x]> but was:<[]heron-52-over-the-wi...>", "expected:<***[x]> but was:<[]***...>"),
    ] {
        assert_eq!(masker.printed(text), masked);
    }
}

#[test]
fn a_weak_password_mangles_nothing() {
    let masker = knowing(&[("a.password", "test"), ("b.password", "sa"), ("pass", "password"), ("pwd", "cart")]);
    let text = "the test says: bad password in shop.cart.CartTest, src/test/cart/a.txt and carts\n\tat cart.A.b";
    assert_eq!(masker.printed(text), text);
    assert_eq!(masker.printed("login cart, ;user=sa;password=sa"), "login ***, ;user=sa;password=***");
    assert_eq!(masker.own("1 cart"), "1 cart");
    assert_eq!(masker.test_id("cart.A#cart[app/cart@db]"), "cart.A#cart[app/***@db]");
    assert_eq!(knowing(&[("password", "hunter2")]).test_id("A#is_hunter2[a-hunter2]"), "A#is_hunter2[a-***]");
    assert_eq!(knowing(&[("password", "hunter2")]).own("a.hunter2.B#hunter2 hunter2"), "a.hunter2.B#hunter2 ***");
}

#[test]
fn a_long_word_is_masked_inside_others_but_not_in_ids() {
    let masker = knowing(&[("password", "swordfish")]);
    assert_eq!(masker.printed("app/swordfish app-swordfish appswordfish"), "app/*** app-*** app***");
    assert_eq!(masker.test_id("A#eats_swordfish"), "A#eats_swordfish");
}

#[test]
fn a_step_in_the_form_of_a_frame_is_masked() {
    let step = "\tat ✽.I sign in with \"plum-otter-41\"(classpath:shop.feature:4)";
    assert_eq!(knowing(&[("password", "plum-otter-41")]).message(step), step.replace("plum-otter-41", "***"));
}

#[test]
fn shapes_are_masked_and_then_known() {
    let masker = Masker::default();
    for (text, masked) in [
        ("postgres://app:s3/cret@db/shop", "postgres://app:***@db/shop"),
        ("jdbc:h2:mem;user=sa;password=two words;x=1", "jdbc:h2:mem;user=sa;password=***;x=1"),
        (r#"{"token": "a \"b", "n": 1} password=abc is wrong"#, r#"{"token": "***", "n": 1} password=*** is wrong"#),
        ("Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic ***"),
        ("[ghp_a1B2c3D4e5F6g7H8i9J0]", "[***]"),
        ("-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY----- is bad", "*** is bad"),
        ("refused s3/cret", "refused ***"),
    ] {
        assert_eq!(masker.message(text), masked);
    }
}

#[test]
fn ordinary_messages_stay() {
    for text in [
        "expected: <3f2b8c1e-9d4a-4b7e-8f21-0a6c5d9e7b13> but was: <null>",
        "BadCredentialsException: Bad credentials (PasswordTest.java:31)",
        "password: must not be empty; unexpected token: else",
        "Entry{key=user42, filterToken=\"open orders\", password=null}",
        "basic configuration of http://localhost:8080/a?mail=ann@example.com",
    ] {
        assert_eq!(Masker::default().message(text), text);
    }
}

#[test]
fn a_variable_gives_way_to_its_name_in_what_tests_print() {
    let mut request = Request::default();
    request.host.environment = pairs(&[
        ("OWNER", "shopkeepers"),
        ("REPOSITORY", "shopkeepers/till"),
        ("DB_PASSWORD", "s3cr"),
        ("CI", "true"),
        ("USER", "maria"),
        ("CERT", "first line\nsecond line"),
    ]);
    let masker = of(&request);
    assert_eq!(
        masker.printed("true shopkeepers/till:s3cr maria \"maria\" first line\r\nsecond line\n\tat shopkeepers.A.b"),
        "true ${REPOSITORY}:${DB_PASSWORD} maria \"${USER}\" ${CERT}\r\n${CERT}\n\tat shopkeepers.A.b"
    );
    assert_eq!(masker.own("shopkeepers/till s3cr"), "shopkeepers/till ***");
}

#[test]
fn state_is_masked_before_it_is_shortened_and_its_secrets_are_known() {
    let masker = knowing(&[("password", "plum-otter-41")]);
    assert_eq!(masker.state(&format!("{}plum-otter-41", "é\n".repeat(58))), format!("{}***", "é ".repeat(58)));
    assert_eq!(masker.state(&"é\n".repeat(100)), format!("{}…", "é ".repeat(60)));
    assert_eq!(
        masker.state(&format!("A{{pin={SECRET_START}hunter2{SECRET_END}, b=\"hunter2\"}}")),
        "A{pin=***, b=\"***\"}"
    );
    assert_eq!(masker.state("\"https://ann:pw@example.com\""), "\"https://ann:***@example.com\"");
    assert_eq!(masker.state("\"a1B2c3D4e5F6g7H8i9J0\""), "\"***\"");
    // An id must not depend on what a run happened to show.
    let json = r#"{"id": "A#b[hunter2]", "message": "no \"hunter2\"", "plum-otter-41": [1]}"#;
    assert_eq!(masker.json(json).unwrap(), r#"{"id": "A#b[hunter2]", "message": "no \"***\"", "***": [1]}"#);
}

#[test]
fn literals_in_source_are_masked() {
    assert_eq!(source_line(r#"db.open("app").setPassword("a \"b");"#), r#"db.open("app").setPassword("***");"#);
    assert_eq!(source_line(r#"open("db://app:pw@db");"#), r#"open("db://app:***@db");"#);
    assert_eq!(source_line(r#"filterToken = "draft";"#), r#"filterToken = "draft";"#);
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn no_text_keeps_a_secret_or_breaks_the_masker(
        secret in "[a-cé]{2}[0-9][\"\\\\&\\[. ][a-c0-9é]{3,6}",
        around in prop::collection::vec(r#"(expected:<|password|[=:;\[\]"'\\{<é …a-c1]|\.\.\.|://|@){0,12}"#, 2),
    ) {
        let masker = knowing(&[("password", &secret)]);
        let text = around.join(&secret);
        let json: String = serde_json::from_str(&masker.json(&serde_json::to_string(&text).unwrap()).unwrap()).unwrap();
        for masked in [masker.own(&text), masker.message(&text), masker.state(&text), json] {
            prop_assert!(!masked.contains(&secret), "{masked}");
        }
    }
}

/// Fails for a new output that goes round `Masker::write_file`.
#[test]
fn only_these_write_files_by_themselves() {
    let masking = ["secrets/output.rs", "log.rs", "whole_file.rs", "history/store.rs", "report/store.rs"];
    // The lock file, the user's files, patches to them, and what a JVM is started with.
    let exact = [
        "session.rs",
        "files",
        "repair/copy",
        "repair/patch",
        "build",
        "jvm/disturbance",
        "state/agent.rs",
        "explain/changes.rs",
    ];
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let path = file.path().strip_prefix(&root).unwrap();
        let text = fs::read_to_string(file.path()).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap().split("#[cfg(all(test").next().unwrap();
        let writes = [
            "fs::write(",
            "File::create",
            "File::options",
            "OpenOptions",
            "whole_file::write",
            "whole_file::replace",
            "Connection::open",
        ];
        let is_test = path.iter().any(|part| part == "tests" || part == "tests.rs") || path == Path::new("git.rs");
        let may = is_test || masking.iter().chain(&exact).any(|allowed| path.starts_with(allowed));
        assert!(may || !writes.iter().any(|call| product.contains(call)), "{}", path.display());
    }
}

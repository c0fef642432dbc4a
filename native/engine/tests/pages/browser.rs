//! One headless Chromium for all the tests, driven through its DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{env, fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const PROGRAMS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
const MISSING: &str = "the page tests need Chromium on PATH: `apt-get install chromium`, or your system's equivalent";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-pipe --hide-scrollbars";

static BROWSER: LazyLock<Option<Mutex<Browser>>> = LazyLock::new(|| find().map(Browser::start).map(Mutex::new));

/// Chromium ends by itself when this process does, because its pipe closes.
pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// Since the page was opened.
    events: Vec<Value>,
}

/// Where the pages and their screenshots stay, for a person to look at.
pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages")
}

/// Shows `html`. Without a browser this fails in CI, and elsewhere says how to get one.
pub fn open(name: &str, html: &str) -> Option<MutexGuard<'static, Browser>> {
    let Some(browser) = BROWSER.as_ref() else {
        assert!(env::var_os("CI").is_none(), "{MISSING}");
        // The test harness would swallow `eprintln!`.
        let _ = writeln!(io::stderr(), "skipped {name}: {MISSING}");
        return None;
    };
    let mut browser = browser.lock().unwrap_or_else(PoisonError::into_inner);
    let file = folder().join(name).with_extension("html");
    fs::write(&file, html).unwrap();
    browser.resize(1280);
    browser.prefer("light");
    browser.call("Emulation.setScriptExecutionDisabled", json!({"value": false}));
    browser.load("Page.navigate", json!({"url": format!("file://{}", file.display())}));
    Some(browser)
}

fn find() -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).flat_map(|dir| PROGRAMS.map(|name| dir.join(name))).find(|it| it.is_file())
}

impl Browser {
    fn start(program: PathBuf) -> Self {
        let _ = fs::remove_dir_all(folder());
        fs::create_dir_all(folder()).unwrap();
        let is_root = fs::metadata(folder()).unwrap().uid() == 0;
        // Chromium reads commands from descriptor 3 and answers on 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#])
            .arg(program)
            .args(FLAGS.split_whitespace())
            .arg("--host-resolver-rules=MAP * ~NOTFOUND")
            .arg(format!("--user-data-dir={}", folder().join("profile").display()))
            .args(is_root.then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder().join("chromium.log")).unwrap())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, events: Vec::new() };
        browser.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Network", "Log", "Runtime"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            if let Some(mut reply) = self.receive() {
                assert!(reply["error"].is_null(), "{method}: {reply}");
                return reply["result"].take();
            }
        }
    }

    /// Returns a reply, or keeps an event.
    fn receive(&mut self) -> Option<Value> {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert!(bytes.pop().is_some(), "Chromium ended: see chromium.log in {}", folder().display());
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        if message["id"].is_number() {
            return Some(message);
        }
        self.events.push(message);
        None
    }

    fn load(&mut self, method: &str, params: Value) {
        self.events.clear();
        self.call(method, params);
        while self.events("Page.loadEventFired").is_empty() {
            self.receive();
        }
    }

    pub fn events(&self, method: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["method"] == method).map(|event| &event["params"]).collect()
    }

    pub fn reload_without_scripts(&mut self) {
        self.call("Emulation.setScriptExecutionDisabled", json!({"value": true}));
        self.load("Page.reload", json!({}));
    }

    pub fn eval(&mut self, script: &str) -> Value {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of each visible element that `selector` matches.
    pub fn shown(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        serde_json::from_value(self.eval(&format!("{all}.filter(e => e.checkVisibility()).map(e => e.textContent)")))
            .unwrap()
    }

    pub fn press(&mut self, key: &str) {
        let (text, code) = match key {
            "Enter" => ("\r", 13),
            "Tab" => ("", 9),
            "Escape" => ("", 27),
            character => (character, 0),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|character| self.press(&character.to_string()));
    }

    pub fn prefer(&mut self, scheme: &str) {
        self.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
    }

    pub fn resize(&mut self, width: u32) {
        let metrics = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn screenshot(&mut self, name: &str) {
        let shot = self.call("Page.captureScreenshot", json!({"captureBeyondViewport": true}));
        let png = BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        fs::write(folder().join(name).with_extension("png"), png).unwrap();
    }
}

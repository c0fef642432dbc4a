//! The JNI edge: the four calls of `dev.flaky.shim.Native`, each behind one guard that no panic crosses.

mod jobs;

use std::time::Duration;

use flaky_engine::event::Event;
// Linking the probe exports its entry points, which makes this library the test JVMs' agent too.
use flaky_probe as _;
use jni::errors::ThrowRuntimeExAndDefault;
use jni::objects::{JClass, JString};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned, jni_mangle};

type Result<T> = std::result::Result<T, Fault>;

/// A misuse of the edge by the shim. What goes wrong inside a job arrives as an event.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("no job has the handle {0}")]
    UnknownJob(jlong),
    #[error(transparent)]
    Jni(#[from] jni::errors::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

#[jni_mangle("dev.flaky.shim.Native")]
pub fn start<'a>(env: EnvUnowned<'a>, _: JClass<'a>, request: JString<'a>) -> jlong {
    guard(env, |env| Ok(jobs::start(&request.try_to_string(env)?)))
}

#[jni_mangle("dev.flaky.shim.Native")]
pub fn next<'a>(env: EnvUnowned<'a>, _: JClass<'a>, job: jlong, wait_millis: jint) -> JString<'a> {
    guard(env, |env| match jobs::get(job)?.next(Duration::from_millis(wait_millis.unsigned_abs().into())) {
        Some(event) => Ok(JString::from_str(env, encode(&event)?)?),
        None => Ok(JString::null()),
    })
}

#[jni_mangle("dev.flaky.shim.Native")]
pub fn cancel<'a>(env: EnvUnowned<'a>, _: JClass<'a>, job: jlong) {
    guard(env, |_| jobs::get(job).map(|job| job.cancel()))
}

#[jni_mangle("dev.flaky.shim.Native")]
pub fn close<'a>(env: EnvUnowned<'a>, _: JClass<'a>, job: jlong) {
    guard(env, |_| jobs::remove(job).map(drop))
}

/// Turns an error or a panic into a `RuntimeException`.
fn guard<'a, T: Default + 'a>(mut env: EnvUnowned<'a>, call: impl FnOnce(&mut Env<'a>) -> Result<T>) -> T {
    env.with_env(call).resolve::<ThrowRuntimeExAndDefault>()
}

/// Writes an event as `type:text`, which spares the shim a JSON parser.
fn encode(event: &Event) -> Result<String> {
    let json = serde_json::to_value(event)?;
    let field = |name: &str| json[name].as_str().unwrap_or_default();
    Ok(format!("{}:{}", field("type"), field("text")))
}

//! Requests, replies and pushes as JSON.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::limits::{MAX_ID_BYTES, MAX_NAME_BYTES, MAX_REQUEST_BYTES};
use crate::{Refusal, check_name, failed};

/// A call that has been read.
pub struct Request {
    /// A handler's name, or its number in digits.
    pub(crate) service: String,
    /// An object, as it was written.
    pub(crate) args: String,
    /// With a hash of the arguments, whatever their order and spacing.
    pub(crate) key: Option<(String, String)>,
}

/// What a reply echoes of its request.
#[derive(Default)]
pub struct Envelope {
    value: Option<Box<RawValue>>,
    id: Option<Box<RawValue>>,
}

fn malformed(message: impl Into<String>) -> Refusal {
    Refusal::new("malformed", message)
}

impl Request {
    /// Blank arguments, and `null`, stand for `{}`.
    pub fn new(service: &str, args: &str, key: Option<&str>) -> Result<Self, Refusal> {
        if args.len() > MAX_REQUEST_BYTES {
            return Err(Self::too_large());
        }
        let args = Some(args.trim()).filter(|args| !matches!(*args, "" | "null")).unwrap_or("{}");
        let parsed: Value = serde_json::from_str(args)
            .map_err(|error| malformed(format!("the arguments are not JSON: {error}")))?;
        if !parsed.is_object() {
            return Err(Refusal::new("bad_argument", "`args` must be an object"));
        }
        key.map(|key| check_name("a key", key)).transpose()?;
        let key = key.map(|key| {
            (key.into(), hex::encode(&Sha256::digest(sorted(parsed).to_string())[..16]))
        });
        Ok(Self { service: service.into(), args: args.into(), key })
    }

    pub(crate) fn of(
        service: impl fmt::Display,
        args: impl Serialize,
        key: Option<&str>,
    ) -> Result<Self, Refusal> {
        Self::new(&service.to_string(), &to_json(&args)?, key)
    }

    /// The refusal for one that is past the limit.
    pub fn too_large() -> Refusal {
        Refusal::new(
            "too_large",
            format!("a request may have {} MiB at most", MAX_REQUEST_BYTES >> 20),
        )
    }

    /// Reads a WebSocket's message.
    pub fn read(message: &[u8]) -> (Envelope, Result<Self, Refusal>) {
        let parts: BTreeMap<String, &RawValue> = match serde_json::from_slice(message) {
            Ok(parts) => parts,
            Err(error) if error.is_data() => {
                let refusal =
                    malformed(r#"a message is an object such as {"value": 100, "args": {}}"#);
                return (Envelope::default(), Err(refusal));
            }
            Err(error) => {
                return (
                    Envelope::default(),
                    Err(malformed(format!("the message is not JSON: {error}"))),
                );
            }
        };
        let echo = |name| {
            parts.get(name).filter(|raw| raw.get().len() <= MAX_ID_BYTES).map(|&raw| raw.to_owned())
        };
        (Envelope { value: echo("value"), id: echo("id") }, Self::from_parts(&parts))
    }

    fn from_parts(parts: &BTreeMap<String, &RawValue>) -> Result<Self, Refusal> {
        let part = |name| parts.get(name).map_or("null", |raw| raw.get());
        if let Some(name) =
            parts.keys().find(|name| !["value", "args", "id", "key"].contains(&name.as_str()))
        {
            return Err(malformed(format!(
                "a message has value, args, id and key, but no {}",
                shown(name)
            )));
        } else if part("id").len() > MAX_ID_BYTES {
            return Err(malformed(format!("`id` may have {MAX_ID_BYTES} bytes at most")));
        }
        // Godot writes every number that it has read from JSON with a fraction.
        let service = match serde_json::from_str(part("value")) {
            Ok(Value::String(name)) => name,
            Ok(Value::Number(number)) => number.as_f64().unwrap_or_default().to_string(),
            _ => return Err(malformed("`value` must be a handler's number or name")),
        };
        let key: Option<String> =
            serde_json::from_str(part("key")).map_err(|_| malformed("`key` must be a string"))?;
        Self::new(&service, part("args"), key.as_deref())
    }
}

/// Maps keep their order if any crate of the program asks that of serde_json.
fn sorted(mut value: Value) -> Value {
    value.sort_all_objects();
    value
}

impl Envelope {
    /// The message that answers it.
    pub fn reply(&self, result: Result<&str, &Refusal>) -> String {
        let value = self.value.as_ref().map_or("null", |value| value.get());
        let id = self.id.as_ref().map_or(String::new(), |id| format!(r#","id":{id}"#));
        match result {
            Ok(args) => format!(r#"{{"value":{value}{id},"args":{args}}}"#),
            Err(refusal) => {
                format!(r#"{{"value":{value}{id},"error":{}}}"#, serde_json::json!(refusal))
            }
        }
    }
}

pub(crate) fn push(value: u32, args: &str) -> String {
    format!(r#"{{"value":{value},"args":{args}}}"#)
}

pub(crate) fn push_refusal(value: u32, why: &Refusal) -> String {
    push(value, &serde_json::json!(why).to_string())
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<String, Refusal> {
    serde_json::to_string(value).map_err(|error| failed(format!("a value cannot be JSON: {error}")))
}

/// Of a call or a push, where `()` and `None` are `{}`.
pub(crate) fn write_args(args: &impl Serialize) -> Result<String, Refusal> {
    to_json(args).map(|json| if json == "null" { "{}".into() } else { json })
}

fn is_unit<T: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<()>()
}

/// `()` is `{}`.
pub(crate) fn write_reply<T: Serialize + 'static>(reply: &T) -> Result<String, Refusal> {
    to_json(reply).map(|json| if is_unit::<T>() { "{}".into() } else { json })
}

/// `()` takes any.
pub(crate) fn read_args<T: serde::de::DeserializeOwned + 'static>(
    json: &str,
) -> Result<T, Refusal> {
    let json = if is_unit::<T>() { "null" } else { json };
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(
        |error| {
            let cause = error.inner().to_string();
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            let code = if cause.starts_with("missing field") {
                "missing_argument"
            } else {
                "bad_argument"
            };
            let mut message = match error.path().iter().next() {
                Some(_) => format!("`{}`: {cause}", error.path()),
                None => cause.into(),
            };
            // It quotes a value of the wrong type whole.
            message.truncate(message.floor_char_boundary(400));
            Refusal::new(code, message)
        },
    )
}

/// A client's text as a message shows it.
pub(crate) fn shown(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(MAX_NAME_BYTES)])
}

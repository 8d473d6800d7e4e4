//! A connection to a server's backend.

use std::collections::VecDeque;
use std::fmt::Display;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tickwire::Refusal;

use super::address::Address;
use super::websocket::Stream;

const CALL_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REQUEST_BYTES: usize = 2 << 20;
/// An account's export is the largest reply.
const MAX_REPLY_BYTES: usize = 128 << 20;
const MAX_WAITING_PUSHES: usize = 65_536;
const SIGNED_OUT: u32 = 90;

/// Calls a server's handlers, and takes its pushes. Its methods block, so a game gives it a thread.
///
/// It connects when it is first used. If the link is lost it connects again, signs in with its secret, and
/// repeats the call under the same key, so that the call acts once.
pub struct Services {
    address: Address,
    link: Option<Stream>,
    secret: Option<String>,
    pushes: VecDeque<Push>,
}

/// A message that the server sent unasked.
#[derive(Debug)]
pub struct Push {
    value: u32,
    args: Box<RawValue>,
}

#[derive(Serialize)]
struct Request<'a> {
    value: &'a str,
    id: u8,
    key: &'a str,
    args: &'a RawValue,
}

#[derive(Deserialize)]
struct Incoming {
    value: serde_json::Value,
    id: Option<u8>,
    args: Option<Box<RawValue>>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct SignedIn {
    secret: String,
}

impl Push {
    /// Its number.
    pub fn value(&self) -> u32 {
        self.value
    }

    /// Its arguments.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        read(&self.args)
    }
}

/// An empty object also passes for `()`.
fn read<T: DeserializeOwned>(json: &RawValue) -> Result<T, Refusal> {
    let unit = |error| {
        if json.get() == "{}" { serde_json::from_str("null").or(Err(error)) } else { Err(error) }
    };
    serde_json::from_str(json.get()).or_else(unit).map_err(malformed)
}

fn malformed(error: serde_json::Error) -> Refusal {
    Refusal::new("malformed", error.to_string())
}

fn lost(why: impl Display) -> Refusal {
    Refusal::new("link_lost", format!("the connection was lost: {why}"))
}

impl Services {
    pub(super) fn new(address: Address) -> Self {
        Self { address, link: None, secret: None, pushes: VecDeque::new() }
    }

    /// Signs in with a secret that was kept from before.
    pub fn resume(&mut self, secret: &str) -> Result<(), Refusal> {
        self.call::<serde::de::IgnoredAny>("auth.resume", serde_json::json!({ "secret": secret }))?;
        self.secret = Some(secret.into());
        Ok(())
    }

    /// The secret from the last `auth` handler that gave one. Keep it, for [`resume`](Self::resume) and for
    /// [`Join::secret`](crate::Join::secret).
    pub fn secret(&self) -> Option<&str> {
        self.secret.as_deref()
    }

    /// Calls a handler by number or name, and waits up to 30 seconds for its reply.
    pub fn call<R: DeserializeOwned>(
        &mut self,
        service: impl Display,
        args: impl Serialize,
    ) -> Result<R, Refusal> {
        let random = || getrandom::u64().expect("the operating system gives random numbers");
        self.call_once(&format!("{:016x}{:016x}", random(), random()), service, args)
    }

    /// The same with a key of your own, so that it is safe to repeat after any failure, or a restart.
    pub fn call_once<R: DeserializeOwned>(
        &mut self,
        key: &str,
        service: impl Display,
        args: impl Serialize,
    ) -> Result<R, Refusal> {
        let (value, args) =
            (service.to_string(), serde_json::value::to_raw_value(&args).map_err(malformed)?);
        let request = serde_json::to_string(&Request { value: &value, id: 1, key, args: &args })
            .map_err(malformed)?;
        if request.len() > MAX_REQUEST_BYTES {
            return Err(Refusal::new("too_large", "a request may have 2 MiB at most"));
        }
        let reply = match self.exchange(&request) {
            // Only an account's keys are kept.
            Err(refusal) if refusal.code() == "link_lost" && self.secret.is_some() => {
                self.exchange(&request)
            }
            reply => reply,
        }?;
        match &*value {
            "auth.logout" | "6" | "account.delete" | "15" => self.secret = None,
            "auth.guest" | "1" | "auth.register" | "2" | "auth.login" | "3" | "auth.token"
            | "5" => {
                self.secret = Some(read::<SignedIn>(&reply)?.secret);
            }
            _ => {}
        }
        read(&reply)
    }

    /// The next push, if one comes within `wait`. Those that were sent while the link was down are missed.
    pub fn next_push(&mut self, wait: Duration) -> Result<Option<Push>, Refusal> {
        let deadline = Instant::now() + wait;
        if self.pushes.is_empty() {
            self.connect()?;
        }
        while self.pushes.is_empty() && self.receive(deadline)?.is_some() {}
        Ok(self.pushes.pop_front())
    }

    fn connect(&mut self) -> Result<&mut Stream, Refusal> {
        if self.link.is_none() {
            let opened = Stream::blocking(&self.address, "services", MAX_REPLY_BYTES);
            self.link =
                Some(opened.map_err(|why| {
                    Refusal::new("unreachable", format!("{}: {why}", self.address))
                })?);
            if let Some(secret) = &self.secret {
                let resume = serde_json::json!({ "value": "auth.resume", "id": 0, "args": { "secret": secret } });
                self.exchange(&resume.to_string()).inspect_err(|refusal| {
                    self.link = None;
                    self.secret
                        .take_if(|_| matches!(refusal.code(), "bad_credentials" | "expired"));
                })?;
            }
        }
        Ok(self.link.as_mut().expect("it has just been opened"))
    }

    fn exchange(&mut self, request: &str) -> Result<Box<RawValue>, Refusal> {
        self.connect()?.send_text(request).map_err(lost).inspect_err(|_| self.link = None)?;
        let deadline = Instant::now() + CALL_TIMEOUT;
        loop {
            match self.receive(deadline)? {
                Some(None) => {}
                Some(Some(reply)) => return reply,
                None => {
                    self.link = None;
                    return Err(lost("no reply came"));
                }
            }
        }
    }

    /// Reads one message, if one comes in time. A push is put by, and a reply returned.
    fn receive(&mut self, deadline: Instant) -> Result<Option<Option<Reply>>, Refusal> {
        let link = self.link.as_mut().ok_or_else(|| lost("it is closed"))?;
        let Some(text) =
            link.next_text(deadline).map_err(lost).inspect_err(|_| self.link = None)?
        else {
            return Ok(None);
        };
        let Incoming { value, id, args, error } = serde_json::from_str(&text).map_err(malformed)?;
        let args = args.unwrap_or_default();
        let Some(value) = value.as_u64().filter(|_| id.is_none()) else {
            return Ok(Some(Some(error.map_or(Ok(args), Err))));
        };
        // A ban may end, and the secret then holds again.
        if value == u64::from(SIGNED_OUT)
            && read::<Refusal>(&args).is_ok_and(|why| why.code() != "banned")
        {
            self.secret = None;
        }
        if self.pushes.len() == MAX_WAITING_PUSHES {
            self.pushes.pop_front();
        }
        self.pushes.push_back(Push { value: value as u32, args });
        Ok(Some(None))
    }
}

type Reply = Result<Box<RawValue>, Refusal>;

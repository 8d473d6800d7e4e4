//! Why a service did not do what it was asked.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A service's refusal: a code for programs and a sentence for people. Unlike a
/// [`Reason`](crate::Reason)'s, its code can be the game's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    code: String,
    message: String,
}

impl Refusal {
    /// A refusal with a code such as `chest_locked`.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }

    /// The cause, for programs.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The cause, for people.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl From<crate::Reason> for Refusal {
    fn from(reason: crate::Reason) -> Self {
        Self::new(reason.code().name(), reason.message())
    }
}

/// Reads a service's reply or push. A handler with nothing to say sends `{}`, which passes for `()`.
pub fn read_reply<T: DeserializeOwned>(json: &str) -> Result<T, Refusal> {
    let unit =
        |error| if json == "{}" { serde_json::from_str("null").or(Err(error)) } else { Err(error) };
    serde_json::from_str(json).or_else(unit).map_err(|error| {
        Refusal::new(
            "bad_reply",
            format!("the call succeeded, but its reply is of another type: {error}"),
        )
    })
}

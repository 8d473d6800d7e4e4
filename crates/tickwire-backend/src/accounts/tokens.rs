//! Signed tokens from a team's own login service.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{DecodingKey, Validation};
use serde::Deserialize;
use serde_json::Value;

use crate::clock::Now;
use crate::limits::{MAX_TOKEN_BYTES, TOKEN_LEEWAY};
use crate::{Refusal, StartError, check_name};

/// How to check the JSON Web Tokens of your own login service. Each needs a `sub` and an `exp`.
#[derive(Clone)]
#[must_use]
pub struct Tokens {
    key: DecodingKey,
    validation: Validation,
}

#[derive(Deserialize)]
struct Claims {
    sub: Value,
    exp: f64,
    nbf: Option<f64>,
}

impl Tokens {
    /// For HS256, HS384 and HS512, with a secret of at least 32 bytes.
    pub fn shared_secret(secret: &[u8]) -> Result<Self, StartError> {
        let key = DecodingKey::from_secret(secret).ok().filter(|_| secret.len() >= 32);
        key.map(Self::new)
            .ok_or_else(|| StartError::Setup("a secret for tokens needs 32 bytes or more".into()))
    }

    /// For an RSA, P-256, P-384 or Ed25519 public key, in PEM.
    pub fn public_key(pem: &[u8]) -> Result<Self, StartError> {
        let readers =
            [DecodingKey::from_rsa_pem, DecodingKey::from_ec_pem, DecodingKey::from_ed_pem];
        let is_public = String::from_utf8_lossy(pem).contains("PUBLIC KEY-----");
        let key = readers.iter().find_map(|read| read(pem).ok()).filter(|_| is_public);
        key.map(Self::new).ok_or_else(|| {
            StartError::Setup("it is not an RSA, EC or Ed25519 public key in PEM".into())
        })
    }

    /// A token's own header never chooses the family, or a public key could be passed off as a secret.
    fn new(key: DecodingKey) -> Self {
        let mut validation = Validation::new_for_family(key.family());
        // Times are checked against the backend's clock.
        validation.validate_exp = false;
        validation.required_spec_claims.clear();
        Self { key, validation }
    }

    /// Takes only tokens with this `iss`.
    pub fn issuer(mut self, issuer: &str) -> Self {
        self.validation.set_issuer(&[issuer]);
        self.validation.required_spec_claims.insert("iss".into());
        self
    }

    /// Takes only tokens with this `aud`. Without it, a token that has one is refused.
    pub fn audience(mut self, audience: &str) -> Self {
        self.validation.set_audience(&[audience]);
        self.validation.required_spec_claims.insert("aud".into());
        self
    }

    pub(super) fn subject(&self, token: &str, now: Now) -> Result<String, Refusal> {
        let bad = |why: &str| Refusal::new("bad_credentials", format!("the token {why}"));
        if token.len() > MAX_TOKEN_BYTES {
            return Err(bad(&format!("may have {} KiB at most", MAX_TOKEN_BYTES >> 10)));
        }
        let decoded = jsonwebtoken::decode(token.trim(), &self.key, &self.validation);
        let Claims { sub, exp, nbf } =
            decoded.map(|token| token.claims).map_err(|error| match error.kind() {
                ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm => {
                    bad("is not signed with the server's key")
                }
                ErrorKind::InvalidIssuer => bad("is from another issuer"),
                ErrorKind::InvalidAudience => bad("is for another audience"),
                ErrorKind::MissingRequiredClaim(claim) => bad(&format!("has no `{claim}`")),
                _ => bad("is not a JSON Web Token with `sub` and `exp`"),
            })?;
        let (seconds, leeway) = (now.wall as f64 / 1000.0, TOKEN_LEEWAY.as_secs_f64());
        if exp + leeway < seconds {
            return Err(Refusal::new("expired", "the token has expired"));
        } else if nbf.is_some_and(|nbf| nbf - leeway > seconds) {
            return Err(bad("is not valid yet"));
        }
        let subject = match sub {
            Value::String(subject) => subject,
            Value::Number(number) if !number.is_f64() => number.to_string(),
            _ => String::new(),
        };
        check_name("its `sub`", &subject).map_err(|why| bad(&format!("cannot be used: {why}")))?;
        Ok(subject)
    }
}

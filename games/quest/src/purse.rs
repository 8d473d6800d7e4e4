//! Signing in, and the player's gold.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tickwire_backend::{AccountId, Call, Refusal};

#[derive(Deserialize, JsonSchema)]
pub struct SignIn {
    uid: AccountId,
    secret: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Welcome {
    uid: AccountId,
}

#[derive(Serialize, JsonSchema)]
pub struct Status {
    gold: i64,
    stamina: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Gold {
    pub gold: i64,
}

pub fn sign_in(call: &mut Call, SignIn { uid, secret }: SignIn) -> Result<Welcome, Refusal> {
    // A refusal undoes all that the call did, signing in too.
    if call.sign_in(&secret)? != uid {
        return Err(Refusal::new("bad_credentials", "the secret is not that account's"));
    }
    Ok(Welcome { uid })
}

pub fn status(call: &mut Call, (): ()) -> Result<Status, Refusal> {
    let me = call.me()?;
    Ok(Status { gold: me.amount("gold"), stamina: me.stamina()? })
}

pub fn add_gold(call: &mut Call, Gold { gold }: Gold) -> Result<Gold, Refusal> {
    Ok(Gold { gold: call.me()?.add("gold", gold)? })
}

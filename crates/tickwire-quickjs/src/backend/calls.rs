//! What a running handler may ask. `js/handlers.server.js` is the other side.

use scoped_tls_hkt::scoped_thread_local;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickwire::engine::shape::to_value;
use tickwire::{AccountId, Refusal, RunLog};
use tickwire_backend::{Call, Player};
use tickwire_script::Seconds;
use tickwire_script::javascript::{self, host};

use crate::Game;

type Answer = Result<Json, Refusal>;

scoped_thread_local!(static mut HANDLER: for<'a> &'a mut (dyn FnMut(Request) -> Answer + 'a));

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Uid,
    Now,
    Random(u8),
    Table(String),
    Call(String, Json),
    Push(u32, Json),
    StartRun(Json),
    FinishRun(RunLog),
    /// With no account, the caller's.
    Account(Option<AccountId>, OnAccount),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum OnAccount {
    Uid,
    Name,
    Items,
    Amount(String),
    Add(String, i64),
    Spend(String, i64),
    Owns(String),
    Entitle(String),
    Revoke(String),
    Stamina,
    SpendStamina(u32),
    AddStamina(u32),
    Get(String),
    Set(String, Json),
    Unset(String),
    SubmitScore(String, i64),
    Push(u32, Json),
    SetTimer(String, Seconds, String, Json),
    CancelTimer(String),
}

/// Runs a handler, whose requests then reach this call.
pub(super) fn enter<R>(call: &mut Call, game: &Game, handler: impl FnOnce() -> R) -> R {
    HANDLER.set(&mut |request: Request| request.perform(call, game), handler)
}

/// A `Result` in JSON. What a handler passes on is mostly what its caller sent, so a bad request is a refusal.
pub(crate) fn answer(request: &str) -> String {
    let bad = |why: &dyn ToString| Refusal::new("bad_argument", why.to_string());
    let request = serde_json::from_str(request).map_err(|why| bad(&why));
    let request = request.and_then(|json| tickwire_script::read(json).map_err(|why| bad(&why)));
    let answer = request.and_then(|request| match HANDLER.is_set() {
        true => HANDLER.with(|perform| perform(request)),
        false => Err(Refusal::new("unsuitable", "a call can be used only while its handler runs")),
    });
    json!(answer).to_string()
}

impl Request {
    fn perform(self, call: &mut Call, game: &Game) -> Answer {
        Ok(match self {
            Self::Uid => json!(call.account()),
            Self::Now => json!(call.now()),
            Self::Random(count) => json!(host::draw(call.rng(), count)),
            Self::Table(name) => json!(*call.table::<Json>(&name)?),
            Self::Call(service, args) => call.call(service, args)?,
            Self::Push(value, args) => json!(call.push(value, args)?),
            Self::StartRun(state) => {
                json!(call.start_run_of(&game.shared, &to_value::<Json>(state))?)
            }
            Self::FinishRun(log) => {
                let room = call.finish_run_of(&game.shared, &log)?;
                let state = javascript::state(room.registry());
                json!({ "state": state, "tick": room.tick(), "closed": room.is_closed() })
            }
            Self::Account(None, request) => request.perform(call.me()?)?,
            Self::Account(Some(uid), request) => request.perform(call.player(uid)?)?,
        })
    }
}

impl OnAccount {
    fn perform(self, mut player: Player) -> Answer {
        Ok(match self {
            Self::Uid => json!(player.account()),
            Self::Name => json!(player.name()),
            Self::Items => player.items().collect(),
            Self::Amount(item) => json!(player.amount(&item)),
            Self::Add(item, amount) => json!(player.add(&item, amount)?),
            Self::Spend(item, amount) => json!(player.spend(&item, amount)?),
            Self::Owns(entitlement) => json!(player.owns(&entitlement)?),
            Self::Entitle(entitlement) => json!(player.entitle(&entitlement)?),
            Self::Revoke(entitlement) => json!(player.revoke(&entitlement)?),
            Self::Stamina => json!(player.stamina()?),
            Self::SpendStamina(amount) => json!(player.spend_stamina(amount)?),
            Self::AddStamina(amount) => json!(player.add_stamina(amount)?),
            Self::Get(name) => json!(player.get::<Json>(&name)?),
            Self::Set(name, value) => json!(player.set(&name, &value)?),
            Self::Unset(name) => json!(player.unset(&name)?),
            Self::SubmitScore(board, score) => json!(player.submit_score(&board, score)?),
            Self::Push(value, args) => json!(player.push(value, args)?),
            Self::SetTimer(name, delay, service, args) => {
                json!(player.set_timer(&name, delay.0, service, args)?)
            }
            Self::CancelTimer(name) => json!(player.cancel_timer(&name)?),
        })
    }
}

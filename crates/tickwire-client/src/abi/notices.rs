//! What a client tells its binding, in that binding's own terms.

use serde_json::{Value as Json, json};
use tickwire::Desync;
use tickwire::client::{Client, Notice};
use tickwire::dynamic::{Kind, Schema, Value};
use tickwire::engine::shape::{Shape, event, fields, value};

/// `is` comes first, and then the other keys in the order of `docs/abi.md`.
pub fn notice<S: Shape>(notice: &Notice, client: &Client) -> S {
    let kinds = client.schema().map_or(&[][..], Schema::kinds);
    let fields_of =
        |name: &str| kinds.iter().find(|kind| kind.name() == name).map_or(&[][..], Kind::fields);
    let null = || S::json(Json::Null);
    let event = |of: Option<&Value>| {
        of.zip(client.schema()).map_or_else(null, |(of, schema)| event(of, schema.event()))
    };
    let (is, plain, last): (_, &[_], _) = match notice {
        Notice::Joined | Notice::Reconnecting | Notice::Reconnected => ("status", &[], None),
        Notice::Migrated => ("migrate", &[], None),
        Notice::Arrived { zone, .. } => ("zone", &[("zone", json!(zone))], None),
        Notice::Reloaded { revision, .. } => ("reload", &[("revision", json!(revision))], None),
        Notice::Closed(reason) => ("close", &[("reason", json!(reason))], None),
        Notice::LobbyChanged => ("lobby", &[], None),
        Notice::Chat { from, name, text, .. } => {
            ("chat", &[("from", json!(from)), ("name", json!(name)), ("text", json!(text))], None)
        }
        Notice::Spawned { entity, kind, owner, fields: all, .. } => (
            "spawn",
            &[("id", json!(entity)), ("kind", json!(kind)), ("owner", json!(owner))],
            Some(("fields", fields(all, fields_of(kind)))),
        ),
        Notice::Changed { entity, kind, field, new, .. } => {
            let declared = fields_of(kind).iter().find(|declared| declared.name() == &**field);
            let new = declared.map_or_else(null, |declared| value(new, declared.ty()));
            ("change", &[("id", json!(entity)), ("field", json!(field))], Some(("value", new)))
        }
        Notice::OwnerChanged { entity, new, .. } => {
            ("owner", &[("id", json!(entity)), ("owner", json!(new))], None)
        }
        Notice::Despawned { entity, .. } => ("despawn", &[("id", json!(entity))], None),
        Notice::PutBack { entity, .. } => ("putBack", &[("id", json!(entity))], None),
        Notice::Desync(desync @ Desync { tick, entity, field, .. }) => (
            "desync",
            &[("tick", json!(tick)), ("entity", json!(entity)), ("field", json!(field))],
            Some(("message", S::json(desync.to_string().into()))),
        ),
        Notice::Event(of) => ("event", &[], Some(("event", event(Some(of))))),
        Notice::Answered { request, result: Ok(answer), .. } => (
            "answer",
            &[("request", json!(request.get()))],
            Some(("event", event(answer.as_ref()))),
        ),
        Notice::Answered { request, result: Err(reason), .. } => {
            ("refusal", &[("request", json!(request.get())), ("reason", json!(reason))], None)
        }
        _ => ("unknown", &[], None),
    };
    let plain = plain.iter().map(|(name, json)| (*name, S::json(json.clone())));
    S::record([("is", S::json(is.into()))].into_iter().chain(plain).chain(last))
}

/// For each kind, the name of each smooth field and the number of its components.
pub(super) fn smooth_fields(schema: &Schema) -> Json {
    let of_kind = |kind: &Kind| -> Json {
        let smooth = kind.fields().iter().filter(|field| field.is_smooth());
        smooth.map(|field| json!([field.name(), field.smooth_components()])).collect()
    };
    schema.kinds().iter().map(|kind| (kind.name(), of_kind(kind))).collect()
}

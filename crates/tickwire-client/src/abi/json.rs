//! Values and notices as JSON.

use serde_json::{Map, Value as Json, json};
use tickwire::Desync;
use tickwire::client::{Client, Notice};
use tickwire::dynamic::{Field, Kind, Schema, Type, Value};

const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

/// The client fits this loose form to the type that it needs.
pub(super) fn to_value(json: Json) -> Value {
    match json {
        Json::Null => Value::None,
        Json::Bool(value) => Value::Bool(value),
        Json::Number(number) => match number.as_i128() {
            Some(integer) if integer.abs() <= MAX_SAFE_INTEGER => Value::Int(integer),
            // A larger one has lost its last digits already, so it passes for no integer.
            _ => Value::Float(number.as_f64().unwrap_or(f64::NAN) as f32),
        },
        Json::String(text) => Value::Text(text),
        Json::Array(items) => Value::List(items.into_iter().map(to_value).collect()),
        Json::Object(fields) => Value::Struct(
            fields.into_iter().map(|(name, value)| (name.into(), to_value(value))).collect(),
        ),
    }
}

fn from_value(value: &Value, ty: &Type) -> Json {
    match (ty, value) {
        (_, Value::None) => Json::Null,
        (Type::Option(inner), _) => from_value(value, inner),
        // The type decides, so that a field is never a number on one day and a string on the next.
        (Type::Int(min, max), Value::Int(number)) if (-min).max(*max) > MAX_SAFE_INTEGER => {
            number.to_string().into()
        }
        (_, Value::Int(number)) => (*number as i64).into(),
        (_, Value::Bool(value)) => (*value).into(),
        (_, Value::Float(number)) => (*number).into(),
        (_, Value::Vec2(v)) => json!({ "x": v.x, "y": v.y }),
        (_, Value::Vec3(v)) => json!({ "x": v.x, "y": v.y, "z": v.z }),
        (_, Value::Rotation(q)) => json!({ "x": q.x, "y": q.y, "z": q.z, "w": q.w }),
        (_, Value::Angle(angle)) => angle.radians().into(),
        (_, Value::Entity(id)) => id.get().into(),
        (_, Value::Player(id)) => id.get().into(),
        (_, Value::Text(text)) => text.as_str().into(),
        (Type::List(ty, _), Value::List(items)) => {
            items.iter().map(|item| from_value(item, ty)).collect()
        }
        (Type::Map(key_type, value_type, _), Value::Map(pairs)) => {
            let key = |key| match from_value(key, key_type) {
                Json::String(text) => text,
                number => number.to_string(),
            };
            pairs.iter().map(|(k, value)| (key(k), from_value(value, value_type))).collect()
        }
        (Type::Struct(fields), _) => object(value, fields).into(),
        (Type::Enum(variants), Value::Variant(name, _))
            if variants.iter().all(|v| v.fields().is_empty()) =>
        {
            (**name).into()
        }
        _ => tagged(value, ty),
    }
}

fn object(value: &Value, fields: &[Field]) -> Map<String, Json> {
    let present = |field: &Field| {
        Some((field.name().into(), from_value(value.get(field.name())?, field.ty())))
    };
    fields.iter().filter_map(present).collect()
}

/// A variant as its fields, with its name in `type`.
fn tagged(value: &Value, ty: &Type) -> Json {
    let (Type::Enum(variants), Value::Variant(name, _)) = (ty, value) else { return Json::Null };
    let variant = variants.iter().find(|variant| variant.name() == &**name);
    let mut fields = object(value, variant.map_or(&[], |variant| variant.fields()));
    fields.insert("type".into(), (**name).into());
    fields.into()
}

pub(super) fn notice(notice: &Notice, client: &Client) -> Json {
    let kinds = client.schema().map_or(&[][..], Schema::kinds);
    let fields_of =
        |name: &str| kinds.iter().find(|kind| kind.name() == name).map_or(&[][..], Kind::fields);
    let event = |value| client.schema().map(|schema| tagged(value, schema.event()));
    match notice {
        Notice::Joined | Notice::Reconnecting | Notice::Reconnected => json!({ "is": "status" }),
        Notice::Migrated => json!({ "is": "migrate" }),
        Notice::Arrived { zone, .. } => json!({ "is": "zone", "zone": zone }),
        Notice::Closed(reason) => json!({ "is": "close", "reason": reason }),
        Notice::LobbyChanged => json!({ "is": "lobby" }),
        Notice::Chat { from, name, text, .. } => {
            json!({ "is": "chat", "from": from, "name": name, "text": text })
        }
        Notice::Spawned { entity, kind, owner, fields, .. } => {
            let fields = object(fields, fields_of(kind));
            json!({ "is": "spawn", "id": entity, "kind": kind, "owner": owner, "fields": fields })
        }
        Notice::Changed { entity, kind, field, new, .. } => {
            let declared = fields_of(kind).iter().find(|declared| declared.name() == &**field);
            let value = declared.map(|declared| from_value(new, declared.ty()));
            json!({ "is": "change", "id": entity, "field": field, "value": value })
        }
        Notice::OwnerChanged { entity, new, .. } => {
            json!({ "is": "owner", "id": entity, "owner": new })
        }
        Notice::Despawned { entity, .. } => json!({ "is": "despawn", "id": entity }),
        Notice::PutBack { entity, .. } => json!({ "is": "putBack", "id": entity }),
        Notice::Desync(desync) => {
            let Desync { tick, entity, field, .. } = desync;
            json!({ "is": "desync", "tick": tick, "entity": entity, "field": field, "message": desync.to_string() })
        }
        Notice::Event(value) => json!({ "is": "event", "event": event(value) }),
        Notice::Answered { request, result, .. } => match result {
            Ok(answer) => {
                json!({ "is": "answer", "request": request.get(), "event": answer.as_ref().and_then(event) })
            }
            Err(reason) => json!({ "is": "refusal", "request": request.get(), "reason": reason }),
        },
        _ => json!({ "is": "unknown" }),
    }
}

/// For each kind, the name of each smooth field and the number of its components.
pub(super) fn smooth_fields(schema: &Schema) -> Json {
    let components = |field: &Field| match field.ty() {
        Type::Vec2(_) => 2,
        Type::Vec3(_) => 3,
        Type::Rotation => 4,
        _ => 1,
    };
    let of_kind = |kind: &Kind| -> Json {
        let smooth = kind.fields().iter().filter(|field| field.is_smooth());
        smooth.map(|field| json!([field.name(), components(field)])).collect()
    };
    schema.kinds().iter().map(|kind| (kind.name(), of_kind(kind))).collect()
}

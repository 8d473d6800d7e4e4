//! Which fields travel as numbers, and how the runtime is told of that.

use serde_json::{Value as Json, json};
use tickwire::dynamic::{Field, Schema, Type, Variant};
use tickwire::engine::shape::Shape;

use super::director;
use crate::Hook;

/// How many numbers a value takes. One that has no such count goes as JSON.
pub(super) fn width(ty: &Type) -> Option<usize> {
    match ty {
        Type::Bool | Type::Float(_) | Type::Angle(_) | Type::Entity | Type::Player => Some(1),
        Type::Int(min, max) => {
            (Json::INTEGERS.contains(min) && Json::INTEGERS.contains(max)).then_some(1)
        }
        Type::Vec2(_) => Some(2),
        Type::Vec3(_) => Some(3),
        Type::Rotation => Some(4),
        Type::Enum(_) => Some(1),
        Type::Option(inner) => Some(1 + width(inner)?),
        Type::Struct(fields) => fields.iter().map(|field| width(field.ty())).sum(),
        _ => None,
    }
}

/// `Plan` in `rules/rows.js`.
pub(super) fn plan(schema: &Schema) -> Json {
    let kinds =
        schema.kinds().iter().map(|it| json!({ "name": it.name(), "fields": forms(it.fields()) }));
    let input = if let Type::Struct(fields) = schema.input() { &fields[..] } else { &[] };
    json!({
        "hooks": Hook::NAMES,
        "tickRate": schema.tick_rate(),
        "kinds": kinds.collect::<Json>(),
        "input": forms(input),
    })
}

fn forms(fields: &[Field]) -> Json {
    let shown = fields.iter().filter(|field| field.name() != director::FIELD);
    shown.map(|field| json!([field.name(), form(field.ty())])).collect()
}

fn form(ty: &Type) -> Json {
    let Some(width) = width(ty) else {
        return json!({ "is": if has_map(ty) { "maps" } else { "json" } });
    };
    match ty {
        Type::Bool => json!({ "is": "bool" }),
        Type::Vec2(_) | Type::Vec3(_) | Type::Rotation => {
            let axes = ["x", "y", "z", "w"].map(|axis| json!([axis, { "is": "number" }]));
            json!({ "is": "struct", "fields": axes[..width] })
        }
        Type::Enum(variants) => {
            json!({ "is": "enum", "names": variants.iter().map(Variant::name).collect::<Json>() })
        }
        Type::Option(inner) => json!({ "is": "option", "of": form(inner) }),
        Type::Struct(fields) => json!({ "is": "struct", "fields": forms(fields) }),
        _ => json!({ "is": "number" }),
    }
}

fn has_map(ty: &Type) -> bool {
    match ty {
        Type::Map(..) => true,
        Type::Option(inner) | Type::List(inner, _) => has_map(inner),
        Type::Struct(fields) => fields.iter().any(|field| has_map(field.ty())),
        _ => false,
    }
}

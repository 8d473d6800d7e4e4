//! Values in a binding's own terms: JSON for the web and the console, and others for native engines.

use std::ops::RangeInclusive;

use serde_json::Value as Json;

use super::Value;
use crate::schema::{Field, Type};

/// What a binding's language holds its data in.
pub trait Shape: Sized {
    /// The integers that it holds exactly.
    const INTEGERS: RangeInclusive<i128>;

    fn json(json: Json) -> Self;
    fn float(number: f32) -> Self;
    /// Two or three coordinates, or the four of a rotation.
    fn vector(parts: &[f32]) -> Self;
    fn list(items: Vec<Self>) -> Self;
    fn map(pairs: Vec<(Self, Self)>) -> Self;

    fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::map(
            fields.into_iter().map(|(name, value)| (Self::json(name.into()), value)).collect(),
        )
    }
}

impl Shape for Json {
    const INTEGERS: RangeInclusive<i128> = 1 - (1 << 53)..=(1 << 53) - 1;

    fn json(json: Json) -> Self {
        json
    }

    fn float(number: f32) -> Self {
        number.into()
    }

    fn vector(parts: &[f32]) -> Self {
        ["x", "y", "z", "w"].into_iter().zip(parts.iter().copied()).collect()
    }

    fn list(items: Vec<Self>) -> Self {
        items.into()
    }

    fn map(pairs: Vec<(Self, Self)>) -> Self {
        let name = |key| match key {
            Json::String(text) => text,
            number => number.to_string(),
        };
        pairs.into_iter().map(|(key, value)| (name(key), value)).collect()
    }
}

/// The client fits this loose form to the type that it needs.
pub fn to_value<S: Shape>(json: Json) -> Value {
    match json {
        Json::Null => Value::None,
        Json::Bool(value) => Value::Bool(value),
        Json::Number(number) => match number.as_i128() {
            Some(integer) if S::INTEGERS.contains(&integer) => Value::Int(integer),
            // A larger one has lost its last digits already, so it passes for no integer.
            _ => Value::Float(number.as_f64().unwrap_or(f64::NAN) as f32),
        },
        Json::String(text) => Value::Text(text),
        Json::Array(items) => Value::List(items.into_iter().map(to_value::<S>).collect()),
        Json::Object(fields) => Value::Struct(
            fields.into_iter().map(|(name, value)| (name.into(), to_value::<S>(value))).collect(),
        ),
    }
}

pub fn value<S: Shape>(of: &Value, ty: &Type) -> S {
    match (ty, of) {
        (_, Value::None) => S::json(Json::Null),
        (Type::Option(inner), _) => value(of, inner),
        // The type decides, so that a field is never a number on one day and a string on the next.
        (Type::Int(min, max), Value::Int(number))
            if !S::INTEGERS.contains(min) || !S::INTEGERS.contains(max) =>
        {
            S::json(number.to_string().into())
        }
        (_, &Value::Int(number)) => {
            S::json(i64::try_from(number).map_or_else(|_| (number as u64).into(), Json::from))
        }
        (_, Value::Bool(value)) => S::json((*value).into()),
        (_, Value::Float(number)) => S::float(*number),
        (_, Value::Vec2(vector)) => S::vector(&vector.to_array()),
        (_, Value::Vec3(vector)) => S::vector(&vector.to_array()),
        (_, Value::Rotation(rotation)) => S::vector(&rotation.to_array()),
        (_, Value::Angle(angle)) => S::float(angle.radians()),
        (_, Value::Entity(id)) => S::json(id.get().into()),
        (_, Value::Player(id)) => S::json(id.get().into()),
        (_, Value::Text(text)) => S::json(text.as_str().into()),
        (Type::List(ty, _), Value::List(items)) => {
            S::list(items.iter().map(|item| value(item, ty)).collect())
        }
        (Type::Map(key_type, value_type, _), Value::Map(pairs)) => {
            S::map(pairs.iter().map(|(k, v)| (value(k, key_type), value(v, value_type))).collect())
        }
        (Type::Struct(declared), _) => fields(of, declared),
        (Type::Enum(variants), Value::Variant(name, _))
            if variants.iter().all(|v| v.fields().is_empty()) =>
        {
            S::json((**name).into())
        }
        _ => event(of, ty),
    }
}

fn present<'a, S: Shape>(of: &Value, declared: &'a [Field]) -> impl Iterator<Item = (&'a str, S)> {
    declared
        .iter()
        .filter_map(|field| Some((field.name(), value(of.get(field.name())?, field.ty()))))
}

/// Those of the declared fields that a struct has.
pub fn fields<S: Shape>(of: &Value, declared: &[Field]) -> S {
    S::record(present(of, declared))
}

/// A variant as its fields, with its name in `type`.
pub fn event<S: Shape>(of: &Value, ty: &Type) -> S {
    let (Type::Enum(variants), Value::Variant(name, _)) = (ty, of) else {
        return S::json(Json::Null);
    };
    let variant = variants.iter().find(|variant| variant.name() == &**name);
    let fields = present(of, variant.map_or(&[], |variant| variant.fields()));
    S::record([("type", S::json((**name).into()))].into_iter().chain(fields))
}

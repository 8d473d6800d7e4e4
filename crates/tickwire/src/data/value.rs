//! Values whose type is known only at run time.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

use super::{ByteSource, Fit, Hints, Mismatch, Net, Precision, exact_bytes};
use crate::limits::VALUE_WEIGHT;
use crate::schema::Type;
use crate::{Angle, EntityId, PlayerId};

/// A value of any [`Type`].
///
/// Every [`Net`] type converts into one with `into`, and back with [`Value::to`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An option that holds nothing. One that holds something is just that value.
    None,
    /// True or false.
    Bool(bool),
    /// An integer of any width.
    Int(i128),
    /// A float.
    Float(f32),
    /// A point or direction in the plane.
    Vec2(Vec2),
    /// A point or direction in space.
    Vec3(Vec3),
    /// An angle.
    Angle(Angle),
    /// A rotation in space.
    Rotation(Quat),
    /// A reference to an entity.
    Entity(EntityId),
    /// A reference to a player.
    Player(PlayerId),
    /// A string.
    Text(String),
    /// A list.
    List(Vec<Value>),
    /// Keys and their values.
    Map(Vec<(Value, Value)>),
    /// Named fields.
    Struct(Vec<(Arc<str>, Value)>),
    /// The name of an enum's variant, and its fields.
    Variant(Arc<str>, Vec<(Arc<str>, Value)>),
}

impl Value {
    /// A struct with these fields.
    pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Struct(named(fields))
    }

    /// An enum's variant with these fields.
    pub fn variant<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Variant(name.into(), named(fields))
    }

    /// A field of a struct or variant.
    pub fn get(&self, field: &str) -> Option<&Value> {
        let (Self::Struct(fields) | Self::Variant(_, fields)) = self else { return None };
        fields.iter().find(|(name, _)| &**name == field).map(|(_, value)| value)
    }

    /// Converts it to a Rust type of the same shape. Fields that it lacks, such as those hidden from
    /// this client, are blank.
    pub fn to<T: Net>(&self) -> Result<T, Mismatch> {
        let ty = T::describe(&Hints::NONE, 0);
        let bytes = self.to_exact_bytes(&ty)?;
        Ok(T::read_words(&Hints::NONE, &mut ByteSource::new(&bytes, Precision::Exact)))
    }

    /// Fits it to a type, and encodes it at full precision.
    pub(crate) fn to_exact_bytes(&self, ty: &Type) -> Result<Vec<u8>, Mismatch> {
        Ok(ty.conform(self, Fit::STATE)?.to_bytes(ty, Precision::Exact))
    }

    /// What it counts for towards a client's limits.
    pub(crate) fn weight(&self) -> usize {
        let mut weight = 0;
        self.each(&mut |value| {
            weight += VALUE_WEIGHT + if let Self::Text(text) = value { text.len() } else { 0 };
        });
        weight
    }

    /// Calls `visit` with every entity that it refers to.
    pub(crate) fn each_entity(&self, visit: &mut impl FnMut(EntityId)) {
        self.each(&mut |value| {
            if let Self::Entity(id) = value {
                visit(*id);
            }
        });
    }

    /// Calls `visit` with it, and with every value within it.
    fn each(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::List(items) => items.iter().for_each(|item| item.each(visit)),
            Self::Map(pairs) => pairs.iter().for_each(|(key, value)| {
                key.each(visit);
                value.each(visit);
            }),
            Self::Struct(fields) | Self::Variant(_, fields) => {
                fields.iter().for_each(|(_, value)| value.each(visit));
            }
            _ => {}
        }
    }
}

fn named<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Vec<(Arc<str>, Value)> {
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

impl<T: Net> From<T> for Value {
    fn from(value: T) -> Self {
        let bytes = exact_bytes(&value);
        Self::read(&T::describe(&Hints::NONE, 0), &mut ByteSource::new(&bytes, Precision::Exact))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

//! Types, fields and kinds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Scale;
use crate::limits::DEFAULT_COMMANDS_PER_SECOND;

/// The type of a field or message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Type {
    /// True or false.
    Bool,
    /// An integer from the first number to the second, which together fit `i64` or `u64`.
    Int(i128, i128),
    /// An `f32`. Without a scale it travels with all its bits.
    Float(Option<Scale>),
    /// Two floats of one scale.
    Vec2(Option<Scale>),
    /// Three floats of one scale.
    Vec3(Option<Scale>),
    /// An angle with this many steps in a turn, a power of two.
    Angle(u32),
    /// A unit quaternion.
    Rotation,
    /// A reference to an entity.
    Entity,
    /// A reference to a player.
    Player,
    /// UTF-8 of at most this many bytes.
    Text(u32),
    /// A value or none.
    Option(Box<Type>),
    /// At most this many values of one type.
    List(Box<Type>, u32),
    /// At most this many keys, each with a value.
    Map(Box<Type>, Box<Type>, u32),
    /// Named fields.
    Struct(Vec<Field>),
    /// One of several variants.
    Enum(Vec<Variant>),
}

impl Type {
    /// The type of `()`, for a game that has no inputs, commands, events or timers.
    pub const NOTHING: Self = Self::Struct(Vec::new());

    pub(crate) fn variants(&self) -> &[Variant] {
        if let Self::Enum(variants) = self { variants } else { &[] }
    }

    /// The fields of a struct, or of all an enum's variants.
    pub(super) fn fields(&self) -> impl Iterator<Item = &Field> {
        let own = if let Self::Struct(fields) = self { &fields[..] } else { &[] };
        own.iter().chain(self.variants().iter().flat_map(|variant| &variant.fields))
    }

    /// The types one level down, but for a map's keys, which are plain.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Self> {
        let held = match self {
            Self::Option(inner) | Self::List(inner, _) | Self::Map(_, inner, _) => Some(&**inner),
            _ => None,
        };
        self.fields().map(Field::ty).chain(held)
    }

    /// The integer columns that a value takes, or none if it varies in length.
    pub(crate) fn width(&self) -> Option<usize> {
        match self {
            Self::Int(min, max) => Some(if fits_word(*min, *max) { 1 } else { 2 }),
            Self::Bool | Self::Float(_) | Self::Angle(_) | Self::Player => Some(1),
            Self::Vec2(_) | Self::Entity => Some(2),
            Self::Vec3(_) => Some(3),
            Self::Rotation => Some(4),
            Self::Struct(fields) => fields.iter().map(|field| field.ty.width()).sum(),
            Self::Enum(variants) => variants.iter().all(|v| v.fields.is_empty()).then_some(1),
            Self::Text(_) | Self::Option(_) | Self::List(..) | Self::Map(..) => None,
        }
    }
}

/// Whether every integer of a range fits one 32-bit word, signed or not.
#[inline]
pub(crate) const fn fits_word(min: i128, max: i128) -> bool {
    if min < 0 {
        min >= i32::MIN as i128 && max <= i32::MAX as i128
    } else {
        max <= u32::MAX as i128
    }
}

/// In order of secrecy.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Visibility {
    #[default]
    Everyone,
    Owner,
    Server,
}

/// A named part of a kind, struct or variant. Its methods match the `#[net(...)]` attributes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub(crate) name: Arc<str>,
    #[serde(rename = "type")]
    pub(crate) ty: Type,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) visibility: Visibility,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) smooth: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) position: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) owner_moved: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) max_speed: Option<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) owned: bool,
    /// Why one of its attributes would do nothing.
    #[serde(skip)]
    pub(crate) misfit: Option<&'static str>,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Field {
    /// A field that everyone sees.
    pub fn new(name: &str, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            visibility: Visibility::Everyone,
            smooth: false,
            position: false,
            owner_moved: false,
            max_speed: None,
            owned: false,
            misfit: None,
        }
    }

    /// Sends it only to the entity's owner.
    pub fn owner_only(self) -> Self {
        Self { visibility: Visibility::Owner, ..self }
    }

    /// Sends it to nobody.
    pub fn server_only(self) -> Self {
        Self { visibility: Visibility::Server, ..self }
    }

    /// Draws it gliding between frames.
    pub fn smooth(self) -> Self {
        Self { smooth: true, ..self }
    }

    /// Makes it the entity's place, for [`Interest`](crate::Interest).
    pub fn position(self) -> Self {
        Self { position: true, ..self }
    }

    /// Lets the entity's owner set it.
    pub fn owner_moved(self) -> Self {
        Self { owner_moved: true, ..self }
    }

    /// Lets the entity's owner set it, as long as it changes by at most this much a second.
    pub fn max_speed(self, units_per_second: f32) -> Self {
        Self { max_speed: Some(units_per_second), ..self.owner_moved() }
    }

    /// In a command, requires that the sender owns the entities that it refers to.
    pub fn owned(self) -> Self {
        Self { owned: true, ..self }
    }

    /// The field's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The field's type.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// Whether only the entity's owner gets it.
    pub fn is_owner_only(&self) -> bool {
        self.visibility == Visibility::Owner
    }

    /// Whether its entity's owner sets it.
    pub fn is_owner_moved(&self) -> bool {
        self.owner_moved
    }

    /// Whether it is drawn gliding between frames.
    pub fn is_smooth(&self) -> bool {
        self.smooth
    }

    /// How many numbers it has among an entity's smooth ones.
    #[doc(hidden)]
    pub fn smooth_components(&self) -> usize {
        self.ty.width().filter(|_| self.smooth).unwrap_or(0)
    }
}

/// One case of an enum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub(crate) name: Arc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) fields: Vec<Field>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) rate: Option<f32>,
}

impl Variant {
    /// A variant with these fields.
    pub fn new(name: &str, fields: impl IntoIterator<Item = Field>) -> Self {
        Self { name: name.into(), fields: fields.into_iter().collect(), rate: None }
    }

    /// As a command, how many a second each player may send. The default is 20.
    pub fn rate(self, per_second: f32) -> Self {
        Self { rate: Some(per_second), ..self }
    }

    /// The variant's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The variant's fields.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn per_second(&self) -> f32 {
        self.rate.unwrap_or(DEFAULT_COMMANDS_PER_SECOND)
    }
}

/// A kind of entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    pub(crate) name: Arc<str>,
    pub(crate) fields: Vec<Field>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) controlled: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) outlives_owner: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) filtered: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) rewinds: bool,
}

impl Kind {
    /// A kind with these fields.
    pub fn new(name: &str, fields: impl IntoIterator<Item = Field>) -> Self {
        let fields = fields.into_iter().collect();
        Self {
            name: name.into(),
            fields,
            controlled: false,
            outlives_owner: false,
            filtered: false,
            rewinds: false,
        }
    }

    /// Runs the rules' `control` on it for each of its owner's inputs.
    pub fn controlled(self) -> Self {
        Self { controlled: true, ..self }
    }

    /// Returns it to the server when its owner leaves, where it would otherwise despawn.
    pub fn outlives_owner(self) -> Self {
        Self { outlives_owner: true, ..self }
    }

    /// Sends it only to the clients that the rules' `sees` allows, and to its owner.
    pub fn filtered(self) -> Self {
        Self { filtered: true, ..self }
    }

    /// Keeps its recent past, so that the rules can ask for it as a player saw it.
    pub fn rewinds(self) -> Self {
        Self { rewinds: true, ..self }
    }

    /// The kind's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind's fields.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn is_owner_moved(&self) -> bool {
        self.fields.iter().any(|field| field.owner_moved)
    }
}

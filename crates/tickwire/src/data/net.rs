//! The Rust types that can stand in a schema.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3};

use super::words::Scratch;
use super::{ByteSink, Hints, Precision, RowReader, RowSink, Sink, Source, WordSource};
use crate::ids::MAX_SAFE_INTEGER;
use crate::limits::MAX_TYPE_DEPTH;
use crate::schema::{Field, Kind, Type};
use crate::{Angle, EntityId, PlayerId, Tick, TimerId};

/// A type that can be an input, command, event, timer or field. Derive it; its methods are private.
///
/// It is implemented for `bool`, the integers up to 64 bits, `f32`, [`Vec2`], [`Vec3`], [`Angle`],
/// [`Quat`], [`EntityId`], [`PlayerId`], [`Tick`], [`TimerId`], `String`, `()`,
/// [`Json`](crate::Json), and `Option`, `Vec` and `BTreeMap` of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a Tickwire schema",
    note = "add `#[derive(Clone, Net)]` to your own types, and wrap another crate's in `tickwire::Json`",
    note = "use f32 for f64, u32 for usize, Vec for an array, and BTreeMap for HashMap"
)]
pub trait Net: Clone + Send + 'static {
    /// Whether it has columns, in agreement with `Type::width`.
    #[doc(hidden)]
    const FIXED_WIDTH: bool;

    #[doc(hidden)]
    fn describe(hints: &Hints, depth: usize) -> Type;

    #[doc(hidden)]
    fn write_words<S: Sink>(&self, hints: &Hints, sink: &mut S);

    #[doc(hidden)]
    fn read_words<S: Source>(hints: &Hints, source: &mut S) -> Self;

    /// Makes it what a client would read. This default serves the primitives.
    #[doc(hidden)]
    #[inline]
    fn round_to_wire(&mut self, hints: &Hints) {
        let mut scratch = Scratch::default();
        self.write_words(hints, &mut scratch);
        *self = Self::read_words(hints, &mut scratch.source());
    }
}

/// A struct that is a kind of entity, or a game's room-wide state. Derive it; its methods are
/// private.
#[diagnostic::on_unimplemented(note = "add `#[derive(Clone, Entity)]` to `{Self}`")]
pub trait Entity: Net {
    #[doc(hidden)]
    fn describe_kind() -> Kind;

    #[doc(hidden)]
    fn write_row<R: RowSink>(&self, row: &mut R);

    #[doc(hidden)]
    fn read_row(row: &mut RowReader<'_>) -> Self;

    /// Overwrites the owner-moved fields.
    #[doc(hidden)]
    fn read_move<S: Source>(&mut self, source: &mut S);
}

/// Describes a type one level down. A type that contains itself is cut off just past the depth
/// limit, where the schema's check then names it.
pub fn describe<T: Net>(hints: &Hints, depth: usize) -> Type {
    if depth > MAX_TYPE_DEPTH { Type::Bool } else { T::describe(hints, depth + 1) }
}

/// Zero, false, empty, none or the first variant, throughout.
#[inline]
pub fn blank<T: Net>(hints: &Hints) -> T {
    T::read_words(hints, &mut WordSource::new([], Precision::Wire))
}

/// A value at full precision, for what never goes to a client.
pub(crate) fn exact_bytes<T: Net>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.write_words(&Hints::NONE, &mut ByteSink::new(&mut bytes, Precision::Exact));
    bytes
}

macro_rules! primitive {
    ($ty:ty, |$value:ident, $hints:ident, $io:ident| $describe:expr, $write:expr, $read:expr) => {
        #[allow(unused_variables, reason = "not every primitive has hints")]
        impl Net for $ty {
            const FIXED_WIDTH: bool = true;

            fn describe($hints: &Hints, _: usize) -> Type {
                $describe
            }

            #[inline(always)]
            fn write_words<S: Sink>(&self, $hints: &Hints, $io: &mut S) {
                let $value = *self;
                $write
            }

            #[inline]
            fn read_words<S: Source>($hints: &Hints, $io: &mut S) -> Self {
                $read
            }
        }
    };
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        primitive!(
            $ty,
            |value, hints, io| {
                let (min, max) = hints.ints_within(<$ty>::MIN.into(), <$ty>::MAX.into());
                Type::Int(min, max)
            },
            {
                let (min, max) = hints.ints_within(<$ty>::MIN.into(), <$ty>::MAX.into());
                io.int(value.into(), min, max)
            },
            {
                let (min, max) = hints.ints_within(<$ty>::MIN.into(), <$ty>::MAX.into());
                io.int(min, max) as $ty
            }
        );
    )*};
}

integers!(u8 u16 u32 u64 i8 i16 i32 i64);

primitive!((), |value, hints, io| Type::NOTHING, (), ());
primitive!(bool, |value, hints, io| Type::Bool, io.word(value.into()), io.choice(2) == 1);
primitive!(Quat, |value, hints, io| Type::Rotation, io.rotation(value), io.rotation());
primitive!(EntityId, |value, hints, io| Type::Entity, io.entity(value), io.entity());
primitive!(PlayerId, |value, hints, io| Type::Player, io.word(value.get() as i32), io.player());
primitive!(
    f32,
    |value, hints, io| Type::Float(hints.scale),
    io.float(value, hints.scale.as_ref()),
    io.float(hints.scale.as_ref())
);
primitive!(
    Vec2,
    |value, hints, io| Type::Vec2(hints.scale),
    for part in value.to_array() {
        io.float(part, hints.scale.as_ref());
    },
    Vec2::from_array([(); 2].map(|()| io.float(hints.scale.as_ref())))
);
primitive!(
    Vec3,
    |value, hints, io| Type::Vec3(hints.scale),
    for part in value.to_array() {
        io.float(part, hints.scale.as_ref());
    },
    Vec3::from_array([(); 3].map(|()| io.float(hints.scale.as_ref())))
);
primitive!(
    Angle,
    |value, hints, io| Type::Angle(hints.steps),
    io.angle(value, hints.steps),
    io.angle(hints.steps)
);
primitive!(
    Tick,
    |value, hints, io| Type::Int(0, MAX_SAFE_INTEGER.into()),
    io.int(value.0.into(), 0, MAX_SAFE_INTEGER.into()),
    Tick(io.int(0, MAX_SAFE_INTEGER.into()) as u64)
);

impl Net for String {
    const FIXED_WIDTH: bool = false;

    fn describe(hints: &Hints, _: usize) -> Type {
        Type::Text(hints.max_bytes)
    }

    fn write_words<S: Sink>(&self, hints: &Hints, sink: &mut S) {
        sink.text(self, hints.max_bytes);
    }

    fn read_words<S: Source>(hints: &Hints, source: &mut S) -> Self {
        source.text(hints.max_bytes)
    }

    fn round_to_wire(&mut self, _: &Hints) {}
}

impl<T: Net> Net for Option<T> {
    const FIXED_WIDTH: bool = false;

    fn describe(hints: &Hints, depth: usize) -> Type {
        Type::Option(describe::<T>(hints, depth).into())
    }

    fn write_words<S: Sink>(&self, hints: &Hints, sink: &mut S) {
        sink.word(self.is_some().into());
        self.iter().for_each(|value| value.write_words(hints, sink));
    }

    fn read_words<S: Source>(hints: &Hints, source: &mut S) -> Self {
        (source.choice(2) == 1).then(|| T::read_words(hints, source))
    }

    fn round_to_wire(&mut self, hints: &Hints) {
        self.iter_mut().for_each(|value| value.round_to_wire(hints));
    }
}

impl<T: Net> Net for Vec<T> {
    const FIXED_WIDTH: bool = false;

    fn describe(hints: &Hints, depth: usize) -> Type {
        Type::List(describe::<T>(hints, depth).into(), hints.max_items)
    }

    fn write_words<S: Sink>(&self, hints: &Hints, sink: &mut S) {
        let count = sink.count(self.len(), hints.max_items);
        self[..count].iter().for_each(|item| item.write_words(hints, sink));
    }

    fn read_words<S: Source>(hints: &Hints, source: &mut S) -> Self {
        (0..source.count(hints.max_items)).map(|_| T::read_words(hints, source)).collect()
    }

    fn round_to_wire(&mut self, hints: &Hints) {
        self.iter_mut().for_each(|item| item.round_to_wire(hints));
    }
}

impl<K: Net + Ord, V: Net> Net for BTreeMap<K, V> {
    const FIXED_WIDTH: bool = false;

    fn describe(hints: &Hints, depth: usize) -> Type {
        let key = describe::<K>(&hints.for_keys(), depth);
        Type::Map(key.into(), describe::<V>(hints, depth).into(), hints.max_items)
    }

    fn write_words<S: Sink>(&self, hints: &Hints, sink: &mut S) {
        for (key, value) in self.iter().take(sink.count(self.len(), hints.max_items)) {
            key.write_words(&hints.for_keys(), sink);
            value.write_words(hints, sink);
        }
    }

    fn read_words<S: Source>(hints: &Hints, source: &mut S) -> Self {
        let mut map = Self::new();
        for _ in 0..source.count(hints.max_items) {
            map.insert(K::read_words(&hints.for_keys(), source), V::read_words(hints, source));
        }
        map
    }

    fn round_to_wire(&mut self, hints: &Hints) {
        self.values_mut().for_each(|value| value.round_to_wire(hints));
    }
}

impl Net for TimerId {
    const FIXED_WIDTH: bool = true;

    fn describe(hints: &Hints, depth: usize) -> Type {
        Type::Struct(
            ["due", "serial"].map(|name| Field::new(name, Tick::describe(hints, depth))).into(),
        )
    }

    fn write_words<S: Sink>(&self, hints: &Hints, sink: &mut S) {
        self.due.write_words(hints, sink);
        Tick(self.serial).write_words(hints, sink);
    }

    fn read_words<S: Source>(hints: &Hints, source: &mut S) -> Self {
        Self { due: Tick::read_words(hints, source), serial: Tick::read_words(hints, source).0 }
    }
}

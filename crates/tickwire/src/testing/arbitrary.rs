//! Arbitrary games and damage, for the engine's own property tests.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::random::random_value;
use crate::data::Sink;
use crate::dynamic::{Dynamic, Field, Kind, Payload, Rules, Scale, Type, Value, Variant};
use crate::{Blueprint, EntityId, PlayerId, Reason, Room};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn named(types: Vec<Type>) -> Vec<Field> {
    types.into_iter().enumerate().map(|(index, ty)| Field::new(&format!("f{index}"), ty)).collect()
}

pub fn any_type() -> impl Strategy<Value = Type> + Clone {
    let scale = || {
        let scale = (-1e3..1e3, 1.0..1e3).prop_map(|(min, span)| Scale::new(min, min + span, 0.1));
        proptest::option::of(scale)
    };
    let leaf = prop_oneof![
        prop::sample::select(&[Type::Bool, Type::Rotation, Type::Entity, Type::Player]),
        any::<[i8; 2]>().prop_map(|[a, b]| Type::Int(a.min(b).into(), a.max(b).into())),
        any::<[i32; 2]>().prop_map(|[a, b]| Type::Int(a.min(b).into(), a.max(b).into())),
        any::<[u64; 2]>().prop_map(|[a, b]| Type::Int(a.min(b).into(), a.max(b).into())),
        scale().prop_map(Type::Float),
        scale().prop_map(Type::Vec2),
        scale().prop_map(Type::Vec3),
        (1..=16u32).prop_map(|bits| Type::Angle(1 << bits)),
        (0..9u32).prop_map(Type::Text),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let fields = vec(inner.clone(), 1..3).prop_map(named);
        prop_oneof![
            fields.clone().prop_map(Type::Struct),
            fields.clone().prop_map(|fields| Type::Option(Type::Struct(fields).into())),
            fields.prop_map(|f| Type::Enum(vec![Variant::new("A", []), Variant::new("B", f)])),
            inner.clone().prop_map(|item| Type::List(item.into(), 3)),
            inner.prop_map(|value| Type::Map(Type::Text(4).into(), value.into(), 3)),
        ]
    })
}

/// A game whose entities come, go, change owners and take random values.
pub fn any_game() -> impl Strategy<Value = Blueprint> {
    let fields = vec((any_type(), 0..4), 0..5).prop_map(|parts| {
        let (types, marks): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let mark = |(field, mark): (Field, i32)| match (mark, field.ty()) {
            (0, _) => field.owner_only(),
            (1, _) => field.server_only(),
            (2, Type::Vec2(_) | Type::Angle(_) | Type::Rotation) => field.smooth(),
            _ => field,
        };
        named(types).into_iter().zip(marks).map(mark).collect::<Vec<_>>()
    });
    (fields.clone(), fields, any_type()).prop_map(|(first, second, ty)| {
        let kinds = [Kind::new("First", first).controlled(), Kind::new("Second", second)];
        let message = Type::Enum(vec![Variant::new("Say", named(vec![ty.clone()]))]);
        let rules = Churn { kinds: kinds.clone(), message: message.clone() };
        let declare = |setup: &mut crate::Setup<Dynamic>| {
            let [first, second] = kinds;
            setup.kind(first).kind(second).input(ty).command(message.clone()).event(message);
        };
        Blueprint::dynamic("churn", declare, move || rules.clone()).unwrap()
    })
}

#[derive(Clone)]
struct Churn {
    kinds: [Kind; 2],
    message: Type,
}

impl Rules for Churn {
    fn command(
        &mut self,
        room: &mut Room<Dynamic>,
        _: PlayerId,
        say: Payload,
    ) -> Result<(), Reason> {
        Ok(room.answer_value(&say.value())?)
    }

    fn tick(&mut self, room: &mut Room<Dynamic>) {
        let rng = &mut room.rng().fork();
        let owners: Vec<_> = room.players().map(Some).chain([None]).collect();
        for kind in &self.kinds {
            if rng.chance(0.3) {
                room.spawn_kind(kind.name(), None, &Value::fields([])).unwrap();
            }
            let ids: Vec<EntityId> = room.ids(kind.name()).collect();
            for &id in &ids {
                match (rng.below(20), rng.pick(kind.fields())) {
                    (0, _) => _ = room.despawn(id),
                    (1 | 2, _) => _ = room.set_owner(id, *rng.pick(&owners).unwrap()),
                    (3, _) => room.teleport(id),
                    (4..12, Some(field)) => {
                        room.set(id, field.name(), random_value(field.ty(), &ids, rng)).unwrap();
                    }
                    _ => {}
                }
            }
        }
        if rng.chance(0.2) {
            room.send_value(None, &random_value(&self.message, &[], rng)).unwrap();
        }
    }
}

/// A few changes to a run of bytes.
#[derive(Clone, Debug)]
pub struct Damage(Vec<(Index, u8, u8)>);

pub fn any_damage() -> impl Strategy<Value = Damage> {
    vec((any::<Index>(), 0..8u8, any::<u8>()), 1..4).prop_map(Damage)
}

impl Damage {
    pub fn apply(&self, bytes: &mut Vec<u8>) {
        for &(place, how, byte) in &self.0 {
            let at = place.index(bytes.len() + 1);
            match how {
                0 => bytes.truncate(at),
                1 => drop(bytes.splice(at..at, [0xff; 9])),
                2 if at < bytes.len() => _ = bytes.remove(at),
                3..7 if at < bytes.len() => bytes[at] ^= 1 << (byte % 8),
                _ => bytes.insert(at, byte),
            }
        }
    }
}

/// Lists of lists, in which each byte is ten values.
pub fn hollow_lists() -> Type {
    let empties = (0..8).map(|number| Field::new(&format!("f{number}"), Type::NOTHING));
    let item = Type::Struct(empties.chain([Field::new("flag", Type::Bool)]).collect());
    Type::List(Type::List(item.into(), 65_535).into(), 65_535)
}

/// Writes this many full lists of [`hollow_lists`].
pub fn write_hollow(lists: usize, sink: &mut impl Sink) {
    sink.word(lists as i32);
    for _ in 0..lists {
        sink.word(65_535);
        (0..65_535).for_each(|_| sink.word(0));
    }
}

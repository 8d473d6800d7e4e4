//! Every type of field, from the server's struct to the client's, and back in a command.

use std::collections::BTreeMap;

use tickwire::client::Join;
use tickwire::{
    Angle, Entity, EntityId, Game, Net, PlayerId, Quat, Reason, Room, Setup, Vec2, Vec3,
};

use crate::support::{Shortcuts, harness};

#[derive(Clone, Debug, Default, PartialEq, Net)]
struct Integers(u8, u16, u32, u64, i8, i16, i32, i64);

#[derive(Clone, Debug, Default, PartialEq, Net)]
enum Tool {
    #[default]
    Hands,
    Wand(u8),
    Bow {
        target: Option<EntityId>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Net)]
struct Everything {
    integers: Integers,
    flag: bool,
    exact: f32,
    #[net(range = -10.0..10.0, step = 0.25)]
    coarse: f32,
    #[net(step = 0.5)]
    place: Vec3,
    flat: Vec2,
    #[net(steps = 4)]
    heading: Angle,
    attitude: Quat,
    tool: Tool,
    friend: Option<PlayerId>,
    #[net(max_bytes = 65_535)]
    text: String,
    grid: Vec<Vec<i16>>,
    bag: BTreeMap<String, Tool>,
}

/// The first three travel as columns or in bytes of their own, and the last all in one run of bytes.
#[derive(Clone, Debug, Default, PartialEq, Entity)]
struct Shelf {
    integers: Integers,
    #[net(max_bytes = 65_535)]
    text: String,
    grid: Vec<Vec<i16>>,
    everything: Everything,
}

#[derive(Clone, Debug, PartialEq, Net)]
enum Parcel {
    Of(Everything),
}

impl Game for Shelf {
    const NAME: &str = "shelf";
    type Input = ();
    type Command = Parcel;
    type Event = Parcel;
    type Timer = ();

    fn setup(_: &mut Setup<Self>) {}

    fn command(
        &mut self,
        room: &mut Room<Self>,
        _: PlayerId,
        parcel: Parcel,
    ) -> Result<(), Reason> {
        room.answer(parcel.clone());
        let Parcel::Of(everything) = parcel;
        let Everything { integers, text, grid, .. } = everything.clone();
        *self = Self { integers, text, grid, everything };
        Ok(())
    }
}

/// Checks that each comes back as an answer, and reaches an old and a new client as state.
fn survive(parcels: impl IntoIterator<Item = Everything>) {
    let mut net = harness::<Shelf>();
    let ann = net.join("Ann");
    for sent in parcels {
        let answer = net.ask(ann, Parcel::Of(sent.clone())).unwrap().unwrap();
        assert_eq!(answer.to(), Ok(Parcel::Of(sent.clone())));
        let newcomer = net.enter(Join::new("shelf")).unwrap();
        let shelf = net.room().game::<Shelf>().clone();
        assert_eq!(shelf.everything, sent);
        assert_eq!(
            [ann, newcomer].map(|peer| net.client(peer).game()),
            [Some(shelf.clone()), Some(shelf)]
        );
        net.client(newcomer).leave();
    }
}

#[test]
fn every_type_survives_the_round_trip() {
    let full = Everything {
        flag: true,
        exact: -1.234_567e-20,
        coarse: -9.75,
        place: Vec3::new(1.5, -4_000_000.0, 0.0),
        flat: Vec2::new(f32::MAX, f32::MIN_POSITIVE),
        heading: Angle::from_radians(std::f32::consts::PI),
        attitude: Quat::from_xyzw(0.5, -0.5, 0.5, 0.5),
        tool: Tool::Bow { target: EntityId::new((1 << 53) - 1) },
        friend: PlayerId::new(9),
        grid: vec![vec![], vec![-1, 300], vec![7]],
        bag: [("".into(), Tool::Hands), ("左手".into(), Tool::Wand(3))].into(),
        ..Everything::default()
    };
    survive([full, Everything::default()]);
}

#[test]
fn the_extremes_of_every_integer_survive() {
    let least = Integers(0, 0, 0, 0, i8::MIN, i16::MIN, i32::MIN, i64::MIN);
    let most =
        Integers(u8::MAX, u16::MAX, u32::MAX, u64::MAX, i8::MAX, i16::MAX, i32::MAX, i64::MAX);
    let middle = Integers(128, 1 << 15, 1 << 31, 1 << 63, -1, -1, -1, -1);
    let turns = [&most, &least, &most, &middle, &least];
    survive(turns.map(|integers| Everything { integers: integers.clone(), ..Default::default() }));
}

#[test]
fn strings_of_every_awkward_length_survive() {
    let text = |length: usize| format!("{}{}", "汉😀".repeat(length / 7), "a".repeat(length % 7));
    let lengths = [0, 31, 32, 127, 128, 255, 256, 65_535, 0];
    survive(lengths.map(|length| Everything { text: text(length), ..Everything::default() }));
}

/// Stored rooms depend on this.
#[test]
fn rounding_is_to_the_nearest_step_with_ties_to_even() {
    let mut net = harness::<Shelf>();
    let ann = net.join("Ann");
    let cases =
        [(0.1, 0.0), (0.125, 0.0), (0.126, 0.25), (0.375, 0.5), (-0.375, -0.5), (10.1, 10.0)];
    for (coarse, rounded) in cases {
        net.ask(ann, Parcel::Of(Everything { coarse, ..Everything::default() })).unwrap();
        assert_eq!(net.room().game::<Shelf>().everything.coarse, rounded);
    }
}

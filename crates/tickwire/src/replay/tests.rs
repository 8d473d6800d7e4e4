use proptest::prelude::*;
use proptest::sample::Index;

use super::format::Record;
use super::{Replay, ReplayError};
use crate::client::Viewer;
use crate::protocol::append;
use crate::testing::Harness;
use crate::testing::arbitrary::{any_damage, any_game, seeded};
use crate::testing::random::random_value;
use crate::{Blueprint, Code, Rng, Tick};

/// Two seconds of a room, which has closed unless the file is to be cut off.
fn recorded(game: &Blueprint, is_whole: bool) -> Vec<u8> {
    let (mut net, rng) = (Harness::of(game, 1), &mut Rng::new(1));
    net.record();
    let ann = net.join("Ann");
    for _ in 0..4 {
        net.client(ann).set_input(random_value(game.schema().input(), &[], rng)).unwrap();
        net.client(ann).send(random_value(game.schema().command(), &[], rng)).unwrap();
        net.run(0.5);
    }
    if is_whole {
        net.server.entrance.close(Code::RoomClosed.into());
        net.run(0.1);
    }
    net.replay()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_changed_file_is_refused_or_is_a_true_beginning(game in any_game(), damage in any_damage()) {
        let whole = recorded(&game, true);
        let original = Replay::read(whole.clone()).unwrap();
        original.verify(&game).unwrap();
        let mut bytes = whole.clone();
        damage.apply(&mut bytes);
        let is_cut = whole.starts_with(&bytes);
        match Replay::read(bytes) {
            Ok(replay) if is_cut => {
                let expected = original.room_at(&game, replay.last_tick()).unwrap().checksum();
                prop_assert_eq!(replay.verify(&game).unwrap().checksum(), expected);
            }
            Ok(replay) => prop_assert_eq!(replay.ending(), None),
            Err(error) => prop_assert!(!is_cut || matches!(error, ReplayError::Empty | ReplayError::NotAReplay)),
        }
    }

    #[test]
    fn any_one_changed_bit_of_a_whole_file_is_found(game in any_game(), place: Index, from_the_end: bool, bit in 0..8u8) {
        let mut bytes = recorded(&game, true);
        let at = if from_the_end { bytes.len() - 1 - place.index(40) } else { place.index(bytes.len()) };
        bytes[at] ^= 1 << bit;
        prop_assert!(Replay::read(bytes).is_err());
    }

    /// After the last seal, no hash stands between a forger and the rules.
    #[test]
    fn forged_ticks_and_states_cause_no_panic(game in any_game(), damage in any_damage(), is_state: bool) {
        let mut bytes = recorded(&game, false);
        let replay = Replay::read(bytes.clone()).unwrap();
        let mut cursor = super::Cursor::at(&replay, &game, Tick(0)).unwrap();
        let mut forged = Vec::new();
        while cursor.step(&replay) {
            forged.extend_from_slice(cursor.log.bytes());
        }
        if is_state {
            cursor.room.save(&mut forged);
        }
        damage.apply(&mut forged);
        append(&mut bytes, &if is_state { Record::State(&forged) } else { Record::Tick(&forged) });
        append(&mut bytes, &Record::Tick(&[]));
        let Ok(replay) = Replay::read(bytes) else { return Ok(()) };
        let (last, verified) = (replay.last_tick(), replay.verify(&game));
        prop_assert!(verified.unwrap().tick() <= last);
        let mut viewer = Viewer::new(&game, replay).unwrap();
        let _ = viewer.seek(last);
        viewer.update(Default::default());
        viewer.entities().for_each(|entity| drop(entity.fields()));
    }

    #[test]
    fn zeros_after_a_power_cut_are_no_ticks(game in any_game(), zeros in 1..5000usize) {
        let mut bytes = recorded(&game, false);
        let last = Replay::read(bytes.clone()).unwrap().last_tick();
        bytes.resize(bytes.len() + zeros, 0);
        prop_assert_eq!(Replay::read(bytes).unwrap().last_tick(), last);
    }
}

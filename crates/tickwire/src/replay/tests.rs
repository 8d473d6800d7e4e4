use proptest::prelude::*;
use proptest::sample::Index;
use xxhash_rust::xxh64::xxh64;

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

    /// No hash stands between a forger and the rules.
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
        if is_state {
            append(&mut bytes, &Record::State(&forged));
            let [checksum, hash] = [&forged, &bytes].map(|bytes| xxh64(bytes, 0).to_le_bytes());
            let offset = (bytes.len() as u32).to_le_bytes();
            append(&mut bytes, &Record::Seal { offset, checksum, hash });
        } else {
            append(&mut bytes, &Record::Tick(&forged));
        }
        append(&mut bytes, &Record::Tick(&[]));
        let Ok(replay) = Replay::read(bytes) else { return Ok(()) };
        let (last, verified) = (replay.last_tick(), replay.verify(&game));
        prop_assert!(verified.is_ok_and(|room| room.tick() <= last) || is_state);
        let mut viewer = Viewer::new(&game, replay).unwrap();
        let _ = viewer.seek(last);
        viewer.update(Default::default());
        viewer.entities().for_each(|entity| drop(entity.fields()));
    }

    #[test]
    fn zeros_after_a_power_cut_are_no_ticks(game in any_game(), is_whole: bool, lost in 0..300usize, zeros in 0..3usize) {
        let mut bytes = recorded(&game, is_whole);
        let (original, kept) = (Replay::read(bytes.clone()).unwrap(), bytes.len() - lost.min(bytes.len() / 8));
        let cut = Replay::read(bytes[..kept].into()).unwrap().last_tick();
        bytes[kept..].fill(0);
        bytes.resize(bytes.len() + 1 + 2000 * zeros, 0);
        let replay = Replay::read(bytes).unwrap();
        prop_assert!(replay.last_tick() <= cut && cut - replay.last_tick() <= 1);
        let expected = original.room_at(&game, replay.last_tick()).unwrap().checksum();
        prop_assert_eq!(replay.verify(&game).unwrap().checksum(), expected);
    }

    #[test]
    fn a_wrong_length_does_not_pass_for_a_cut(game in any_game()) {
        let mut bytes = recorded(&game, false);
        let replay = Replay::read(bytes.clone()).unwrap();
        let tick = super::Cursor::at(&replay, &game, Tick(10)).unwrap().offset;
        bytes[tick + 1..tick + 4].copy_from_slice(&[0xff, 0xff, 0x7f]);
        prop_assert_eq!(Replay::read(bytes).err(), Some(ReplayError::Damaged(Tick(0))));
    }
}

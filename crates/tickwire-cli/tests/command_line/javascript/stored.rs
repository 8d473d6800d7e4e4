//! What an earlier build has stored from a declaration must open in this one. So each declared type must keep its place in the
//! schema, and `Math` and the generator their results.

use std::fs;

use tickwire::{Replay, Simulation};

use super::{fixture, load};

#[test]
fn a_replay_and_a_checkpoint_of_format_1_reach_the_same_room() {
    let folder = fixture("heirloom");
    let game = load(&folder).unwrap().served;
    let read = |ending| fs::read(folder.join(format!("format-1.{ending}"))).unwrap();
    let played = Replay::read(read("twreplay")).unwrap().verify(&game).unwrap();
    let restored = Simulation::restore(&game, &read("checkpoint")).unwrap();
    assert!(played.tick().0 > 150);
    assert_eq!((played.tick(), played.checksum()), (restored.tick(), restored.checksum()));
}

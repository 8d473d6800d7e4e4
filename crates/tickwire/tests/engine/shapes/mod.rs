//! A small game of each shape that the rules API is meant to fit.

mod bullets;
mod cards;
mod carts;
mod fighting;
mod physics;
mod platforms;
mod run_time;

use tickwire::testing::check_determinism;
use tickwire::{Blueprint, Game};

fn assert_deterministic<G: Game>() {
    assert_eq!(check_determinism(&Blueprint::of::<G>().unwrap(), 1, 1500), Ok(()));
}

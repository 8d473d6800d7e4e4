//! The sample games as one set. Built for wasm32, this crate is `samples.wasm`: the web client with
//! all their rules.

use tickwire::{Blueprint, SchemaError};
use tickwire_arena::Arena;
use tickwire_arena::battle::Battle;

tickwire_client::export!(Arena, Battle);

/// Every sample game.
pub fn blueprints() -> Result<Vec<Blueprint>, SchemaError> {
    Ok(vec![Blueprint::of::<Arena>()?, Blueprint::of::<Battle>()?])
}

/// Their pages, and the module that those load.
#[cfg(not(target_arch = "wasm32"))]
pub fn files() -> Vec<(&'static str, &'static [u8])> {
    [tickwire_arena::PAGE, &[("samples.wasm", include_bytes!("../samples.wasm"))]].concat()
}

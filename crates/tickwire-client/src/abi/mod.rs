//! The C ABI, which `docs/abi.md` specifies. Not part of the public Rust API.
//!
//! No pointer ever comes in. The caller writes into one buffer that this module owns and reads from
//! another, so nothing here is `unsafe` but the exported names.

#![allow(missing_docs, reason = "that page documents each export")]

mod calls;
mod json;
mod offline;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use tickwire::Refusal;
use tickwire::client::{Action, Client};
pub use tickwire::{Blueprint, SchemaError};

pub const VERSION: u32 = 1;

type Rules<'a> = &'a [fn() -> Result<Blueprint, SchemaError>];

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static CLIENTS: RefCell<BTreeMap<u32, Client>> = const { RefCell::new(BTreeMap::new()) };
}

/// Exports the client from a wasm module, with these games' rules to predict by.
///
/// Put `export!(MyGame);` in the game's library, and run `tickwire build --target web`. On other
/// targets it adds nothing.
#[macro_export]
macro_rules! export {
    ($($game:ty),* $(,)?) => {
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "the names are exported as they stand, and all have our prefix")]
        const _: () = {
            use $crate::abi;

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_init() -> u32 {
                abi::init()
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_input(length: usize) -> *mut u8 {
                abi::input(length)
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_output() -> *const u8 {
                abi::output()
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_output_length() -> usize {
                abi::output_length()
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_call(client: u32, now_ms: f64) {
                abi::call(client, now_ms, &[$(abi::Blueprint::of::<$game>),*]);
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_watch(client: u32) {
                abi::watch(client, &[$(abi::Blueprint::of::<$game>),*]);
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_receive(client: u32, now_ms: f64) {
                abi::receive(client, now_ms);
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_action(client: u32) -> u32 {
                abi::action(client)
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_smooth(client: u32) {
                abi::smooth(client);
            }
        };
    };
}

/// Returns the ABI's version. From here on, a panic leaves its message in the output.
pub fn init() -> u32 {
    std::panic::set_hook(Box::new(|panic| OUTPUT.set(panic.to_string().into())));
    VERSION
}

/// Sizes the input buffer, for the caller to fill.
pub fn input(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        input.resize(length, 0);
        input.as_mut_ptr()
    })
}

pub fn output() -> *const u8 {
    OUTPUT.with_borrow(|output| output.as_ptr())
}

pub fn output_length() -> usize {
    OUTPUT.with_borrow(Vec::len)
}

/// Performs the JSON call in the input, and leaves its JSON result in the output.
pub fn call(handle: u32, now_ms: f64, rules: Rules) {
    let request = INPUT.take();
    let result = CLIENTS
        .with_borrow_mut(|clients| calls::perform(&request, clients, handle, time(now_ms), rules));
    reply(result);
}

/// Takes the input as a replay to show, and leaves a JSON result in the output.
pub fn watch(handle: u32, rules: Rules) {
    reply(offline::watch(INPUT.take(), rules).map(|(client, about)| {
        CLIENTS.with_borrow_mut(|clients| clients.insert(handle, client));
        about
    }));
}

fn reply(result: Result<serde_json::Value, Refusal>) {
    let reply = match result {
        Ok(value) => serde_json::json!({ "ok": value }),
        Err(reason) => serde_json::json!({ "error": reason }),
    };
    OUTPUT.set(reply.to_string().into());
}

/// Takes the input as a packet from the server.
pub fn receive(handle: u32, now_ms: f64) {
    with_client(handle, |client| client.link_received(INPUT.take(), time(now_ms)));
}

/// What the transport must do next: 0 nothing, 1 open, 2 send the output, 3 close.
pub fn action(handle: u32) -> u32 {
    match with_client(handle, Client::next_action).flatten() {
        None => 0,
        Some(Action::Open) => 1,
        Some(Action::Send(packet)) => {
            OUTPUT.set(packet);
            2
        }
        Some(Action::Close) => 3,
    }
}

/// Fills the output with little-endian doubles: for each entity with smooth fields, its id and then
/// their components.
pub fn smooth(handle: u32) {
    let mut output = OUTPUT.take();
    output.clear();
    with_client(handle, |client| {
        let views = client.entity(tickwire::EntityId::ROOM).into_iter().chain(client.entities());
        for view in views.filter(|view| !view.smooth_parts().is_empty()) {
            output.extend_from_slice(&(view.id().get() as f64).to_le_bytes());
            for &part in view.smooth_parts() {
                output.extend_from_slice(&f64::from(part).to_le_bytes());
            }
        }
    });
    OUTPUT.set(output);
}

fn with_client<R>(handle: u32, act: impl FnOnce(&mut Client) -> R) -> Option<R> {
    CLIENTS.with_borrow_mut(|clients| clients.get_mut(&handle).map(act))
}

fn time(milliseconds: f64) -> Duration {
    Duration::from_micros((milliseconds * 1000.0) as u64)
}

//! The C ABI, which `docs/abi.md` specifies. Not part of the public Rust API.
//!
//! No pointer ever comes in. The caller writes into one buffer that this module owns and reads from
//! another, so nothing here is `unsafe` but the exported names.

#![allow(missing_docs, reason = "that page documents each export")]

mod calls;
mod director;
mod notices;
mod offline;
mod room;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use tickwire::Refusal;
use tickwire::client::Client;
use tickwire::engine::{Action, HostedRoom, Node};
pub use tickwire::{Blueprint, SchemaError};

/// For `tickwire-embed`, which gives native engines the same calls.
pub mod shared {
    pub use super::calls::{blueprints, malformed, on_client_json};
    pub use super::director::perform_on as on_director;
    pub use super::notices::notice;
    pub use super::room::Choices;
}

pub const VERSION: u32 = 1;

pub type Rules<'a> = &'a [fn() -> Result<Blueprint, SchemaError>];

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static HANDLES: RefCell<BTreeMap<u32, Handle>> = const { RefCell::new(BTreeMap::new()) };
}

enum Handle {
    Client(Box<Client>),
    Room(Box<dyn room::Hosted>),
}

impl Handle {
    fn node(&mut self) -> &mut dyn Node {
        match self {
            Self::Client(client) => &mut **client,
            Self::Room(room) => &mut **room,
        }
    }
}

/// Exports the client from a wasm module, with these games' rules to predict by.
///
/// Put `export!(MyGame);` in the game's library, and run `tickwire build --target web`. On other
/// targets it only lists the games, for `tickwire build --target godot` and `unity`.
#[macro_export]
macro_rules! export {
    ($($game:ty),* $(,)?) => {
        #[doc(hidden)]
        pub const TICKWIRE_RULES: $crate::abi::Rules = &[$($crate::abi::Blueprint::of::<$game>),*];

        #[cfg(target_arch = "wasm32")]
        $crate::export_client!(TICKWIRE_RULES);
    };
}

/// The exports of a client that has these rules.
#[doc(hidden)]
#[macro_export]
macro_rules! export_client {
    ($rules:expr) => {
        #[allow(
            unsafe_code,
            reason = "the names are exported as they stand, and all have our prefix"
        )]
        const _: () = {
            use $crate::abi;

            const RULES: abi::Rules = $rules;

            $crate::export_buffers!();

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_call(client: u32, now_ms: f64) {
                abi::call(client, now_ms, RULES);
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_watch(client: u32) {
                abi::watch(client, RULES);
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_receive(client: u32, now_ms: f64) {
                abi::receive(client, now_ms);
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_receive_direct(handle: u32, path: u32, now_ms: f64) {
                abi::receive_direct(handle, path, now_ms);
            }

            #[unsafe(no_mangle)]
            extern "C" fn tickwire_host(room: u32, seed_high: u32, seed_low: u32) {
                // A client with no rules is never asked to host.
                assert!(!RULES.is_empty());
                abi::host(room, u64::from(seed_high) << 32 | u64::from(seed_low), RULES);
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

/// The exports that every module has.
#[doc(hidden)]
#[macro_export]
macro_rules! export_buffers {
    () => {
        #[unsafe(no_mangle)]
        extern "C" fn tickwire_init() -> u32 {
            $crate::abi::init()
        }

        #[unsafe(no_mangle)]
        extern "C" fn tickwire_input(length: usize) -> *mut u8 {
            $crate::abi::input(length)
        }

        #[unsafe(no_mangle)]
        extern "C" fn tickwire_output() -> *const u8 {
            $crate::abi::output()
        }

        #[unsafe(no_mangle)]
        extern "C" fn tickwire_output_length() -> usize {
            $crate::abi::output_length()
        }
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

pub fn take_input() -> Vec<u8> {
    INPUT.take()
}

pub fn set_output(bytes: Vec<u8>) {
    OUTPUT.set(bytes);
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
    let result = HANDLES
        .with_borrow_mut(|handles| calls::perform(&request, handles, handle, time(now_ms), rules));
    reply(result);
}

/// Takes the input as a replay to show, and leaves a JSON result in the output.
pub fn watch(handle: u32, rules: Rules) {
    reply(offline::watch(INPUT.take(), rules).map(|(client, about)| {
        HANDLES.with_borrow_mut(|handles| handles.insert(handle, Handle::Client(client.into())));
        about
    }));
}

/// Takes the input as the bytes of a client's action to host, and leaves a JSON result in the output.
pub fn host(handle: u32, seed: u64, rules: Rules) {
    let room =
        calls::blueprints(rules).and_then(|rules| HostedRoom::new(&INPUT.take(), &rules, seed));
    reply(room.map_err(Refusal::from).map(|room| {
        HANDLES.with_borrow_mut(|handles| handles.insert(handle, Handle::Room(Box::new(room))));
        serde_json::Value::Null
    }));
}

/// Performs the JSON call in the input on an AI director, and leaves its JSON result in the output.
pub fn direct(handle: u32) {
    reply(director::perform(&INPUT.take(), handle).map_err(Refusal::from));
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
    with_node(handle, |node| node.link_received(Some(INPUT.take()), time(now_ms)));
}

/// Takes the input as a datagram from a direct path.
pub fn receive_direct(handle: u32, path: u32, now_ms: f64) {
    with_node(handle, |node| node.path_received(path, &INPUT.take(), time(now_ms)));
}

/// The number of what the driver must do next, or 0. Its details are in the output.
pub fn action(handle: u32) -> u32 {
    let of_path = |path: u32, details: &[u8]| [&path.to_le_bytes(), details].concat();
    let (number, output) = match with_node(handle, |node| node.next_action()).flatten() {
        None => return 0,
        Some(Action::Open(node)) => (1, node.unwrap_or_default().into_bytes()),
        Some(Action::Send(packet)) => (2, packet),
        Some(Action::Close) => (3, Vec::new()),
        Some(Action::Prepare { path, stun, offers }) => (
            4,
            of_path(
                path,
                serde_json::json!({ "stun": stun, "offers": offers }).to_string().as_bytes(),
            ),
        ),
        Some(Action::Accept(path, description)) => (5, of_path(path, description.as_bytes())),
        Some(Action::Direct(path, datagram)) => (6, of_path(path, &datagram)),
        Some(Action::HangUp(path)) => (7, of_path(path, &[])),
        Some(Action::Host(commission)) => (8, commission),
        Some(Action::Resign) => (9, Vec::new()),
    };
    OUTPUT.set(output);
    number
}

/// Fills the output with little-endian doubles: for each entity with smooth fields, its id and then
/// their components.
pub fn smooth(handle: u32) {
    let mut output = OUTPUT.take();
    output.clear();
    HANDLES.with_borrow(|handles| {
        let Some(Handle::Client(client)) = handles.get(&handle) else { return };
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

fn with_node<R>(handle: u32, act: impl FnOnce(&mut dyn Node) -> R) -> Option<R> {
    HANDLES.with_borrow_mut(|handles| handles.get_mut(&handle).map(|handle| act(handle.node())))
}

fn time(milliseconds: f64) -> Duration {
    Duration::from_micros((milliseconds * 1000.0) as u64)
}

//! What the Godot add-on and the native library share: rooms, services, a server, directors and levels, each behind a
//! number, and rules in the engine's language. `docs/native.md` specifies the calls. Not a public Rust API.
//!
//! A binding converts values, and presents objects. So all that two engines would each need is here, once.

#![doc(hidden)]

mod errands;
mod level;
mod log;
mod options;
mod room;
mod script;
#[cfg(feature = "server")]
mod server;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use serde::Deserialize;
use serde_json::Value as Json;
use tickwire::client::Client;
use tickwire::engine::panic_text;
pub use tickwire::engine::shape::{Shape, value};
use tickwire::{Code, Reason, Refusal};
pub use tickwire_client::abi::Rules;
use tickwire_client::abi::shared::{malformed, on_director};
use tickwire_director::Director;
use tickwire_script::{read, scope};

use crate::errands::Errands;
use crate::options::Options;
use crate::room::Room;

/// The handle of the library itself, which makes the others.
pub const LIBRARY: u64 = 0;
/// The handle of the room or the step that the running hook was given.
pub const SCOPE: u64 = 1;

/// A game engine's language.
pub trait Binding: Shape + 'static {
    /// The Rust games that are built into this library.
    fn linked() -> Rules<'static>;

    /// Runs a hook of the rules that the engine knows by this number. An error is a fault in those rules.
    fn run_hook(script: u64, hook: Self) -> Result<Json, String>;
}

enum Object {
    Room(Box<Room>),
    Errands(Errands),
    Director(Box<Option<Director>>),
    Level(tickwire_level::Level),
    #[cfg(feature = "server")]
    Server(Box<server::Serving>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum LibraryCall {
    Join(Options),
    Host(Options),
    Resume(Options),
    Play(Options),
    Services(Options),
    Serve(Options),
    Director(Json),
    Level(String),
    Log,
    Reset,
}

type Shared = Arc<Mutex<Object>>;

/// Numbers are never used again, so one that was freed is refused, and cannot reach another's object.
static NEXT: AtomicU64 = AtomicU64::new(SCOPE + 1);
static OBJECTS: Mutex<BTreeMap<u64, Shared>> = Mutex::new(BTreeMap::new());

fn objects() -> MutexGuard<'static, BTreeMap<u64, Shared>> {
    OBJECTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Performs a call, which is a name or an object of one name with its arguments. It never panics.
pub fn call<B: Binding>(handle: u64, call: Json) -> Result<B, Refusal> {
    guarded(|| match handle {
        LIBRARY => on_library::<B>(read(call)?).map(B::json),
        SCOPE => Ok(scope::perform(call)?),
        _ if call == "free" => free(handle).map(|()| B::json(Json::Null)),
        _ => with_object(handle, |object| object.perform(call)),
    })
}

/// Reads a room's client, for what a binding does on every frame. It never panics.
pub fn with_client<R>(handle: u64, read: impl FnOnce(&Client) -> R) -> Result<R, Refusal> {
    guarded(|| {
        with_object(handle, |object| match object {
            Object::Room(room) => Ok(read(room.client())),
            _ => Err(malformed("this handle is no room's").into()),
        })
    })
}

fn guarded<R>(work: impl FnOnce() -> Result<R, Refusal>) -> Result<R, Refusal> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Reason::new(Code::GameFailed, panic_text(&*panic)).into()))
}

fn busy() -> Refusal {
    Refusal::new(
        "busy",
        "a room or a server cannot be called from its own hooks, nor from two threads at once",
    )
}

fn with_object<R>(
    handle: u64,
    work: impl FnOnce(&mut Object) -> Result<R, Refusal>,
) -> Result<R, Refusal> {
    let shared = objects().get(&handle).cloned();
    let shared = shared.ok_or_else(|| Refusal::new("freed", "it has been freed"))?;
    match shared.try_lock() {
        Ok(mut object) => work(&mut object),
        Err(TryLockError::WouldBlock) => Err(busy()),
        Err(TryLockError::Poisoned(_)) => Err(Reason::from(Code::GameFailed).into()),
    }
}

/// One that is in use ends when that call does.
fn free(handle: u64) -> Result<(), Refusal> {
    // Ending a room runs hooks, which make calls, so the table must be unlocked by then.
    let object = objects().remove(&handle);
    drop(object);
    Ok(())
}

fn on_library<B: Binding>(call: LibraryCall) -> Result<Json, Refusal> {
    log::begin();
    let object = match call {
        LibraryCall::Join(options) => Object::Room(Room::join::<B>(options)?.into()),
        LibraryCall::Host(options) => Object::Room(Room::host::<B>(options)?.into()),
        LibraryCall::Resume(options) => Object::Room(Room::resume::<B>(options)?.into()),
        LibraryCall::Play(options) => Object::Room(Room::play::<B>(options)?.into()),
        LibraryCall::Services(options) => Object::Errands(Errands::start(options)?),
        #[cfg(feature = "server")]
        LibraryCall::Serve(options) => Object::Server(server::start::<B>(options)?.into()),
        #[cfg(not(feature = "server"))]
        LibraryCall::Serve(options) => {
            drop(options);
            return Err(
                Reason::new(Code::Unsuitable, "this library was built with no server").into()
            );
        }
        LibraryCall::Director(call) => {
            let mut slot = None;
            on_director(call, &mut slot)?;
            Object::Director(slot.into())
        }
        LibraryCall::Level(text) => {
            Object::Level(tickwire_level::Level::from_json(&text).map_err(malformed)?)
        }
        LibraryCall::Log => return Ok(log::take()),
        LibraryCall::Reset => {
            let all = std::mem::take(&mut *objects());
            // The newest first, so that a client leaves before the server of its own process stops.
            all.into_values().rev().for_each(drop);
            return Ok(Json::Null);
        }
    };
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    objects().insert(handle, Arc::new(object.into()));
    Ok(handle.into())
}

impl Object {
    fn perform<B: Binding>(&mut self, call: Json) -> Result<B, Refusal> {
        match self {
            Self::Room(room) => Ok(room.perform(call)?),
            Self::Errands(errands) => Ok(B::json(errands.perform(call)?)),
            Self::Director(slot) => Ok(B::json(on_director(call, slot)?)),
            Self::Level(it) => Ok(level::perform(it, call)?),
            #[cfg(feature = "server")]
            Self::Server(serving) => Ok(B::json(serving.perform(call)?)),
        }
    }
}

//! Verified runs: a room for one player, played on their machine and judged from its log.

mod log;
mod solo;
mod ticket;

#[cfg(test)]
mod tests;

pub use log::RunLog;
pub(crate) use solo::{PLAYER, Solo};
pub use ticket::{Issue, RunTicket};

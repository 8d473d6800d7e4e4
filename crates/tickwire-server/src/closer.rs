//! A thread for sockets on their way out, so that whatever they still send costs no room any time.
//!
//! Closing a socket with unread bytes would reset the connection, and the client could lose the
//! packet that tells it why. So each is read to its end, for a while. A WebTransport session
//! repeats that packet until it is acknowledged.

use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use crate::limits::{LINGER, MAX_CLOSING_SOCKETS};
use crate::link::Socket;

const POLL: Duration = Duration::from_millis(20);

/// Runs until every sender is gone, and every socket closed.
pub(crate) fn run(ended: &Receiver<Socket>) {
    let mut closing: Vec<(Socket, Instant)> = Vec::new();
    loop {
        let awaited = if closing.is_empty() { Some(ended.recv()) } else { None };
        let Ok(awaited) = awaited.transpose() else { return };
        for mut socket in awaited.into_iter().chain(ended.try_iter()) {
            socket.close();
            if closing.len() < MAX_CLOSING_SOCKETS {
                closing.push((socket, Instant::now() + LINGER));
            }
        }
        thread::sleep(POLL);
        closing.retain_mut(|(socket, deadline)| socket.drain() && Instant::now() < *deadline);
    }
}

//! The server's own limits. `docs/limits.md` lists them for users.

use std::time::Duration;

pub const DEFAULT_MAX_ROOMS: usize = 10_000;
/// Open at once in one world, the entrance included.
pub const MAX_ZONES: usize = 1024;
pub const MAX_LISTED_ROOMS: usize = 200;
/// Connections that are fetching files, or have yet to reach a room.
pub const MAX_VISITORS: usize = 8192;
pub const MAX_HTTP_HEAD_BYTES: usize = 32 * 1024;
pub const HTTP_HEAD_TIMEOUT: Duration = Duration::from_secs(10);
pub const HTTP_CONNECTION_TIMEOUT: Duration = Duration::from_secs(600);
pub const HELLO_TIMEOUT: Duration = Duration::from_secs(5);
pub const ADMISSION_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a closing socket may take to deliver its last packet.
pub const LINGER: Duration = Duration::from_secs(2);
pub const MAX_CLOSING_SOCKETS: usize = 4096;
/// What one socket can have read from it in one tick.
pub const READ_BYTES_PER_TICK: usize = 256 * 1024;
/// A larger buffer would only hold older frames for a client that has fallen behind.
pub const SEND_BUFFER_BYTES: usize = 128 * 1024;
pub const MAX_ORDERS_BETWEEN_TICKS: usize = 8192;
/// Ticks that a late room runs back to back. Past this it lets the time go.
pub const MAX_CATCH_UP_TICKS: u64 = 5;

/// Past this a session loses its seat.
pub const MAX_DATAGRAMS_PER_SECOND: u32 = 4000;
/// Datagrams of one session that can wait for a tick. More are lost, and sent again.
pub const MAX_WAITING_DATAGRAMS: usize = 512;
/// QUIC's queue for one session, each way.
pub const DATAGRAM_BUFFER_BYTES: usize = 256 * 1024;
pub const UDP_BUFFER_BYTES: usize = 4 * 1024 * 1024;
/// How often a self-signed certificate is replaced.
pub const CERTIFICATE_RENEWAL: Duration = Duration::from_secs(24 * 60 * 60);

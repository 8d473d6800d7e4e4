//! What can keep a server from starting or stopping.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use tickwire::SchemaError;
use tickwire_backend::StartError;

/// Why a server could not start, or could not save its rooms as it stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServeError {
    /// A game's declaration has a mistake.
    #[error("{0}")]
    Schema(SchemaError),
    /// Two games have one name.
    #[error("two games are named `{0}`")]
    DuplicateGame(String),
    /// Another program is listening there.
    #[error("port {} is already in use on {}", .0.port(), .0.ip())]
    PortBusy(SocketAddr),
    /// The port that was given for STUN, or the next, cannot be had.
    #[error("cannot answer STUN on UDP port {0} and the next: {1}")]
    Stun(u16, io::Error),
    /// An allowed origin is not one.
    #[error("`{0}` is not an origin such as https://example.com, or *")]
    BadOrigin(String),
    /// There is no game of this name.
    #[error("there is no game `{0}` (there are: {1})")]
    UnknownGame(String, String),
    /// The folder of files cannot be read, or that for replays written.
    #[error("cannot use the folder {}: {}", .0.display(), .1)]
    Folder(PathBuf, io::Error),
    /// A certificate or key file is missing, or is not what it should be.
    #[error("cannot use {} for TLS: {}", .0.display(), .1)]
    Tls(PathBuf, String),
    /// The backend has a mistake, or cannot reach its database.
    #[error("{0}")]
    Backend(StartError),
    /// The folder of data, tables or replays is the very one that is served.
    #[error("{} is the folder of files that anyone can fetch; give data, tables and replays another", .0.display())]
    Exposed(PathBuf),
    /// It has stopped, and its rooms' last state is lost.
    #[error("could not save the rooms to {0}: {1}")]
    Unsaved(String, String),
    /// The file of saved rooms is damaged or from a later version, or another server has this port's rooms in it.
    #[error("cannot read the saved rooms in {}: {}", .0.display(), .1)]
    Rooms(PathBuf, String),
    /// A setting has a mistake.
    #[error("{0}")]
    Setting(String),
    /// The cluster's database or its Redis is out of reach.
    #[error("cannot join the cluster: {0}")]
    Cluster(String),
    /// The address is not one of this machine's, or the system refused.
    #[error("cannot listen: {0}")]
    Listen(io::Error),
}

//! A server's threads, from start to stop.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZero;
use std::sync::mpsc::{self, TryRecvError};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use tickwire::{Blueprint, Reason};
use tickwire_backend::Services;
use tickwire_backend::transport::Started;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;
use tokio::task::AbortHandle;

use crate::ServeError;
use crate::archive::Archive;
use crate::cluster::{Membership, Node};
use crate::config::Config;
use crate::console::Console;
use crate::directory::Directory;
use crate::door::Door;
use crate::hosted::Sessions;
use crate::keeper::{Errands, Keeper, Outcome};
use crate::limits::{LAST_SAVE_TIMEOUT, LINGER, MAX_VISITORS};
use crate::meters::Meters;
use crate::quic::Quic;
use crate::services::{Line, Tenants};
use crate::sockets::Sockets;
use crate::stun::Stun;
use crate::worker::{HomeOffice, Order, Surroundings, Worker};

/// A server that is listening. Dropping it stops it: every room runs its `closed` hook, and every
/// client is told why. To restart with players online, [`suspend`](Self::suspend) it.
#[must_use = "dropping it stops the server"]
pub struct Running {
    address: SocketAddr,
    is_secure: bool,
    runtime: Option<Runtime>,
    /// The tasks that accept connections.
    listeners: Vec<AbortHandle>,
    threads: Vec<JoinHandle<()>>,
    /// The only worker, if a game's rules must run on the thread that polls.
    resident: Mutex<Option<Worker>>,
    backend: Option<Started>,
    sessions: Option<Sessions>,
    directory: Option<Directory>,
    node: Option<Arc<Node>>,
    keeper: Option<Keeper>,
    /// Holds the port until the rooms are saved, so that the next process cannot begin without them.
    port: Option<std::net::TcpListener>,
    /// The rooms that are not to be closed as it stops.
    saved: BTreeSet<u64>,
}

impl Running {
    pub(crate) fn start(
        games: Vec<Blueprint>,
        config: Config,
        (backend, membership): (Option<Started>, Option<Membership>),
        address: impl ToSocketAddrs,
    ) -> Result<Self, ServeError> {
        // `localhost` has two addresses. Browsers try both, but many other clients try only IPv4.
        let found =
            address.to_socket_addrs().map_err(ServeError::Listen)?.min_by_key(SocketAddr::is_ipv6);
        let address = found.ok_or(ServeError::Listen(ErrorKind::AddrNotAvailable.into()))?;
        // Clients could not find a port that changes.
        let keeps_rooms = address.port() != 0;
        if membership.is_some() && !keeps_rooms {
            return Err(ServeError::Setting("a node needs a fixed port".into()));
        }
        let runtime = Builder::new_multi_thread().thread_name("tickwire-net").enable_all().build();
        let runtime = runtime.map_err(ServeError::Listen)?;
        let (listeners, threads, sessions, directory, node, keeper, port, saved) =
            Default::default();
        let (is_secure, handle) = (config.tls.is_some(), runtime.handle().clone());
        let mut running = Self {
            address,
            is_secure,
            runtime: Some(runtime),
            listeners,
            threads,
            resident: Mutex::default(),
            backend,
            sessions,
            directory,
            node,
            keeper,
            port,
            saved,
        };
        let _context = handle.enter();
        let sockets = Sockets::bind(address, &config)?;
        (running.address, running.port) =
            (sockets.address, Some(sockets.hold_port().map_err(ServeError::Listen)?));
        let errands = keeps_rooms.then(Errands::new);
        let to_keeper = errands.as_ref().map(|(errands, _)| errands.clone());
        let (mut door, around) = running
            .spawn(games, config, &sockets, to_keeper.clone())
            .map_err(ServeError::Listen)?;
        if let Some((membership, keeper)) = membership.zip(to_keeper) {
            running.node = Some(Node::join(membership, keeper, around, &door.directory)?);
            door.node = running.node.clone();
        }
        door.console = Console::new(&door)?.map(Arc::new);
        let door = Arc::new(door);
        door.node.iter().for_each(|node| node.begin(&door));
        running.keeper =
            errands.map(|it| Keeper::start(it, address.port(), door.clone())).transpose()?;
        running.listeners = sockets.open(&door);
        Ok(running)
    }

    fn spawn(
        &mut self,
        games: Vec<Blueprint>,
        config: Config,
        Sockets { quic, stun, .. }: &Sockets,
        keeper: Option<Errands>,
    ) -> io::Result<(Door, Surroundings)> {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let is_polled = games.iter().any(Blueprint::is_thread_bound);
        let meters =
            Arc::new(Meters::new(if is_polled { 1 } else { config.workers.unwrap_or_else(cores) }));
        tokio::spawn(meters.clone().sample());
        let (workers, queues): (Vec<_>, Vec<_>) =
            (0..meters.workers).map(|_| mpsc::channel()).unzip();
        let directory = Directory::new(games, &workers, (config.capacity, meters.clone()), keeper);
        self.directory = Some(directory.clone());
        let named = |name: &str| thread::Builder::new().name(name.into());
        let (closer, ended) = mpsc::channel();
        self.threads.push(named("tickwire-closer").spawn(move || crate::closer::run(&ended))?);
        let (archive, writing) = config.replays.as_deref().map(Archive::new).unzip();
        self.threads.extend(writing.map(|work| named("tickwire-replays").spawn(work)).transpose()?);
        let around =
            Surroundings { start: Instant::now(), closer, archive, meters: meters.clone() };
        for (worker, (orders, replies)) in queues.into_iter().zip(workers).enumerate() {
            let backend = config.services.clone().map(|services| Line { services, replies });
            let office = HomeOffice { worker, directory: directory.clone(), backend };
            let worker = Worker::new(orders, office, around.clone());
            if is_polled {
                self.resident = Some(worker).into();
            } else {
                self.threads.push(named("tickwire-rooms").spawn(|| worker.run())?);
            }
        }
        let (visitors, offer) =
            (Semaphore::new(MAX_VISITORS).into(), quic.as_ref().map(Quic::offer));
        let sessions =
            Sessions::new(stun.as_ref().map_or(Ok(Vec::new()), Stun::ports)?, meters.clone());
        self.sessions = Some(sessions.clone());
        let (tenants, node, console) = (Tenants::default(), None, None);
        Ok((
            Door { config, directory, sessions, visitors, tenants, offer, meters, node, console },
            around,
        ))
    }

    /// Runs the rooms that are due, if the games' rules are bound to this thread.
    #[doc(hidden)]
    pub fn poll(&mut self) {
        if let Ok(Some(worker)) = self.resident.get_mut() {
            worker.poll();
        }
    }

    /// A function that puts new rules in the place of the game's which has their name.
    #[doc(hidden)]
    pub fn reloader(&self) -> impl Fn(&Blueprint) -> Result<(), Reason> + Send + use<> {
        let directory =
            self.directory.clone().expect("a server that has started has its directory");
        move |game| directory.reload(game)
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Its backend, if it has one, for calls from your own code.
    pub fn services(&self) -> Option<Services> {
        self.backend.as_ref().map(|backend| backend.services.clone())
    }

    /// Its address for a browser on this machine.
    pub fn url(&self) -> String {
        let (ip, scheme) = (self.address.ip(), if self.is_secure { "https" } else { "http" });
        if ip.is_unspecified() || ip == Ipv4Addr::LOCALHOST {
            format!("{scheme}://localhost:{}", self.address.port())
        } else {
            format!("{scheme}://{}", self.address)
        }
    }

    /// Stops, and leaves its rooms in the data folder for the next server on this port, or to the cluster's other nodes. No hook runs, and clients keep
    /// trying to return. If that fails, the rooms that have no earlier save are closed, as by dropping it.
    pub fn suspend(mut self) -> Result<(), ServeError> {
        match self.node.as_ref().zip(self.directory.as_ref()) {
            // It goes on sending clients to the others.
            Some((node, directory)) => node.drain(directory),
            None => self.listeners.iter().for_each(AbortHandle::abort),
        }
        let Some((keeper, directory)) = self.keeper.as_ref().zip(self.directory.as_ref()) else {
            return Ok(());
        };
        let unsaved = directory.save_for_the_last_time();
        if let Ok(Some(worker)) = self.resident.get_mut() {
            while unsaved.try_recv() == Err(TryRecvError::Empty) {
                worker.poll();
            }
        }
        let _ = unsaved.recv_timeout(LAST_SAVE_TIMEOUT);
        let Outcome { stored, failure } = keeper.finish();
        tracing::info!(rooms = stored.len(), "rooms left for the next server");
        self.saved = stored;
        failure.map_or(Ok(()), Err)
    }

    /// Blocks until Ctrl-C, and then stops; or on Unix until SIGTERM, and then [suspends](Self::suspend).
    pub fn stop_on_signal(self) -> Result<(), ServeError> {
        self.stop_on_signal_after(|| {})
    }

    /// The same, calling `ready` once the signals are sure to be caught.
    #[doc(hidden)]
    pub fn stop_on_signal_after(self, ready: impl FnOnce()) -> Result<(), ServeError> {
        let signals = self.catch_signals();
        ready();
        if signals.recv() == Ok(true) { self.suspend() } else { Ok(()) }
    }

    /// From now on, Ctrl-C and SIGTERM do not end the process. Each comes as whether it was SIGTERM.
    #[doc(hidden)]
    pub fn catch_signals(&self) -> mpsc::Receiver<bool> {
        let (sender, signalled) = mpsc::channel();
        let _context = self.runtime.as_ref().map(Runtime::enter);
        #[cfg(unix)]
        let signals = {
            use tokio::signal::unix::{SignalKind, signal};
            [SignalKind::interrupt(), SignalKind::terminate()].map(signal)
        };
        #[cfg(windows)]
        let signals = [tokio::signal::windows::ctrl_c()];
        for (signal, is_sigterm) in signals.into_iter().zip([false, true]) {
            let (mut signal, sender) =
                (signal.expect("these signals can be caught"), sender.clone());
            tokio::spawn(async move { signal.recv().await.map(|()| sender.send(is_sigterm)) });
        }
        signalled
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some((node, directory)) = self.node.as_ref().zip(self.directory.as_ref()) {
            node.drain(directory);
            node.annexes.wait_until_empty();
        }
        self.listeners.iter().for_each(AbortHandle::abort);
        // Saved rooms' clients try again at once, and should be refused, not kept waiting.
        let port = self.port.take().filter(|_| self.saved.is_empty());
        let stopping =
            self.runtime.as_ref().zip(self.sessions.take()).map(|(runtime, sessions)| {
                let (stopped, has_stopped) = mpsc::channel();
                runtime.spawn(async move {
                    sessions.stop().await;
                    stopped.send(())
                });
                has_stopped
            });
        // A worker that cannot be told or joined has already ended.
        self.directory
            .iter()
            .for_each(|it| it.tell_every_worker(|| Order::Stop(self.saved.clone())));
        self.node.iter().for_each(|node| node.annexes.stop());
        if let Ok(Some(worker)) = std::mem::take(&mut self.resident).into_inner() {
            worker.run();
        }
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
        drop((self.keeper.take(), port));
        // The rooms have made their last calls by now.
        self.backend = None;
        self.node.take().into_iter().for_each(|node| node.leave());
        stopping.iter().for_each(|has_stopped| _ = has_stopped.recv());
        // QUIC runs there, and has been carrying the goodbyes.
        // It frees the ports as it ends. This thread may be in a runtime of the program's own, and could not wait for that.
        let runtime = self.runtime.take();
        drop(thread::spawn(|| runtime.map(|it| it.shutdown_timeout(LINGER))).join());
    }
}

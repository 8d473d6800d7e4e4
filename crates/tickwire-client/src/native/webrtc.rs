//! Direct paths to other players. Each is a WebRTC connection with one channel, a socket and a task.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Instant;

use str0m::change::{SdpAnswer, SdpOffer};
use str0m::channel::{ChannelConfig, ChannelId, Reliability};
use str0m::net::{Protocol, Receive};
use str0m::{Candidate, Event, Input, Output, Rtc};
use tickwire::engine::{Action, DATAGRAM_BACKLOG_BYTES, Node};
use tokio::net::UdpSocket;
use tokio::sync::mpsc as orders;

use super::Failure;
use super::address::Address;
use super::runtime::RUNTIME;
use super::stun::{outside_address, socket_towards};

/// Datagrams that can wait, each way. More are lost, and sent again.
const MAX_WAITING: usize = 512;
/// Above any datagram of ours. It bounds what another player can have this end put together.
const MAX_MESSAGE_BYTES: u32 = 4096;

#[derive(Default)]
pub(super) struct Paths(BTreeMap<u32, Handle>);

/// The driver's end of a path's task, which ends when this is dropped.
struct Handle {
    orders: orders::Sender<Parcel>,
    reports: Receiver<(Parcel, Instant)>,
}

/// What passes between a driver and a path's task, either way.
enum Parcel {
    Description(String),
    Datagram(Vec<u8>),
}

struct Path {
    rtc: Rtc,
    socket: UdpSocket,
    orders: orders::Receiver<Parcel>,
    reports: SyncSender<(Parcel, Instant)>,
}

impl Paths {
    pub fn perform(&mut self, action: Action, server: &Address) {
        let (path, parcel) = match action {
            Action::Prepare { path, stun, offers } => {
                return self.prepare(path, server.clone(), stun, offers);
            }
            Action::HangUp(path) => return drop(self.0.remove(&path)),
            Action::Accept(path, description) => (path, Parcel::Description(description)),
            Action::Direct(path, datagram) => (path, Parcel::Datagram(datagram)),
            _ => return,
        };
        // A path that has failed is silent, and the node gives up on it.
        if let Some(handle) = self.0.get(&path) {
            let _ = handle.orders.try_send(parcel);
        }
    }

    pub fn read(&mut self, node: &mut impl Node, time_of: impl Fn(Instant) -> std::time::Duration) {
        for (&path, Handle { reports, .. }) in &self.0 {
            for (parcel, moment) in reports.try_iter().take(MAX_WAITING) {
                match parcel {
                    Parcel::Description(text) => node.path_described(path, &text, time_of(moment)),
                    Parcel::Datagram(datagram) => {
                        node.path_received(path, &datagram, time_of(moment))
                    }
                }
            }
        }
    }

    fn prepare(&mut self, path: u32, server: Address, stun: Option<u16>, offers: bool) {
        let ((to_task, orders), (reports, from_task)) =
            (orders::channel(MAX_WAITING), mpsc::sync_channel(MAX_WAITING));
        self.0.insert(path, Handle { orders: to_task, reports: from_task });
        let run = async move {
            let (socket, outside) = RUNTIME.spawn_blocking(move || bind(&server, stun)).await??;
            let socket = UdpSocket::from_std(socket)?;
            let mut path = Path { rtc: connection(), socket, orders, reports };
            path.add_candidates(outside)?;
            let channel = if offers { path.offer().await } else { path.answer().await }?;
            path.carry(channel).await
        };
        RUNTIME.spawn(async move {
            run.await.inspect_err(|why| tracing::debug!(path, "no direct path: {why}"))
        });
    }
}

/// Gives the socket's address outside any NAT too.
fn bind(
    server: &Address,
    stun: Option<u16>,
) -> Result<(std::net::UdpSocket, Option<SocketAddr>), Failure> {
    let server = server.resolve(stun.unwrap_or(server.port))?;
    let socket = socket_towards(server)?;
    let outside = stun.and_then(|_| outside_address(&socket, server));
    socket.set_nonblocking(true)?;
    Ok((socket, outside))
}

fn connection() -> Rtc {
    let config = Rtc::builder().clear_codecs().set_sctp_max_message_size(MAX_MESSAGE_BYTES);
    config.set_sctp_max_buffered_amount(2 * DATAGRAM_BACKLOG_BYTES).build(Instant::now())
}

/// Both ends make it for themselves. Lines do their own ordering and repeating.
fn channel() -> ChannelConfig {
    let reliability = Reliability::MaxRetransmits { retransmits: 0 };
    ChannelConfig { ordered: false, reliability, negotiated: Some(0), ..ChannelConfig::default() }
}

// str0m requires that each change is followed by a `write`.
impl Path {
    fn add_candidates(&mut self, outside: Option<SocketAddr>) -> Result<(), Failure> {
        let local = self.socket.local_addr()?;
        self.rtc.add_local_candidate(Candidate::host(local, Protocol::Udp)?);
        self.write()?;
        if let Some(outside) = outside.filter(|&outside| outside != local) {
            self.rtc.add_local_candidate(Candidate::server_reflexive(
                outside,
                local,
                Protocol::Udp,
            )?);
            self.write()?;
        }
        Ok(())
    }

    async fn offer(&mut self) -> Result<ChannelId, Failure> {
        let mut changes = self.rtc.sdp_api();
        let channel = changes.add_channel_with_config(channel());
        let (offer, pending) = changes.apply().expect("a first channel needs an offer");
        self.write()?;
        self.report(Parcel::Description(offer.to_sdp_string()));
        let answer = SdpAnswer::from_sdp_string(&self.description().await?)?;
        self.rtc.sdp_api().accept_answer(pending, answer)?;
        Ok(channel)
    }

    async fn answer(&mut self) -> Result<ChannelId, Failure> {
        let offer = SdpOffer::from_sdp_string(&self.description().await?)?;
        let answer = self.rtc.sdp_api().accept_offer(offer)?;
        self.write()?;
        self.report(Parcel::Description(answer.to_sdp_string()));
        Ok(self.rtc.direct_api().create_data_channel(channel()))
    }

    async fn description(&mut self) -> Result<String, Failure> {
        loop {
            if let Parcel::Description(text) =
                self.orders.recv().await.ok_or("no description came")?
            {
                return Ok(text);
            }
        }
    }

    fn report(&self, parcel: Parcel) {
        let _ = self.reports.try_send((parcel, Instant::now()));
    }

    /// Runs until the driver hangs up.
    async fn carry(mut self, channel: ChannelId) -> Result<(), Failure> {
        let (local, mut buffer) = (self.socket.local_addr()?, [0; 2048]);
        while self.rtc.is_alive() {
            let due = self.write()?;
            tokio::select! {
                // Windows reports here that an earlier datagram found nobody.
                received = self.socket.recv_from(&mut buffer) => if let Ok((length, from)) = received {
                    self.receive(&buffer[..length], from, local)?;
                },
                order = self.orders.recv() => match (order, self.rtc.channel(channel)) {
                    (None, _) => break,
                    (Some(Parcel::Datagram(datagram)), Some(mut open)) => _ = open.write(true, &datagram)?,
                    _ => {}
                },
                () = tokio::time::sleep_until(due.into()) => self.rtc.handle_input(Input::Timeout(Instant::now()))?,
            }
        }
        Ok(())
    }

    /// Anyone can send to the socket, so what is not of this connection is ignored.
    fn receive(
        &mut self,
        datagram: &[u8],
        from: SocketAddr,
        local: SocketAddr,
    ) -> Result<(), Failure> {
        let input = Receive::new(Protocol::Udp, from, local, datagram)
            .map(|it| Input::Receive(Instant::now(), it));
        match input {
            Ok(input) if self.rtc.accepts(&input) => Ok(self.rtc.handle_input(input)?),
            _ => Ok(()),
        }
    }

    /// Returns when the connection must next be woken.
    fn write(&mut self) -> Result<Instant, Failure> {
        loop {
            match self.rtc.poll_output()? {
                Output::Timeout(due) => return Ok(due),
                Output::Transmit(it) => _ = self.socket.try_send_to(&it.contents, it.destination),
                Output::Event(Event::ChannelData(message)) => {
                    self.report(Parcel::Datagram(message.data))
                }
                Output::Event(_) => {}
            }
        }
    }
}

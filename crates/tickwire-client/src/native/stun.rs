//! Asks the server how this machine's datagrams look from outside.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use bytecodec::{DecodeExt, EncodeExt};
use stun_codec::rfc5389::Attribute;
use stun_codec::rfc5389::attributes::XorMappedAddress;
use stun_codec::rfc5389::methods::BINDING;
use stun_codec::{Message, MessageClass, MessageDecoder, MessageEncoder, TransactionId};

const TRIES: u32 = 4;
const PATIENCE: Duration = Duration::from_millis(250);

/// A socket on the interface that leads to the server. Other interfaces stay unknown to other players.
pub(super) fn socket_towards(server: SocketAddr) -> io::Result<UdpSocket> {
    let any =
        if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let scout = UdpSocket::bind(SocketAddr::new(any, 0))?;
    // This sends nothing. It has the system choose a route.
    scout.connect(server)?;
    UdpSocket::bind((scout.local_addr()?.ip(), 0))
}

/// Blocks for up to a second. `None` if no answer comes.
pub(super) fn outside_address(socket: &UdpSocket, server: SocketAddr) -> Option<SocketAddr> {
    let mut id = [0; 12];
    getrandom::fill(&mut id).expect("the operating system gives random numbers");
    let request = Message::<Attribute>::new(MessageClass::Request, BINDING, TransactionId::new(id));
    let request = MessageEncoder::new().encode_into_bytes(request).ok()?;
    (0..TRIES).find_map(|_| {
        socket.send_to(&request, server).ok()?;
        await_answer(socket, TransactionId::new(id), Instant::now() + PATIENCE)
    })
}

fn await_answer(socket: &UdpSocket, id: TransactionId, deadline: Instant) -> Option<SocketAddr> {
    let mut buffer = [0; 1500];
    loop {
        socket.set_read_timeout(Some(deadline.checked_duration_since(Instant::now())?)).ok()?;
        let length = socket.recv(&mut buffer).ok()?;
        if let Ok(Ok(answer)) =
            MessageDecoder::<Attribute>::new().decode_from_bytes(&buffer[..length])
            && answer.transaction_id() == id
        {
            return answer.get_attribute().map(XorMappedAddress::address);
        }
    }
}

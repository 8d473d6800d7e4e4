//! Tells a client the address that its datagrams seem to come from, as RFC 8489's binding request asks.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Instant;

use bytecodec::{DecodeExt, EncodeExt};
use stun_codec::rfc5389::Attribute;
use stun_codec::rfc5389::attributes::XorMappedAddress;
use stun_codec::rfc5389::methods::BINDING;
use stun_codec::{Message, MessageClass, MessageDecoder, MessageEncoder};
use tokio::net::UdpSocket;

use crate::limits::{MAX_STUN_REQUEST_BYTES, STUN_ANSWERS};
use crate::throttle::Throttle;

/// Clients use the first. With the second, `tickwire doctor` sees whether a NAT maps each destination anew.
pub(crate) struct Stun(pub [UdpSocket; 2]);

impl Stun {
    /// Takes this port and the next, or with 0 any two. Call it on the runtime.
    pub fn bind(ip: IpAddr, port: u16) -> io::Result<Self> {
        let bind = |port| {
            let socket = std::net::UdpSocket::bind((ip, port))?;
            socket.set_nonblocking(true)?;
            UdpSocket::from_std(socket)
        };
        Ok(Self([bind(port)?, bind(if port == 0 { 0 } else { port.wrapping_add(1) })?]))
    }

    pub fn ports(&self) -> io::Result<Vec<u16>> {
        self.0.iter().map(|socket| Ok(socket.local_addr()?.port())).collect()
    }
}

pub(crate) async fn serve(socket: UdpSocket) {
    let (mut throttle, mut request) = (Throttle::new(STUN_ANSWERS), [0; MAX_STUN_REQUEST_BYTES]);
    loop {
        // Windows reports here that an earlier answer found nobody.
        let Ok((length, from)) = socket.recv_from(&mut request).await else { continue };
        let now = Instant::now();
        if throttle.allows(from.ip(), now)
            && let Some(answer) = answer(&request[..length], from)
        {
            throttle.charge(from.ip(), now);
            let _ = socket.try_send_to(&answer, from);
        }
    }
}

/// It has the address and nothing else, so it is at most 12 bytes longer than the request, or 24 for IPv6.
fn answer(request: &[u8], from: SocketAddr) -> Option<Vec<u8>> {
    let request = MessageDecoder::<Attribute>::new().decode_from_bytes(request).ok()?.ok()?;
    if (request.class(), request.method()) != (MessageClass::Request, BINDING) {
        return None;
    }
    let mut answer =
        Message::<Attribute>::new(MessageClass::SuccessResponse, BINDING, request.transaction_id());
    answer.add_attribute(XorMappedAddress::new((from.ip().to_canonical(), from.port()).into()));
    MessageEncoder::new().encode_into_bytes(answer).ok()
}

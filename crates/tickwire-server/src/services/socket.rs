//! One client's WebSocket to the backend.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tickwire_backend::transport::{Envelope, MAX_REQUEST_BYTES, Notice, Request};
use tokio::sync::mpsc;
use tokio::time::{Instant, interval_at, timeout};
use tokio_tungstenite::WebSocketStream;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message};

use super::routes::Desk;
use crate::limits::{
    LINGER, MAX_UNANSWERED_CALLS, MAX_UNSENT_SERVICE_BYTES, SERVICE_PING_INTERVAL,
    SERVICE_SILENCE_LIMIT, SERVICE_WRITE_TIMEOUT,
};
use crate::visitor::see_out;

/// What the backend's thread has for the client. It never waits for one.
#[derive(Clone)]
struct Outbox {
    /// Each with whether it is a reply. `None` says that the client has fallen too far behind.
    messages: mpsc::UnboundedSender<Option<(String, bool)>>,
    bytes: Arc<AtomicUsize>,
}

impl Outbox {
    fn put(&self, message: String, is_reply: bool) {
        let has_room = self.bytes.fetch_add(message.len(), Relaxed) <= MAX_UNSENT_SERVICE_BYTES;
        // This fails only once the socket has closed.
        drop(self.messages.send(has_room.then_some((message, is_reply))));
    }
}

pub(super) async fn serve(desk: &Desk, connection: Upgraded, address: IpAddr) {
    let limit = Some(MAX_REQUEST_BYTES);
    let config = WebSocketConfig::default()
        .read_buffer_size(2048)
        .max_message_size(limit)
        .max_frame_size(limit);
    let mut socket =
        WebSocketStream::from_raw_socket(TokioIo::new(connection), Role::Server, Some(config))
            .await;
    let (messages, mut outgoing) = mpsc::unbounded_channel();
    let outbox = Outbox { messages, bytes: Arc::default() };
    let pushes = outbox.clone();
    let outlet = move |notice: Notice| pushes.put(notice.into_message(), false);
    let session = desk.services.connect(address, Some(Arc::new(outlet)));
    let mut pings = interval_at(Instant::now() + SERVICE_PING_INTERVAL, SERVICE_PING_INTERVAL);
    let (mut unanswered, mut is_ending, mut heard) = (0, false, Instant::now());

    while !(is_ending && unanswered == 0) {
        let message = tokio::select! {
            biased;
            next = outgoing.recv() => {
                let Some((message, is_reply)) = next.flatten() else { break };
                outbox.bytes.fetch_sub(message.len(), Relaxed);
                unanswered -= usize::from(is_reply);
                Message::text(message)
            }
            _ = pings.tick() => match heard.elapsed() < SERVICE_SILENCE_LIMIT {
                true => Message::Ping(Default::default()),
                false => break,
            },
            // A client that asks faster than it is answered is not read, which slows it down.
            read = socket.next(), if !is_ending && unanswered < MAX_UNANSWERED_CALLS => {
                heard = Instant::now();
                let (bytes, (envelope, request)) = match read {
                    Some(Ok(message)) if message.is_text() || message.is_binary() => {
                        (message.len(), Request::read(&message.into_data()))
                    }
                    Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                    // The rest of it cannot be skipped, so the connection ends with this refusal.
                    Some(Err(Error::Capacity(_))) => {
                        is_ending = true;
                        (0, (Envelope::default(), Err(Request::too_large())))
                    }
                    _ => break,
                };
                let (outbox, permit) = (outbox.clone(), desk.bytes.clone().acquire_many_owned(bytes as u32).await);
                unanswered += 1;
                session.submit(None, request, move |result| {
                    outbox.put(envelope.reply(result.as_deref()), true);
                    drop(permit);
                });
                continue;
            }
        };
        let write = async {
            if outgoing.is_empty() {
                socket.send(message).await
            } else {
                socket.feed(message).await
            }
        };
        if !matches!(timeout(SERVICE_WRITE_TIMEOUT, write).await, Ok(Ok(()))) {
            break;
        }
    }
    drop((session, outgoing));
    let _ = timeout(LINGER, see_out(socket)).await;
}

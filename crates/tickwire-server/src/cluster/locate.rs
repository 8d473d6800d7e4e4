//! Which node a client should be on.

use std::sync::Arc;

use tickwire::client::Ticket;
use tickwire::engine::{Hello, Intent, JoinParts};
use tickwire::{Code, Reason};
use tickwire_backend::transport::{NodeId, RoomChange};
use tokio::time::{sleep, timeout};

use super::Node;
use super::register::{Key, NewRoom, Whereabouts};
use super::view::Bulletin;
use crate::codes::{self, HOSTED_LENGTH, SERVED_LENGTH};
use crate::directory::{Listing, Reservation};
use crate::door::{Detour, Door};
use crate::hosted::FIRST_ID;
use crate::keeper::Errand;
use crate::limits::{MAX_WAIT_FOR_ROOM, ROOM_POLL};
use crate::lock;
use crate::secrets;

/// What a client asks for that has no seat yet.
#[derive(Clone, Copy)]
pub(crate) struct Quest<'a> {
    pub hello: &'a Hello,
    pub join: &'a JoinParts,
    pub is_hosted: bool,
}

/// A new room's row, which is deleted when this is dropped.
pub(crate) struct Deed {
    pub id: u64,
    pub code: String,
    pub node: NodeId,
    holder: Option<Arc<Node>>,
}

pub(super) fn name_key(game: &str, is_hosted: bool, name: &str) -> String {
    let (game, name) = codes::name_key(game, name);
    format!("{} {game:?} {name}", if is_hosted { "hosted" } else { "served" })
}

impl Quest<'_> {
    fn is_hosting(self) -> bool {
        matches!(self.hello.intent, Intent::Host(_))
    }

    fn key(self) -> Option<Key> {
        let JoinParts { game, code, room, .. } = self.join;
        let by_name = || room.as_ref().map(|name| Key::Name(name_key(game, self.is_hosted, name)));
        code.as_ref().map(|typed| Key::Code(codes::plain(typed), game.clone())).or_else(by_name)
    }

    /// How many players its room has, if that is here.
    fn peek(self, door: &Door) -> Option<u32> {
        match self.is_hosted {
            true => door.sessions.peek(self.join).filter(|_| !self.is_hosting()),
            false => door.directory.peek(self.join),
        }
    }

    fn would_open(self) -> bool {
        self.is_hosting() || !(self.is_hosted || self.join.spectate || self.join.code.is_some())
    }

    fn suits(self, node: &Bulletin) -> bool {
        let (game, held) = (&self.join.game, self.hello.fingerprint_of(&self.join.game));
        match self.is_hosted {
            true => node.hosted.contains(game),
            false => node
                .games
                .iter()
                .any(|it| it.name == *game && held.is_none_or(|held| held == it.fingerprint)),
        }
    }

    fn suits_here(self, door: &Door) -> bool {
        let game = door.directory.game(&self.join.game).filter(|_| !self.is_hosted);
        game.is_none_or(|game| self.hello.check(&game).is_ok())
    }
}

fn unavailable(_: impl Sized) -> Reason {
    Code::Unavailable.into()
}

fn overdue(_: impl Sized) -> Reason {
    Reason::new(
        Code::Unavailable,
        "the room's node does not answer, and no other has taken over yet",
    )
}

impl Node {
    /// Succeeds if this node is the one to seat the client, or to say that there is no such room.
    pub async fn locate(&self, quest: Quest<'_>, door: &Door) -> Result<(), Detour> {
        let Quest { hello, join, is_hosted } = quest;
        if let Some(key) = quest.key() {
            let must_be_new = join.create || quest.is_hosting();
            if must_be_new && self.register.find(&key).await.map_err(unavailable)?.is_some() {
                return Err(Code::NameTaken.into());
            } else if !must_be_new && self.follow(&key, || quest.peek(door).is_some()).await? {
                return Ok(());
            }
        } else if !(join.create || join.private || quest.is_hosting()) {
            let own = quest.peek(door).filter(|_| !self.is_draining() && quest.suits_here(door));
            let suits = |room: &Listing| {
                (room.game == join.game
                    && room.hosted == is_hosted
                    && (room.joinable || join.spectate))
                    && own.is_none_or(|own| room.players > own)
            };
            match (!hello.is_referred)
                .then(|| self.view.send_to_room(|node| quest.suits(node), suits))
                .flatten()
            {
                Some(url) => return Err(Detour::Elsewhere(url)),
                None if own.is_some() => return Ok(()),
                None => {}
            }
        }
        if quest.would_open() { self.place(quest, door) } else { Ok(()) }
    }

    /// A client that has been sent here stays if it can, so that two nodes never pass it to and fro.
    fn place(&self, quest: Quest, door: &Door) -> Result<(), Detour> {
        let own = (quest.suits_here(door) && !self.is_draining() && !door.directory.is_full())
            .then(|| self.load(door));
        if own.is_some() && quest.hello.is_referred {
            return Ok(());
        }
        let better = self.view.send_to_node(own, |node| quest.suits(node));
        // With Redis away, a node that is stopping knows only who else there is.
        let any = || self.is_draining().then(|| self.view.some_urls().into_iter().next()).flatten();
        better.or_else(any).map_or(Ok(()), |url| Err(Detour::Elsewhere(url)))
    }

    /// The same for one who has a ticket.
    pub async fn locate_seat(&self, ticket: Ticket, door: &Door) -> Result<(), Detour> {
        let is_here = || {
            door.directory.is_settled(ticket.room())
                || door.sessions.has(ticket.room())
                || self.annexes.worker_with(ticket).is_some()
        };
        self.follow(&Key::Id(ticket.room()), is_here).await.map(drop)
    }

    /// Returns whether the room is here, as against nowhere. It waits while the room is between two nodes.
    async fn follow(&self, key: &Key, is_here: impl Fn() -> bool) -> Result<bool, Detour> {
        let wait = async {
            while !is_here() {
                match self.register.find(key).await {
                    Ok(None) => return Ok(false),
                    Ok(Some(Whereabouts { is_set_aside: true, .. })) => {
                        return Err(Code::RulesChanged.into());
                    }
                    // A row with this node's URL is of its own room that is opening or closing, or of its last process.
                    Ok(Some(Whereabouts { node: Some((node, url)), .. }))
                        if url != self.url && self.view.is_answering(node) =>
                    {
                        return Err(Detour::Elsewhere(url));
                    }
                    // A goodbye would end a seat that may be well.
                    Err(why) if !matches!(key, Key::Id(_)) => return Err(unavailable(why).into()),
                    _ => {}
                }
                for _ in (0..10).take_while(|_| !is_here()) {
                    sleep(ROOM_POLL / 10).await;
                }
            }
            Ok(true)
        };
        timeout(MAX_WAIT_FOR_ROOM, wait).await.map_err(overdue)?
    }

    /// Takes a seat here, in a new room if need be. Another node may turn out to have been first with its name.
    pub async fn reserve(
        self: &Arc<Self>,
        quest: Quest<'_>,
        door: &Door,
    ) -> Result<Reservation, Detour> {
        let version =
            door.directory.game(&quest.join.game).map_or(0, |game| game.schema().version());
        let attempts = async {
            loop {
                if let Some(reservation) = door.directory.reserve(quest.join, None)? {
                    return Ok(reservation);
                } else if quest.would_open()
                    && let Some(deed) = self.deed(quest, version).await?
                    && let Some(reservation) = door.directory.reserve(quest.join, Some(deed))?
                {
                    self.news.notify_one();
                    return Ok(reservation);
                }
                sleep(ROOM_POLL / 10).await;
                self.locate(quest, door).await?;
            }
        };
        timeout(MAX_WAIT_FOR_ROOM, attempts).await.map_err(overdue)?
    }

    /// `None` if its name is taken.
    pub async fn deed(
        self: &Arc<Self>,
        quest: Quest<'_>,
        version: u32,
    ) -> Result<Option<Deed>, Reason> {
        let (first, length) =
            if quest.is_hosted { (FIRST_ID, HOSTED_LENGTH) } else { (0, SERVED_LENGTH) };
        let (id, code) = (first + (secrets::random() >> 11) + 1, codes::any(length));
        let deed = Deed { id, code, node: self.id(), holder: Some(self.clone()) };
        lock(&self.owned).insert(id);
        let JoinParts { game, room, .. } = quest.join;
        let name =
            &room.as_ref().map_or(String::new(), |name| name_key(game, quest.is_hosted, name));
        let room = NewRoom { id, game, version, code: &deed.code, name };
        let is_own = self.register.open(deed.node, room).await.map_err(unavailable)?;
        Ok(is_own.then_some(deed))
    }
}

impl Deed {
    /// Leaves the row to the directory. Gives the code.
    pub fn keep(mut self) -> String {
        self.holder = None;
        std::mem::take(&mut self.code)
    }

    /// Gives it back if the other nodes will now find the room by it.
    pub async fn change_code(&self, code: String) -> Option<String> {
        self.holder.as_ref()?.register.change_code(self.id, &code).await.ok().map(|()| code)
    }
}

impl Drop for Deed {
    fn drop(&mut self) {
        if let Some(node) = &self.holder {
            node.keeper.send(Errand::Change(self.id, RoomChange::Delete));
        }
    }
}

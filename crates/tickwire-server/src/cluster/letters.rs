//! What nodes say to each other, and what each does about it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tickwire::AccountId;
use tickwire_backend::transport::{NodeId, Seat, Tiding};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::Node;
use super::annex::Parcel;
use super::view::{Bulletin, Load, Offered};
use crate::console::Question;
use crate::directory::Listing;
use crate::door::Door;
use crate::limits::{BEAT, CONSOLE_TIMEOUT, MAX_ANSWER_BYTES, MAX_LISTED_ROOMS, UNHEARD_BULLETINS};
use crate::{lock, secrets};

/// Add to the end, so that nodes of two versions can work together.
#[derive(Serialize, Deserialize)]
pub(super) enum Letter {
    Bulletin(Bulletin),
    Tidings(Vec<(AccountId, Tiding)>),
    Evict(Seat),
    Annex(Parcel),
    /// With a number that the answer repeats.
    Question(u64, Question),
    Answer(u64, Option<ByteBuf>),
}

type Answer = (NodeId, Option<ByteBuf>);

/// The questions that await their answers.
#[derive(Default)]
pub(super) struct Inquiries(Mutex<HashMap<u64, mpsc::UnboundedSender<Answer>>>);

impl Node {
    pub(super) fn read(self: &Arc<Self>, from: NodeId, letter: Letter, door: &Arc<Door>) {
        match (letter, &door.config.services) {
            (Letter::Bulletin(bulletin), _) => self.view.hear(from, bulletin),
            (Letter::Tidings(tidings), Some(services)) => {
                tidings.into_iter().for_each(|(account, tiding)| services.hear(account, tiding));
            }
            (Letter::Tidings(_), None) => {}
            (Letter::Evict(seat), _) => self.evict(seat, door),
            // What comes from a node that is not known yet will come again.
            (Letter::Annex(parcel), _) if self.view.has(from) => {
                self.annexes.receive(from, parcel, door)
            }
            (Letter::Annex(_), _) => {}
            (Letter::Question(number, question), _) => {
                let (post, door) = (self.post.clone(), door.clone());
                tokio::spawn(async move {
                    let answer = question.answer(&door, MAX_ANSWER_BYTES).await;
                    post.send_letter(Some(from), &Letter::Answer(number, answer.map(Into::into)));
                });
            }
            (Letter::Answer(number, answer), _) => {
                if let Some(inquiry) = lock(&self.inquiries.0).get(&number) {
                    drop(inquiry.send((from, answer)));
                }
            }
        }
    }

    /// The answers of those other nodes that have one in time.
    pub async fn ask_the_others(&self, question: &Question) -> BTreeMap<NodeId, Vec<u8>> {
        let (number, (sender, mut heard)) = (secrets::random(), mpsc::unbounded_channel());
        {
            let mut inquiries = lock(&self.inquiries.0);
            inquiries.retain(|_, inquiry| !inquiry.is_closed());
            inquiries.insert(number, sender);
        }
        let mut awaited = self.view.nodes();
        awaited.retain(|(node, _)| self.has_redis() && self.view.is_answering(*node));
        self.post.send_letter(None, &Letter::Question(number, question.clone()));
        let (deadline, mut answers) = (Instant::now() + CONSOLE_TIMEOUT, BTreeMap::new());
        while !awaited.is_empty()
            && let Ok(Some((from, answer))) = timeout_at(deadline, heard.recv()).await
        {
            awaited.retain(|(node, _)| *node != from);
            answers.extend(answer.map(|answer| (from, answer.into_vec())));
        }
        answers
    }

    pub(super) fn load(&self, door: &Door) -> Load {
        // Its rooms' seats are known at once, and those in zones of other nodes' worlds after a tick.
        let seats =
            door.directory.seats().max(door.meters.seats.get() as usize) + door.sessions.links();
        Load { busy: door.meters.busy(), seats: seats as u32, workers: door.meters.workers as u32 }
    }

    pub(super) async fn report(self: Arc<Self>, door: Arc<Door>) {
        let mut unheard = 0;
        loop {
            unheard = if self.has_redis() && self.view.has_unheard() { unheard + 1 } else { 0 };
            if unheard == UNHEARD_BULLETINS {
                tracing::error!(
                    "another node is in the database and is not heard; do all have the same Redis?"
                );
            }
            let (load, games) = (self.load(&door), door.directory.games());
            let bulletin = Bulletin {
                load,
                is_draining: self.is_draining(),
                is_full: door.directory.is_full(),
                games: games
                    .iter()
                    .map(|it| Offered {
                        name: it.schema().name().into(),
                        version: it.schema().version(),
                        fingerprint: it.fingerprint(),
                    })
                    .collect(),
                hosted: door.config.hosted.clone(),
                rooms: best_of_each_game(door.list(None)),
            };
            self.post.send_letter(None, &Letter::Bulletin(bulletin));
            self.annexes.tend(self.view.relief(load).filter(|_| !self.is_draining()), &door);
            sleep(BEAT / 10).await;
            let _ = timeout(BEAT - BEAT / 10, self.news.notified()).await;
        }
    }
}

fn best_of_each_game(mut rooms: Vec<Listing>) -> Vec<Listing> {
    rooms.sort_by_key(Listing::rank);
    let mut counts = HashMap::<_, usize>::new();
    rooms.retain(|room| {
        *counts.entry(room.game.clone()).and_modify(|it| *it += 1).or_insert(1) <= MAX_LISTED_ROOMS
    });
    rooms
}

//! Seats, names, chat, readiness and the host's rights.

use tickwire::client::{Client, Join, Notice, RequestId};
use tickwire::testing::{Harness, Peer};
use tickwire::{Code, Entity, Game, Reason, Room, Setup};

use crate::field::Runner;
use crate::support::{Shortcuts, code, harness, two_runners};

/// For two or three, with nobody let in after the start.
#[derive(Clone, Default, Entity)]
struct Quiz {
    starts: u8,
}

impl Game for Quiz {
    const NAME: &str = "quiz";
    type Input = ();
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.max_players(3).max_spectators(1).host_starts(2).late_join(false);
    }

    fn started(&mut self, _: &mut Room<Self>) {
        self.starts += 1;
    }
}

fn attempt(
    net: &mut Harness,
    peer: Peer,
    request: impl FnOnce(&mut Client) -> Result<RequestId, Reason>,
) -> Result<(), Reason> {
    let request = request(net.client(peer))?;
    net.answer(peer, request).map(drop)
}

fn started_quiz() -> (Harness, Peer, Peer) {
    let mut net = harness::<Quiz>();
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    attempt(&mut net, bob, |client| client.set_ready(true)).unwrap();
    attempt(&mut net, ann, Client::start).unwrap();
    net.run(0.5);
    (net, ann, bob)
}

#[test]
fn only_the_host_may_start_and_only_when_enough_are_ready() {
    let mut net = harness::<Quiz>();
    let ann = net.join("Ann");
    let problem = |result: Result<(), Reason>| result.unwrap_err().to_string();
    assert_eq!(problem(attempt(&mut net, ann, Client::start)), "the game needs 2 players");
    let bob = net.join("Bob");
    assert_eq!(problem(attempt(&mut net, ann, Client::start)), "Bob is not ready");
    assert_eq!(code(attempt(&mut net, bob, Client::start)), Some(Code::NotHost));
    assert_eq!(net.room().game::<Quiz>().starts, 0);

    let (mut net, ann, bob) = started_quiz();
    assert!(net.client(bob).lobby().started);
    assert_eq!(code(attempt(&mut net, ann, Client::start)), Some(Code::AlreadyStarted));
    assert_eq!(net.room().game::<Quiz>().starts, 1);
}

#[test]
fn a_game_can_shut_out_late_players_and_still_let_spectators_in() {
    let (mut net, ann, _) = started_quiz();
    assert_eq!(net.enter(Join::new("quiz")), Err(Code::AlreadyStarted));
    assert!(net.enter(Join::new("quiz").spectate()).is_ok());
    assert_eq!(net.enter(Join::new("quiz").spectate()), Err(Code::RoomFull));

    net.edit(|_: &mut Quiz, room| room.return_to_lobby());
    net.run(0.5);
    assert!(net.client(ann).lobby().members.iter().all(|member| !member.ready));
    assert!(net.enter(Join::new("quiz")).is_ok());
    assert_eq!(net.enter(Join::new("quiz")), Err(Code::RoomFull));
}

#[test]
fn the_next_player_is_host_while_the_first_is_away() {
    let (mut net, ann, bob) = two_runners();
    net.cut(ann, 2.0);
    net.run(1.0);
    assert_eq!(Some(net.player(bob)), net.client(bob).lobby().host);
    net.run(5.0);
    assert_eq!(Some(net.player(ann)), net.client(bob).lobby().host);
}

#[test]
fn only_the_host_may_kick() {
    let (mut net, ann, bob) = two_runners();
    let [host, guest] = [ann, bob].map(|peer| net.player(peer));
    assert_eq!(code(attempt(&mut net, bob, |client| client.kick(host))), Some(Code::NotHost));
    attempt(&mut net, ann, |client| client.kick(guest)).unwrap();
    net.run(0.5);
    assert_eq!(net.closure(bob), Some(Code::Kicked));
    assert_eq!(net.client(ann).lobby().members.len(), 1);
    assert_eq!(code(attempt(&mut net, ann, |client| client.kick(guest))), Some(Code::Gone));
}

#[test]
fn a_spectator_sees_the_game_and_the_game_does_not_see_them() {
    let (mut net, ann, _) = two_runners();
    let watcher = net.enter(Join::new("field").name("Wes").spectate()).unwrap();
    net.run(0.5);
    assert_eq!(net.client(watcher).iter::<Runner>().count(), 2);
    assert!(net.client(ann).lobby().members[2].spectator);
    net.client(watcher).leave();
    net.run(0.5);
    assert_eq!(net.hooks(), ["opened", "joined 1", "joined 2"]);
}

#[test]
fn names_are_tidied_made_up_or_refused() {
    let (mut net, ann, bob) = two_runners();
    net.enter(Join::new("field").name("\u{feff}  Zoë \t\n <b>张\u{202e} ")).unwrap();
    net.enter(Join::new("field").name(" ")).unwrap();
    assert_eq!(net.enter(Join::new("field").name(&"é".repeat(33))), Err(Code::BadName));
    assert_eq!(code(attempt(&mut net, bob, |client| client.rename("\n"))), Some(Code::BadName));
    attempt(&mut net, bob, |client| client.rename("Rob")).unwrap();
    net.run(0.5);
    let names: Vec<_> = net.client(ann).lobby().members.iter().map(|m| m.name.clone()).collect();
    assert_eq!(names, ["Ann", "Rob", "Zoë <b>张", "Player 4"]);
    let renamed = net.player(bob);
    assert_eq!(net.in_field(|room| room.name(renamed).map(String::from)).unwrap(), "Rob");
}

#[test]
fn chat_reaches_everyone_within_its_rate_and_length() {
    let (mut net, ann, bob) = two_runners();
    assert_eq!(code(net.client(ann).chat(&"好".repeat(501))), Some(Code::TooLarge));
    let requests: Vec<_> =
        (0..6).map(|n| net.client(ann).chat(&format!("hi {n}")).unwrap()).collect();
    assert_eq!(code(net.answer(ann, requests[5])), Some(Code::RateLimited));
    let line = |notice| match notice {
        Notice::Chat { name, text, .. } => format!("{name}: {text}"),
        other => panic!("{other:?}"),
    };
    let lines: Vec<_> = net.notices(bob).into_iter().map(line).collect();
    assert_eq!(lines, (0..5).map(|n| format!("Ann: hi {n}")).collect::<Vec<_>>());
}

//! A room's calls, with the test as the backend.

use tickwire::testing::{Harness, check_determinism};
use tickwire::{
    AccountId, Blueprint, Entity, Game, PlayerId, Refusal, Reply, Room, Setup, Simulation,
};

#[derive(Clone, Default, Entity)]
struct Teller {
    heard: Vec<String>,
}

impl Game for Teller {
    const NAME: &str = "teller";
    type Input = ();
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(_: &mut Setup<Self>) {}

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        room.call_once(player, "welcome", "pay", room.account(player));
    }

    fn replied(&mut self, _: &mut Room<Self>, reply: Reply) {
        let answer = reply
            .read::<u8>()
            .map_or_else(|refusal| refusal.code().into(), |gold| gold.to_string());
        self.heard.push(format!(
            "{} {} {:?} {answer}",
            reply.player(),
            reply.service(),
            reply.key()
        ));
    }
}

#[test]
fn a_reply_comes_on_a_later_tick_and_replays_from_the_log() {
    let mut net = Harness::new::<Teller>();
    net.logs();
    let account = AccountId::new(77).unwrap();
    net.join_as("Ann", account);
    net.join("Nobody");
    net.join_as("Bob", AccountId::new(78).unwrap());
    let calls = net.calls();
    assert_eq!((calls.len(), calls[0].account, &*calls[0].args), (2, Some(account), "77"));

    net.reply(&calls[0], Ok(5));
    net.reply(&calls[1], Err::<(), _>(Refusal::new("poor", "no gold")));
    net.run(0.1);
    let heard = [
        "2 pay Some(\"welcome\") not_signed_in",
        "1 pay Some(\"welcome\") 5",
        "3 pay Some(\"welcome\") poor",
    ];
    assert_eq!(net.room().game::<Teller>().heard, heard);

    let game = Blueprint::of::<Teller>().unwrap();
    let mut replay = Simulation::new(&game, 0);
    net.logs().iter().for_each(|log| replay.step(log));
    assert_eq!(replay.checksum(), net.room().checksum());
    check_determinism(&game, 1, 200).unwrap();
}

#[test]
fn a_call_for_a_player_who_has_left_is_refused_with_a_warning() {
    let mut net = Harness::new::<Teller>();
    net.edit(|_: &mut Teller, room| room.call(PlayerId::new(9).unwrap(), "pay", ()));
    net.run(0.1);
    assert_eq!(net.room().game::<Teller>().heard, ["9 pay None gone"]);
    assert_eq!(net.warnings(), ["pay was called for a player who had left; call it from `left`"]);
}

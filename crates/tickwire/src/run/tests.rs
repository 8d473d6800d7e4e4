use proptest::prelude::*;

use super::log::Action;
use super::{RunLog, RunTicket, Solo};
use crate::protocol::encoded;
use crate::testing::arbitrary::{any_damage, seeded};
use crate::{Blueprint, Entity, Game, Net, PlayerId, Reason, Room, Setup};

#[derive(Clone, Default, Entity)]
struct Tally {
    total: u32,
}

#[derive(Clone, Net)]
enum Add {
    Some(#[net(range = 0..=9)] u8),
}

impl Game for Tally {
    const NAME: &str = "tally";
    type Input = bool;
    type Command = Add;
    type Event = ();
    type Timer = ();

    fn setup(_: &mut Setup<Self>) {}

    fn input(&mut self, _: &mut Room<Self>, _: PlayerId, is_held: bool) {
        self.total += u32::from(is_held);
    }

    fn command(
        &mut self,
        _: &mut Room<Self>,
        _: PlayerId,
        Add::Some(more): Add,
    ) -> Result<(), Reason> {
        self.total += u32::from(more);
        Ok(())
    }
}

fn honest() -> (Blueprint, RunTicket, RunLog) {
    let game = Blueprint::of::<Tally>().unwrap();
    let ticket = RunTicket::new(&game, &Tally::default(), 7).unwrap();
    let mut solo = Solo::new(&game, &ticket).unwrap();
    for tick in 0..40 {
        let commands = [(0, &[0, 4][..])];
        solo.play(&[2 * u8::from(tick % 16 < 8)], &[], &commands[..usize::from(tick % 10 == 0)]);
    }
    (game, ticket, solo.log())
}

#[test]
fn the_format_of_a_log_is_frozen() {
    let (game, ticket, log) = honest();
    assert_eq!(
        log.as_str(),
        "VFdSTgEAAAcol3FKEvfBB6wBAQIDAgAEAAgBAQAAAgMCAAQABgEBAgAEAwIABAAEAQEAAAYDAgAEAAIBAQIACA=="
    );
    assert_eq!(log.verify(&game, &ticket).unwrap().game::<Tally>().total, 32);
}

#[test]
fn what_no_client_could_have_done_is_refused_by_name() {
    let (game, ticket, log) = honest();
    let (head, _) = log.read().unwrap();
    let flood = [vec![Action::Command(&[0, 2]); 21], vec![Action::Run(40)]].concat();
    for (actions, why) in [
        (&[Action::Run(u64::MAX)][..], "the log goes on after the end of its run"),
        (&[Action::Run(39)], "the log is cut short"),
        (&[Action::Input(&[8]), Action::Run(40)], "it does not fit the game's type"),
        (&[Action::Command(&[0, 20]), Action::Run(40)], "a value is outside its declared range"),
        (&flood, "Some is limited to 20 a second"),
    ] {
        let forged = RunLog::write(head, &actions.iter().flat_map(encoded).collect::<Vec<_>>());
        let refusal = forged.verify(&game, &ticket).err().unwrap();
        assert!(refusal.message().ends_with(why), "{refusal}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_log_is_refused_or_gives_the_same_room(damage in any_damage()) {
        let (game, ticket, log) = honest();
        let (head, mut actions) = log.read().unwrap();
        damage.apply(&mut actions);
        if let Ok(room) = RunLog::write(head, &actions).verify(&game, &ticket) {
            prop_assert_eq!(room.game::<Tally>().total, 32);
        }
    }
}

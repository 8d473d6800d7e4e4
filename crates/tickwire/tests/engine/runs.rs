//! A game for one, played with no server and judged from its log.

use std::time::Duration;

use tickwire::client::{Notice, Run, Status};
use tickwire::{Code, RunLog, RunTicket};

use crate::melee::*;
use crate::support::code;

fn ticket(gold: u32, seed: u64) -> RunTicket {
    RunTicket::new(&melee(), &Melee { gold, ..Melee::default() }, seed).unwrap()
}

fn begin(ticket: &RunTicket) -> Run {
    let mut run = Run::new(&melee(), ticket).unwrap();
    assert!(run.update(Duration::ZERO).contains(&Notice::Joined));
    run
}

fn play(run: &mut Run, seconds: u32) -> Vec<Notice> {
    (0..seconds * 8).flat_map(|_| run.update(Duration::from_millis(125))).collect()
}

fn refusal(log: &RunLog, ticket: &RunTicket) -> (String, String) {
    let refusal = log.verify(&melee(), ticket).err().expect("the log was accepted");
    (refusal.code().into(), refusal.message().into())
}

#[test]
fn the_judge_reaches_the_players_state_and_held_inputs_cost_nothing() {
    let ticket = ticket(1, 5);
    let mut run = begin(&ticket);
    let (kite, _) = run.mine::<Kite>().unwrap();
    run.move_entity(kite, Kite { height: 9.0 }).unwrap();
    run.send(Ask::Roll(3)).unwrap();
    run.send(Ask::Pay).unwrap();
    push(&mut run, 1);
    let notices = play(&mut run, 600);
    assert!(notices.contains(&Notice::Event(Heard::Rolled { number: 3, push: 0 }.into())));
    let room = run.log().verify(&melee(), &ticket).unwrap();
    assert_eq!((room.tick().0, room.checksum()), (36_001, run.room().unwrap().checksum()));
    assert_eq!(room.iter::<Fighter>().next().unwrap().1.position.x, 600.0 * SPEED);
    assert_eq!(room.get::<Kite>(kite).unwrap().height, 9.0);
    assert_eq!(room.game::<Melee>().journal, ["unavailable"]);
    assert!(run.log().as_str().len() < 80);
    assert_eq!(code(run.chat("hello")), Some(Code::Unsuitable));
}

#[test]
fn a_refused_command_leaves_no_trace_and_one_in_a_log_is_a_forgery() {
    let mut run = begin(&ticket(1, 5));
    let requests = [Ask::Buy, Ask::Buy, Ask::Roll(1)].map(|ask| run.send(ask).unwrap());
    let notices = play(&mut run, 1);
    let accepted = requests.map(|wanted| {
        notices.iter().find_map(|notice| match notice {
            Notice::Answered { request, result, .. } if *request == wanted => Some(result.is_ok()),
            _ => None,
        })
    });
    assert_eq!(accepted, [Some(true), Some(false), Some(true)]);
    assert_eq!(run.log().verify(&melee(), &ticket(1, 5)).unwrap().game::<Melee>().gold, 0);

    let message = "the rules refuse Buy on tick 2: there is no gold left";
    assert_eq!(refusal(&run.log(), &ticket(0, 5)), ("illegal_action".into(), message.into()));
    assert_eq!(refusal(&run.log(), &ticket(2, 5)).0, "diverged");
    assert_eq!(refusal(&run.log(), &ticket(1, 6)).0, "wrong_seed");
}

#[test]
fn a_run_goes_on_from_its_log_and_closes_with_its_room() {
    let ticket = ticket(0, 1);
    let mut run = begin(&ticket);
    push(&mut run, 1);
    play(&mut run, 2);
    let mut run = Run::resume(&melee(), &ticket, &run.log()).unwrap();
    play(&mut run, 1);
    assert_eq!(run.mine::<Fighter>().unwrap().1.position.x, 2.0 * SPEED);
    run.send(Ask::End).unwrap();
    assert!(
        matches!(play(&mut run, 1).last(), Some(Notice::Closed(reason)) if reason.code() == Code::RoomClosed)
    );
    assert!(run.log().verify(&melee(), &ticket).unwrap().is_closed());
}

#[test]
fn a_run_stops_at_its_greatest_length_with_a_log_that_still_verifies() {
    let mut short = serde_json::to_value(ticket(0, 1)).unwrap();
    short["maxTicks"] = 100.into();
    let short = serde_json::from_value(short).unwrap();
    let (mut run, mut longer) = (begin(&short), begin(&ticket(0, 1)));
    play(&mut run, 3);
    play(&mut longer, 3);
    assert!(
        matches!(run.status(), Status::Closed(reason) if reason.message().contains("greatest length"))
    );
    let judged = run.log().verify(&melee(), &short).unwrap();
    assert!(judged.tick().0 == 100 && judged.is_closed());
    assert_eq!(refusal(&longer.log(), &short).1, "the run has 181 ticks, and the limit is 100");

    let (mut run, mut tick) = (begin(&ticket(0, 1)), 0);
    while *run.status() == Status::Joined {
        tick += 1;
        push(&mut run, [1, -1][tick % 2]);
        run.update(Duration::from_micros(16_667));
    }
    assert!((1_040_000..=1 << 20).contains(&run.log().as_str().len()));
    run.log().verify(&melee(), &ticket(0, 1)).unwrap();
}

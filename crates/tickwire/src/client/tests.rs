//! A hostile host can end a client's seat, but cannot hang it or fill its memory.

use std::time::Duration;

use super::{Client, Interpolation, Node, Notice, Status};
use crate::data::{ByteSink, Payload, Precision, Value};
use crate::dynamic::{Field, Schema, Type};
use crate::limits::{MAX_SNAPSHOT_BYTES, MAX_UPDATE_EFFORT, MAX_WAITING_EVENT_BYTES};
use crate::protocol::tests::{play_back, transcript};
use crate::protocol::{Down, encoded};
use crate::testing::arbitrary::{hollow_lists, write_hollow};
use crate::{Blueprint, Code, Entity, Game, Net, Netcode, PlayerId, Room, Setup, Tick};

const BOOKS: usize = 100;
const LETTERS: usize = 60_000;
/// Enough for every book to enter. After them, each changes on every tick.
const QUIET_TICKS: usize = BOOKS + 10;
/// After the last of an honest host's packets.
const NOW: Duration = Duration::from_secs(4);

#[derive(Clone, Default, Entity)]
struct Library;

#[derive(Clone, Default, Entity)]
struct Book {
    #[net(max_bytes = 60_000)]
    text: String,
}

#[derive(Clone, Net)]
enum Reading {
    Aloud(#[net(max_bytes = 60_000)] String),
}

impl Game for Library {
    const NAME: &str = "library";
    type Input = ();
    type Command = ();
    type Event = Reading;
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.entity::<Book>();
    }

    fn opened(&mut self, room: &mut Room<Self>) {
        (0..BOOKS).for_each(|_| _ = room.spawn(Book { text: "a".repeat(LETTERS) }));
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        if room.tick().0 > QUIET_TICKS as u64 {
            let letter = ["b", "c"][room.tick().0 as usize % 2];
            room.iter_mut::<Book>().for_each(|(_, book)| book.text.replace_range(..1, letter));
        }
    }
}

/// A client that has the whole room, and a frame in which nothing happens.
fn reader() -> (Client, Vec<u8>) {
    let mut down = transcript(&Blueprint::of::<Library>().unwrap(), vec![vec![]; QUIET_TICKS]);
    let quiet = down.pop().unwrap();
    let client = play_back(down, vec![]);
    assert_eq!(client.entities().count(), BOOKS);
    (client, quiet)
}

fn ending_after(client: &mut Client, packet: Vec<u8>) -> Option<Code> {
    client.link_received(Some(packet), NOW);
    client.update_at(NOW);
    let Status::Closed(reason) = client.status() else { return None };
    Some(reason.code())
}

#[test]
fn short_frames_of_a_large_room_cannot_take_up_an_update_without_end() {
    let ((mut client, quiet), most) = (reader(), MAX_UPDATE_EFFORT / (BOOKS * LETTERS));
    assert_eq!(ending_after(&mut client, quiet.repeat(most * 2 / 3)), None);
    assert_eq!(ending_after(&mut client, quiet.repeat(most * 2 / 3)), None);
    assert_eq!(ending_after(&mut client, quiet.repeat(most + 2)), Some(Code::TooSlow));
}

#[test]
fn changes_to_large_fields_are_told_over_several_updates() {
    let mut down = transcript(&Blueprint::of::<Library>().unwrap(), vec![vec![]; QUIET_TICKS + 8]);
    let changes = down.split_off(QUIET_TICKS).concat();
    let mut client = play_back(down, vec![]);
    client.set_interpolation(Interpolation::Off);
    client.link_received(Some(changes), NOW);
    let is_change = |notice: &&Notice| matches!(notice, Notice::Changed { .. });
    let frames = [(); 4].map(|()| client.update_at(NOW).iter().filter(is_change).count() / BOOKS);
    // Each frame tells of 12 MB.
    assert_eq!(frames, [3, 3, 2, 0]);
}

#[test]
fn frames_that_wait_are_limited_in_bytes() {
    let (mut client, quiet) = reader();
    client.set_interpolation(Interpolation::Fixed(Duration::from_secs(2)));
    client.link_received(Some(quiet.repeat(60)), NOW);
    client.keep_alive(NOW);
    let waiting = client.seat.unwrap().playback.ahead.len();
    assert!((2..=MAX_SNAPSHOT_BYTES / (BOOKS * LETTERS)).contains(&waiting), "{waiting}");
}

#[test]
fn events_for_a_tick_that_never_comes_are_limited_in_bytes() {
    let ((mut client, _), most) = (reader(), MAX_WAITING_EVENT_BYTES / LETTERS);
    let reading = Value::from(Reading::Aloud("a".repeat(LETTERS)));
    let event = reading.to_bytes(&client.schema().unwrap().event, Precision::Wire);
    let event = encoded(&Down::Event { tick: Tick(1 << 40), event: &event });
    assert_eq!(ending_after(&mut client, event.repeat(most - 1)), None);
    assert_eq!(ending_after(&mut client, event.repeat(2)), Some(Code::TooSlow));
}

#[test]
fn a_chat_line_is_limited() {
    let (mut client, from) = (reader().0, PlayerId::new(1).unwrap());
    let line = |length| encoded(&Down::Chat { from, name: "Ann", text: &"😀".repeat(length) });
    assert_eq!(ending_after(&mut client, line(500)), None);
    assert_eq!(ending_after(&mut client, line(501)), Some(Code::TooLarge));
}

#[test]
fn a_beat_at_the_end_of_time_is_refused() {
    let game = Blueprint::of::<Library>().unwrap().on_peers(Netcode::lockstep()).unwrap();
    let mut client = play_back(transcript(&game, [vec![]]), vec![game]);
    let beat = |tick| encoded(&Down::Beat { due: Tick(tick), heard: Tick(tick) });
    assert_eq!(ending_after(&mut client, beat(1 << 40)), None);
    assert_eq!(ending_after(&mut client, beat(u64::MAX)), Some(Code::Malformed));
}

#[test]
fn a_few_bytes_cannot_stand_for_many_values() {
    let fields = |count, ty: Type| {
        Vec::from_iter((0..count).map(|number| Field::new(&format!("f{number}"), ty.clone())))
    };
    let list = |fields| Type::List(Type::Struct(fields).into(), 1000);

    // It claims 60 items, and has the bytes of one and a half.
    let bytes = [[120].as_slice(), &[0; 60]].concat();
    let read = Payload::new(&list(fields(40, Type::Bool)), &bytes, Precision::Wire).value();
    assert!(matches!(read, Value::List(items) if items.len() == 2));

    let hollow = |count| {
        let mut schema = Blueprint::of::<Library>().unwrap().schema().clone();
        let mut item = fields(count, Type::NOTHING);
        item.push(Field::new("flag", Type::Bool));
        schema.input = list(item);
        Schema::from_json(&schema.to_json()).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(hollow(8), Ok(()));
    assert!(hollow(9).unwrap_err().contains("8 empty structs"));
}

#[test]
fn events_count_by_their_values_until_the_game_has_taken_them() {
    let (mut client, player) = (reader().0, PlayerId::new(1).unwrap());
    client.seat.as_mut().unwrap().schema.event = hollow_lists();
    // It is 1.6% of the limit in bytes, and 62% in values.
    let mut event = Vec::new();
    write_hollow(8, &mut ByteSink::new(&mut event, Precision::Wire));
    let event = encoded(&Down::Event { tick: Tick(0), event: &event });
    let let_out = [event, encoded(&Down::Moved(player))].concat();
    assert_eq!(ending_after(&mut client, let_out.clone()), None);
    assert_eq!(ending_after(&mut client, let_out.clone()), None);
    assert_eq!(ending_after(&mut client, let_out.repeat(2)), Some(Code::TooSlow));
}

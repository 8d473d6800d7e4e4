//! Hooks, timers, departures and the end of a room.

use tickwire::client::Notice;
use tickwire::testing::Harness;
use tickwire::{Code, Reason};

use crate::field::{Crate, Field, News, Runner};
use crate::support::{Shortcuts, two_runners};

#[test]
fn the_hooks_tell_a_rooms_whole_story() {
    let (mut net, ann, bob) = two_runners();
    net.cut(ann, 1.0);
    net.run(4.0);
    net.client(bob).leave();
    net.run(1.0);
    net.in_field(|room| room.close());
    net.run(1.0);
    let expected =
        ["opened", "joined 1", "joined 2", "dropped 1", "returned 1", "left 2", "left 1", "closed"];
    assert_eq!(net.hooks(), expected);
    assert_eq!(
        [ann, bob].map(|peer| net.closure(peer)),
        [Some(Code::RoomClosed), Some(Code::Left)]
    );
}

#[test]
fn what_a_leaver_owned_despawns_or_returns_to_the_server() {
    let (mut net, ann, bob) = two_runners();
    let (owner, (runner, _)) = (net.player(ann), net.actual::<Runner>(ann));
    let heirloom = net.in_field(|room| room.spawn_owned(owner, Crate::default()));
    net.run(0.5);
    assert_eq!(net.client(bob).entity(heirloom).unwrap().owner(), Some(owner));
    net.client(ann).leave();
    net.run(0.5);
    assert!(net.client(bob).entity(runner).is_none());
    assert_eq!(net.client(bob).entity(heirloom).unwrap().owner(), None);
}

#[test]
fn timers_fire_in_order_unless_cancelled_and_die_with_the_room() {
    let mut net = Harness::new::<Field>();
    net.in_field(|room| {
        room.after(2.0, 1);
        room.after(1.0, 2);
        room.after(1.0, 3);
        room.after(0.0, 4);
        room.after(4.0, 5);
        let cancelled = room.after(0.5, 6);
        assert!(room.cancel(cancelled) && !room.cancel(cancelled));
    });
    net.run(3.0);
    net.in_field(|room| room.close());
    net.run(3.0);
    let timers = ["timer 4 on 1", "timer 2 on 30", "timer 3 on 30", "timer 1 on 60", "closed"];
    assert_eq!(net.hooks()[1..], timers);
}

#[test]
fn the_last_events_arrive_before_the_news_of_the_end() {
    let (mut net, ann, bob) = two_runners();
    let kicked = net.player(bob);
    net.in_field(|room| {
        room.broadcast(News::Number(1));
        room.kick(kicked, "no running");
    });
    net.run(1.0);
    net.in_field(|room| {
        room.broadcast(News::Number(2));
        room.close();
    });
    net.run(1.0);
    let ends =
        [(ann, 2, Code::RoomClosed.into()), (bob, 1, Reason::new(Code::Kicked, "no running"))];
    for (peer, number, reason) in ends {
        let notices = net.notices(peer);
        assert!(notices.contains(&Notice::Event(News::Number(number).into())));
        assert_eq!(notices.last(), Some(&Notice::Closed(reason)));
    }
}

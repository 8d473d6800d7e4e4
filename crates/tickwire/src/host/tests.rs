use proptest::prelude::*;

use crate::client::{Interpolation, Notice, Transport};
use crate::data::{Row, Value};
use crate::testing::arbitrary::{any_game, seeded};
use crate::testing::{Conditions, Harness, Peer};
use crate::{Control, Entity, EntityId, Game, Net, PlayerId, Reason, Room, Setup, Step, Tick};

/// Every entity as the server would have this peer see it.
fn expected_scene(net: &Harness, peer: Peer) -> Vec<(EntityId, Option<PlayerId>, Value)> {
    let (stage, mut row, mut scene) = (&net.room().stage, Row::default(), Vec::new());
    for (table, layout) in stage.entities.tables.iter().zip(stage.blueprint.layouts()).skip(1) {
        for (index, tag) in table.tags.iter().enumerate() {
            table.write_row(index, &mut row);
            let is_owner = tag.stamp.owner == Some(net.player(peer));
            let seen = row.as_ref().fields(layout);
            let seen = seen.filter(|(slot, _)| is_owner || !slot.field.is_owner_only());
            let fields = seen.map(|(slot, part)| (slot.field.name.clone(), part.value(slot)));
            scene.push((tag.id, tag.stamp.owner, Value::Struct(fields.collect())));
        }
    }
    scene.sort_by_key(|(id, ..)| *id);
    scene
}

/// Smooth fields fade to their values, so they are left out.
fn without_smooth(net: &Harness, id: EntityId, fields: Value) -> Value {
    let (stage, Value::Struct(mut fields)) = (&net.room().stage, fields) else { unreachable!() };
    let kind = &stage.blueprint.schema().kinds[stage.entities.place(id).unwrap().0];
    fields.retain(|(name, _)| kind.fields.iter().any(|f| f.name == *name && !f.smooth));
    Value::Struct(fields)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_client_of_any_game_holds_what_it_may_see_after_every_tick(game in any_game(), seed: u64) {
        let (mut net, mut peers) = (Harness::of(&game, seed), Vec::new());
        for frame in 0..200 {
            if frame % 50 == 0 {
                let peer = net.join("");
                net.client(peer).set_interpolation(Interpolation::Off);
                peers.push(peer);
            }
            net.step();
            for &peer in &peers {
                let views = net.client(peer).entities();
                let scene: Vec<_> = views.map(|view| (view.id(), view.owner(), view.fields())).collect();
                let [scene, expected] = [scene, expected_scene(&net, peer)].map(|scene| {
                    let plain = |(id, owner, fields)| (id, owner, without_smooth(&net, id, fields));
                    scene.into_iter().map(plain).collect::<Vec<_>>()
                });
                prop_assert_eq!(scene, expected);
            }
        }
    }
}

#[derive(Clone, Default, Entity)]
struct Track;

#[derive(Clone, Default, Entity)]
struct Walker {
    #[net(step = 1.0, smooth)]
    x: f32,
}

#[derive(Clone, Debug, PartialEq, Net)]
enum Count {
    Is(u32),
}

impl Control<Track> for Walker {
    fn control(&mut self, walks: &bool, _: &mut Step<Track>) {
        self.x += f32::from(*walks);
    }
}

impl Game for Track {
    const NAME: &str = "track";
    type Input = bool;
    type Command = Count;
    type Event = Count;
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.controlled::<Walker>();
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        room.spawn_owned(player, Walker::default());
    }

    fn command(&mut self, room: &mut Room<Self>, _: PlayerId, count: Count) -> Result<(), Reason> {
        room.broadcast(count);
        Ok(())
    }
}

/// No count wraps in memory. Each is set just short of where its form on the wire does, or where
/// 32 bits would.
#[test]
fn every_counter_passes_its_maximum_unnoticed() {
    for transport in [Transport::WebSocket, Transport::WebTransport] {
        const NEARLY: u64 = u32::MAX as u64 - 20;
        let mut net = Harness::new::<Track>();
        net.set_transport(transport);
        net.set_conditions(Conditions::round_trip_ms(100).jitter_ms(20));
        net.server.entrance.sim.stage.facts.tick = Tick(NEARLY - 60);
        net.server.entrance.sim.stage.entities.next_id = u32::MAX.into();
        net.server.entrance.next_player = PlayerId::new(PlayerId::MAX).unwrap();
        let (first_client, bob) = (net.join("Ann"), net.join("Bob"));
        assert_eq!([first_client, bob].map(|peer| net.player(peer).get()), [PlayerId::MAX, 1]);

        let ticket = net.client(first_client).ticket().unwrap();
        net.run(0.5);
        net.cut(first_client, f32::INFINITY);
        net.run(0.3);
        let session = &mut net.server.entrance.sessions[0];
        (session.next_request, session.outbox.first) = (NEARLY, NEARLY);
        (session.inputs.next_received, session.inputs.next_applied) = (NEARLY, NEARLY);
        let ann = net.resume(ticket);
        // Pings carry 32 bits of milliseconds.
        net.set_pace(ann, (f64::from(u32::MAX) / 1000.0 - 1.0) * 60.0);
        net.step();
        net.set_pace(ann, 1.0);
        net.run(0.5);

        net.client(ann).set_input(true).unwrap();
        for count in 0..50 {
            net.client(ann).send(Count::Is(count)).unwrap();
            net.run(0.1);
            if count == 25 {
                net.cut(ann, 0.0);
            }
        }
        net.run(1.0);
        let heard = net.notices(ann).into_iter().filter_map(|notice| match notice {
            Notice::Event(event) => event.to::<Count>().ok(),
            _ => None,
        });
        assert!(heard.eq((0..50).map(Count::Is)));
        let stats = net.client(ann).stats();
        assert!(stats.corrections == 0 && (100..200).contains(&stats.round_trip.as_millis()));
        let (walker, _) = net.client(ann).mine::<Walker>().unwrap();
        assert!(net.client(bob).get::<Walker>(walker).unwrap().x > 150.0);
        assert!(net.client(bob).tick().0 > u32::MAX.into());

        // Over half of 16 bits of ticks at rest, with over 8 bits of teleports, and then a move.
        let (resting, _) = net.client(bob).mine::<Walker>().unwrap();
        for _ in 0..300 {
            net.edit(|_: &mut Track, room| room.teleport(resting));
            net.run(4.0);
        }
        net.edit(|_: &mut Track, room| room.get_mut::<Walker>(resting).unwrap().x = 77.0);
        net.run(2.0);
        assert_eq!(
            [ann, bob].map(|peer| net.client(peer).get::<Walker>(resting).unwrap().x),
            [77.0; 2]
        );
    }
}

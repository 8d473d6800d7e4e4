//! A steady tick allocates nothing.

use super::{Arrival, Host, Label, Link};
use crate::protocol::{Low16, Up, append};
use crate::{
    Angle, Blueprint, Code, Control, Entity, Game, Interest, PlayerId, Room, Setup, Step, Vec2,
};

/// A client that sends one input a tick.
#[derive(Default)]
struct Steady {
    inputs: u64,
    has_spoken: bool,
    packet: Vec<u8>,
}

impl Link for Steady {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        self.has_spoken ^= true;
        if !self.has_spoken {
            return Ok(None);
        }
        self.packet.clear();
        append(&mut self.packet, &Up::Ping(1));
        append(
            &mut self.packet,
            &Up::Input { number: Low16::of(self.inputs), input: &[2], moves: vec![] },
        );
        self.inputs += 1;
        Ok(Some(&self.packet))
    }

    fn send(&mut self, _: &[u8]) {}

    fn is_congested(&mut self) -> bool {
        false
    }
}

#[derive(Clone, Default, Entity)]
#[net(rewinds)]
struct Dancer {
    #[net(step = 0.125, smooth, position)]
    position: Vec2,
    #[net(owner_only)]
    beat: u8,
    name: String,
}

impl<G: Game<Input = bool>> Control<G> for Dancer {
    fn control(&mut self, dances: &bool, _: &mut Step<G>) {
        self.beat = self.beat.wrapping_add((*dances).into());
    }
}

macro_rules! ball {
    ($game:ident, $interest:expr) => {
        #[derive(Clone, Default, Entity)]
        struct $game;

        impl Game for $game {
            const NAME: &str = "ball";
            type Input = bool;
            type Command = ();
            type Event = ();
            type Timer = ();

            fn setup(setup: &mut Setup<Self>) {
                $interest.into_iter().fold(setup.controlled::<Dancer>(), Setup::interest);
            }

            fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
                room.spawn_owned(player, Dancer { name: "Ann".into(), ..Dancer::default() });
                (0..100).for_each(|_| _ = room.spawn(Dancer::default()));
            }

            /// Circles take entities in and out of every view, and come round in 64 ticks.
            fn tick(&mut self, room: &mut Room<Self>) {
                let beat = room.tick().0;
                for (id, dancer) in room.iter_mut::<Dancer>() {
                    let turn = Angle::from_radians(((beat + id.0) % 64) as f32 / 10.186);
                    dancer.position =
                        turn.direction() * (id.0 % 50) as f32 + (id.0 % 7 * 20) as f32;
                }
            }
        }
    };
}

ball!(Open, None);
ball!(Near, Some(Interest::radius(50.0)));
ball!(Thrifty, Some(Interest::radius(50.0).bytes_per_second(3000)));

#[test]
fn a_steady_tick_allocates_nothing() {
    for game in [Blueprint::of::<Open>(), Blueprint::of::<Near>(), Blueprint::of::<Thrifty>()] {
        let mut host = Host::new(&game.unwrap(), 0, Label::default());
        for secret in 0..4 {
            let arrival = Arrival {
                tenancy: None,
                name: String::new(),
                spectator: false,
                secret,
                reservation: Box::new(()),
            };
            host.join(Steady::default(), arrival);
        }
        let mut run =
            || allocation_counter::measure(|| (0..1000).for_each(|_| host.tick())).count_total;
        assert_eq!([run() > 0, run() > 0], [true, false]);
        assert_eq!(host.sessions.len(), 4);
    }
}

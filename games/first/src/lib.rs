use tickwire::{Control, Entity, Game, Net, PlayerId, Room, Setup, Step, Vec2};

#[derive(Clone, Default, Entity)]
pub struct Yard;

#[derive(Clone, Entity)]
pub struct Runner {
    #[net(range = 0.0..500.0, smooth)]
    pub position: Vec2,
}

#[derive(Clone, Net)]
pub struct Stick {
    #[net(range = -1.0..1.0)]
    pub direction: Vec2,
}

impl Control<Yard> for Runner {
    fn control(&mut self, stick: &Stick, step: &mut Step<Yard>) {
        let stride = stick.direction.clamp_length_max(1.0) * 200.0 * step.dt();
        self.position = (self.position + stride).clamp(Vec2::ZERO, Vec2::splat(500.0));
    }
}

impl Game for Yard {
    const NAME: &str = "yard";
    type Input = Stick;
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.max_players(4).controlled::<Runner>();
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        let position = Vec2::new(room.rng().between(50.0..450.0), 250.0);
        room.spawn_owned(player, Runner { position });
    }
}

tickwire_cli::export!(Yard);

//! A game declared at run time, with no derive, as a scripting language would declare it.

use tickwire::client::Join;
use tickwire::dynamic::{Dynamic, Field, Kind, Payload, Rules, Scale, Type, Value, Variant};
use tickwire::testing::{Conditions, Harness, check_determinism};
use tickwire::{Blueprint, EntityId, PlayerId, Reason, Room, Setup, Step};

use crate::support::Shortcuts;

fn declare(setup: &mut Setup<Dynamic>) {
    let x = Field::new("x", Type::Float(Some(Scale::new(-1e4, 1e4, 0.25)))).smooth();
    let motto = Field::new("motto", Type::Text(20));
    setup
        .state(Kind::new("Race", [motto.clone()]))
        .kind(
            Kind::new("Snail", [x, Field::new("secret", Type::Int(0, 9)).owner_only()])
                .controlled(),
        )
        .input(Type::Struct(vec![Field::new("push", Type::Int(-1, 1))]))
        .command(Type::Enum(vec![Variant::new("Cheer", [motto.clone()])]))
        .event(Type::Enum(vec![Variant::new("Echo", [motto])]))
        .timer(Type::Text(20));
}

struct Race;

impl Rules for Race {
    fn joined(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        room.spawn_kind("Snail", Some(player), &Value::fields([("secret", 7u8.into())])).unwrap();
    }

    fn control(&mut self, step: &mut Step<Dynamic>, input: Payload) {
        let x: f32 = step.field(step.entity(), "x").unwrap().to().unwrap();
        let push: f32 = input.value().get("push").unwrap().to().unwrap();
        step.set("x", x + push * 30.0 * step.dt()).unwrap();
    }

    fn command(
        &mut self,
        room: &mut Room<Dynamic>,
        _: PlayerId,
        cheer: Payload,
    ) -> Result<(), Reason> {
        let motto = cheer.value().get("motto").unwrap().clone();
        room.after_value(1.0, &motto)?;
        Ok(room.set(EntityId::ROOM, "motto", motto)?)
    }

    fn timer(&mut self, room: &mut Room<Dynamic>, motto: Payload) {
        room.send_value(None, &Value::variant("Echo", [("motto", motto.value())])).unwrap();
        let slip = room.set(EntityId::ROOM, "moto", "").unwrap_err();
        assert_eq!(slip.to_string(), "Race: there is no field `moto` (declared: motto)");
    }
}

fn race() -> Blueprint {
    Blueprint::dynamic("race", declare, || Race).unwrap()
}

#[derive(Clone, Debug, PartialEq, tickwire::Net)]
enum Heard {
    Echo { motto: String },
}

#[test]
fn it_is_predicted_replicated_and_commanded_like_any_other() {
    let mut net = Harness::of(&race(), 1);
    net.set_conditions(Conditions::round_trip_ms(100));
    let (ann, stock) = (net.join("Ann"), net.enter(Join::new("race")).unwrap());
    net.run(1.0);
    let snail = net.client(ann).entities().find(|view| view.is_mine()).unwrap().id();
    let field =
        |net: &mut Harness, peer, id, name| net.client(peer).entity(id).unwrap().field(name);

    net.client(ann).set_input(Value::fields([("push", 1u8.into())])).unwrap();
    net.step();
    assert_ne!(field(&mut net, ann, snail, "x"), Some(Value::Float(0.0)));
    net.ask(ann, Value::variant("Cheer", [("motto", "slow!".into())])).unwrap();
    net.run(2.0);

    assert!(field(&mut net, stock, snail, "x").unwrap().to::<f32>().unwrap() > 50.0);
    assert_eq!(
        [ann, stock].map(|peer| field(&mut net, peer, snail, "secret")),
        [Some(Value::Int(7)), None]
    );
    assert_eq!(field(&mut net, stock, EntityId::ROOM, "motto"), Some("slow!".into()));
    assert_eq!(net.events::<Heard>(stock), [Heard::Echo { motto: "slow!".into() }]);
    assert_eq!(net.client(ann).stats().corrections, 0);
}

#[test]
fn it_is_deterministic() {
    assert_eq!(check_determinism(&race(), 1, 1500), Ok(()));
}

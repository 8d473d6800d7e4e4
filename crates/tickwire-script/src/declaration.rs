//! A game's declaration as plain data, which any language can write. `docs/scripting.md` describes it.
//!
//! Kinds, fields and variants are sorted by name, so the same game in two languages has the same schema.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value as Json;
use tickwire::dynamic::{Dynamic, Field, Kind, Type, Variant};
use tickwire::{Blueprint, Interest, Reason, Setup, Vec2, Vec3};
use tickwire_client::abi::shared::malformed;

use crate::hooks::Scripted;
use crate::spec::{Fields, Mark, fields};
use crate::{Language, read, within};

type Groups = BTreeMap<String, Fields>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Declaration {
    name: String,
    version: u32,
    #[serde(alias = "tickRate")]
    tick_rate: Option<u32>,
    #[serde(alias = "sendRate")]
    send_rate: Option<u32>,
    #[serde(alias = "sendEveryTick")]
    send_every_tick: bool,
    #[serde(alias = "maxPlayers")]
    max_players: Option<u32>,
    #[serde(alias = "maxSpectators")]
    max_spectators: Option<u32>,
    #[serde(alias = "seatHoldSeconds")]
    seat_hold_seconds: Option<Seconds>,
    #[serde(alias = "hostStarts")]
    host_starts: Option<u32>,
    #[serde(alias = "lateJoin")]
    late_join: Option<bool>,
    #[serde(alias = "rewindLimitSeconds")]
    rewind_limit_seconds: Option<Seconds>,
    #[serde(alias = "surviveCrashes")]
    survive_crashes: bool,
    interest: Option<Reach>,
    state: Fields,
    kinds: Groups,
    controlled: Vec<String>,
    #[serde(alias = "outlivesOwner")]
    outlives_owner: Vec<String>,
    rewinds: Vec<String>,
    input: Fields,
    commands: Groups,
    rates: BTreeMap<String, f32>,
    events: Groups,
    timers: Groups,
}

/// What only a language with the hooks for it may declare.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Extras {
    filtered: Vec<String>,
    zones: Option<Zones>,
    #[serde(skip)]
    pub hidden_state: Option<Field>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Zones {
    entrance: String,
    traveller: Fields,
    messages: Groups,
    capacity: Option<u32>,
    close_empty_seconds: Option<Seconds>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Reach {
    radius: Option<f32>,
    size: Vec<f32>,
    margin: Option<f32>,
    #[serde(alias = "bytesPerSecond")]
    bytes_per_second: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        let duration = Duration::try_from_secs_f64(seconds);
        duration.map(Self).map_err(|_| format!("{seconds} seconds cannot pass"))
    }
}

impl Declaration {
    pub fn read(json: Json) -> Result<Self, Reason> {
        read(json).map_err(within("the declaration"))
    }

    pub fn blueprint<L: Language>(
        &self,
        rules: impl Fn() -> L + Send + Sync + 'static,
    ) -> Result<Blueprint, Reason> {
        self.blueprint_with(&Extras::default(), rules)
    }

    pub(crate) fn blueprint_with<L: Language>(
        &self,
        extras: &Extras,
        rules: impl Fn() -> L + Send + Sync + 'static,
    ) -> Result<Blueprint, Reason> {
        if self.name.is_empty() {
            return Err(malformed("the declaration needs a `name`"));
        } else if self.kinds.contains_key("State") {
            return Err(malformed("no kind can be named `State`, which is the room-wide state"));
        }
        let mut declared = Ok(());
        let declare = |setup: &mut Setup<_>| {
            declared = self.settings(setup).and_then(|()| self.types(extras, setup));
        };
        let blueprint = Blueprint::dynamic(&self.name, declare, move || Scripted(rules()));
        declared.and(blueprint.map_err(malformed))
    }

    fn settings(&self, setup: &mut Setup<Dynamic>) -> Result<(), Reason> {
        setup.version(self.version);
        _ = self.tick_rate.map(|it| setup.tick_rate(it));
        _ = self.send_rate.map(|it| setup.send_rate(it));
        _ = self.send_every_tick.then(|| setup.send_every_tick());
        _ = self.max_players.map(|it| setup.max_players(it));
        _ = self.max_spectators.map(|it| setup.max_spectators(it));
        _ = self.seat_hold_seconds.map(|it| setup.seat_hold(it.0));
        _ = self.host_starts.map(|it| setup.host_starts(it));
        _ = self.late_join.map(|it| setup.late_join(it));
        _ = self.rewind_limit_seconds.map(|it| setup.rewind_limit(it.0));
        _ = self.survive_crashes.then(|| setup.survive_crashes());
        _ = self.interest.as_ref().map(Reach::interest).transpose()?.map(|it| setup.interest(it));
        Ok(())
    }

    fn types(&self, extras: &Extras, setup: &mut Setup<Dynamic>) -> Result<(), Reason> {
        let marks: [(_, Mark<Kind>); 4] = [
            (&self.controlled, Kind::controlled),
            (&self.outlives_owner, Kind::outlives_owner),
            (&self.rewinds, Kind::rewinds),
            (&extras.filtered, Kind::filtered),
        ];
        check_names(marks.iter().flat_map(|(names, _)| *names), &self.kinds, "kind")?;
        check_names(self.rates.keys(), &self.commands, "command")?;
        for (name, specs) in &self.kinds {
            let kind = Kind::new(name, fields(specs).map_err(within(name))?);
            let marks = marks.iter().filter(|(names, _)| names.contains(name));
            setup.kind(marks.fold(kind, |kind, (_, mark)| mark(kind)));
        }
        let state = fields(&self.state).map_err(within("state"))?;
        setup
            .state(Kind::new("State", state.into_iter().chain(extras.hidden_state.clone())))
            .input(Type::Struct(fields(&self.input).map_err(within("input"))?))
            .command(variants(&self.commands, &self.rates)?)
            .event(variants(&self.events, &[].into())?)
            .timer(variants(&self.timers, &[].into())?);
        extras.zones.iter().try_for_each(|zones| zones.declare(setup).map_err(within("zones")))
    }
}

impl Zones {
    fn declare(&self, setup: &mut Setup<Dynamic>) -> Result<(), Reason> {
        let traveller = Type::Struct(fields(&self.traveller)?);
        setup.zones_of(&self.entrance, traveller, variants(&self.messages, &[].into())?);
        _ = self.capacity.map(|it| setup.zone_capacity(it));
        _ = self.close_empty_seconds.map(|it| setup.close_empty_zones(it.0));
        Ok(())
    }
}

impl Reach {
    fn interest(&self) -> Result<Interest, Reason> {
        let interest = match (self.radius, &self.size[..]) {
            (Some(radius), []) => Interest::radius(radius),
            (None, &[x, y]) => Interest::rectangle(Vec2::new(x, y)),
            (None, &[x, y, z]) => Interest::cuboid(Vec3::new(x, y, z)),
            _ => {
                return Err(malformed(
                    "interest has a `radius`, or a `size` of two or three sides",
                ));
            }
        };
        let interest = self.margin.into_iter().fold(interest, Interest::margin);
        Ok(self.bytes_per_second.into_iter().fold(interest, Interest::bytes_per_second))
    }
}

fn check_names<'a>(
    mut names: impl Iterator<Item = &'a String>,
    among: &Groups,
    what: &str,
) -> Result<(), Reason> {
    let unknown = names.find(|name| !among.contains_key(*name));
    unknown.map_or(Ok(()), |name| Err(malformed(format!("the declaration has no {what} `{name}`"))))
}

fn variants(groups: &Groups, rates: &BTreeMap<String, f32>) -> Result<Type, Reason> {
    let variant = |(name, group): (&String, _)| {
        let variant = Variant::new(name, fields(group).map_err(within(name))?);
        Ok(if let Some(&rate) = rates.get(name) { variant.rate(rate) } else { variant })
    };
    let variants = groups.iter().map(variant).collect::<Result<Vec<_>, Reason>>()?;
    Ok(if variants.is_empty() { Type::NOTHING } else { Type::Enum(variants) })
}

//! A scene offers five awards, and each can be claimed once.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tickwire_backend::{Call, Refusal};

use crate::purse::Gold;
use crate::tables::{AwardsRow, RulesRow};

const OFFERED: usize = 5;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Scene {
    awards: Vec<i64>,
    claimed: Vec<i64>,
    /// When entering draws new awards, in milliseconds since 1970.
    refreshes: i64,
}

#[derive(Deserialize, JsonSchema)]
pub struct Claim {
    award: i64,
}

/// An award's gold is its row's key, so no two are equal.
pub fn check_awards(awards: &[AwardsRow]) -> Result<(), String> {
    match awards.iter().find(|award| award.gold < 1) {
        Some(award) => Err(format!("an award must be positive, and {} is not", award.gold)),
        None if awards.len() < 2 * OFFERED => Err("it needs 10 awards or more".into()),
        None => Ok(()),
    }
}

pub fn check_rules(rules: &RulesRow) -> Result<(), String> {
    let is_sound =
        (0..=30).contains(&rules.scene_cost) && (1..=86_400).contains(&rules.scene_seconds);
    is_sound
        .then_some(())
        .ok_or("scene_cost is from 0 to 30, and scene_seconds from 1 to 86400".into())
}

pub fn enter(call: &mut Call, (): ()) -> Result<Scene, Refusal> {
    let scene: Scene = call.me()?.get("scene")?.unwrap_or_default();
    if call.now() < scene.refreshes {
        return Ok(scene);
    }
    let rules = &call.table::<RulesRow>("rules")?[0];
    let mut awards: Vec<_> =
        call.table::<AwardsRow>("awards")?.iter().map(|row| row.gold).collect();
    call.rng().shuffle(&mut awards);
    awards.truncate(OFFERED);
    let scene =
        Scene { awards, claimed: Vec::new(), refreshes: call.now() + 1000 * rules.scene_seconds };

    let mut me = call.me()?;
    me.spend_stamina(rules.scene_cost as u32)?;
    me.set("scene", &scene)?;
    Ok(scene)
}

pub fn claim(call: &mut Call, Claim { award }: Claim) -> Result<Gold, Refusal> {
    let mut me = call.me()?;
    let mut scene: Scene = me.get("scene")?.unwrap_or_default();
    if !scene.awards.contains(&award) {
        return Err(Refusal::new("not_offered", format!("the award {award} was not offered")));
    } else if scene.claimed.contains(&award) {
        return Err(Refusal::new("already_claimed", format!("the award {award} has been claimed")));
    }
    scene.claimed.push(award);
    me.set("scene", &scene)?;
    call.call("add_gold", Gold { gold: award })
}

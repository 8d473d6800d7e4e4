//! A race against the clock, which the server runs. Boots from the shop make it faster.

use schemars::JsonSchema;
use serde::Serialize;
use tickwire_backend::{Activity, Call, Refusal};

use crate::tables::RulesRow;

pub const BOARD: &str = "race";
const TRACK: i64 = 8000;
const RATE: u32 = 60;

// The pushes.
const QUIT: u32 = 703;
const FINISHED: u32 = 704;
const MOVED: u32 = 705;

#[derive(Clone)]
struct Race {
    speed: i64,
    /// Ticks that have run, of which the first second's are the countdown.
    ticks: u32,
    position: i64,
    start: Option<i64>,
    paused: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Started {
    track: i64,
    /// For each step.
    speed: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Paused {
    paused: bool,
}

#[derive(Serialize)]
struct Moved {
    position: i64,
}

/// In milliseconds since 1970.
#[derive(Serialize)]
struct Finished {
    start: i64,
    end: i64,
}

impl Activity for Race {
    fn rate(&self) -> u32 {
        RATE
    }

    fn tick(&mut self, call: &mut Call) -> Result<(), Refusal> {
        self.ticks += u32::from(!self.paused);
        if self.paused || self.ticks <= RATE {
            return Ok(());
        }
        let start = *self.start.get_or_insert(call.now());
        self.position = (self.position + self.speed).min(TRACK);
        call.push(MOVED, Moved { position: self.position })?;
        if self.position == TRACK {
            // The score is in steps, so that neither a pause nor a busy server changes it.
            call.me()?.submit_score(BOARD, (self.ticks - RATE).into())?;
            call.stop_playing();
            call.push(FINISHED, Finished { start, end: call.now() })?;
        }
        Ok(())
    }

    fn interrupted(&self, call: &mut Call) -> Result<(), Refusal> {
        call.push(QUIT, ())
    }
}

pub fn check_rules(rules: &RulesRow) -> Result<(), String> {
    let is_sound = (1..=TRACK).contains(&rules.speed) && (0..=TRACK).contains(&rules.boots_speed);
    is_sound.then_some(()).ok_or(format!("speed is from 1 to {TRACK}, and boots_speed from 0"))
}

pub fn start(call: &mut Call, (): ()) -> Result<Started, Refusal> {
    let rules = &call.table::<RulesRow>("rules")?[0];
    let speed = rules.speed + rules.boots_speed * call.me()?.amount("boots").min(5);
    call.play(Race { speed, ticks: 0, position: 0, start: None, paused: false })?;
    Ok(Started { track: TRACK, speed })
}

fn no_race() -> Refusal {
    Refusal::new("no_race", "no race is running")
}

pub fn pause(call: &mut Call, (): ()) -> Result<Paused, Refusal> {
    let race = call.playing::<Race>().ok_or_else(no_race)?;
    race.paused = !race.paused;
    Ok(Paused { paused: race.paused })
}

pub fn quit(call: &mut Call, (): ()) -> Result<(), Refusal> {
    // Any of the player's devices may quit, so all are told.
    if call.stop_playing() { call.me()?.push(QUIT, ()) } else { Err(no_race()) }
}

//! One client that plays any game from its schema.

use std::time::{Duration, Instant};

use tickwire::engine::random_value;
use tickwire::{Code, Rng};
use tickwire_client::{Connection, Notice, Status};

use super::Tally;

/// How often a bot sees to its lobby and takes its round trip. On every other time, by chance, it
/// changes its input.
const THINKING_INTERVAL: Duration = Duration::from_millis(500);

pub struct Bot {
    connection: Connection,
    thinks_at: Instant,
    /// Its counts of frames and bytes, and when the first last rose.
    counted: (u64, u64),
    frame_at: Option<Instant>,
}

impl Bot {
    pub fn new(mut connection: Connection) -> Self {
        connection.set_drawing(false);
        Self { connection, thinks_at: Instant::now(), counted: (0, 0), frame_at: None }
    }

    /// With `may_start`, no more players are on their way.
    pub fn update(&mut self, may_start: bool, rng: &mut Rng, tally: &mut Tally) {
        let was_joining = *self.connection.status() == Status::Joining;
        for notice in self.connection.update() {
            match notice {
                Notice::Joined => tally.joined += 1,
                Notice::Reconnected => tally.reconnections += 1,
                Notice::Closed(reason) => {
                    *if was_joining { &mut tally.refused } else { &mut tally.dropped } += 1;
                    tally.needs_rules |= reason.code() == Code::NeedsRules;
                    *tally.reasons.entry(reason.to_string()).or_default() += 1;
                }
                _ => {}
            }
        }
        let (now, stats) = (Instant::now(), self.connection.stats());
        let (frames, bytes) = std::mem::replace(&mut self.counted, (stats.frames, stats.bytes));
        tally.measured.frames += stats.frames - frames;
        tally.measured.bytes += stats.bytes - bytes;
        if stats.frames > frames
            && let Some(last) = self.frame_at.replace(now)
        {
            tally.measured.gaps.add(now - last);
        }
        if now >= self.thinks_at && self.is_playing() {
            self.thinks_at = now + THINKING_INTERVAL;
            if !stats.round_trip.is_zero() {
                tally.measured.round_trips.add(stats.last_round_trip);
            }
            self.attend_lobby(may_start);
            if let Some(schema) = self.connection.schema().filter(|_| rng.chance(0.5)) {
                let input = random_value(schema.input(), &[], rng);
                // An input that is too large for the wire leaves a blank one.
                let _ = self.connection.set_input(input);
            }
        }
    }

    pub fn is_playing(&self) -> bool {
        *self.connection.status() == Status::Joined
    }

    /// For how long it has had no frame, if it has had none since `time` and still hopes for one.
    pub fn silence_since(&self, time: Instant) -> Option<Duration> {
        let is_open = !matches!(self.connection.status(), Status::Closed(_));
        self.frame_at.filter(|&last| is_open && last < time).map(|last| last.elapsed())
    }

    /// A request that is refused is made again next time.
    fn attend_lobby(&mut self, may_start: bool) {
        let client = &mut self.connection;
        let (lobby, player) = (client.lobby(), client.player());
        let Some(me) = player.and_then(|player| lobby.member(player)).filter(|_| !lobby.started)
        else {
            return;
        };
        let seats = client.schema().map_or(0, |schema| schema.max_players() as usize);
        let is_full = lobby.members.iter().filter(|member| !member.spectator).count() >= seats;
        if !me.ready {
            let _ = client.set_ready(true);
        } else if lobby.host == player && (may_start || is_full) {
            let _ = client.start();
        }
    }
}

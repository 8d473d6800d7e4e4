//! Every size, rate and timeout of the backend. `docs/limits.md` lists them for users.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::allowance::Rate;

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

// Requests.
/// A whole message, or the body of a request.
pub const MAX_REQUEST_BYTES: usize = 2 << 20;
pub const MAX_ID_BYTES: usize = 256;
/// For a key, and for the name of an item, entitlement, state, timer, slot or handler.
pub const MAX_NAME_BYTES: usize = 128;
/// For one account, or for one address that has not signed in.
pub const CALLS: Rate = Rate { count: 2000, per: Duration::from_secs(2) };
/// What a handler counts for that reads or writes much, and one that reads a whole account.
pub const HEAVY: u32 = 50;
pub const HEAVIEST: u32 = 500;
pub const KEY_LIFE: Duration = DAY.saturating_mul(7);
/// What one account's clients can have the server keep for their keys, in bytes.
pub const RECEIPTS: Rate = Rate { count: 256 << 20, per: KEY_LIFE };
/// What a receipt counts for besides its reply.
pub const RECEIPT_BYTES: usize = 256;
pub const MAX_ACTIVITY_RECEIPTS: usize = 64;
pub const MAX_CALL_DEPTH: usize = 16;
/// Each of those calls may be an interpreter's, and use all that it is allowed.
pub const STACK_BYTES: usize = (MAX_CALL_DEPTH + 2) << 20;
pub const MAX_PUSH_BYTES: usize = 256 << 10;
/// All others are kept for built-in handlers and pushes.
pub const GAME_NUMBERS: RangeInclusive<u32> = 100..=i32::MAX as u32;

// One account.
/// The greatest integer that every client language holds exactly.
pub const MAX_AMOUNT: i64 = (1 << 53) - 1;
pub const MAX_HOLDINGS: usize = 10_000;
pub const MAX_FACTS: usize = 10_000;
pub const MAX_FACT_BYTES: usize = 256 << 10;
pub const MAX_ALL_FACTS_BYTES: usize = 4 << 20;
pub const MAX_TIMERS: i64 = 256;
pub const MIN_TIMER_DELAY: Duration = Duration::from_millis(10);
pub const MAX_SECRETS: usize = 32;
pub const DEFAULT_SECRET_LIFE: Duration = DAY.saturating_mul(30);
pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=256;
pub const MAX_EXPORTED_ENTRIES: i64 = 100_000;
pub const MAX_PAGE: u32 = 100;

// Signing in.
pub const DEFAULT_SIGNUPS_PER_HOUR: u32 = 1000;
pub const GUESSES_AT_A_NAME_FROM_AN_ADDRESS: Rate =
    Rate { count: 10, per: MINUTE.saturating_mul(10) };
pub const GUESSES_AT_A_NAME: Rate = Rate { count: 100, per: MINUTE.saturating_mul(10) };
pub const PASSWORDS_FROM_AN_ADDRESS: Rate = Rate { count: 600, per: MINUTE.saturating_mul(10) };
pub const BAD_SECRETS_FROM_AN_ADDRESS: Rate = Rate { count: 20, per: MINUTE };
pub const MAX_TOKEN_BYTES: usize = 16 << 10;
pub const TOKEN_LEEWAY: Duration = MINUTE;

// Saves and trades.
pub const MAX_SAVE_BYTES: usize = 1 << 20;
pub const MAX_ALL_SAVES_BYTES: i64 = 32 << 20;
pub const MAX_SLOTS: usize = 128;
/// Of one slot: its versions, and its copies in conflict.
pub const MAX_VERSIONS: usize = 10;
pub const MAX_LABEL_BYTES: usize = 1024;
pub const MAX_OPEN_TRADES: i64 = 32;
pub const MAX_TRADED_KINDS: usize = 64;
pub const TRADE_LIFE: Duration = DAY.saturating_mul(7);

// Friends, parties and matches.
/// Friends, and requests that the player has sent.
pub const MAX_FRIENDS: i64 = 500;
pub const MAX_RECEIVED_REQUESTS: i64 = 500;
pub const MAX_BLOCKED: i64 = 1000;
/// Requests and invitations from one account.
pub const APPROACHES: Rate = Rate { count: 60, per: MINUTE.saturating_mul(5) };
/// Its members, and as many invitations.
pub const MAX_PARTY: usize = 16;
pub const INVITATION_LIFE: Duration = MINUTE.saturating_mul(5);
pub const MAX_MATCH_PLAYERS: usize = 128;
pub const SEARCH_LIFE: Duration = MINUTE.saturating_mul(10);
pub const MATCH_INTERVAL: Duration = Duration::from_secs(1);
/// The oldest searches of a mode, that are compared at once.
pub const MAX_COMPARED_SEARCHES: usize = 1000;
/// Ways of filling the teams that are tried for one search, each time.
pub const MAX_PLACEMENTS: u32 = 1000;

// Verified runs.
/// An account's latest tickets, of all games, whose logs are still taken.
pub const MAX_TICKETS: u64 = 16;
pub const DEFAULT_TICKET_LIFE: Duration = DAY;
pub const DEFAULT_JUDGING_TIME: Duration = Duration::from_secs(5);
/// How much faster than the server's a player's clock may run: a share of the time, and then this much.
pub const CLOCK_DRIFT: f64 = 0.01;
pub const CLOCK_SLACK: Duration = Duration::from_secs(1);
/// A log counts against its address once more for each of these that it takes.
pub const JUDGING_UNIT: Duration = Duration::from_millis(250);
/// Logs that are played again, accepted or not.
pub const RUNS_FROM_AN_ACCOUNT: Rate = Rate { count: 60, per: MINUTE.saturating_mul(10) };
pub const RUNS_FROM_AN_ADDRESS: Rate = Rate { count: 600, per: MINUTE.saturating_mul(10) };

// The engine.
/// How long a password or a run waits for a thread, before its call is refused.
pub const CHORE_WAIT: Duration = Duration::from_secs(10);
pub const MAX_BATCH: usize = 1024;
/// A batch takes no more calls once their arguments fill this, or their replies.
pub const MAX_BATCH_BYTES: usize = 8 << 20;
pub const MAX_HELD_BATCH: usize = 16;
pub const MAX_CONFLICTS: u32 = 8;
pub const SQL_TIMEOUT: Duration = Duration::from_secs(5);
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
pub const MIGRATION_TIMEOUT: Duration = MINUTE.saturating_mul(60);
/// After a failure, for how long calls are refused without asking the database.
pub const REST: Duration = Duration::from_secs(1);
pub const MAX_ROOM_CALLS: usize = 100_000;
/// How long a stopping server waits for the database, for the sake of rooms' calls.
pub const STOP_PATIENCE: Duration = Duration::from_secs(10);
pub const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
/// While another process is firing the timers.
pub const TIMER_RETRY: Duration = Duration::from_millis(50);
pub const RECORD_LIFE: Duration = MINUTE;
pub const FENCE_LIFE: Duration = DAY.saturating_mul(30);
/// For how long after its last save a room that no node runs keeps its players from other rooms.
pub const ORPHANS_SEAT_LIFE: Duration = MINUTE.saturating_mul(2);
pub const MAX_TICK_RATE: u32 = 240;
/// How much lost time an activity makes up.
pub const MAX_CATCH_UP: Duration = Duration::from_secs(1);
pub const TABLES_POLL: Duration = Duration::from_millis(500);

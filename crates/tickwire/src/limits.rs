//! Every size, depth, rate and timeout of the engine. `docs/limits.md` lists them for users.

use std::time::Duration;

// Schemas.
pub const MAX_KINDS: usize = 256;
pub const MAX_TYPE_DEPTH: usize = 8;
/// Fields and variants in one kind or message type, nested ones included.
pub const MAX_TYPE_PARTS: usize = 1024;
/// Structs with no fields, within one item of a list or map.
pub const MAX_EMPTY_PARTS: usize = 8;
pub const MAX_SCHEMA_NAME_BYTES: usize = 64;
pub const DEFAULT_TEXT_BYTES: u32 = 256;
pub const DEFAULT_ITEMS: u32 = 256;
/// The most that `max_bytes` or `max_items` may declare.
pub const MAX_LENGTH: u32 = 65_535;
/// Steps on each side of zero. With more, an `f32` could not tell neighbouring steps apart.
pub const MAX_FLOAT_STEPS: i32 = 1 << 23;
pub const DEFAULT_ANGLE_STEPS: u32 = 4096;
pub const MAX_TICK_RATE: u32 = 240;
pub const MAX_SEATS: u32 = 4096;
pub const MAX_SEAT_HOLD: Duration = Duration::from_secs(24 * 60 * 60);

// Rooms.
pub const MAX_ENTITIES: usize = 250_000;
pub const MAX_TIMERS: usize = 100_000;
/// Entities that enter a client's view in one frame stop once they fill this.
pub const ENTRY_BYTES_PER_FRAME: usize = 16 * 1024;
/// What that falls to on a link that keeps backing up.
pub const MIN_ENTRY_BYTES_PER_FRAME: usize = 256;
/// The least that a byte budget may be.
pub const MIN_BUDGET_PER_FRAME: u32 = 64;
/// The far tier of a byte budget goes in one of this many frames.
pub const FAR_INTERVAL: u64 = 4;
pub const DEFAULT_REWIND_LIMIT: Duration = Duration::from_millis(400);
/// With a tick, how far a client's view may be behind one that it has already claimed. An input carries
/// the view of when it was set, which can be before a command that went out first.
pub const VIEW_SLACK: Duration = Duration::from_millis(30);
pub const MAX_REWIND_LIMIT: Duration = Duration::from_secs(2);

// Zones.
pub const MAX_ZONE_NAME_BYTES: usize = 64;
pub const MAX_TRAVELLER_BYTES: usize = 1024 * 1024;
pub const MAX_MAIL_BYTES_PER_TICK: usize = 1024 * 1024;
/// How long a traveller waits for the next zone's answer.
pub const JOURNEY_TIMEOUT: Duration = Duration::from_secs(2);

// What a client sends.
/// The first packet on a link.
pub const MAX_HELLO_BYTES: usize = 8 * 1024;
/// Any later packet.
pub const MAX_CLIENT_PACKET_BYTES: usize = 128 * 1024;
pub const MAX_COMMAND_BYTES: usize = 100_000;
pub const MAX_INPUT_BYTES: usize = 1024;
pub const MAX_MOVE_BYTES: usize = 4096;
pub const MAX_NAME_CHARS: usize = 32;
pub const MAX_CHAT_CHARS: usize = 500;
pub const DEFAULT_COMMANDS_PER_SECOND: f32 = 20.0;
pub const CHAT_PER_SECOND: f32 = 1.0;
pub const CHAT_BURST: f32 = 5.0;
/// Ready, start, kick and rename.
pub const LOBBY_CHANGES_PER_SECOND: f32 = 4.0;
pub const LOBBY_BURST: f32 = 16.0;
/// Requests of any kind, past which the seat is lost.
pub const REQUESTS_PER_SECOND: f32 = 200.0;
pub const REQUEST_BURST: f32 = 512.0;
/// Messages of any kind, past which the seat is lost.
pub const MESSAGES_PER_SECOND: f32 = 3000.0;
pub const MESSAGE_BURST: f32 = 3000.0;
pub const BYTES_PER_SECOND: f32 = 256.0 * 1024.0;
pub const BYTE_BURST: f32 = 1024.0 * 1024.0;
/// What a packet counts for besides its length, so that empty ones are not free.
pub const PACKET_OVERHEAD_BYTES: usize = 256;
pub const MAX_UNANSWERED_REQUESTS: usize = 256;
pub const MAX_UNANSWERED_BYTES: usize = 256 * 1024;

// Inputs.
/// How long the server waits for a late input, and so how much a client can catch up.
pub const INPUT_PATIENCE: Duration = Duration::from_millis(500);
pub const MAX_INPUTS_PER_TICK: usize = 3;
/// Past this the server drops a player's oldest waiting input.
pub const MAX_QUEUED_INPUT: Duration = Duration::from_secs(1);
/// A client stops making inputs when it has heard nothing for this long, so that it never has more
/// on their way than the server will make up for.
pub const INPUT_BLIND_LIMIT: Duration = Duration::from_millis(400);
/// How much unused speed an owner-moved entity can save up: enough to catch up after late inputs,
/// with some to spare for an engine's uneven frames.
pub const MOVE_ALLOWANCE: Duration = Duration::from_millis(600);
pub const MAX_UNAPPLIED_INPUT: Duration = Duration::from_secs(3);

// What a server sends.
/// A packet that a client will read.
pub const MAX_SERVER_PACKET_BYTES: usize = 16 * 1024 * 1024;
/// Reliable messages held for one seat: about what another player can send in the 30 seconds for
/// which a seat is held, should the game pass it all on.
pub const MAX_OUTBOX_BYTES: usize = 8 * 1024 * 1024;
/// The least that each value counts for, in bytes, towards a client's limits on state and events.
pub const VALUE_WEIGHT: usize = 4;
/// The replicated state that a client will hold.
pub const MAX_MIRROR_BYTES: usize = 32 * 1024 * 1024;
/// Frames, and then events, that a client keeps for a game that is not drawing.
pub const MAX_SNAPSHOTS: usize = 64;
pub const MAX_WAITING_NOTICES: usize = 65_536;
/// The same in bytes: of memory for frames, and by weight for events.
pub const MAX_SNAPSHOT_BYTES: usize = 256 * 1024 * 1024;
pub const MAX_WAITING_EVENT_BYTES: usize = VALUE_WEIGHT * MAX_OUTBOX_BYTES;
/// The spawns, changes and despawns after which one update shows no further frame.
pub const MAX_TOLD_BYTES: usize = MAX_MIRROR_BYTES;
/// The bytes of state that a client goes through in one update. A frame of three bytes has it go through the whole room.
pub const MAX_UPDATE_EFFORT: usize = 1024 * 1024 * 1024;
/// A name or a chat line, as a client will take it.
pub const MAX_LINE_BYTES: usize = 4 * MAX_CHAT_CHARS;
pub const MAX_ADAPTIVE_DELAY: Duration = Duration::from_millis(400);

// Lockstep and rollback.
/// How far a room falls behind its clock to wait for a turn, which is also the most patience a peer can earn.
pub const TURN_WAIT_LIMIT: Duration = Duration::from_millis(500);
/// The beats of waiting that one turn in time earns.
pub const PATIENCE_REGAINED: f32 = 0.25;
/// A peer that misses every turn for this long is dropped, until one comes in time.
pub const SLOW_PEER_LIMIT: Duration = Duration::from_secs(5);
/// How far a turn may be ahead of the server's clock.
pub const MAX_TURN_LEAD: Duration = Duration::from_millis(1500);
/// The most that a peer allows for jitter, in each direction.
pub const MAX_JITTER_MARGIN: Duration = Duration::from_millis(200);
/// How far rollback runs ahead of the last tick that it is sure of.
pub const MAX_PREDICTION: Duration = Duration::from_millis(500);
/// The ticks that a peer runs in one drawn frame to catch up.
pub const MAX_FAST_FORWARD: u64 = 256;
/// Its own turns that a peer remembers, for a host that does not answer them.
pub const MAX_OPEN_TURNS: usize = 4096;
/// For how long a dropped peer's logs are kept. After that it returns from a checkpoint.
pub const LOG_HOLD: Duration = Duration::from_secs(30);
/// The logs that a peer holds for a game that is not drawing.
pub const MAX_WAITING_LOG_BYTES: usize = 16 * 1024 * 1024;
/// Every peer is sent every command, so one seat's are limited in bytes. The largest fits the burst.
pub const PEER_COMMAND_BYTES_PER_SECOND: f32 = 16.0 * 1024.0;
pub const PEER_COMMAND_BURST: f32 = 128.0 * 1024.0;
/// Once one seat's late commands and moves fill this much of a tick's log, the rest wait for the next.
pub const TURN_BYTES: usize = 16 * 1024;
pub const MAX_PEER_CHECKPOINT_BYTES: usize = 6 * 1024 * 1024;
pub const CHECKPOINT_PIECE_BYTES: usize = 16 * 1024;
/// Reliable messages stop once they fill this much of a packet to a peer.
pub const PEER_PACKET_BYTES: usize = 32 * 1024;
/// The server's recent states, by which a desync is named.
pub const KEPT_STATE_TIME: Duration = Duration::from_secs(2);
pub const KEPT_STATE_BYTES: usize = 16 * 1024 * 1024;
/// A peer is repaired this many times at once, and once more in each interval.
pub const MAX_REPAIRS: f32 = 3.0;
pub const REPAIR_INTERVAL: Duration = Duration::from_secs(20);

// Hosted rooms.
/// Players and spectators in one session.
pub const MAX_HOSTED_MEMBERS: usize = 64;
pub const MAX_HOST_INPUT_DELAY: Duration = Duration::from_millis(500);
/// As text.
pub const MAX_WORLD_BYTES: usize = 32 * 1024 * 1024;
/// How long after a ping that the relay has answered a room may tick. It is less than the next.
pub const HOST_LEASE: Duration = Duration::from_millis(1750);
/// After this much silence the relay names a successor.
pub const HOST_SILENCE_LIMIT: Duration = Duration::from_secs(2);
/// The same for a room that has yet to have a link.
pub const HOST_START_LIMIT: Duration = Duration::from_secs(4);
/// How long a successor has to fetch the handover and take it up.
pub const TAKEOVER_LIMIT: Duration = Duration::from_secs(20);
/// How long a session waits for its host, or for someone who can be.
pub const HOSTLESS_LIMIT: Duration = Duration::from_secs(30);
/// How many times in a row one member is named host, if each term ends sooner than the next.
pub const MAX_SHORT_TERMS: u8 = 8;
pub const SHORT_TERM: Duration = Duration::from_secs(60);
pub const MAX_HANDOVER_BYTES: usize = 1024 * 1024;
pub const HANDOVER_INTERVAL: Duration = Duration::from_secs(1);
/// A larger room is handed over less often, so that it never takes more of its host's uplink.
pub const HANDOVER_BYTES_PER_SECOND: f32 = 256.0 * 1024.0;
pub const HANDOVER_PIECE_BYTES: usize = 8 * 1024;
pub const HANDOVER_WINDOW_BYTES: usize = 32 * 1024;
/// How long a room goes on repeating its last words.
pub const GOODBYE_LIMIT: Duration = Duration::from_secs(2);
/// How long a room that has resigned waits for a guest to hear the last of it, while the others wait too.
pub const LAST_WORDS_LIMIT: Duration = Duration::from_secs(1);
/// A room that is later than this lets the time go.
pub const MAX_HOSTED_CATCH_UP: Duration = Duration::from_millis(200);
pub const HOSTED_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// With more players, peers send their turns to the host alone.
pub const MAX_MESH_PLAYERS: usize = 8;
/// The turns in each datagram of the mesh, so that a lost one costs a tick.
pub const HINT_REPEATS: usize = 4;
pub const MAX_WAITING_HINTS: usize = 256;

// The relay. A rate is for a second, and comes with its burst.
pub const RELAY_PING_INTERVAL: Duration = Duration::from_millis(250);
/// A packet to the relay ends once it has this much.
pub const RELAY_PACKET_BYTES: usize = 16 * 1024;
/// What a packet, and each message in it, counts for besides its length.
pub const RELAY_PACKET_OVERHEAD_BYTES: usize = 64;
/// From a room to one member. More is lost.
pub const RELAY_LINE_BYTES: (f32, f32) = (256.0 * 1024.0, 1024.0 * 1024.0);
/// From a room in all. More ends its term.
pub const RELAY_ROOM_BYTES: (f32, f32) = (16.0 * 1024.0 * 1024.0, 64.0 * 1024.0 * 1024.0);
/// A member's new links, new lines and signals, and a room's new links.
pub const RELAY_CHANGES: (f32, f32) = (2.0, 32.0);
/// Datagrams for a link are lost while this much waits, and at the second figure it is closed.
pub const RELAY_BACKLOG_BYTES: usize = 256 * 1024;
pub const MAX_RELAY_BACKLOG_BYTES: usize = 2 * 1024 * 1024;

// Direct paths.
pub const MAX_DESCRIPTION_BYTES: usize = 8 * 1024;
pub const DIRECT_PROBE_INTERVAL: Duration = Duration::from_millis(100);
/// After this much silence, traffic goes back to the relay.
pub const DIRECT_SILENCE_LIMIT: Duration = Duration::from_millis(400);
/// How long a path has to work, or to work again, before another is tried. The pauses between double from this.
pub const DIAL_PATIENCE: Duration = Duration::from_secs(10);
pub const LONGEST_REDIAL: Duration = Duration::from_secs(300);

// Replays and runs.
/// A recording ends before it passes this.
pub const MAX_REPLAY_BYTES: usize = 512 * 1024 * 1024;
pub const REPLAY_SEAL_INTERVAL: Duration = Duration::from_secs(1);
pub const REPLAY_STATE_INTERVAL: Duration = Duration::from_secs(30);
pub const MAX_REPLAY_SPEED: f32 = 64.0;
/// The most time that passes in a run or a replay between two drawn frames.
pub const MAX_OFFLINE_FRAME: Duration = Duration::from_millis(250);
/// As text.
pub const MAX_RUN_LOG_BYTES: usize = 1024 * 1024;
/// The room-wide state that a run begins with.
pub const MAX_RUN_START_BYTES: usize = 32 * 1024;
/// In game time.
pub const DEFAULT_LONGEST_RUN: Duration = Duration::from_secs(60 * 60);

// Links.
/// With QUIC's headers this fits the 1,200 bytes that every path must carry, and every browser takes it.
pub const MAX_DATAGRAM_BYTES: usize = 1024;
/// The datagrams that QUIC is given to hold at once. The rest wait in the channel, which repeats none.
pub const DATAGRAM_BACKLOG_BYTES: usize = 64 * 1024;
pub const PING_INTERVAL: Duration = Duration::from_millis(500);
pub const CLIENT_SILENCE_LIMIT: Duration = Duration::from_millis(2500);
pub const SERVER_SILENCE_LIMIT: Duration = Duration::from_secs(3);
pub const CONGESTION_LIMIT: Duration = Duration::from_secs(10);
pub const JOIN_TIMEOUT: Duration = Duration::from_secs(15);
pub const RESUME_TIMEOUT: Duration = Duration::from_secs(5);
/// From node to node, for one attempt to reach a seat.
pub const MAX_REFERRALS: u32 = 8;
/// That a client keeps, to try when its own is gone.
pub const MAX_KNOWN_NODES: usize = 3;
/// For how long a room counts its fields' bits, after it was last inspected.
pub const TALLY_LIFE: Duration = Duration::from_secs(10);
/// A restored room stands still for this long at most, until its players are back. Each tries once a second.
pub const RETURN_WAIT: Duration = Duration::from_secs(2);

//! `tickwire bots`.

mod bot;
mod histogram;

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::value_parser;
use tickwire::Rng;
use tickwire_client::{Conditions, Endpoint, Join};
use tickwire_server::Server;

use self::bot::Bot;
use self::histogram::Histogram;
use crate::network::{TransportFlag, allow_many_sockets};

/// Bots that can be on their way to a seat at once.
const JOINING_AT_ONCE: u32 = 64;
/// The bots are polled in rounds. Quick rounds time frames closely, and slow ones leave the server
/// more of the machine.
const QUICKEST_ROUND: Duration = Duration::from_millis(2);
const SLOWEST_ROUND: Duration = Duration::from_millis(20);
/// How long a bot has, once the time is up, to show that it still has a link.
const LAST_CHANCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Options {
    /// The server, such as localhost:9000 or https://play.example.com
    #[arg(long, default_value = "localhost:9000")]
    url: String,
    /// The game to play
    #[arg(long, value_name = "NAME")]
    game: String,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..=50_000))]
    count: u32,
    /// How long to play, once all have joined
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    seconds: u32,
    /// Milliseconds to add to each round trip
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u32).range(..=10_000))]
    round_trip: u32,
    /// Delay each packet by up to this many milliseconds more
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u32).range(..=10_000))]
    jitter: u32,
    /// The percentage of packets to lose in each direction
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percentage)]
    loss: f32,
    /// What the bots connect by
    #[arg(long, default_value = "websocket")]
    transport: TransportFlag,
    /// Join the room with this name, rather than any with a free seat
    #[arg(long, value_name = "NAME")]
    room: Option<String>,
    /// A token for the server's admission hook
    #[arg(long, default_value = "", hide_default_value = true)]
    token: String,
    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,
}

fn percentage(text: &str) -> Result<f32, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

#[derive(Default)]
struct Tally {
    joined: u32,
    /// Bots that never got a seat, and bots that lost one.
    refused: u32,
    dropped: u32,
    reconnections: u32,
    /// How many were refused or dropped for each reason.
    reasons: BTreeMap<String, u32>,
    needs_rules: bool,
    measured: Measured,
}

/// Since the last bot joined.
#[derive(Default)]
struct Measured {
    frames: u64,
    bytes: u64,
    gaps: Histogram,
    round_trips: Histogram,
}

pub fn run(server: &Server, options: &Options) -> Result<()> {
    allow_many_sockets();
    let mut endpoint = Endpoint::new(&options.url)?.transport(options.transport.into());

    let network = Conditions::round_trip_ms(options.round_trip)
        .jitter_ms(options.jitter)
        .loss(options.loss / 100.0);
    let join = options
        .room
        .iter()
        .fold(Join::new(&options.game).token(&options.token), |join, room| join.room(room));
    let (mut bots, mut tally, mut rng) = (Vec::new(), Tally::default(), Rng::new(1));
    let (mut began, mut reported) = (None::<Instant>, Instant::now());
    let length = Duration::from_secs(options.seconds.into());
    let mut rules = server.find_game(&options.game).ok();
    while began.is_none_or(|began| began.elapsed() < length && tally.dropped < tally.joined) {
        let (round, settled) = (Instant::now(), tally.joined + tally.refused);
        // One goes first, so that a wrong address or game is named once, and at once.
        if tally.joined == 0 && tally.refused > 0 {
            // Without rules a bot costs less, and plays any version. Only a peer cannot do without them.
            let Some(rules) = rules.take().filter(|_| tally.needs_rules) else { break };
            (endpoint, bots, tally) = (endpoint.rules(rules), Vec::new(), Tally::default());
            continue;
        }
        let allowed =
            if tally.joined == 0 { 1 } else { options.count.min(settled + JOINING_AT_ONCE) };
        while bots.len() < allowed as usize {
            let mut connection =
                endpoint.join(join.clone().name(&format!("Bot {}", bots.len() + 1)));
            connection.simulate(network);
            bots.push(Bot::new(connection));
        }
        if settled == options.count && began.is_none() {
            (began, tally.measured) = (Some(round), Measured::default());
        }
        bots.iter_mut().for_each(|bot| bot.update(began.is_some(), &mut rng, &mut tally));
        if reported.elapsed() >= Duration::from_secs(1) {
            reported = Instant::now();
            show_progress(options, &bots, &tally, began, round.elapsed());
        }
        let busy = round.elapsed();
        thread::sleep((busy * 8).clamp(QUICKEST_ROUND, SLOWEST_ROUND).saturating_sub(busy));
    }
    let elapsed = began.map_or(Duration::ZERO, |began| began.elapsed());
    call_the_roll(&mut bots, &mut rng, &mut tally);
    report(options, &tally, elapsed);
    leave(bots);
    let reasons = tally.reasons.iter().map(|(reason, count)| format!("{reason} ({count})"));
    match (reasons.collect::<Vec<_>>().join("; "), tally.dropped) {
        (reasons, _) if reasons.is_empty() => Ok(()),
        (reasons, 0) => bail!("not every bot got a seat: {reasons}"),
        (reasons, _) => bail!("not every bot kept its seat: {reasons}"),
    }
}

/// A bot whose server has vanished goes on trying for as long as a seat is held. One that gets no further
/// frame in time counts as dropped.
fn call_the_roll(bots: &mut [Bot], rng: &mut Rng, tally: &mut Tally) {
    let (end, counted) = (Instant::now(), (tally.measured.frames, tally.measured.bytes));
    while end.elapsed() < LAST_CHANCE && bots.iter().any(|bot| bot.silence_since(end).is_some()) {
        thread::sleep(QUICKEST_ROUND);
        bots.iter_mut().for_each(|bot| bot.update(false, rng, tally));
    }
    (tally.measured.frames, tally.measured.bytes) = counted;
    for silence in bots.iter().filter_map(|bot| bot.silence_since(end)) {
        tally.measured.gaps.add(silence);
        tally.dropped += 1;
        *tally.reasons.entry("the server had stopped answering".into()).or_default() += 1;
    }
}

/// A process that ended at once could reset its sockets before the server had read them.
fn leave(bots: Vec<Bot>) {
    drop(bots);
    thread::sleep(Duration::from_millis(200));
}

fn show_progress(
    options: &Options,
    bots: &[Bot],
    tally: &Tally,
    began: Option<Instant>,
    round: Duration,
) {
    let playing = bots.iter().filter(|bot| bot.is_playing()).count();
    let strain = if round > SLOWEST_ROUND {
        format!(" (the bots themselves add up to {} ms to each time)", round.as_millis())
    } else {
        String::new()
    };
    let Tally { joined, dropped, measured: Measured { frames, .. }, .. } = tally;
    match began.map(|began| began.elapsed().as_secs()) {
        None => eprintln!("{joined} of {} joined", options.count),
        Some(seconds) => eprintln!(
            "{seconds} of {} s: {playing} playing, {dropped} dropped, {frames} frames{strain}",
            options.seconds,
        ),
    }
}

fn report(options: &Options, tally: &Tally, elapsed: Duration) {
    let Tally { joined, refused, dropped, reconnections, measured, .. } = tally;
    let bot_seconds = (f64::from(*joined) * elapsed.as_secs_f64()).max(f64::MIN_POSITIVE);
    let each_second = |count: u64| (count as f64 / bot_seconds * 10.0).round() / 10.0;
    let (frame_rate, byte_rate) = (each_second(measured.frames), each_second(measured.bytes));
    let (gaps, round_trips) = (measured.gaps.percentiles(), measured.round_trips.percentiles());
    if options.json {
        let line = serde_json::json!({
            "joined": joined,
            "refused": refused,
            "dropped": dropped,
            "reconnections": reconnections,
            "frames": measured.frames,
            "frames_per_bot_second": frame_rate,
            "bytes_per_bot_second": byte_rate,
            "frame_gap_ms": gaps,
            "round_trip_ms": round_trips,
            "transport": options.transport,
        });
        println!("{line}");
    } else if *joined > 0 {
        println!(
            "{joined} joined, {refused} refused, {dropped} dropped, {reconnections} reconnections"
        );
        println!("each got {frame_rate} frames and {byte_rate} bytes a second");
        gaps.iter().for_each(|gaps| println!("frame gaps: {gaps}"));
        round_trips.iter().for_each(|round_trips| println!("round trips: {round_trips}"));
    }
}

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;

use super::Channel;
use crate::limits::MAX_DATAGRAM_BYTES;
use crate::netem::{Conditions, Lane};
use crate::testing::arbitrary::seeded;
use crate::{Code, Rng};

const TICK: Duration = Duration::from_millis(33);

/// Two ends, of which the first sends.
struct Path {
    ends: [Channel; 2],
    lanes: [Lane; 2],
    conditions: Conditions,
    now: Duration,
    bytes: usize,
}

impl Path {
    fn new(seed: u64, conditions: Conditions) -> Self {
        let (ends, lanes) = ([(); 2].map(|()| Channel::new(1 << 20)), [seed, !seed].map(Lane::new));
        Self { ends, lanes, conditions, now: Duration::ZERO, bytes: 0 }
    }

    /// Returns the packets that arrive.
    fn tick(&mut self) -> Vec<Vec<u8>> {
        self.now += TICK;
        let mut arrived = Vec::new();
        for side in 0..2 {
            let end = &mut self.ends[side];
            while let Some((_, Some(datagram))) = self.lanes[1 - side].pop(self.now) {
                end.receive(&datagram, self.now).unwrap();
                while end.assemble().unwrap() {
                    arrived.push(end.packet().to_vec());
                }
            }
            end.transmit(self.now, usize::MAX, |datagram| {
                assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
                self.bytes += datagram.len();
                self.lanes[side].push_datagram(datagram.to_vec(), self.now, &self.conditions);
            });
        }
        arrived
    }

    /// Sends a packet of this size on each tick. Returns how many ticks each took.
    fn stream(&mut self, size: usize, ticks: usize) -> Vec<usize> {
        let mut taken = Vec::new();
        for tick in 0..ticks {
            self.ends[0].send(&vec![0; size]);
            for _ in self.tick() {
                taken.push(tick - taken.len());
            }
        }
        taken
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_packet_arrives_once_and_in_order_on_any_path(
        seed: u64, loss in 0.0..0.5f32, burst in 1..8u32, round_trip in 0..800u32, jitter in 0..200u32,
        sizes in vec(prop_oneof![9 => 0..100usize, 3 => 900..3000usize, 1 => 0..400_000usize], 1..30),
    ) {
        let conditions = Conditions::round_trip_ms(round_trip).jitter_ms(jitter).loss(loss).burst(burst);
        let (mut path, mut rng, mut arrived) = (Path::new(seed, conditions), Rng::new(seed), vec![]);
        let packets: Vec<Vec<u8>> =
            sizes.iter().map(|&size| (0..size).map(|_| rng.bits() as u8).collect()).collect();
        for packet in &packets {
            path.ends[0].send(packet);
            arrived.extend(path.tick());
        }
        while !path.ends[0].is_delivered() && path.now < Duration::from_secs(600) {
            arrived.extend(path.tick());
        }
        prop_assert!(path.ends[0].is_delivered() && arrived == packets);
    }

    #[test]
    fn no_datagrams_make_a_packet_over_the_limit(datagrams in vec(vec(prop_oneof![0..4u8, any::<u8>()], 0..60), 0..100)) {
        let mut channel = Channel::new(8);
        channel.send(&[1; 5000]);
        for datagram in datagrams {
            channel.transmit(TICK, usize::MAX, |_| {});
            if channel.receive(&datagram, TICK).is_ok() {
                while channel.assemble() == Ok(true) {}
            }
            prop_assert!(channel.packet().len() <= 8);
        }
    }
}

#[test]
fn a_burst_of_losses_delays_a_frame_only_until_the_next_that_arrives() {
    let mut path = Path::new(1, Conditions::round_trip_ms(400).loss(0.05).burst(3));
    let taken = path.stream(30, 70_000);
    let (least, most) = (taken.iter().min().unwrap(), taken.iter().max().unwrap());
    let slow = taken.iter().filter(|&ticks| ticks - least > 3).count();
    assert!(most > least && slow * 100 < taken.len(), "{slow} of {}", taken.len());
    assert!(taken.len() > 1 << 16, "the numbers on the wire have come round");
}

#[test]
fn large_frames_are_repeated_only_as_loss_calls_for() {
    let copies = [0.0, 0.01, 0.05, 0.4].map(|loss| {
        let mut path = Path::new(1, Conditions::round_trip_ms(100).loss(loss));
        path.stream(2800, 3000);
        (path.bytes as f32 / (2800.0 * 3000.0)).round()
    });
    assert_eq!(copies, [1.0, 2.0, 3.0, 2.0]);
}

#[test]
fn a_path_that_carries_nothing_is_congested_and_hardly_used() {
    let mut path = Path::new(1, Conditions::default().loss(1.0));
    path.stream(2800, 80);
    assert!(!path.ends[0].is_congested());
    path.stream(2800, 10);
    assert!(path.ends[0].is_congested() && path.bytes < 3 * 2800 * 90);
}

#[test]
fn an_acknowledgement_of_the_unsent_is_refused() {
    assert_eq!(Channel::new(8).receive(&[0, 0, 0, 1, 0, 0], TICK), Err(Code::Malformed));
}

/// The datagrams in `docs/protocol.md`.
#[test]
fn the_test_vectors_hold() {
    let page = include_str!("../../../../docs/protocol.md");
    let expected = page.lines().filter_map(|line| line.strip_prefix("D: ")?.split("  #").next());
    let ([mut ann, mut bob], mut seen) = ([(); 2].map(|()| Channel::new(8)), Vec::new());
    for (tick, packet) in (1..).zip([b"a", b"b"]) {
        ann.send(packet);
        ann.transmit(TICK * tick, usize::MAX, |datagram| seen.push(datagram.to_vec()));
    }
    bob.receive(&seen[1], TICK * 3).unwrap();
    while bob.assemble().unwrap() {}
    bob.transmit(TICK * 5, usize::MAX, |datagram| seen.push(datagram.to_vec()));
    let hex =
        |bytes: &Vec<u8>| bytes.iter().map(|b| format!("{b:02x}")).collect::<Vec<_>>().join(" ");
    assert_eq!(seen.iter().map(hex).collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

use proptest::collection::vec;
use proptest::prelude::*;

use super::bits::BitReader;
use super::{Audience, BitWriter, Chain, FrameWriter, Mirror, View, patch};
use crate::data::{RowSink, Sheet, Sink, Stamp};
use crate::dynamic::{Field, Kind, Type};
use crate::schema::{Layout, Schema};
use crate::testing::arbitrary::{any_damage, hollow_lists, seeded, write_hollow};
use crate::{Code, EntityId, Rng};

/// One column of this many bits, in a room of one kind.
fn layouts(bits: u32) -> Vec<Layout> {
    let mut schema = Schema::new("test");
    schema.kinds.push(Kind::new("Dot", [Field::new("x", Type::Int(0, (1 << bits) - 1))]));
    Layout::of_all(&schema)
}

/// The frames for one client that is there from `first_frame` on, given each frame's values of `x`.
fn frames(layouts: &[Layout], course: &[Vec<i32>], first_frame: usize) -> Vec<Vec<u8>> {
    let (mut sheet, mut chain) = (Sheet::default(), Chain::new(Audience::Everyone));
    let (mut view, mut writer, mut frames) = (View::default(), FrameWriter::default(), vec![]);
    for (number, values) in course.iter().enumerate() {
        sheet.begin_frame();
        for (track, &x) in (0..).zip(values) {
            if number == 0 {
                sheet.begin_track(EntityId(1 + u64::from(track)), 1, &layouts[1]);
            }
            sheet.cells(track, Stamp::default()).word(x);
        }
        chain.follow(&sheet, layouts);
        chain.encode(&sheet, layouts);
        if number >= first_frame {
            view.advance(&chain, |_| true, &mut writer);
            let newcomers = sheet.tracks().skip(view.slots().len());
            view.admit(newcomers, 1 << 20, (&chain, &sheet, layouts), &mut writer);
            frames.push(writer.finish().to_vec());
        }
    }
    frames
}

fn values(mirror: &Mirror, layouts: &[Layout]) -> Vec<i32> {
    let x = |entity| {
        let mut words = [0; 2];
        mirror.scatter(entity, &layouts[1], &mut words);
        words[1]
    };
    mirror.slots.iter().map(x).collect()
}

/// Five dots that rest, glide, shake and jump by turns, so that every mode is entered and left.
fn restless_course(seed: u64, bits: u32) -> Vec<Vec<i32>> {
    let (mut rng, mut dots) = (Rng::new(seed), [(0.0f64, 0.0, 0.0); 5]);
    let mut step = |(x, speed, shake): &mut (f64, f64, f32)| {
        match rng.below(150) {
            0 => (*speed, *shake) = (0.0, 0.0),
            1 | 2 => (*speed, *shake) = (rng.between(-40.0..40.0).into(), 0.0),
            3 => *shake = (1u32 << rng.below(18)) as f32,
            4 => *x = f64::from(rng.bits() as u32),
            _ => {}
        }
        *x += *speed + f64::from(rng.between(-*shake..*shake));
        (*x as i64 & ((1 << bits) - 1)) as i32
    };
    (0..300).map(|_| dots.iter_mut().map(&mut step).collect()).collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_client_holds_exactly_the_servers_values_whenever_it_joins(
        seed: u64, bits in 1..=32u32, first_frame in 0..200usize,
    ) {
        let (layouts, course) = (layouts(bits), restless_course(seed, bits));
        let mut mirror = Mirror::new(Audience::Everyone);
        for (frame, expected) in frames(&layouts, &course, first_frame).iter().zip(&course[first_frame..]) {
            prop_assert_eq!(mirror.apply(frame, &layouts), Ok(()));
            prop_assert_eq!(&values(&mirror, &layouts), expected);
        }
    }

    #[test]
    fn a_damaged_frame_is_refused_or_leaves_values_within_their_columns(
        seed: u64, bits in 1..32u32, victim in 0..300usize, damage in any_damage(),
    ) {
        let layouts = layouts(bits);
        let mut frames = frames(&layouts, &restless_course(seed, bits), 0);
        damage.apply(&mut frames[victim]);
        let mut mirror = Mirror::new(Audience::Everyone);
        for frame in &frames {
            if mirror.apply(frame, &layouts).is_err() {
                break;
            }
            prop_assert!(values(&mirror, &layouts).iter().all(|x| x >> bits == 0));
        }
    }

    #[test]
    fn a_patch_turns_the_old_bytes_into_the_new(old in vec(0..3u8, 0..60), damage in any_damage()) {
        let (mut new, mut bits, mut bytes) = (old.clone(), BitWriter::default(), Vec::new());
        damage.apply(&mut new);
        patch::write(&old, &new, &mut bits);
        bits.finish(&mut bytes);
        let mut input = BitReader::new(&bytes);
        prop_assert_eq!(patch::apply(&old, &mut input), Ok(new));
        prop_assert_eq!(input.finish(), Ok(()));
    }

    #[test]
    fn no_patch_makes_more_bytes_than_it_was_given(old: Vec<u8>, patch: Vec<u8>) {
        let new = patch::apply(&old, &mut BitReader::new(&patch)).unwrap_or_default();
        prop_assert!(new.len() <= old.len() + patch.len());
    }
}

#[test]
fn a_change_to_a_long_list_costs_only_its_own_bytes() {
    let old: Vec<u8> = (0..=255).cycle().take(2000).collect();
    let edits: [fn(&mut Vec<u8>); 3] = [|l| l.push(9), |l| l[700] = 0, |l| _ = l.remove(3)];
    for edit in edits {
        let (mut new, mut bits) = (old.clone(), BitWriter::default());
        edit(&mut new);
        patch::write(&old, &new, &mut bits);
        assert!(bits.len() < 80, "{} bits", bits.len());
    }
}

#[test]
fn a_constant_speed_costs_two_bits_at_most_and_a_whole_one_none() {
    for (speed, bits) in [(0.0, 0), (7.0, 0), (2.4, 2)] {
        let course: Vec<_> = (0..100).map(|tick| vec![(tick as f32 * speed) as i32; 800]).collect();
        assert!(frames(&layouts(16), &course, 0)[99].len() <= 1 + bits * 800 / 8);
    }
}

/// Each line of the page's vectors for columns is a frame, and then the values that it leads to.
#[test]
fn the_test_vectors_hold() {
    let page = include_str!("../../../../docs/protocol.md");
    let (layouts, mut mirror) = (layouts(8), Mirror::new(Audience::Everyone));
    let lines: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("F:")).collect();
    assert_eq!(lines.len(), 12);
    for (hex, expected) in lines.iter().map(|line| line.split_once("# ").unwrap()) {
        let bytes = hex.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap());
        assert_eq!(mirror.apply(&bytes.collect::<Vec<_>>(), &layouts), Ok(()));
        assert_eq!(format!("{:?}", values(&mirror, &layouts)), expected);
    }
}

/// How a client takes an entity that holds each of these numbers of hollow lists in turn.
fn outcome_of(sizes: &[usize]) -> Result<(), Code> {
    let mut schema = Schema::new("test");
    schema.kinds.push(Kind::new("Crate", [Field::new("load", hollow_lists())]));
    let (layouts, mut sheet) = (&Layout::of_all(&schema), Sheet::default());
    let (mut chain, mut mirror) = (Chain::new(Audience::Everyone), Mirror::new(Audience::Everyone));
    let (mut view, mut writer) = (View::default(), FrameWriter::default());
    let track = sheet.begin_track(EntityId(1), 1, &layouts[1]);
    sizes.iter().try_for_each(|&lists| {
        sheet.cells(track, Stamp::default()).blob(|sink| write_hollow(lists, sink));
        chain.follow(&sheet, layouts);
        chain.encode(&sheet, layouts);
        view.advance(&chain, |_| true, &mut writer);
        let newcomers = sheet.tracks().skip(view.slots().len());
        view.admit(newcomers, 1, (&chain, &sheet, layouts), &mut writer);
        sheet.begin_frame();
        mirror.apply(writer.finish(), layouts)
    })
}

#[test]
fn a_field_counts_by_its_values_as_it_enters_and_as_it_changes() {
    // 13 are under 1 MiB, and hold more than 8 Mi values.
    assert_eq!(outcome_of(&[12, 1, 12]), Ok(()));
    assert_eq!(outcome_of(&[13]), Err(Code::TooLarge));
    assert_eq!(outcome_of(&[1, 13]), Err(Code::TooLarge));
}

#[test]
fn what_takes_no_bytes_still_counts() {
    let empties = || (0..100).map(|number| Field::new(&format!("f{number}"), Type::NOTHING));
    let note = Type::Struct(empties().chain([Field::new("text", Type::Text(9))]).collect());
    let mut schema = Schema::new("test");
    schema.kinds.push(Kind::new("Husk", empties()));
    schema.kinds.push(Kind::new("Secret", [Field::new("note", note).owner_only()]));
    let weights = Vec::from_iter(Layout::of_all(&schema).iter().map(|layout| layout.weight));
    assert_eq!(weights, [4, 4 * 101, 4 * 103]);
}

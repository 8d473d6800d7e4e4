//! Numbers as Excel means them, and as people type them.

use std::borrow::Cow;

use super::unanimous;
use crate::field::Base;
use crate::limits::MAX_INTEGER;

/// Between groups of three digits, whatever the decimal mark.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A sheet's decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    /// Unless something speaks against it.
    Point,
    Comma,

    /// The cells disagree, or none shows it in a file from where commas are usual.
    Doubtful,
}

/// To 15 significant digits, which is all that Excel shows or takes.
pub(super) fn real(number: f64) -> Result<f64, String> {
    let rounded = match number {
        _ if number.fract() == 0.0 && number.abs() < 1e15 => Ok(number),
        _ => format!("{number:.14e}").parse(),
    };
    // Adding 0 takes the sign from a negative zero.
    let finite = rounded.ok().filter(|number: &f64| number.is_finite());
    finite.map(|number| number + 0.0).ok_or_else(|| "is too large for a float".into())
}

pub(super) fn whole(number: f64) -> Result<i64, String> {
    let shown = real(number)?;
    if shown.abs() >= 1e15 && shown != number {
        return Err(format!("Excel shows only 15 digits of {number}; type it as text"));
    }
    exact(shown).map_err(|why| format!("{shown} {why}"))
}

fn exact(number: f64) -> Result<i64, String> {
    if number.fract() != 0.0 {
        Err("is not a whole number".into())
    } else if number.abs() > MAX_INTEGER as f64 {
        Err(format!("is beyond {MAX_INTEGER}, the greatest int; use a string"))
    } else {
        Ok(number as i64)
    }
}

/// Whether an item of a list has what could be a second kind of separator.
pub(super) fn may_be_several(item: &str, base: &Base) -> bool {
    item.contains(GAPS) || *base == Base::Int && item.contains(',')
}

/// Whether a list's item begins as the `050` of `10,050` does, and as no number of its own would.
pub(super) fn may_be_a_group(item: &str) -> bool {
    matches!(item.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// Whether it is how Excel shows a long number, such as `1.23457E+11`, and so how it saves one as CSV.
pub(super) fn is_shortened(text: &str) -> bool {
    text.contains("E+")
        && text.replace(',', ".").parse().is_ok_and(|number: f64| number.abs() >= 1e11)
}

/// With the plain forms of full-width digits and signs, and of a typesetter's minus.
pub(super) fn narrow(text: &str) -> Cow<'_, str> {
    let narrow = |c| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        '−' | '–' => '-',
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}

/// The text as Rust would write it, if it is a number with this decimal mark.
fn plain(text: &str, mark: char) -> Option<String> {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let (text, exponent) = match (text.strip_suffix('%'), text.split_once(['e', 'E'])) {
        (Some(percent), _) => (percent.trim_end(), Some(-2)),
        (_, Some((text, exponent))) => (text, Some(exponent.parse::<i16>().ok()?)),
        _ => (text, None),
    };
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (units, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
    let is_gap = |c| GAPS.contains(&c) || matches!(c, '.' | ',');
    let (first, rest) = units.split_once(is_gap).map_or((units, None), |(a, b)| (a, Some(b)));
    let is_grouped_well = rest.is_none_or(|rest| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.split(is_gap).all(|group| group.len() == 3)
    });
    let units = units.replace(is_gap, "");
    let has_digits = units.len() + fraction.len() > 0 && is_digits(&units) && is_digits(fraction);
    (is_grouped_well && has_digits).then(|| {
        let sign = if text.starts_with('-') { "-" } else { "" };
        match (fraction, exponent) {
            ("", None) => format!("{sign}{units}"),
            _ => format!("{sign}0{units}.{fraction}0e{}", exponent.unwrap_or(0)),
        }
    })
}

impl Mark {
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>, has_semicolons: bool) -> Self {
        let marked = texts.map(narrow).filter(|text| text.contains(['.', ',']));
        let votes = marked.filter_map(|text| match (plain(&text, '.'), plain(&text, ',')) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        });
        match unanimous(votes) {
            Ok(Some(mark)) => mark,
            Ok(None) if !has_semicolons => Self::Point,
            _ => Self::Doubtful,
        }
    }

    fn choose(self, text: &str, is_whole: bool) -> Result<String, String> {
        let text = narrow(text);
        let by_point = plain(&text, '.');
        let by_comma = text.contains(['.', ',']).then(|| plain(&text, ',')).flatten();
        match (by_point, by_comma, self) {
            (None, None, _) => Err("is not a number".into()),
            (Some(only), None, _) | (None, Some(only), _) => Ok(only),
            // Whichever way it is read, the other is a thousand times off. So thousands are taken only in
            // an int, decimals only in a float, and either only if the sheet's mark agrees.
            (Some(by_point), _, Self::Point) if is_whole == text.contains(',') => Ok(by_point),
            (_, Some(by_comma), Self::Comma) if is_whole == text.contains('.') => Ok(by_comma),
            _ => {
                let (bare, longer) = (text.replace(['.', ','], ""), text.replace(',', "."));
                Err(format!("could have thousands or decimals; write {bare} or {longer}0"))
            }
        }
    }

    pub fn real(self, text: &str) -> Result<f64, String> {
        real(self.choose(text, false)?.parse().unwrap_or(f64::INFINITY))
    }

    pub fn whole(self, text: &str) -> Result<i64, String> {
        let plain = self.choose(text, true)?;
        let number: f64 = plain.parse().unwrap_or(f64::MAX);
        exact(if plain.contains('e') && number.abs() < 1e15 { real(number)? } else { number })
    }
}

//! Dates as people type them, to ISO 8601.

use jiff::civil::{Date, DateTime, Time};

use super::number::narrow;
use super::unanimous;

/// Which comes first in such as `03/04/2026`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Day,
    Month,
}

impl Order {
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Self> {
        let votes = texts.filter_map(|text| match in_either_order(split(&narrow(text)).0) {
            [Some(_), None] => Some(Self::Day),
            [None, Some(_)] => Some(Self::Month),
            _ => None,
        });
        unanimous(votes).ok().flatten()
    }
}

/// With no time if that is midnight, since Excel keeps no difference.
pub(super) fn iso(moment: DateTime) -> String {
    if moment.time() == Time::midnight() { moment.date().to_string() } else { moment.to_string() }
}

pub(super) fn read(text: &str, order: Option<Order>) -> Result<String, String> {
    const UNAMBIGUOUS: [&str; 12] = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%Y年%m月%d日",
        "%d.%m.%Y",
        "%d %b %Y",
        "%d-%b-%Y",
        "%d %B %Y",
        "%b %d, %Y",
        "%B %d, %Y",
        "%b %d %Y",
        "%B %d %Y",
    ];
    let unreadable = || "is not a date such as 2026-03-31 or 2026-03-31 18:00".to_string();
    let text = narrow(text);
    let (day, clock) = split(&text);
    let day = match (parse(day, &UNAMBIGUOUS), order) {
        (Some(day), _) => day,
        (None, order) => match (in_either_order(day), order) {
            ([None, None], _) => return Err(unreadable()),
            ([Some(day), None] | [None, Some(day)], _) => day,
            ([Some(day), _], Some(Order::Day)) | ([_, Some(day)], Some(Order::Month)) => day,
            ([Some(one), Some(other)], None) if one == other => one,
            ([Some(one), Some(other)], None) => {
                return Err(format!("could be {one} or {other}; write one of those"));
            }
        },
    };
    let Some(clock) = clock else { return Ok(day.to_string()) };
    let (clock, offset) = clock.split_at(clock.find(['Z', '+', '-']).unwrap_or(clock.len()));
    let formats = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"];
    let time = formats.iter().find_map(|format| Time::strptime(format, clock.trim()).ok());
    let moment = day.to_datetime(time.ok_or_else(unreadable)?);
    if offset.is_empty() {
        return Ok(iso(moment));
    }
    let pieces = format!("{moment}{offset}");
    let pieces = jiff::fmt::temporal::Pieces::parse(&pieces).map_err(|_| unreadable())?;
    Ok(pieces.to_string())
}

/// The day, and any time of day.
fn split(text: &str) -> (&str, Option<&str>) {
    match text.find(':').and_then(|colon| text[..colon].rfind([' ', 'T'])) {
        Some(gap) => (text[..gap].trim_end_matches([' ', ',']), Some(&text[gap + 1..])),
        None => (text, None),
    }
}

/// A year of two digits is not taken, since it could be the day too.
fn parse(text: &str, formats: &[&str]) -> Option<Date> {
    let mut dates = formats.iter().filter_map(|format| Date::strptime(format, text).ok());
    dates.find(|date| date.year() >= 1000)
}

fn in_either_order(text: &str) -> [Option<Date>; 2] {
    [parse(text, &["%d/%m/%Y", "%d-%m-%Y"]), parse(text, &["%m/%d/%Y", "%m-%d-%Y"])]
}

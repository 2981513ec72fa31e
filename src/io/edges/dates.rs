//! Dates and times, as people write them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};

use crate::io::value::number;
use crate::message::{Argument, message};
use crate::{Error, Result};

const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
const WITH_MONTH_NAMES: [&str; 6] =
    ["%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"];

/// Seconds since 1970. A time without an offset is UTC. `day_first` settles `01/02/2024`.
pub fn seconds(text: &str, day_first: bool) -> Option<f64> {
    let text = text.trim_end_matches(" UTC");
    let civil = || {
        let time = text.parse().ok().or_else(|| in_numbers(text, day_first));
        let named = || WITH_MONTH_NAMES.iter().find_map(|form| Date::strptime(form, text).ok());
        jiff::tz::Offset::UTC.to_timestamp(time.or_else(|| named().map(DateTime::from))?).ok()
    };
    let time = text.parse::<Timestamp>().ok().or_else(civil)?;
    Some(time.as_duration().as_secs_f64())
}

/// A time that the user gave as `argument`: a number, or a date.
pub fn parse_time(text: &str, day_first: Option<bool>, argument: Argument) -> Result<f64> {
    let day_first = day_first.or_else(|| day_comes_first([text].into_iter()));
    let time = number(text).or_else(|| seconds(text, day_first?));
    time.filter(|time| time.is_finite()).ok_or_else(|| {
        Error::Usage(message![
            argument,
            " takes a number, or a date like 2024-12-31 or 2024-12-31T23:59:00Z"
        ])
    })
}

/// Three numbers with slashes, dashes or dots between them, and perhaps a time of day.
fn in_numbers(text: &str, day_first: bool) -> Option<DateTime> {
    let (date, clock) = text.split_once([' ', 'T']).unwrap_or((text, "0:00"));
    let mark = date.chars().find(|mark| "/-.".contains(*mark))?;
    let mut parts = date.splitn(3, mark);
    let [first, second, third] = [parts.next()?, parts.next()?, parts.next()?];
    let (year, month, day) = if first.len() == 4 {
        (first, second, third)
    } else if day_first || mark == '.' {
        (third, second, first)
    } else {
        (third, first, second)
    };
    let year: i16 = match (year.len(), year.parse().ok()?) {
        (4, year) => year,
        // With other marks, `1.2.10` and `10-11-12` are as likely to be ids. The pivot is POSIX's.
        (2, year @ 0..69) if mark == '/' => 2000 + year,
        (2, year) if mark == '/' => 1900 + year,
        _ => return None,
    };
    let date = Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()?;
    let clock = CLOCKS.iter().find_map(|form| Time::strptime(form, clock.trim()).ok())?;
    Some(date.to_datetime(clock))
}

/// Whether it is a date or a time of day, even one that [`seconds`] cannot read.
pub fn is_date(text: &str) -> bool {
    const LONGEST: usize = 40;
    if text.len() > LONGEST || number(text).is_some() || !text.contains(['-', '/', '.', ':', ' ']) {
        return false;
    }
    let is_clock = |word: &str| Time::strptime(CLOCKS[0], word).is_ok();
    seconds(text, true).or_else(|| seconds(text, false)).is_some() || text.split(' ').any(is_clock)
}

/// Whether the day comes first in these dates. `None` if they read differently either way.
pub fn day_comes_first<'a>(dates: impl Iterator<Item = &'a str>) -> Option<bool> {
    let mut differ = false;
    for date in dates {
        match (seconds(date, true), seconds(date, false)) {
            (Some(_), None) => return Some(true),
            (None, Some(_)) => return Some(false),
            (one, other) => differ |= one != other,
        }
    }
    (!differ).then_some(false)
}

//! Local time in a zone: wall times, and the instants at which hours, days and months begin.
//!
//! The host supplies the offsets. Calling it is slow, so each day's are cached.

use core::fmt;
use core::ops::Range;

use tumblehop_diagnostics::prelude::*;

use super::Scanner;
use super::calendar::Unit;
use super::time::{DAY, HOUR, SECOND, ZoneOffsets};
use super::timestamp::TimestampParts;

/// About eleven years. A cache that grows past this is cleared.
const MAX_CACHED_DAYS: usize = 4096;

/// Ids that ICU, and so `Intl` in V8, accepts though IANA has no such zone. ICU's reading is often
/// not the usual one: its BST is Dhaka. Each is followed by the zones that people mean by it.
const ICU_IDS: &str = "ACT Australia/Darwin America/Rio_Branco,AET Australia/Sydney,\
    AGT America/Argentina/Buenos_Aires,ART America/Argentina/Buenos_Aires Africa/Cairo,\
    AST America/Halifax Asia/Riyadh America/Anchorage,BET America/Sao_Paulo,\
    BST Europe/London Asia/Dhaka,CAT Africa/Maputo,CNT America/St_Johns,\
    CST America/Chicago Asia/Shanghai,CTT Asia/Shanghai,EAT Africa/Nairobi,\
    ECT Europe/Paris America/Guayaquil,IET America/Indiana/Indianapolis,\
    IST Asia/Kolkata Europe/Dublin Asia/Jerusalem,JST Asia/Tokyo,MIT Pacific/Apia,\
    NET Asia/Yerevan,NST America/St_Johns Pacific/Auckland,PLT Asia/Karachi,PNT America/Phoenix,\
    PRT America/Puerto_Rico,PST America/Los_Angeles Asia/Manila,\
    SST Pacific/Pago_Pago Asia/Singapore Pacific/Guadalcanal,VST Asia/Ho_Chi_Minh";

/// The same for ICU's `SystemV/EST5EDT` and the like, by how they start.
const ICU_PREFIXES: &str = "SystemV/A America/Halifax,SystemV/E America/New_York,\
    SystemV/C America/Chicago,SystemV/M America/Denver,SystemV/P America/Los_Angeles,\
    SystemV/Y America/Anchorage,SystemV/H Pacific/Honolulu";

/// The zones probably meant, with spaces between them, if `name` is one of ICU's own ids.
fn zones_for_icu_id(name: &str) -> Option<&'static str> {
    let find = |table: &'static str, key: &str| {
        let mut entries = table.split(',').filter_map(|entry| entry.split_once(' '));
        entries.find(|(id, _)| id.eq_ignore_ascii_case(key)).map(|(_, zones)| zones)
    };
    find(ICU_IDS, name).or_else(|| find(ICU_PREFIXES, name.get(.."SystemV/A".len())?))
}

/// IANA's longest name has 32 bytes.
const MAX_NAME_BYTES: usize = 39;

/// A time zone that is known to exist. It holds its name inline, so that plans can copy it.
#[derive(Clone, Copy)]
pub struct ZoneId {
    name: [u8; MAX_NAME_BYTES],
    name_length: u8,
    /// `None` for a zone that is always `fixed` ahead of UTC.
    host: Option<ZoneOffsets>,
    fixed: i64,
}

/// A time zone. Times given to it must be within the range of time, or near it.
pub struct Zone {
    id: ZoneId,
    /// The cached days, in order.
    days: Vec<Day>,
}

/// The offsets of one UTC day. No zone has changed its clocks twice in a day.
#[derive(Clone, Copy)]
struct Day {
    start: i64,
    before: i64,
    change: i64,
    after: i64,
}

impl ZoneId {
    /// `UTC` and offsets such as `+05:30` need no host.
    pub fn new(name: &str, host: Option<ZoneOffsets>) -> Result<Self> {
        if let Some(zones) = zones_for_icu_id(name) {
            let message = format!("There is no time zone named '{name}' in the IANA database.");
            let hint = format!("Did you mean '{}'?", zones.replace(' ', "' or '"));
            return Err(Diagnostic::error(Code::Argument, message).with_hint(hint));
        }
        let (mut parts, mut scanner) = (TimestampParts::default(), Scanner(name));
        // Not `UTC+1`, which is ahead of UTC to most people and behind it to PostgreSQL.
        let may_be_fixed = name.starts_with(['+', '-']) || name.eq_ignore_ascii_case("UTC");
        let is_fixed = may_be_fixed && parts.zone(&mut scanner).is_some() && scanner.is_done();
        let exists = is_fixed || host.and_then(|offsets| offsets(name, 0)).is_some();
        if !exists || name.len() > MAX_NAME_BYTES {
            let hint = match host {
                Some(_) => {
                    "Use a name such as 'Europe/Berlin', 'UTC', or an offset such as '+05:30'."
                }
                None => {
                    "No time zone data was supplied, so only 'UTC' and offsets such as '+05:30' work."
                }
            };
            let message = format!("There is no time zone named '{name}'.");
            return Err(Diagnostic::error(Code::Argument, message).with_hint(hint));
        }
        let (host, fixed) = (host.filter(|_| !is_fixed), parts.offset.unwrap_or(0));
        let mut id = Self { name: [0; MAX_NAME_BYTES], name_length: name.len() as u8, host, fixed };
        id.name[..name.len()].copy_from_slice(name.as_bytes());
        Ok(id)
    }

    pub fn name(&self) -> &str {
        str::from_utf8(&self.name[..self.name_length.into()]).unwrap_or_default()
    }
}

impl PartialEq for ZoneId {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for ZoneId {}

impl fmt::Debug for ZoneId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl From<ZoneId> for Zone {
    fn from(id: ZoneId) -> Self {
        Self { id, days: Vec::new() }
    }
}

impl Zone {
    /// See [`ZoneId::new`].
    pub fn new(name: &str, host: Option<ZoneOffsets>) -> Result<Self> {
        ZoneId::new(name, host).map(Self::from)
    }

    pub fn name(&self) -> &str {
        self.id.name()
    }

    /// What the zone's clocks show at an instant.
    pub fn wall_time(&mut self, instant: i64) -> i64 {
        instant + self.offset(instant)
    }

    /// When the zone's clocks show `wall`. As in PostgreSQL, a time that repeats is the later
    /// one, and one that is skipped is read by the clock from before the change.
    pub fn instant(&mut self, wall: i64) -> i64 {
        let after = self.offset(wall + DAY);
        wall - if self.offset(wall - after) == after { after } else { self.offset(wall - DAY) }
    }

    /// The local hour, day, week or month that holds `instant`, moved by `shift` on the wall
    /// clock. Periods follow each other without gap or overlap, so a day may have 23 or 25 hours.
    /// The hour that repeats is two hours. `unit` must be positive.
    pub fn period(&mut self, unit: Unit, shift: i64, instant: i64) -> Option<Range<i64>> {
        let offset = self.offset(instant);
        let is_short = matches!(unit, Unit::Fixed(length) if length <= HOUR);
        // Clocks that go back across the bounds of longer periods do not reopen those before them.
        let wall = if is_short { instant + offset } else { self.latest_shown(instant) };
        let first = unit.floor(wall - shift)?;
        let bound = |count| Some(unit.add(first, count)? + shift);
        if is_short {
            let (start, end) = (bound(0)? - offset, bound(1)? - offset);
            let start = self.change_in(start, instant).unwrap_or(start);
            return Some(start..self.change_in(instant, end).unwrap_or(end));
        }
        Some(self.first_reaching(bound(0)?)..self.first_reaching(bound(1)?))
    }

    /// The latest time that the clocks have shown by `instant`. Unlike the wall time, it stands
    /// still while an hour repeats.
    pub(crate) fn latest_shown(&mut self, instant: i64) -> i64 {
        let before_change = self.change_in(instant - DAY, instant).map_or(instant, |at| at - 1);
        self.wall_time(instant).max(self.wall_time(before_change))
    }

    /// The first instant at which the clocks show `wall` or later.
    pub(crate) fn first_reaching(&mut self, wall: i64) -> i64 {
        let before = self.offset(wall - DAY);
        match self.change_in(wall - DAY, wall - before) {
            Some(change) => change.max(wall - self.offset(change)),
            None => wall - before,
        }
    }

    /// When the offset changes after `from`, up to and including `to`.
    fn change_in(&mut self, from: i64, to: i64) -> Option<i64> {
        (from.div_euclid(DAY)..=to.div_euclid(DAY)).find_map(|number| {
            let day = self.day(number * DAY);
            (day.before != day.after && from < day.change && day.change <= to).then_some(day.change)
        })
    }

    fn offset(&mut self, instant: i64) -> i64 {
        let day = self.day(instant - instant.rem_euclid(DAY));
        if instant < day.change { day.before } else { day.after }
    }

    fn day(&mut self, start: i64) -> Day {
        let Some(host) = self.id.host else {
            return Day { start, before: self.id.fixed, change: start, after: self.id.fixed };
        };
        let at = match self.days.binary_search_by_key(&start, |day| day.start) {
            Ok(known) => return self.days[known],
            Err(at) => at,
        };
        let ask = |instant| i64::from(host(self.id.name(), instant).unwrap_or(0)) * SECOND;
        let (mut unchanged, mut change) = (start, start + DAY);
        let (before, after) = (ask(unchanged), ask(change));
        while before != after && change - unchanged > SECOND {
            let middle = unchanged + (change - unchanged) / SECOND / 2 * SECOND;
            *(if ask(middle) == before { &mut unchanged } else { &mut change }) = middle;
        }
        let day = Day { start, before, change, after };
        self.days.insert(at, day);
        if self.days.len() > MAX_CACHED_DAYS {
            self.days.clear();
        }
        day
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::time::{MINUTE, WEEK};

    /// Real changes of the clocks: a name, the instant, and minutes ahead before and after.
    pub const CHANGES: [(&str, &str, i32, i32); 11] = [
        ("Berlin, spring", "2026-03-29 01:00", 60, 120),
        ("Berlin, autumn", "2026-10-25 01:00", 120, 60),
        ("Lord Howe, spring", "2026-10-03 15:30", 630, 660),
        ("Lord Howe, autumn", "2026-04-04 15:00", 660, 630),
        ("São Paulo, spring", "2017-10-15 03:00", -180, -120),
        ("São Paulo, autumn", "2018-02-18 02:00", -120, -180),
        ("Havana, autumn", "2026-11-01 05:00", -240, -300),
        ("St John's, autumn", "2010-11-07 02:31", -150, -210),
        ("Apia", "2011-12-30 10:00", -600, 840),
        ("Troll, autumn", "2025-10-26 01:00", 120, 0),
        ("Kwajalein", "1969-09-30 13:00", 660, -720),
    ];

    pub fn at(text: &str) -> i64 {
        crate::timestamp::timestamp(text, None).unwrap()
    }

    pub fn zone_id(name: &str) -> Result<ZoneId> {
        let offsets = |name: &str, instant| {
            let &(_, change, before, after) = CHANGES.iter().find(|zone| zone.0 == name)?;
            Some(60 * if instant < at(change) { before } else { after })
        };
        ZoneId::new(name, Some(offsets))
    }

    fn zone(name: &str) -> Result<Zone> {
        zone_id(name).map(Zone::from)
    }

    #[test]
    fn periods_around_a_change() {
        for (name, unit, instant, start, minutes) in [
            ("Berlin, spring", DAY, "2026-03-29 12:00", "2026-03-29 00:00+01", 23 * 60),
            ("Berlin, autumn", DAY, "2026-10-25 12:00", "2026-10-25 00:00+02", 25 * 60),
            ("Berlin, autumn", HOUR, "2026-10-25 02:30+02", "2026-10-25 02:00+02", 60),
            ("Berlin, autumn", HOUR, "2026-10-25 02:30+01", "2026-10-25 02:00+01", 60),
            ("Berlin, autumn", WEEK, "2026-10-25 12:00", "2026-10-19 00:00+02", 169 * 60),
            ("Lord Howe, spring", DAY, "2026-10-04 01:00", "2026-10-04 00:00+10:30", 23 * 60 + 30),
            ("Lord Howe, spring", HOUR, "2026-10-04 02:45+11", "2026-10-04 02:30+11", 30),
            ("São Paulo, spring", DAY, "2017-10-15 12:00", "2017-10-15 01:00-02", 23 * 60),
            ("São Paulo, autumn", DAY, "2018-02-17 23:30-03", "2018-02-17 00:00-02", 25 * 60),
            ("Havana, autumn", DAY, "2026-11-01 00:30-05", "2026-11-01 00:00-04", 25 * 60),
            ("Apia", DAY, "2011-12-31 12:00+14", "2011-12-31 00:00+14", 24 * 60),
            ("+05:30", HOUR, "2026-01-01 10:00", "2026-01-01 09:30", 60),
        ] {
            let period = zone(name).unwrap().period(Unit::Fixed(unit), 0, at(instant));
            assert_eq!(period, Some(at(start)..at(start) + minutes * MINUTE), "{name} {instant}");
        }
    }

    #[test]
    fn periods_tile_time() {
        let lengths = [15 * MINUTE, HOUR, 90 * MINUTE, 6 * HOUR, DAY, WEEK].map(Unit::Fixed);
        for (name, change, ..) in CHANGES {
            let mut zone = zone(name).unwrap();
            for (unit, shift) in lengths
                .into_iter()
                .chain([Unit::Months(1)])
                .flat_map(|unit| [(unit, 0), (unit, 150 * MINUTE)])
            {
                let mut last = zone.period(unit, shift, at(change) - 2 * DAY).unwrap();
                for instant in (-2880..2880).map(|minute| at(change) + minute * MINUTE) {
                    let period = zone.period(unit, shift, instant).unwrap();
                    assert!(period.contains(&instant), "{name} {unit:?} {instant}");
                    assert!(
                        period == last || period.start == last.end,
                        "{name} {unit:?} {instant}"
                    );
                    last = period;
                }
            }
        }
    }

    #[test]
    fn wall_times_that_repeat_or_are_skipped() {
        let instant = |name, wall| zone(name).unwrap().instant(at(wall));
        assert_eq!(instant("Berlin, autumn", "2026-10-25 02:30"), at("2026-10-25 02:30+01"));
        assert_eq!(instant("Berlin, autumn", "2026-10-25 01:59"), at("2026-10-25 01:59+02"));
        assert_eq!(instant("Berlin, spring", "2026-03-29 02:30"), at("2026-03-29 03:30+02"));
    }

    #[test]
    fn an_unknown_zone_is_named() {
        assert!(zone("Mars/Olympus").err().unwrap().message().contains("Mars/Olympus"));
        assert_eq!(Zone::new("utc", None).unwrap().wall_time(5), 5);
        assert!(Zone::new("Europe/Berlin", None).is_err());
    }
}

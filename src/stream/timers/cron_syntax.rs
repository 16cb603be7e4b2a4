//! Cron patterns as people write them, put into the forms that the crate `croner` reads.

const NICKNAMES: [(&str, &str); 5] = [
    ("@SECONDLY", "* * * * * *"),
    ("@MINUTELY", "* * * * *"),
    ("@HOURLY", "0 * * * *"),
    ("@WEEKDAYS", "0 0 * * 1-5"),
    ("@WEEKENDS", "0 0 * * 0,6"),
];

const MONTHS: &str = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER";
const WEEKDAYS: &str = "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY";
const SHORT_NAME: usize = 3;

/// A field goes through `count` values from `first`, and then starts again.
struct Field {
    unit: &'static str,
    first: u32,
    count: u32,
    names: &'static str,
}

/// From the last to the first, since the first may be left out.
const FIELDS: [Field; 6] = [
    Field { unit: "days of the week", first: 0, count: 7, names: WEEKDAYS },
    Field { unit: "months", first: 1, count: 12, names: MONTHS },
    Field { unit: "days", first: 1, count: 31, names: "" },
    Field { unit: "hours", first: 0, count: 24, names: "" },
    Field { unit: "minutes", first: 0, count: 60, names: "" },
    Field { unit: "seconds", first: 0, count: 60, names: "" },
];

/// Spells out nicknames, shortens names, and lists the values of a range that wraps round, such as `22-2`.
/// Whatever is wrong is left for `croner` to refuse.
pub fn normalize(pattern: &str) -> String {
    let pattern = pattern.to_ascii_uppercase();
    if let Some((_, meaning)) = NICKNAMES.iter().find(|(nickname, _)| *nickname == pattern) {
        return (*meaning).to_owned();
    }
    let mut parts: Vec<String> = pattern.split_whitespace().map(str::to_owned).collect();
    for (part, field) in parts.iter_mut().rev().zip(&FIELDS) {
        let items = part.split(',').map(|item| field.shorten_names(item));
        *part = items.map(|item| field.unwrap_range(&item).unwrap_or(item)).collect::<Vec<_>>().join(",");
    }
    parts.join(" ")
}

/// The cause, if a step is longer than its field. `*/90` among the minutes would match once an hour.
pub fn oversized_step(pattern: &str) -> Option<String> {
    pattern.split_whitespace().rev().zip(&FIELDS).find_map(|(part, Field { unit, count, .. })| {
        let mut steps = part.split(',').filter_map(|item| item.split_once('/')?.1.parse::<u32>().ok());
        let step = steps.find(|step| step > count)?;
        Some(format!(
            "a step of {step} is longer than its field, which starts again after {count} {unit}. For an interval, \
             use every, as in every: '90m'"
        ))
    })
}

impl Field {
    /// `MONDAY-THURS` becomes `MON-THU`.
    fn shorten_names(&self, item: &str) -> String {
        let shorten = |piece: &str| {
            let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
            let is_long_name =
                word.len() > SHORT_NAME && self.names.split(' ').any(|name| name.starts_with(word));
            if is_long_name { [&word[..SHORT_NAME], &piece[word.len()..]].concat() } else { piece.to_owned() }
        };
        item.split_inclusive(|c: char| !c.is_ascii_alphabetic()).map(shorten).collect()
    }

    /// `22-2/2` becomes `22,0,2`. `None` for anything but a range whose end comes before its start.
    fn unwrap_range(&self, item: &str) -> Option<String> {
        let (range, step) = item.split_once('/').unwrap_or((item, "1"));
        let (start, end) = range.split_once('-')?;
        let (start, end) = (self.value(start)?, self.value(end)?);
        let step = step.parse::<usize>().ok().filter(|step| *step > 0)?;
        let wrapped = |value: u32| ((value - self.first) % self.count + self.first).to_string();
        let values = (start..=end + self.count).step_by(step);
        (end < start).then(|| values.map(wrapped).collect::<Vec<_>>().join(","))
    }

    fn value(&self, text: &str) -> Option<u32> {
        let is_named = |name: &str| name.get(..SHORT_NAME) == Some(text);
        let named = self.names.split(' ').position(is_named).map(|place| self.first + place as u32);
        // Sunday is both 0 and 7.
        let last = self.first + self.count - u32::from(self.names != WEEKDAYS);
        named.or_else(|| text.parse().ok()).filter(|value| (self.first..=last).contains(value))
    }
}

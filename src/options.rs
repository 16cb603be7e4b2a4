//! Reads a user's options object: each known name is taken out of it, and whatever is left is refused.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::duration;
use crate::error::{Error, Result, quoted};
use crate::shown::{kind, shown};

/// Up to this many names are listed for a name that is like none of them.
const MAX_LISTED: usize = 16;
/// Text of this length that starts with a digit is a port or a duration, and no password.
const LONGEST_FIGURE: usize = 5;

/// An option that cannot be varied: its name, the values that are accepted, and what to do instead of any other.
pub type Fixed = (&'static str, &'static [&'static str], &'static str);

pub struct Options {
    /// What the options are for, as in "the consumer".
    owner: &'static str,
    given: Map<String, Value>,
    known: Vec<&'static str>,
    is_discreet: bool,
}

impl Options {
    pub fn new(owner: &'static str, value: Value) -> Result<Self> {
        let given = match value {
            Value::Object(given) => given,
            Value::Null => Map::new(),
            other => {
                let message = format!("The options for {owner} must be an object, not {}.", kind(&other));
                return Err(Error::invalid_option(message));
            }
        };
        Ok(Self { owner, given, known: Vec::new(), is_discreet: false })
    }

    /// For the options of a connection, where a password may land in any: errors do not repeat their text.
    pub fn discreet(owner: &'static str, value: Value) -> Result<Self> {
        Ok(Self { is_discreet: true, ..Self::new(owner, value)? })
    }

    /// The option as it was given. `null` counts as absent.
    pub fn take(&mut self, name: &'static str) -> Option<Value> {
        self.known.push(name);
        self.given.remove(name).filter(|value| !value.is_null())
    }

    /// Refuses each of another library's options, unless its value asks for what is done anyway.
    pub fn screen(&mut self, fixed: &[Fixed]) -> Result<()> {
        for (name, accepted, remedy) in fixed {
            let Some(value) = self.take(name) else { continue };
            // A URL's query and the environment give every value as text.
            let given = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
            if !accepted.contains(&given.as_str()) {
                let unless = match accepted.first() {
                    Some(value) if !value.is_empty() => format!(" except as {value}"),
                    _ => String::new(),
                };
                return Err(Error::unsupported(format!(
                    "The option {name} is not supported{unless}. {remedy}"
                )));
            }
        }
        Ok(())
    }

    /// Accepts options that describe something that is not there, such as the server of a client in memory.
    pub fn ignore(&mut self, names: &[&'static str]) {
        for name in names {
            self.take(name);
        }
    }

    /// The error shows only the value's type, since text options include passwords.
    pub fn text(&mut self, name: &'static str) -> Result<Option<String>> {
        match self.take(name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(other) => {
                Err(Error::invalid_option(format!("{name} must be a string, not {}.", kind(&other))))
            }
        }
    }

    /// Text that names something, and so cannot be empty.
    pub fn name(&mut self, name: &'static str) -> Result<Option<String>> {
        match self.text(name)? {
            Some(text) if text.trim().is_empty() => {
                Err(Error::invalid_option(format!("{name} cannot be empty.")))
            }
            text => Ok(text),
        }
    }

    /// Also takes digits in a string, as they come from the environment.
    pub fn integer(&mut self, name: &'static str, range: RangeInclusive<u64>) -> Result<Option<u64>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let number = value.as_u64().or_else(|| value.as_str()?.trim().parse().ok());
        number.filter(|number| range.contains(number)).map(Some).ok_or_else(|| {
            let (least, most) = range.into_inner();
            let given = self.shown(&value);
            Error::invalid_option(format!(
                "{name} must be a whole number from {least} to {most}, not {given}."
            ))
        })
    }

    /// A number from 0 to 1, which may be in a string.
    pub fn share(&mut self, name: &'static str) -> Result<Option<f64>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        number.filter(|number| (0.0..=1.0).contains(number)).map(Some).ok_or_else(|| {
            Error::invalid_option(format!("{name} must be a number from 0 to 1, not {}.", shown(&value)))
        })
    }

    /// Also takes `'true'` and `'false'`, as they come from the environment.
    pub fn boolean(&mut self, name: &'static str) -> Result<Option<bool>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let flag = value.as_bool().or_else(|| value.as_str()?.trim().to_lowercase().parse().ok());
        flag.map(Some).ok_or_else(|| {
            Error::invalid_option(format!("{name} must be true or false, not {}.", self.shown(&value)))
        })
    }

    /// One of a few words, in any letter case.
    pub fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        let typed = value.as_str().unwrap_or_default().trim();
        let choice = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(typed));
        choice.map(|(_, meaning)| Some(*meaning)).ok_or_else(|| {
            let words: Vec<String> = choices.iter().map(|(word, _)| format!("'{word}'")).collect();
            Error::invalid_option(format!(
                "{name} must be one of {}, not {}.",
                words.join(", "),
                self.shown(&value)
            ))
        })
    }

    pub fn duration(&mut self, name: &'static str) -> Result<Option<Duration>> {
        let Some(value) = self.take(name) else { return Ok(None) };
        duration::parse(name, &value).map(Some).map_err(|error| Error {
            message: error.message.replacen(&shown(&value), &self.shown(&value), 1),
            ..error
        })
    }

    pub fn duration_from(&mut self, name: &'static str, least: Duration) -> Result<Option<Duration>> {
        match self.duration(name)? {
            Some(time) if time < least => {
                let given = time.as_secs_f64() * 1000.0;
                Err(Error::invalid_option(format!("{name} must be at least {least:?}, not {given}ms.")))
            }
            time => Ok(time),
        }
    }

    /// Refuses any option that was not taken.
    pub fn finish(self) -> Result<()> {
        let Some((unknown, _)) = self.given.iter().find(|(_, value)| !value.is_null()) else { return Ok(()) };
        let hint = match (nearest(unknown, self.known.iter().copied()), self.known.len()) {
            (Some(name), _) => format!(" Did you mean {name}?"),
            (None, 0) => " It takes none.".to_owned(),
            (None, 1..=MAX_LISTED) => format!(" It takes {}.", self.known.join(", ")),
            (None, _) => String::new(),
        };
        Err(Error::invalid_option(format!("{} is not an option for {}.{hint}", quoted(unknown), self.owner)))
    }

    fn shown(&self, value: &Value) -> String {
        let is_figure =
            |text: &str| text.len() <= LONGEST_FIGURE && text.starts_with(|c: char| c.is_ascii_digit());
        match value {
            Value::String(text) if self.is_discreet && !is_figure(text.trim()) => "the text given".to_owned(),
            _ => shown(value),
        }
    }
}

/// The candidate that was meant by `typed`, if that is plain. Letter case and separators aside, `typed` has at most
/// one slip for every four letters, or else is the start or the end of that candidate and of no other.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |name: &str| -> String {
        name.chars().take(64).filter(|c| !"_- ".contains(*c)).flat_map(char::to_lowercase).collect()
    };
    let typed = letters(typed);
    let candidates: Vec<_> = candidates.map(|name| (letters(name), name)).collect();
    let misspelt = candidates
        .iter()
        .map(|(meant, name)| {
            (strsim::damerau_levenshtein(&typed, meant), meant.len().max(typed.len()), *name)
        })
        .filter(|(slips, length, _)| slips * 4 <= *length)
        .min_by_key(|(slips, ..)| *slips);
    let mut longer =
        candidates.iter().filter(|(meant, _)| meant.starts_with(&typed) || meant.ends_with(&typed));
    let shortened = longer.next().filter(|_| typed.len() >= 4 && longer.next().is_none());
    misspelt.map(|(.., name)| name).or(shortened.map(|(_, name)| *name))
}

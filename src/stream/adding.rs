//! The options of `add`: whether a message enters its stream at once or is a timer, and what makes it a repeat.

use std::time::Duration;

use serde_json::{Map, Value};
use ulid::Ulid;

use super::message::Message;
use crate::clock::Clock;
use crate::error::{Code, Error, Result, quoted};
use crate::options::Options;
use crate::shown::{kind, shown};
use crate::{duration, epoch};

const LONGEST_KEY: usize = 512;
const MAX_HEADER_BYTES: usize = 8 << 10;
/// A script passes a message to XADD on Lua's stack, which has room for 8,000 values.
const MAX_SCRIPTED_FIELDS: usize = 3_000;
const DEFAULT_DEDUPE: Duration = Duration::from_secs(3_600);

/// BullMQ's options, and what does their work here.
const PEER_OPTIONS: [(&str, &str); 6] = [
    ("jobId", "Use key."),
    ("deduplication", "Use key and dedupeFor, or replace for a debounce."),
    ("debounce", "Use key, delay and replace."),
    ("repeat", "Use client.schedules(stream).set."),
    ("attempts", "Give the consumer retries."),
    ("backoff", "Give the consumer retryTime."),
];

/// What an add gives back: an entry's id, or a timer's key.
#[derive(Clone, Debug)]
pub enum Added {
    New(String),
    /// Its key was taken, so there is no further entry or timer.
    Repeat(String),
}

pub struct NewEntry<'a> {
    pub stream: &'a str,
    pub max_len: Option<u64>,
    pub message: Message<'a>,
    pub manner: Manner,
}

#[derive(Clone, Default)]
pub enum Manner {
    #[default]
    Plain,
    Keyed {
        key: String,
        dedupe_for: Duration,
    },
    Timer(Box<NewTimer>),
}

#[derive(Clone)]
pub struct NewTimer {
    pub key: String,
    /// `None` if the key was generated, so that nothing can repeat it.
    pub dedupe_for: Option<Duration>,
    pub due: Due,
    pub replaces: bool,
    pub max_wait: Option<Duration>,
}

#[derive(Clone, Copy)]
pub enum Due {
    After(Duration),
    /// In epoch milliseconds.
    At(u64),
}

#[derive(Default)]
pub struct AddOptions {
    manner: Manner,
    /// As JSON.
    headers: Option<String>,
}

impl AddOptions {
    pub fn read(given: Value, is_many: bool) -> Result<Self> {
        if given.is_null() {
            return Ok(Self::default());
        }
        let is_given = |name: &str| given.get(name).is_some_and(|value| !value.is_null());
        if let Some((name, remedy)) = PEER_OPTIONS.iter().find(|(name, _)| is_given(name)) {
            return Err(Error::invalid_option(format!("{name} is BullMQ's option. {remedy}")));
        }
        if is_many && is_given("key") {
            return Err(Error::invalid_option(
                "A key names one message, so addMany takes none. Use add for each.",
            ));
        }
        let mut options = Options::new(if is_many { "addMany" } else { "add" }, given)?;
        let due = read_due(&mut options)?;
        let headers = options.take("headers").map(read_headers).transpose()?.flatten();
        let (mut key, mut dedupe_for, mut replaces, mut max_wait) = (None, None, false, None);
        if !is_many {
            key = options.take("key").map(|key| read_key("key", key)).transpose()?;
            dedupe_for = options.duration_from("dedupeFor", Duration::from_millis(1))?;
            replaces = options.boolean("replace")?.unwrap_or(false);
            max_wait = options.duration("maxWait")?;
        }
        options.finish()?;

        let mistakes = [
            (dedupe_for.is_some() && key.is_none(), "dedupeFor needs a key, by which a repeat is known."),
            (replaces && key.is_none(), "replace needs a key, which names the timer to replace."),
            (replaces && due.is_none(), "replace needs delay or at, since only a timer can be replaced."),
            (
                max_wait.is_some() && !replaces,
                "maxWait needs replace: true, since nothing else pushes a timer.",
            ),
        ];
        if let Some((_, mistake)) = mistakes.iter().find(|(is_made, _)| *is_made) {
            return Err(Error::invalid_option(*mistake));
        }
        let dedupe_for = dedupe_for.unwrap_or(DEFAULT_DEDUPE);
        let manner = match (key, due) {
            (None, None) => Manner::Plain,
            (Some(key), None) => Manner::Keyed { key, dedupe_for },
            (key, Some(due)) => {
                let dedupe_for = key.is_some().then_some(dedupe_for);
                Manner::Timer(Box::new(NewTimer {
                    key: key.unwrap_or_default(),
                    dedupe_for,
                    due,
                    replaces,
                    max_wait,
                }))
            }
        };
        Ok(Self { manner, headers })
    }

    pub fn entry<'a>(
        &self,
        (stream, max_len): (&'a str, Option<u64>),
        mut message: Message<'a>,
        clock: &Clock,
    ) -> Result<NewEntry<'a>> {
        let mut manner = self.manner.clone();
        if let Manner::Timer(timer) = &mut manner
            && timer.key.is_empty()
        {
            timer.key = Ulid::from_parts(clock.host().now(), clock.random()).to_string();
        }
        if !matches!(manner, Manner::Plain) {
            check_field_count(&message)?;
        }
        message.enclose(self.headers.as_deref(), matches!(manner, Manner::Timer(_)));
        Ok(NewEntry { stream, max_len, message, manner })
    }
}

pub fn check_field_count(message: &Message<'_>) -> Result<()> {
    if message.field_count() <= MAX_SCRIPTED_FIELDS {
        return Ok(());
    }
    let limit = format!("A message with a key, a time or a schedule may have {MAX_SCRIPTED_FIELDS} fields");
    Err(Error::new(Code::TooLarge, format!("{limit}. Nest them in one.")))
}

/// A key, or a schedule's name. JavaScript has made text of a number.
pub fn read_key(name: &str, given: Value) -> Result<String> {
    let key = match given {
        Value::String(key) if !key.is_empty() => key,
        other => {
            let message =
                format!("{name} must be a number or a string that is not empty, not {}.", shown(&other));
            return Err(Error::invalid_option(message));
        }
    };
    if key.len() > LONGEST_KEY {
        return Err(Error::new(
            Code::TooLarge,
            format!("{name} is {} bytes, and the limit is {LONGEST_KEY}.", key.len()),
        ));
    }
    Ok(key)
}

pub fn read_due(options: &mut Options) -> Result<Option<Due>> {
    Ok(match (options.take("delay"), options.take("at")) {
        (Some(_), Some(_)) => return Err(Error::invalid_option("Give delay or at, not both.")),
        (Some(delay), None) => Some(Due::After(duration::parse_remaining("delay", &delay)?)),
        (None, Some(at)) => Some(Due::At(epoch::parse("at", &at)?.max(0) as u64)),
        (None, None) => None,
    })
}

/// `None` if there are none.
pub fn read_headers(given: Value) -> Result<Option<String>> {
    let Value::Object(given) = given else {
        return Err(Error::invalid_option(format!(
            "headers must be an object of strings, not {}.",
            kind(&given)
        )));
    };
    let headers: Map<_, _> = given.into_iter().filter(|(_, value)| !value.is_null()).collect();
    let mut size = 0;
    for (name, value) in &headers {
        let not_text = || {
            Error::invalid_option(format!(
                "The header {} must be a string, not {}.",
                quoted(name),
                kind(value)
            ))
        };
        size += name.len() + value.as_str().ok_or_else(not_text)?.len();
    }
    if size > MAX_HEADER_BYTES {
        return Err(Error::new(Code::TooLarge, format!("headers are {size} bytes, and the limit is 8 KiB.")));
    }
    Ok((!headers.is_empty()).then(|| Value::Object(headers).to_string()))
}

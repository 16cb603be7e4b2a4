//! Large values, read and written a piece at a time. A value is one plain string.

mod port;

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

pub use self::port::{Draft, Piece, Port, Reader};
use crate::duration;
use crate::error::{Code, Error, Result, quoted};
use crate::shown::shown;

/// The most that crosses at once. No server's `proto-max-bulk-len` can be set below 1 MB.
pub const PIECE_BYTES: usize = 256 << 10;

/// How long a draft outlives its last piece.
pub const DRAFT_LIFETIME: Duration = Duration::from_secs(600);

/// A value on its way in. Its pieces gather in a draft, which takes the key's place at the end.
pub struct Upload {
    port: Arc<dyn Port>,
    key: String,
    max_age: Option<Duration>,
    token: u128,
    /// A value of one piece never has one.
    draft: Option<Draft>,
}

impl Upload {
    pub fn new(port: Arc<dyn Port>, key: String, max_age_seconds: &Value, token: u128) -> Result<Self> {
        Ok(Self { port, key, max_age: read_max_age(max_age_seconds)?, token, draft: None })
    }

    pub async fn append(&mut self, piece: &[u8]) -> Result<()> {
        let draft = self.draft.get_or_insert_with(|| Draft {
            key: self.key.clone(),
            name: self.port.draft_name(&self.key, self.token),
            length: 0,
        });
        let length = self.port.append(draft, piece).await?;
        draft.length += piece.len() as u64;
        if length == draft.length { Ok(()) } else { Err(self.draft_lost()) }
    }

    pub async fn commit(&mut self, last_piece: &[u8]) -> Result<()> {
        if self.draft.is_some() && !last_piece.is_empty() {
            self.append(last_piece).await?;
        }
        let Some(draft) = &self.draft else {
            return self.port.put(&self.key, last_piece, self.max_age).await;
        };
        if self.port.publish(draft, self.max_age).await? { Ok(()) } else { Err(self.draft_lost()) }
    }

    pub async fn discard(&self) -> Result<()> {
        let Some(draft) = &self.draft else { return Ok(()) };
        self.port.discard(draft).await
    }

    fn draft_lost(&self) -> Error {
        let (key, minutes) = (quoted(&self.key), DRAFT_LIFETIME.as_secs() / 60);
        let message = format!(
            "The unfinished value for {key} was evicted, or expired after {minutes} minutes with no data. The \
             key is unchanged. Write the value again."
        );
        Error::new(Code::ValueChanged, message).retryable(true)
    }
}

/// Seconds, as a number or its digits, or else a duration with a unit.
fn read_max_age(value: &Value) -> Result<Option<Duration>> {
    let seconds = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    let age = match (value, seconds) {
        (Value::Null, _) => return Ok(None),
        (_, Some(seconds)) => duration::parse("", &(seconds * 1000.0).round().into()),
        (_, None) => duration::parse("", value),
    };
    age.ok().filter(|age| age.as_millis() > 0).map(Some).ok_or_else(|| {
        Error::invalid_option(format!(
            "maxAgeSeconds must be a length of time from 0.001 seconds to 36,500 days, not {}. Leave it out to keep \
             the value.",
            shown(value)
        ))
    })
}

pub fn not_found(key: &str) -> Error {
    Error::new(Code::KeyNotFound, format!("There is no value at {}. Write it first.", quoted(key)))
}

pub fn changed(key: &str) -> Error {
    let message =
        format!("The value at {} changed or expired while it was read. Read it again.", quoted(key));
    Error::new(Code::ValueChanged, message).retryable(true)
}

pub fn too_large(key: &str) -> Error {
    let message = format!(
        "The value for {} is past the limit on a string, which is proto-max-bulk-len on Redis and 512 MiB by \
         default. The key is unchanged. Split the value, or raise the limit.",
        quoted(key)
    );
    Error::new(Code::TooLarge, message)
}

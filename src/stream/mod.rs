//! Producing and consuming streams. `docs/internals/architecture.md` tells the life of an entry.

pub mod adding;
pub mod consumer;
mod id;
pub mod long_numbers;
pub mod message;
pub mod operating;
pub mod policy;
pub mod port;
mod retention;
pub mod rules;
pub mod timers;
pub mod upkeep;

pub use id::EntryId;

use crate::error::{Error, Result};

/// Names and values, in stored order. A name may repeat, and neither has to be UTF-8.
pub type Fields = Vec<(Vec<u8>, Vec<u8>)>;

#[derive(Debug, Clone)]
pub struct Entry {
    pub id: EntryId,
    pub fields: Fields,
}

impl Entry {
    pub fn size(&self) -> usize {
        self.fields.iter().map(|(name, value)| name.len() + value.len()).sum()
    }
}

pub fn check_name(stream: &str) -> Result<()> {
    if stream.is_empty() { Err(Error::invalid_option("A stream's name cannot be empty.")) } else { Ok(()) }
}

//! Lays a log's messages out as entries. `src/js/sink/pack.ts` is the other end.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value};

use super::payload::{self, Payload};
use super::settings::Settings;
use super::source::Source;
use crate::error::{Code, Error, Result};
use crate::packed::Unpacker;
use crate::stream::EntryId;
use crate::stream::message::{Kind, TYPES_FIELD};

/// Keeps an entry within what one Lua call can take.
const MAX_HEADERS: u32 = 1000;

// What JavaScript found in the place of a payload, a key or a header's value. Text is 0.
const BYTES: u32 = 1;
const NULL: u32 = 2;

pub struct Entry<'a> {
    pub offset: u64,
    /// `None` leaves it to the server.
    pub id: Option<EntryId>,
    pub fields: Vec<(Cow<'a, str>, Cow<'a, [u8]>)>,
}

impl Entry<'_> {
    pub fn size(&self) -> usize {
        self.fields.iter().map(|(name, value)| name.len() + value.len()).sum()
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct InvalidMessage {
    offset: String,
    reason: String,
}

#[derive(Default)]
pub struct Batch<'a> {
    pub valid: Vec<Entry<'a>>,
    pub invalid: Vec<Entry<'a>>,
    /// One for each of `invalid`.
    pub reasons: Vec<InvalidMessage>,
}

pub fn unpack_all<'a>(packed: &'a [u8], source: &'a Source, settings: &Settings) -> Result<Batch<'a>> {
    let (mut packed, mut batch) = (Unpacker::new(packed), Batch::default());
    while !packed.is_empty() {
        match unpack(&mut packed, source, settings)? {
            (entry, None) => batch.valid.push(entry),
            (entry, Some(reason)) => {
                batch.reasons.push(InvalidMessage { offset: entry.offset.to_string(), reason });
                batch.invalid.push(entry);
            }
        }
    }
    Ok(batch)
}

/// A message's entry, and why it is invalid, if it is.
fn unpack<'a>(
    packed: &mut Unpacker<'a>,
    source: &'a Source,
    settings: &Settings,
) -> Result<(Entry<'a>, Option<String>)> {
    let (digits, timestamp) = (packed.text()?, packed.bytes()?);
    let offset = digits.parse().map_err(Error::internal)?;
    let mut layout = Layout { fields: Vec::with_capacity(8), types: Map::new() };

    let (is_tombstone, given) = (packed.word()? == NULL, packed.bytes()?);
    let (json, bytes) = (Some(Kind::Json.name()), Some(Kind::Bytes.name()));
    let (payload, reason) = if is_tombstone {
        (Payload { bytes: b"null", stored_type: json }, None)
    } else {
        match payload::judge(given, settings.format) {
            Ok(payload) => (payload, None),
            Err(reason) => (Payload { bytes: given, stored_type: bytes }, Some(reason)),
        }
    };
    layout.push("payload", payload.bytes, payload.stored_type);

    if settings.include_metadata || reason.is_some() {
        layout.push("stream", source.stream.as_bytes(), None);
        layout.push("topic", source.topic.as_bytes(), None);
        layout.push("partition", source.partition.as_bytes(), None);
        layout.push("offset", digits.as_bytes(), None);
        if !timestamp.is_empty() {
            layout.push("timestamp", timestamp, None);
        }
    }
    if is_tombstone {
        layout.push("tombstone", b"true".as_slice(), json);
    }
    if let Some(reason) = &reason {
        layout.push("reason", reason.clone().into_bytes(), None);
    }
    layout.push_packed("key", packed)?;

    let headers = packed.word()?;
    if headers > MAX_HEADERS {
        let message = format!("The message at offset {offset} has over {MAX_HEADERS} headers. Remove some.");
        return Err(Error::new(Code::TooLarge, message));
    }
    for _ in 0..headers {
        layout.push_packed(format!("header:{}", packed.text()?), packed)?;
    }

    // The sequence number is 1 since 0-0 is not a legal id.
    let id = settings.deterministic_ids.then_some(EntryId { ms: offset, sequence: 1 });
    Ok((Entry { offset, id, fields: layout.finish() }, reason))
}

/// An entry's fields so far, and the types of those that are not text.
struct Layout<'a> {
    fields: Vec<(Cow<'a, str>, Cow<'a, [u8]>)>,
    types: Map<String, Value>,
}

impl<'a> Layout<'a> {
    fn push(&mut self, name: impl Into<Cow<'a, str>>, value: impl Into<Cow<'a, [u8]>>, kind: Option<&str>) {
        let name = name.into();
        if let Some(kind) = kind {
            self.types.insert(name.to_string(), kind.into());
        }
        self.fields.push((name, value.into()));
    }

    fn push_packed(&mut self, name: impl Into<Cow<'a, str>>, packed: &mut Unpacker<'a>) -> Result<()> {
        let (found, value) = (packed.word()?, packed.bytes()?);
        if found != NULL {
            self.push(name, value, (found == BYTES).then_some(Kind::Bytes.name()));
        }
        Ok(())
    }

    fn finish(mut self) -> Vec<(Cow<'a, str>, Cow<'a, [u8]>)> {
        if !self.types.is_empty() {
            self.fields.push((TYPES_FIELD.into(), Value::Object(self.types).to_string().into_bytes().into()));
        }
        self.fields
    }
}

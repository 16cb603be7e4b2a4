//! How a message becomes an entry's fields, and back. `src/js/stream/codec.ts` is the other end.
//!
//! A string is a plain field. Any other value is stored as its text or its bytes, and one reserved field
//! records the types, as a JSON object of field names. Under its own name, which no other field can have, that object
//! also holds the *envelope*: the paths of the Dates and bytes inside JSON fields, the headers, and the time at which a
//! timer or a tick was due.

use serde_json::{Map, Value};

use super::{Entry, Fields, long_numbers};
use crate::error::{Error, Result};
use crate::packed::{Packer, Unpacker};

pub const TYPES_FIELD: &str = "__feedwire";
/// The stored type of JSON whose [long numbers](long_numbers) are read as strings.
pub const EXACT_JSON: &str = "exact-json";

/// The numbers are shared with JavaScript, and the names with stored entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text = 0,
    Bytes = 1,
    Json = 2,
    Date = 3,
    /// Not a field of the message, and never a stored type.
    Envelope = 4,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Text, Self::Bytes, Self::Json, Self::Date];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Bytes => "bytes",
            Self::Json => "json",
            Self::Date => "date",
            Self::Envelope => "envelope",
        }
    }
}

/// A message on its way to a stream. It borrows from the packed batch that it came in.
pub struct Message<'a> {
    values: Vec<(&'a [u8], &'a [u8])>,
    types: Option<String>,
    /// The envelope's members `dates` and `bytes`, as JSON with no braces around it.
    typed_paths: Option<&'a str>,
}

impl<'a> Message<'a> {
    pub fn unpack(packed: &mut Unpacker<'a>) -> Result<Self> {
        let count = packed.word()? as usize;
        let mut values = Vec::with_capacity(count.min(1024));
        let mut types: Option<Map<String, Value>> = None;
        let mut typed_paths = None;
        for _ in 0..count {
            let (kind, name, value) = (packed.word()? as usize, packed.bytes()?, packed.bytes()?);
            if kind == Kind::Envelope as usize {
                let json = str::from_utf8(value).map_err(Error::internal)?;
                typed_paths = json.strip_prefix('{').and_then(|json| json.strip_suffix('}'));
                continue;
            }
            let kind = *Kind::ALL.get(kind).ok_or_else(|| Error::internal("Unknown type"))?;
            if kind != Kind::Text {
                types
                    .get_or_insert_default()
                    .insert(String::from_utf8_lossy(name).into(), kind.name().into());
            }
            values.push((name, value));
        }
        Ok(Self { values, types: types.map(|types| Value::Object(types).to_string()), typed_paths })
    }

    /// Adds the envelope. `headers` are JSON. A timer's is left open after `"dueAt":`, for `close_envelope` or a script.
    pub fn enclose(&mut self, headers: Option<&str>, is_timer: bool) {
        if self.typed_paths.is_none() && headers.is_none() && !is_timer {
            return;
        }
        let types = self.types.as_deref().and_then(|types| types.strip_suffix('}'));
        let start = types.map_or("{".to_owned(), |types| format!("{types},"));
        let headers = headers.map(|headers| format!(r#""headers":{headers}"#));
        let members = [self.typed_paths, headers.as_deref(), is_timer.then_some(r#""dueAt":"#)];
        let members = members.into_iter().flatten().collect::<Vec<_>>().join(",");
        let end = if is_timer { "" } else { "}}" };
        self.types = Some(format!(r#"{start}"{TYPES_FIELD}":{{{members}{end}"#));
    }

    pub fn field_count(&self) -> usize {
        self.values.len()
    }

    pub fn size(&self) -> usize {
        self.fields().map(|(name, value)| name.len() + value.len()).sum()
    }

    /// The fields to store.
    pub fn fields(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let types = self.types.as_ref().map(|types| (TYPES_FIELD.as_bytes(), types.as_bytes()));
        self.values.iter().copied().chain(types)
    }
}

/// Finishes the fields of a timer or a schedule, as a script does when it makes an entry of them.
pub fn close_envelope(fields: &mut Fields, due_at: u64) {
    if let Some((_, envelope)) = fields.last_mut() {
        envelope.extend(format!("{due_at}}}}}").bytes());
    }
}

/// Packs entries for JavaScript. Names and types cross only when they differ from the previous entry's, so
/// a batch of like messages becomes objects of one shape.
#[derive(Default)]
pub struct EntryPacker<'a> {
    packer: Packer,
    id: String,
    shape: Vec<(&'a [u8], Kind)>,
    values: Vec<(&'a [u8], Kind, Stored<'a>)>,
    /// The last types field that was read, and what it said. `None` if it was damaged.
    types: (&'a [u8], Option<Map<String, Value>>),
}

enum Stored<'a> {
    Text(&'a str),
    Rewritten(String),
    Bytes(&'a [u8]),
}

/// In place of a field count.
const SAME_SHAPE: u32 = 0;

impl<'a> EntryPacker<'a> {
    pub fn pack(entries: impl IntoIterator<Item = &'a Entry>) -> Packer {
        let mut this = Self::default();
        for entry in entries {
            this.push(entry);
        }
        this.packer
    }

    fn push(&mut self, entry: &'a Entry) {
        self.id.clear();
        entry.id.write(&mut self.id);
        self.packer.text(&self.id);

        self.read_values(&entry.fields);
        let shape = self.values.iter().map(|(name, kind, _)| (*name, *kind));
        if shape.clone().eq(self.shape.iter().copied()) {
            self.packer.word(SAME_SHAPE);
        } else {
            self.shape = shape.collect();
            self.packer.word(self.shape.len() as u32);
            for (name, kind) in &self.shape {
                self.packer.word(*kind as u32);
                self.packer.text(&String::from_utf8_lossy(name));
            }
        }
        for (_, _, value) in &self.values {
            match value {
                Stored::Text(text) => self.packer.text(text),
                Stored::Rewritten(text) => self.packer.text(text),
                Stored::Bytes(bytes) => self.packer.bytes(bytes),
            }
        }
    }

    /// A damaged types field is passed on as an ordinary field, so that nothing is lost.
    fn read_values(&mut self, fields: &'a Fields) {
        let is_reserved = |name: &[u8]| name == TYPES_FIELD.as_bytes();
        let types_at = fields.iter().rposition(|(name, _)| is_reserved(name)).filter(|_| fields.len() > 1);
        let types = types_at.and_then(|at| {
            let text = fields[at].1.as_slice();
            if self.types.0 != text {
                self.types = (text, serde_json::from_slice(text).ok());
            }
            self.types.1.as_ref()
        });
        self.values.clear();
        for (at, (name, value)) in fields.iter().enumerate() {
            if let Some(types) = types.filter(|_| types_at == Some(at)) {
                let envelope = str::from_utf8(value)
                    .ok()
                    .filter(|_| types.get(TYPES_FIELD).is_some_and(Value::is_object));
                self.values
                    .extend(envelope.map(|json| (name.as_slice(), Kind::Envelope, Stored::Text(json))));
                continue;
            }
            let declared = types.and_then(|types| types.get(str::from_utf8(name).ok()?)?.as_str());
            let kind = declared.and_then(|name| Kind::ALL.into_iter().find(|kind| kind.name() == name));
            let text = if kind == Some(Kind::Bytes) { None } else { str::from_utf8(value).ok() };
            // Only a sink has long numbers, and its payload comes first.
            let exact = text.filter(|_| at == 0 && name == b"payload");
            if let Some(json) = exact.and_then(|json| exact_payload(json, declared?, fields)) {
                self.values.push((name, Kind::Json, Stored::Rewritten(json)));
                continue;
            }
            self.values.push(match text {
                Some(text) => (name, kind.unwrap_or(Kind::Text), Stored::Text(text)),
                None => (name, Kind::Bytes, Stored::Bytes(value)),
            });
        }
    }
}

/// A sink's JSON payload with its long numbers as strings, if it has any. Where it is stored as plain `json`, it is told
/// from a producer's, whose numbers were doubles and must stay so, by its offset or by a number that no double gives.
fn exact_payload(json: &str, stored_type: &str, fields: &Fields) -> Option<String> {
    if stored_type != EXACT_JSON && stored_type != Kind::Json.name() {
        return None;
    }
    let places = long_numbers::find(json);
    let is_from_sink = || {
        fields.iter().skip(1).take(4).map(|(name, _)| name).eq([
            &b"stream"[..],
            b"topic",
            b"partition",
            b"offset",
        ]) || places.iter().any(|place| !long_numbers::is_double(&json[place.clone()]))
    };
    (stored_type == EXACT_JSON || !places.is_empty() && is_from_sink())
        .then(|| long_numbers::quote(json, &places))
}

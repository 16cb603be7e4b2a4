//! Entries and ids as Redis sends them, and the form in which a dead letter or a timer keeps its body.

use std::mem::take;

use redis::Value;

use crate::backend::redis::reply;
use crate::error::Result;
use crate::packed::Unpacker;
use crate::stream::message::{Message, close_envelope};
use crate::stream::port::Start;
use crate::stream::{Entry, EntryId, Fields};

pub fn start_id(start: Start) -> String {
    match start {
        Start::After(id) => id.to_string(),
        Start::End => "$".to_owned(),
    }
}

pub fn id(reply: Value) -> Result<EntryId> {
    EntryId::parse(&reply::text(reply)?).ok_or_else(|| reply::unexpected("an entry id"))
}

pub fn id_texts(ids: &[EntryId]) -> Vec<String> {
    ids.iter().map(EntryId::to_string).collect()
}

pub fn entry(reply: Value) -> Result<Entry> {
    let [entry_id, body] = reply::tuple(reply)?;
    Ok(Entry { id: id(entry_id)?, fields: fields(body)? })
}

/// Reads the fields of a stream entry, or a stored body.
pub fn fields(reply: Value) -> Result<Fields> {
    if let Value::BulkString(body) = reply {
        return read_body(Unpacker::new(&body)).map_err(|_| reply::unexpected("a dead letter's body"));
    }
    let mut parts = reply::list(reply)?;
    let mut fields = Vec::with_capacity(parts.len() / 2);
    // By reference, since moving each `Value` out took a fifth of the reading thread's time.
    for pair in parts.chunks_exact_mut(2) {
        let [Value::BulkString(name), Value::BulkString(value)] = pair else {
            return Err(reply::unexpected("an entry's fields"));
        };
        fields.push((take(name), take(value)));
    }
    Ok(fields)
}

/// Names and values in turn, each after its length as a little-endian 32-bit word.
pub fn write_body(fields: &Fields) -> Vec<u8> {
    let mut body = Vec::new();
    fields.iter().flat_map(|(name, value)| [name, value]).for_each(|part| push_part(&mut body, part));
    body
}

fn push_part(body: &mut Vec<u8>, part: &[u8]) {
    body.extend_from_slice(&(part.len() as u32).to_le_bytes());
    body.extend_from_slice(part);
}

/// Gives XADD's arguments after the key, one by one.
pub fn xadd_words(max_len: Option<u64>, message: &Message<'_>, mut word: impl FnMut(&[u8])) {
    if let Some(max_len) = max_len {
        word(b"MAXLEN");
        word(itoa::Buffer::new().format(max_len).as_bytes());
    }
    word(b"*");
    for (name, value) in message.fields() {
        word(name);
        word(value);
    }
}

/// Those same words, as a timer or a schedule keeps them.
pub fn write_timer_body(max_len: Option<u64>, message: &Message<'_>) -> Vec<u8> {
    let mut body = Vec::with_capacity(message.size() + 64);
    xadd_words(max_len, message, |word| push_part(&mut body, word));
    body
}

pub fn read_timer_body(reply: Value, due_at: u64) -> Result<Fields> {
    let body = reply::bytes(reply)?;
    let read = |mut words: Unpacker<'_>| {
        while words.bytes()? != b"*" {}
        read_body(words)
    };
    let mut fields = read(Unpacker::new(&body)).map_err(|_| reply::unexpected("a timer's body"))?;
    close_envelope(&mut fields, due_at);
    Ok(fields)
}

fn read_body(mut parts: Unpacker<'_>) -> Result<Fields> {
    let mut fields = Vec::new();
    while !parts.is_empty() {
        fields.push((parts.bytes()?.to_vec(), parts.bytes()?.to_vec()));
    }
    Ok(fields)
}

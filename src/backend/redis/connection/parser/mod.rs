//! Reads RESP2 replies into `redis::Value`. The crate's own parser, built from combinators, took over a third
//! of a consumer's time.

#[cfg(test)]
mod tests;

use std::io::{Error, ErrorKind, Result};

use redis::Value;

use crate::backend::redis::reply;

/// Far beyond any real reply. Dropping a deeper `Value` could overflow the stack.
const DEEPEST: usize = 128;
/// A line is a length, a status or an error, and a peer that is not Redis may never end one.
const LONGEST_LINE: usize = 1 << 20;
/// What an array's element adds to the size of its reply, beside its text: about the memory that it takes.
const ELEMENT_SIZE: usize = 64;

/// The kind of error for a reply that is over the limit.
pub const TOO_LARGE: ErrorKind = ErrorKind::FileTooLarge;

/// Keeps its place between reads, so that a reply which comes in pieces is looked at only once.
pub struct Parser {
    /// The arrays that are being filled, outermost first, each with its full length.
    open: Vec<(Vec<Value>, usize)>,
    limit: usize,
    /// How much more the reply under way may hold.
    room: usize,
}

enum Piece<'a> {
    Bytes(&'a [u8]),
    Value(Value),
    ArrayOf(usize),
}

/// The words of each command that this client has encoded.
pub fn commands_in(mut encoded: &[u8]) -> impl Iterator<Item = Vec<Vec<u8>>> {
    let mut parser = Parser::new(usize::MAX);
    std::iter::from_fn(move || {
        let words = reply::list(parser.next(&mut encoded).ok()??).ok()?;
        words.into_iter().map(|word| reply::bytes(word).ok()).collect()
    })
}

impl Parser {
    /// A reply of over `limit` bytes is refused as soon as a length in it says so, before the bytes have come.
    pub fn new(limit: usize) -> Self {
        Self { open: Vec::new(), limit, room: limit }
    }

    /// Consumes `input` up to the end of the next reply, or as far as it can if the rest has yet to come.
    pub fn next(&mut self, input: &mut &[u8]) -> Result<Option<Value>> {
        while let Some(piece) = self.next_piece(input)? {
            let mut value = match piece {
                Piece::Bytes(bytes) => match self.open.last_mut() {
                    // Most of a large reply comes this way. A `Value` is slow to move, so it is built in its place.
                    Some((items, length)) if items.len() + 1 < *length => {
                        items.push(Value::BulkString(bytes.to_vec()));
                        continue;
                    }
                    _ => Value::BulkString(bytes.to_vec()),
                },
                Piece::Value(value) => value,
                Piece::ArrayOf(_) if self.open.len() == DEEPEST => return Err(not_resp()),
                Piece::ArrayOf(length) => {
                    self.open.push((Vec::with_capacity(length.min(4096)), length));
                    continue;
                }
            };
            loop {
                let Some((items, length)) = self.open.last_mut() else {
                    self.room = self.limit;
                    return Ok(Some(value));
                };
                items.push(value);
                if items.len() < *length {
                    break;
                }
                value = Value::Array(std::mem::take(items));
                self.open.pop();
            }
        }
        Ok(None)
    }

    fn next_piece<'a>(&mut self, input: &mut &'a [u8]) -> Result<Option<Piece<'a>>> {
        let Some(&marker) = input.first() else { return Ok(None) };
        if !b"$*:+-".contains(&marker) {
            return Err(not_resp());
        }
        let Some(end) = input[..input.len().min(LONGEST_LINE)].iter().position(|&byte| byte == b'\n') else {
            return if input.len() >= LONGEST_LINE { Err(not_resp()) } else { Ok(None) };
        };
        let (line, mut rest) = input.split_at(end + 1);
        let text = line[1..].strip_suffix(b"\r\n").ok_or_else(not_resp)?;
        let piece = match marker {
            b'$' | b'*' if text == b"-1" => Piece::Value(Value::Nil),
            b'$' => {
                let length = length(text)?;
                let room = self.room_after(length)?;
                let Some((bytes, after)) = rest.split_at_checked(length) else { return Ok(None) };
                rest = match after.split_first_chunk() {
                    None => return Ok(None),
                    Some((b"\r\n", after)) => after,
                    Some(_) => return Err(not_resp()),
                };
                self.room = room;
                Piece::Bytes(bytes)
            }
            b'*' => match length(text)? {
                0 => Piece::Value(Value::Array(Vec::new())),
                length => {
                    self.room = self.room_after(length.saturating_mul(ELEMENT_SIZE))?;
                    Piece::ArrayOf(length)
                }
            },
            b':' => Piece::Value(Value::Int(
                str::from_utf8(text).ok().and_then(|text| text.parse().ok()).ok_or_else(not_resp)?,
            )),
            _ => {
                self.room = self.room_after(text.len())?;
                let text = String::from_utf8_lossy(text);
                Piece::Value(if marker == b'+' { reply::status(&text) } else { reply::refusal(&text) })
            }
        };
        *input = rest;
        Ok(Some(piece))
    }

    fn room_after(&self, size: usize) -> Result<usize> {
        self.room.checked_sub(size).ok_or_else(|| {
            Error::new(TOO_LARGE, format!("a reply was over the {} bytes of maxReplyBytes", self.limit))
        })
    }
}

/// One too great to hold is past any limit, and so counts as the greatest.
fn length(digits: &[u8]) -> Result<usize> {
    let add = |sum: usize, digit: &u8| {
        Some(sum.saturating_mul(10).saturating_add(char::from(*digit).to_digit(10)? as usize))
    };
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty()).ok_or_else(not_resp)
}

fn not_resp() -> Error {
    Error::new(ErrorKind::InvalidData, "its answer is not in Redis's protocol")
}

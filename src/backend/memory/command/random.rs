//! Random picks from a collection: SRANDMEMBER, HRANDFIELD and ZRANDMEMBER.

use foldhash::{HashMap, HashMapExt};

use super::args::{Args, at_most, refusal, syntax};
use super::strings::MAX_VALUE;
use crate::backend::memory::keyspace::Keyspace;
use crate::command::Reply;
use crate::error::Result;

/// A negative count allows repeats, so that the collection's size does not bound the reply. This does.
const MAX_REPEATS: u64 = 1_000_000;

pub struct Picks {
    count: Option<i64>,
    with_values: bool,
}

impl Picks {
    /// Reads `[count [word]]`, where the word asks for each name's value.
    pub fn read(mut args: Args<'_>, word: Option<&str>) -> Result<Self> {
        if word.is_none() && args.left() > 1 {
            return Err(syntax());
        }
        let count = (args.left() > 0).then(|| args.signed_count()).transpose()?;
        let with_values = word.is_some_and(|word| args.flag(word));
        args.finish().map(|()| Self { count, with_values })
    }

    /// `at` gives the name and the value at a place below `length`.
    pub fn reply(
        &self,
        keyspace: &Keyspace,
        length: usize,
        at: &dyn Fn(usize) -> [Reply; 2],
    ) -> Result<Reply> {
        let places = match self.count.unwrap_or(1) {
            count if count >= 0 || length == 0 => distinct(keyspace, length, at_most(count)),
            count if count.unsigned_abs() > MAX_REPEATS => return Err(refusal("value is out of range")),
            count => (count..0).map(|_| keyspace.draw(length)).collect(),
        };
        let (mut cells, mut bytes) = (Vec::new(), 0);
        for cell in places.into_iter().flat_map(|place| at(place).into_iter().take(self.width())) {
            bytes += if let Reply::Bytes(text) = &cell { text.len() } else { 0 };
            if bytes > MAX_VALUE && self.count.is_some_and(i64::is_negative) {
                return Err(refusal("value is out of range"));
            }
            cells.push(cell);
        }
        Ok(if self.count.is_some() { Reply::List(cells) } else { cells.pop().unwrap_or(Reply::Nil) })
    }

    fn width(&self) -> usize {
        1 + usize::from(self.with_values)
    }
}

/// Up to `count` different places: the start of a shuffle, which notes only the places that it has moved.
pub fn distinct(keyspace: &Keyspace, length: usize, count: usize) -> Vec<usize> {
    let mut moved = HashMap::new();
    let pick = |next: usize| {
        let (drawn, displaced) = (next + keyspace.draw(length - next), moved.get(&next).copied());
        moved.insert(drawn, displaced.unwrap_or(next)).unwrap_or(drawn)
    };
    (0..count.min(length)).map(pick).collect()
}

//! Strings and counters.

use super::args::{Args, at_most, bytes_or_nil, integer, ok, refusal, syntax, wrong_arity, yes_or_no};
use super::expiry::Unit;
use super::numbers::{float_sum, integer_sum};
use crate::backend::memory::keyspace::{Item, Keyspace, Kind};
use crate::command::Reply;
use crate::error::{Error, Result};

/// Redis's default `proto-max-bulk-len`.
pub const MAX_VALUE: usize = 512 << 20;

type Text = Vec<u8>;

pub fn get(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    Ok(bytes_or_nil(keyspace.get(args.value()?)?))
}

pub fn get_many(keyspace: &mut Keyspace, keys: Args<'_>) -> Result<Reply> {
    Ok(keys.map(|key| bytes_or_nil(keyspace.get(key).unwrap_or(None))).collect())
}

pub fn get_and_delete(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    let key = args.value()?;
    let old = bytes_or_nil(keyspace.get(key)?);
    keyspace.remove(key);
    Ok(old)
}

pub fn get_and_set(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    let key = args.value()?;
    let old = bytes_or_nil(keyspace.get(key)?);
    keyspace.put(key, args.value()?.to_vec());
    Ok(old)
}

pub fn get_and_expire(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    let key = args.value()?;
    let options = Options::read(args, &["persist"])?;
    let Some(value) = keyspace.get::<Text>(key)?.cloned() else { return Ok(Reply::Nil) };
    if let Some(at) = options.deadline(keyspace.now(), "getex")? {
        keyspace.expire_at(key, at);
    } else if options.expiry.is_some() {
        keyspace.persist(key);
    }
    Ok(Reply::Bytes(value))
}

/// The options of SET and GETEX.
#[derive(Default)]
struct Options<'a> {
    condition: Option<&'static str>,
    expiry: Option<&'static str>,
    time: Option<(Unit, &'a [u8])>,
    gives_old: bool,
}

impl<'a> Options<'a> {
    fn read(mut args: Args<'a>, flags: &[&'static str]) -> Result<Self> {
        let mut options = Self::default();
        while args.left() > 0 {
            let (chosen, word) = match args.one_of(flags) {
                Some("get") => {
                    options.gives_old = true;
                    continue;
                }
                Some(word @ ("nx" | "xx")) => (&mut options.condition, word),
                Some(word) => (&mut options.expiry, word),
                None => {
                    let named = Unit::OPTIONS.into_iter().find(|(word, _)| args.flag(word));
                    let (word, unit) = named.ok_or_else(syntax)?;
                    options.time = Some((unit, args.value()?));
                    (&mut options.expiry, word)
                }
            };
            if chosen.replace(word).is_some_and(|earlier| earlier != word) {
                return Err(syntax());
            }
        }
        Ok(options)
    }

    fn deadline(&self, now: u64, name: &str) -> Result<Option<u64>> {
        self.time.map(|(unit, time)| unit.positive_deadline(integer(time)?, now, name)).transpose()
    }
}

pub fn set(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    let (key, value) = (args.value()?, args.value()?);
    let options = Options::read(args, &["nx", "xx", "get", "keepttl"])?;
    let kept = || options.expiry.and_then(|_| keyspace.expires_at(key));
    let expires_at = options.deadline(keyspace.now(), "set")?.or_else(kept);
    let old = if options.gives_old { Some(bytes_or_nil(keyspace.get(key)?)) } else { None };
    if options.condition.is_some_and(|condition| (condition == "nx") == keyspace.contains(key)) {
        return Ok(old.unwrap_or(Reply::Nil));
    }
    keyspace.put_item(key, Item { value: value.to_vec().wrap(), expires_at });
    Ok(old.unwrap_or_else(ok))
}

pub fn set_expiring(keyspace: &mut Keyspace, mut args: Args<'_>, name: &str, unit: Unit) -> Result<Reply> {
    let (key, time, value) = (args.value()?, args.integer()?, args.value()?);
    let expires_at = Some(unit.positive_deadline(time, keyspace.now(), name)?);
    keyspace.put_item(key, Item { value: value.to_vec().wrap(), expires_at });
    Ok(ok())
}

pub fn set_many(keyspace: &mut Keyspace, args: Args<'_>) -> Result<Reply> {
    if args.left() % 2 == 1 {
        return Err(wrong_arity("mset"));
    }
    args.pairs().for_each(|(key, value)| keyspace.put(key, value.to_vec()));
    Ok(ok())
}

pub fn set_if_new(keyspace: &mut Keyspace, args: Args<'_>) -> Result<Reply> {
    if args.left() % 2 == 1 {
        return Err(wrong_arity("msetnx"));
    }
    let are_new = !args.clone().pairs().any(|(key, _)| keyspace.contains(key));
    if are_new {
        set_many(keyspace, args)?;
    }
    Ok(yes_or_no(are_new))
}

pub fn length(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    Ok(Reply::count(keyspace.get(args.value()?)?.map_or(0, Text::len)))
}

pub fn get_range(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    let (key, start, stop) = (args.value()?, args.integer()?, args.integer()?);
    let text = keyspace.get::<Text>(key)?.map_or(&[][..], Vec::as_slice);
    // Unlike in a list's range, a stop before the beginning means the first byte.
    let place = |index: i64| at_most(if index < 0 { (index + text.len() as i64).max(0) } else { index });
    let places = place(start)..place(stop).saturating_add(1).min(text.len());
    let is_backwards = stop < start && start < 0;
    Ok(text.get(places).filter(|_| !is_backwards).unwrap_or_default().into())
}

pub fn set_range(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    let (key, offset, piece) = (args.value()?, args.integer()?, args.value()?);
    if offset < 0 {
        return Err(refusal("offset is out of range"));
    }
    let length = keyspace.get(key)?.map_or(0, Text::len);
    if piece.is_empty() { Ok(Reply::count(length)) } else { write_at(keyspace, key, at_most(offset), piece) }
}

pub fn append(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    let (key, piece) = (args.value()?, args.value()?);
    let length = keyspace.get(key)?.map_or(0, Text::len);
    write_at(keyspace, key, length, piece)
}

fn write_at(keyspace: &mut Keyspace, key: &[u8], offset: usize, piece: &[u8]) -> Result<Reply> {
    let end = offset.saturating_add(piece.len());
    if end > MAX_VALUE {
        return Err(refusal("string exceeds maximum allowed size (proto-max-bulk-len)"));
    }
    keyspace.edit(key, |text: &mut Text| {
        text.try_reserve(end.saturating_sub(text.len()))
            .map_err(|_| Error::server("OOM command not allowed when used memory > 'maxmemory'."))?;
        if offset > text.len() {
            text.append(&mut vec![0; offset - text.len()]);
        }
        let (over, beyond) = piece.split_at(piece.len().min(text.len() - offset));
        text[offset..offset + over.len()].copy_from_slice(over);
        text.extend_from_slice(beyond);
        Ok(Reply::count(text.len()))
    })?
}

/// INCR and INCRBY, or with a `sign` of -1, DECR and DECRBY.
pub fn increment(keyspace: &mut Keyspace, mut args: Args<'_>, sign: i64) -> Result<Reply> {
    let (key, step) = (args.value()?, args.next().map_or(Ok(1), integer)?);
    let step = step.checked_mul(sign).ok_or_else(|| refusal("decrement would overflow"))?;
    let sum = integer_sum(keyspace.get::<Text>(key)?.map_or(Ok(0), |old| integer(old))?, step)?;
    keyspace.edit(key, |text: &mut Text| *text = sum.to_string().into_bytes())?;
    Ok(Reply::Integer(sum))
}

pub fn increment_by_float(keyspace: &mut Keyspace, mut args: Args<'_>) -> Result<Reply> {
    let (key, step) = (args.value()?, args.value()?);
    let sum = float_sum(keyspace.get::<Text>(key)?.map_or(b"0", |old| old), step)?;
    keyspace.edit(key, |text: &mut Text| text.clone_from(&sum))?;
    Ok(Reply::Bytes(sum))
}

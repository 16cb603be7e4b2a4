//! Adding to a stream. A plain entry is an XADD. Those with a key or a time go through a script, many at once.

use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::join_all;
use redis::{Cmd, RedisWrite, ToRedisArgs, Value};

use super::entries;
use super::scripts::{ADD_KEYED, ADD_TIMERS, stream_keys};
use crate::backend::redis::connection::{Bulk, Effect, Link, words};
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::duration::millis;
use crate::error::Result;
use crate::stream::adding::{Added, Due, Manner, NewEntry};

/// About what a command adds to its message, for sizing a buffer.
const XADD_OVERHEAD: usize = 128;
/// Of one script, to keep it short.
const MAX_ENTRIES: usize = 256;
const MAX_BYTES: usize = 1 << 20;
const NO_RECEIPT: (String, u64) = (String::new(), 0);

static ADD_UNKEYED_TIMERS: LazyLock<Script> = LazyLock::new(|| ADD_TIMERS.sent_once());

/// Entries that follow each other and go the same way are sent together.
#[derive(PartialEq, Eq)]
enum Way<'a> {
    Plain,
    Keyed(&'a str),
    /// Only a key that the user gave makes a timer safe to send again.
    Timer(&'a str, Effect),
}

impl<'a> Way<'a> {
    fn of(entry: &NewEntry<'a>) -> Self {
        match &entry.manner {
            Manner::Plain => Self::Plain,
            Manner::Keyed { .. } => Self::Keyed(entry.stream),
            Manner::Timer(timer) if timer.dedupe_for.is_some() => {
                Self::Timer(entry.stream, Effect::Repeatable)
            }
            Manner::Timer(_) => Self::Timer(entry.stream, Effect::Once),
        }
    }
}

/// `token` is unique to the call.
pub async fn append(link: &Link, entries: &[NewEntry<'_>], whole: bool, token: u128) -> Vec<Result<Added>> {
    if entries.iter().all(|entry| matches!(entry.manner, Manner::Plain)) {
        return append_plain(link, entries, whole).await;
    }
    let runs: Vec<_> = entries.chunk_by(|a, b| Way::of(a) == Way::of(b)).flat_map(steps).collect();
    if whole && runs.len() > 1 {
        let commands: Vec<_> = runs.iter().map(|run| whole_call(link, run)).collect();
        if let Some((_, error)) = link.overflow(&commands) {
            return vec![Err(error); entries.len()];
        }
    }
    // Each is sent when it is first polled, so they reach the server in order.
    let sending =
        runs.into_iter().zip(0..).map(|(run, place)| append_run(link, run, token.wrapping_add(place)));
    join_all(sending).await.concat()
}

/// The words of a command that adds the entry, for a transaction. A script's reply is a list of one.
pub fn as_command(link: &Link, entry: &NewEntry<'_>) -> Vec<Vec<u8>> {
    let command = whole_call(link, std::slice::from_ref(entry));
    words(&command).map(<[u8]>::to_vec).collect()
}

/// A transaction is never sent again, and so leaves no receipt.
fn whole_call(link: &Link, run: &[NewEntry<'_>]) -> Cmd {
    match Way::of(&run[0]) {
        Way::Plain => {
            let mut command = redis::cmd("XADD");
            command.arg(link.key(run[0].stream));
            entries::xadd_words(run[0].max_len, &run[0].message, |word| command.write_arg(word));
            command
        }
        Way::Keyed(stream) => ADD_KEYED.whole_call(&stream_keys(link, stream), &(NO_RECEIPT, Keyed(run))),
        Way::Timer(stream, _) => {
            ADD_TIMERS.whole_call(&stream_keys(link, stream), &(NO_RECEIPT, Timers(run)))
        }
    }
}

fn steps<'a, 'b>(mut run: &'a [NewEntry<'b>]) -> impl Iterator<Item = &'a [NewEntry<'b>]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let had_room = |entry: &&NewEntry<'_>| {
            let had_room = bytes < MAX_BYTES;
            bytes += entry.message.size();
            had_room
        };
        let count = run.iter().take(MAX_ENTRIES).take_while(had_room).count();
        run.split_off(..count).filter(|step| !step.is_empty())
    })
}

async fn append_run(link: &Link, run: &[NewEntry<'_>], token: u128) -> Vec<Result<Added>> {
    let keys = stream_keys(link, run[0].stream);
    let results = match Way::of(&run[0]) {
        Way::Plain => return append_plain(link, run, false).await,
        Way::Keyed(_) => link.eval(&ADD_KEYED, &keys, &(receipt(link, run, token), Keyed(run))).await,
        Way::Timer(_, effect) => {
            let script = if effect == Effect::Once { &*ADD_UNKEYED_TIMERS } else { &ADD_TIMERS };
            link.eval(script, &keys, &(receipt(link, run, token), Timers(run))).await
        }
    };
    match results.and_then(reply::list) {
        Ok(results) => results.into_iter().map(added).collect(),
        Err(error) => vec![Err(error); run.len()],
    }
}

fn added(result: Value) -> Result<Added> {
    if !matches!(result, Value::Array(_)) {
        return reply::text(result).map(Added::New);
    }
    let [first_result] = reply::tuple(result)?;
    reply::text(first_result).map(Added::Repeat)
}

/// The token and the lifetime of the call's receipt, if its keys alone do not make it safe to send again.
/// `lua/lib/dedupe.lua` has the reasons.
fn receipt(link: &Link, run: &[NewEntry<'_>], token: u128) -> (String, u64) {
    let resent_within = link.command_timeout() + Duration::from_secs(1);
    let needs_receipt = |entry: &NewEntry<'_>| match &entry.manner {
        Manner::Plain => false,
        Manner::Keyed { dedupe_for, .. } => *dedupe_for < resent_within,
        Manner::Timer(timer) => timer.replaces || timer.dedupe_for.is_some_and(|time| time < resent_within),
    };
    if run.iter().any(needs_receipt) { (format!("{token:032x}"), millis(resent_within)) } else { NO_RECEIPT }
}

async fn append_plain(link: &Link, entries: &[NewEntry<'_>], whole: bool) -> Vec<Result<Added>> {
    let size: usize = entries.iter().map(|entry| entry.message.size() + XADD_OVERHEAD).sum();
    let mut bulk = Bulk::with_capacity(entries.len(), size);
    for run in entries.chunk_by(|a, b| a.stream == b.stream) {
        let key = link.key(run[0].stream);
        for entry in run {
            bulk.command(2 + word_count(entry));
            bulk.arg(b"XADD");
            bulk.arg(&key);
            entries::xadd_words(entry.max_len, &entry.message, |word| bulk.arg(word));
        }
    }
    link.send_bulk(bulk, whole).await.into_iter().map(|id| id.and_then(added)).collect()
}

/// How many words `xadd_words` gives.
fn word_count(entry: &NewEntry<'_>) -> usize {
    1 + 2 * usize::from(entry.max_len.is_some()) + 2 * entry.message.fields().count()
}

/// The arguments of `add-keyed.lua`, after the receipt.
struct Keyed<'a>(&'a [NewEntry<'a>]);

impl ToRedisArgs for Keyed<'_> {
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
        self.0.len().write_redis_args(out);
        let mut shaped = Vec::with_capacity(self.0.len());
        for entry in self.0 {
            let Manner::Keyed { key, dedupe_for } = &entry.manner else { continue };
            key.write_redis_args(out);
            shaped.push(((millis(*dedupe_for), word_count(entry)), entry));
        }
        for stretch in shaped.chunk_by(|a, b| a.0 == b.0) {
            (stretch.len(), stretch[0].0).write_redis_args(out);
            for (_, entry) in stretch {
                entries::xadd_words(entry.max_len, &entry.message, |word| out.write_arg(word));
            }
        }
    }
}

/// The arguments of `add-timers.lua`, after the receipt.
struct Timers<'a>(&'a [NewEntry<'a>]);

impl ToRedisArgs for Timers<'_> {
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
        let optional = |time: Option<Duration>| time.map(|time| millis(time).to_string()).unwrap_or_default();
        for entry in self.0 {
            let Manner::Timer(timer) = &entry.manner else { continue };
            let due = match timer.due {
                Due::After(delay) => ("after", delay.as_nanos().div_ceil(1_000_000) as u64),
                Due::At(time) => ("at", time),
            };
            let replaces = if timer.replaces { "replace" } else { "" };
            (&timer.key, optional(timer.dedupe_for), due, replaces, optional(timer.max_wait))
                .write_redis_args(out);
            out.write_arg(&entries::write_timer_body(entry.max_len, &entry.message));
        }
    }
}

//! Puts one page together from scripts built on `lua/lib/merge.lua`, in any number of shards.
//!
//! A page's entries are spread over the shards by chance, so each script is first asked for little more than its share.
//! It replies with those entries and with the *rests* of its list. Most pages are then complete, and a rest is read only
//! if it could still alter the page.

use std::cmp::Ordering;

use futures_util::future::{BoxFuture, try_join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::backend::redis::feed::reply::Reply;
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::reply::unexpected;
use crate::error::Result;
use crate::feed::viewer::Entry;
use crate::feed::{Cursor, Millis, Page};

/// The shards that one script reads.
pub type Group<'a> = Vec<&'a Shard>;
/// A reply for each script that was run, with its shards.
pub type Answers<'a> = Vec<(Group<'a>, Reply)>;
/// Reads what a script's `take` has appended for the entry with this id.
pub type ReadItem<T> = fn(&mut Reply, &str) -> Result<T>;

/// The part of a list that is to be read, in the order in which it is.
#[derive(Clone)]
pub struct Window {
    limit: usize,
    is_upwards: bool,
    start: Option<Cursor>,
    stop: Option<Cursor>,
    /// Whatever else a script needs in order to go on where another has stopped.
    part: Option<Value>,
}

#[derive(Deserialize)]
struct Rest {
    start: Option<Place>,
    part: Value,
}

#[derive(Deserialize)]
struct Place {
    score: String,
    id: String,
}

impl Window {
    /// Newest first.
    pub fn down(start: Option<Cursor>, limit: usize) -> Self {
        Self { limit, is_upwards: false, start, stop: None, part: None }
    }

    pub fn up(start: Option<Cursor>, limit: usize) -> Self {
        Self { is_upwards: true, ..Self::down(start, limit) }
    }

    pub fn until(self, stop: Option<Cursor>) -> Self {
        Self { stop, ..self }
    }

    /// A page of the store's, which lies next to its `after` if it has one.
    pub fn of(page: &Page) -> Self {
        let (before, after) = (page.before.clone(), page.after.clone());
        if after.is_some() {
            Self::up(after, page.limit).until(before)
        } else {
            Self::down(before, page.limit)
        }
    }

    fn to_json(&self) -> Value {
        let mut window = json!({ "limit": self.limit, "isUpwards": self.is_upwards });
        let (start, stop) = (self.start.as_ref().map(place_json), self.stop.as_ref().map(place_json));
        for (name, value) in [("start", start), ("stop", stop), ("part", self.part.clone())] {
            // Lua would take a null for a value.
            if let Some(value) = value {
                window[name] = value;
            }
        }
        window
    }

    fn order(&self, a: (Millis, &str), b: (Millis, &str)) -> Ordering {
        if self.is_upwards { a.cmp(&b) } else { b.cmp(&a) }
    }

    /// Keeps the first `limit` entries. Once there are that many, nothing past them matters.
    fn narrow_to<T>(&mut self, entries: &mut Vec<Entry<T>>) {
        entries.sort_by(|a, b| self.order(a.place(), b.place()));
        entries.dedup_by(|a, b| a.place() == b.place());
        entries.truncate(self.limit);
        if let Some(last) = entries.get(self.limit - 1) {
            self.stop = Some(last.cursor());
        }
    }

    /// What a rest can still add to `entries`.
    fn left_for<T>(&self, rest: Rest, entries: &[Entry<T>]) -> Result<Option<Self>> {
        let cursor = |Place { score, id }| time_of(&score).map(|created_at| Cursor { created_at, id });
        let start = rest.start.map(cursor).transpose()?;
        let ahead = start.as_ref().map_or(0, |start| {
            entries.partition_point(|entry| self.order(entry.place(), (start.created_at, &start.id)).is_le())
        });
        let part = Some(rest.part).filter(Value::is_object);
        Ok((ahead < self.limit).then(|| Self { limit: self.limit - ahead, start, part, ..self.clone() }))
    }

    /// The page's entries, in the window's order. `ask` runs the script for some shards and a window.
    pub async fn fill<'a, 'run, T>(
        mut self,
        groups: Vec<Group<'a>>,
        ask: &(dyn Fn(Group<'a>, Value) -> BoxFuture<'run, Result<Answers<'a>>> + Sync + 'run),
        read: ReadItem<T>,
    ) -> Result<Vec<Entry<T>>> {
        let shards: usize = groups.iter().map(Vec::len).sum();
        let share = |group: &Group| share_of(self.limit, group.len() as f64 / shards as f64);
        let mut tasks: Vec<_> =
            groups.into_iter().map(|group| (Self { limit: share(&group), ..self.clone() }, group)).collect();
        let mut entries = Vec::new();
        while !tasks.is_empty() {
            let asks: Vec<_> = tasks.drain(..).map(|(window, group)| ask(group, window.to_json())).collect();
            let mut rests = Vec::new();
            for (group, mut reply) in try_join_all(asks).await?.into_iter().flatten() {
                rests.extend(read_rests(&mut reply)?.into_iter().map(|rest| (rest, group.clone())));
                entries.extend(reply.rest(|reply| read_entry(reply, read))?);
            }
            self.narrow_to(&mut entries);
            for (rest, group) in rests {
                let size = if rest.part["isByShard"] == true { 1 } else { group.len() };
                if let Some(window) = self.left_for(rest, &entries)? {
                    tasks.extend(group.chunks(size).map(|group| (window.clone(), group.to_vec())));
                }
            }
        }
        Ok(entries)
    }
}

/// A place as a script takes it. A time has too many digits for a number in Lua's JSON.
pub fn place_json(place: &Cursor) -> Value {
    json!({ "score": place.created_at.to_string(), "id": place.id })
}

/// A server may write a large score with an exponent.
pub fn time_of(score: &str) -> Result<Millis> {
    score.parse::<f64>().map(|time| time as Millis).map_err(|_| unexpected("a score"))
}

pub fn read_entry<T>(reply: &mut Reply, read: ReadItem<T>) -> Result<Entry<T>> {
    let (time, id) = (time_of(&reply.text()?)?, reply.text()?);
    Ok(Entry { item: read(reply, &id)?, time, id })
}

fn read_rests(reply: &mut Reply) -> Result<Vec<Rest>> {
    match reply.text()?.as_str() {
        "" => Ok(Vec::new()),
        json => serde_json::from_str(json).map_err(|_| unexpected("the rests of a list")),
    }
}

/// How many of a page's entries to ask of shards that hold each with this chance: the mean and two standard deviations.
fn share_of(limit: usize, chance: f64) -> usize {
    let mean = limit as f64 * chance;
    limit.min((mean + 2.0 * (mean * (1.0 - chance)).sqrt()).ceil() as usize)
}

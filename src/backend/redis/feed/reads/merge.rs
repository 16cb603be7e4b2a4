//! Gathers one page from scripts built on `lua/lib/merge.lua`, in any number of shards.
//!
//! A page's items are spread over the shards by chance, so each shard is first asked for little more than its share.
//! Most pages are then complete. A shard is asked again only if it gave all that it was asked for, and the last of
//! that is on the page.

use std::cmp::Ordering;

use futures_util::future::try_join_all;
use redis::{RedisWrite, ToRedisArgs};

use super::Reads;
use crate::backend::redis::feed::reply::Reply;
use crate::backend::redis::feed::shards::Shard;
use crate::error::Result;
use crate::feed::{Cursor, Millis, Page};

/// What a script's `take` appends for an entry.
pub trait Item: Sized {
    fn read(reply: &mut Reply) -> Result<Self>;
    /// The entry's time and id.
    fn place(&self) -> (Millis, &str);
}

type Place = (Millis, String);

/// A script's last arguments, as `lua/lib/window.lua` describes them.
#[derive(Clone)]
pub struct Window {
    limit: usize,
    upwards: bool,
    start: Option<Place>,
    stop: Option<Place>,
    slice: String,
    readers: String,
}

impl Window {
    pub fn texts(&self) -> Vec<String> {
        self.to_redis_args().iter().map(|arg| String::from_utf8_lossy(arg).into_owned()).collect()
    }

    fn of(page: &Page) -> Self {
        let place = |cursor: &Option<Cursor>| cursor.as_ref().map(|at| (at.created_at, at.id.clone()));
        let (before, after, upwards) = (place(&page.before), place(&page.after), page.after.is_some());
        let (start, stop) = if upwards { (after, before) } else { (before, after) };
        Self { limit: page.limit, upwards, start, stop, slice: String::new(), readers: String::new() }
    }

    fn order(&self, a: (Millis, &str), b: (Millis, &str)) -> Ordering {
        if self.upwards { a.cmp(&b) } else { b.cmp(&a) }
    }

    /// Keeps the first `limit` items, in the window's order. Once there are that many, nothing past them matters.
    fn narrow_to(&mut self, items: &mut Vec<impl Item>) {
        items.sort_by(|a, b| self.order(a.place(), b.place()));
        items.dedup_by(|a, b| a.place() == b.place());
        items.truncate(self.limit);
        if let Some(last) = items.get(self.limit - 1) {
            self.stop = Some(place_of(last));
        }
    }

    fn newest_first<T>(&self, mut items: Vec<T>) -> Vec<T> {
        if self.upwards {
            items.reverse();
        }
        items
    }

    /// What a shard whose last item was at `place` can still add to `items`.
    fn rest_after(&self, place: Place, items: &[impl Item]) -> Option<Self> {
        let settled = items.partition_point(|item| self.order(item.place(), (place.0, &place.1)).is_le());
        (settled < self.limit).then(|| Self {
            limit: self.limit - settled,
            start: Some(place),
            ..self.clone()
        })
    }
}

impl ToRedisArgs for Window {
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
        (self.limit, if self.upwards { "up" } else { "down" }).write_redis_args(out);
        for place in [&self.start, &self.stop] {
            match place {
                Some(place) => place.write_redis_args(out),
                None => ("", "").write_redis_args(out),
            }
        }
        (&self.slice, &self.readers).write_redis_args(out);
    }
}

/// How many of a page's items to ask each of so many shards for: its even part and two standard deviations, and one
/// more to show that this was enough.
fn share_of(limit: usize, shards: usize) -> usize {
    let chance = 1.0 / shards as f64;
    let even = limit as f64 * chance;
    limit.min((even + 2.0 * (even * (1.0 - chance)).sqrt()).ceil() as usize + 1)
}

/// The page, newest first, out of items that were gathered for it from different shards, or twice from the same.
pub fn select<T: Item>(page: &Page, mut items: Vec<T>) -> Vec<T> {
    let mut window = Window::of(page);
    window.narrow_to(&mut items);
    window.newest_first(items)
}

fn place_of(item: &impl Item) -> Place {
    let (time, id) = item.place();
    (time, id.to_owned())
}

impl Reads {
    /// The page, newest first. `ask` runs the script in a shard, or gives `None` if that has nothing for the page.
    pub async fn gather<'a, T: Item, Run>(
        &self,
        shards: &[&'a Shard],
        page: &Page,
        ask: impl Fn(&'a Shard, Window) -> Run,
    ) -> Result<Vec<T>>
    where
        Run: Future<Output = Result<Option<Reply>>>,
    {
        let mut window = Window::of(page);
        let share = share_of(page.limit, shards.len());
        let first =
            shards.iter().map(|shard| self.read_in(shard, Window { limit: share, ..window.clone() }, &ask));
        let parts: Vec<Vec<T>> = try_join_all(first.collect::<Vec<_>>()).await?;
        let ends: Vec<_> = parts.iter().map(|part| part.get(share - 1).map(place_of)).collect();
        let mut items: Vec<T> = parts.into_iter().flatten().collect();
        window.narrow_to(&mut items);

        let rest: Vec<_> = (shards.iter().zip(ends))
            .filter_map(|(shard, end)| Some(self.read_in(shard, window.rest_after(end?, &items)?, &ask)))
            .collect();
        if !rest.is_empty() {
            items.extend(try_join_all(rest).await?.into_iter().flatten());
            window.narrow_to(&mut items);
        }
        Ok(window.newest_first(items))
    }

    /// A shard's items in the window, in its order. That is one script, unless the script runs out of work.
    async fn read_in<'a, T: Item, Run>(
        &self,
        shard: &'a Shard,
        mut window: Window,
        ask: &impl Fn(&'a Shard, Window) -> Run,
    ) -> Result<Vec<T>>
    where
        Run: Future<Output = Result<Option<Reply>>>,
    {
        let mut items = Vec::new();
        while let Some(mut reply) = ask(shard, window.clone()).await? {
            (window.slice, window.readers) = (reply.text()?, reply.text()?);
            items.extend(reply.rest(T::read)?);
            window.narrow_to(&mut items);
            if window.slice.is_empty() && window.readers.is_empty() {
                break;
            }
        }
        Ok(items)
    }
}

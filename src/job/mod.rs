//! Jobs: work that has an owner, who waits for its result, watches it or calls it off.
//!
//! Each *run* of a job has a record in its queue, and `backend/redis/job/lua/lib/jobs.lua` has the states of that record.
//! A worker is a stream consumer whose port leads to queues, so one scheduler leases, renews and settles for both.

pub mod adding;
pub mod definition;
pub mod events;
pub mod listing;
pub mod maintenance;
pub mod port;
pub mod worker;

use std::iter::successors;

use ulid::Ulid;

use crate::clock::Clock;

const STREAM_PREFIX: &str = "feedwire:jobs:";

/// The stream whose one entry tells a queue's workers that a job may start. All the queue's keys are beside it.
pub fn stream_of(queue: &str) -> String {
    format!("{STREAM_PREFIX}{queue}")
}

pub fn queue_of(stream: &str) -> &str {
    stream.strip_prefix(STREAM_PREFIX).unwrap_or(stream)
}

/// Runs that no other process makes, in ascending order.
pub fn new_runs(clock: &Clock) -> impl Iterator<Item = String> + use<> {
    let first = Ulid::from_parts(clock.host().now(), clock.random());
    successors(Some(first), |run| Some(Ulid(run.0 + 1))).map(|run| run.to_string())
}

/// Splits work into the batches that one script takes: `max_count` items, and about a MiB.
pub fn batches<T>(
    mut items: &[T],
    max_count: usize,
    size: impl Fn(&T) -> usize,
) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let has_room = |item: &&T| {
            let had_room = bytes < 1 << 20;
            bytes += size(item);
            had_room
        };
        let count = items.iter().take(max_count).take_while(has_room).count();
        items.split_off(..count).filter(|batch| !batch.is_empty())
    })
}

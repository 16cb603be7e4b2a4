//! Carries events from a shard's outbox to the events stream, where one script cannot reach both.
//!
//! Every open store runs a relay for each shard. A lease keeps them from doing the same work, and a mark beside
//! the stream, the last outbox id that was appended, keeps them from repeating an event.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use crate::backend::redis::connection::Effect;
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::lua::feed_events as lua;
use crate::backend::redis::stream::entries;
use crate::backend::redis::stream::scripts::{Keys, stream_keys};
use crate::backend::redis::{Link, reply};
use crate::clock::Clock;
use crate::duration::millis;
use crate::error::Result;
use crate::stream::Entry;

const BATCH: usize = 256;
const LEASE: Duration = Duration::from_secs(2);
/// How often a relay looks for what a crashed writer left.
const PATROL: Duration = Duration::from_secs(1);
/// The longest that a write waits for its event to reach the stream.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Outbox {
    pub key: Vec<u8>,
    clock: Clock,
    /// Counts this store's writes.
    written: watch::Sender<u64>,
    /// The writes up to this count need not wait any longer.
    settled: watch::Sender<u64>,
}

impl Outbox {
    /// Starts the relay, which runs until `clock` stops.
    pub fn open(link: Arc<Link>, shard: &Shard, name: &str, clock: &Clock) -> Arc<Self> {
        let outbox = Arc::new(Self {
            key: shard.key("outbox", name).into(),
            clock: clock.clone(),
            written: watch::Sender::default(),
            settled: watch::Sender::default(),
        });
        let relay = Relay {
            outbox: outbox.clone(),
            stream_keys: stream_keys(&link, name),
            link,
            shard: shard.clone(),
            name: name.to_owned(),
            token: format!("{:032x}", clock.random()),
            mark: String::new(),
        };
        clock.spawn(relay.run());
        outbox
    }

    /// Has a new event relayed, and waits a little for that, so that a program may end right after a write.
    pub async fn flush(&self) {
        self.written.send_modify(|count| *count += 1);
        let count = *self.written.borrow();
        let mut settled = self.settled.subscribe();
        self.clock
            .timeout(PATIENCE, async { settled.wait_for(|settled| *settled >= count).await.is_ok() })
            .await;
    }
}

struct Relay {
    outbox: Arc<Outbox>,
    link: Arc<Link>,
    shard: Shard,
    /// The stream's name, without the client's key prefix.
    name: String,
    stream_keys: Keys,
    token: String,
    /// The mark as it was last seen.
    mark: String,
}

enum Progress {
    /// The outbox is empty, or another relay is emptying it.
    Idle,
    /// All that was in the outbox is in the stream, but has yet to be dropped.
    Delivered,
    Unfinished,
}

impl Relay {
    async fn run(mut self) {
        let outbox = self.outbox.clone();
        let mut written = outbox.written.subscribe();
        let (mut failures, mut is_patrol) = (0, true);
        loop {
            let count = *written.borrow_and_update();
            let stepped = if is_patrol { self.patrol().await } else { self.step().await };
            let Ok(progress) = stepped.inspect_err(|error| outbox.clock.log().failure("event_relay", error))
            else {
                // The events are safe where they are, so no write waits for a relay that is failing.
                outbox.settled.send_replace(u64::MAX);
                (failures, is_patrol) = (failures + 1, true);
                outbox.clock.sleep(outbox.clock.backoff(failures)).await;
                continue;
            };
            failures = 0;
            if !matches!(progress, Progress::Unfinished) {
                outbox.settled.send_replace(count);
            }
            is_patrol = matches!(progress, Progress::Idle)
                && outbox.clock.timeout(PATROL, written.changed()).await.is_none();
        }
    }

    /// Looks before it steps. Unlike the script, that works on a server that refuses writes, and in a slot that migrates.
    async fn patrol(&mut self) -> Result<Progress> {
        let length =
            self.link.run(Effect::Repeatable, redis::cmd("XLEN").arg(&self.outbox.key).take()).await?;
        if reply::number(length)? == 0 { Ok(Progress::Idle) } else { self.step().await }
    }

    async fn step(&mut self) -> Result<Progress> {
        let args = (&self.name, &self.token, &self.mark, BATCH, millis(LEASE));
        let taken = reply::list(self.shard.eval(&lua::OUTBOX_TAKE, None, args).await?)?;
        let events: Vec<Entry> = taken.into_iter().map(entries::entry).collect::<Result<_>>()?;
        let Some(last) = events.last().map(|event| event.id.to_string()) else { return Ok(Progress::Idle) };

        let bodies: Vec<_> = events.iter().map(|event| (event.fields.len() * 2, &event.fields)).collect();
        let args = (&self.outbox.key, &self.mark, &last, bodies);
        self.mark = reply::text(self.link.eval(&lua::OUTBOX_DELIVER, &self.stream_keys, &args).await?)?;
        Ok(if self.mark == last && events.len() < BATCH { Progress::Delivered } else { Progress::Unfinished })
    }
}

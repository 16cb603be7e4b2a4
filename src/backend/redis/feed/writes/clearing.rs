//! Clears what expired posts leave, in the background, so that reads need not write and nothing waits to be read.
//!
//! Every open store runs a clearer for each shard, and any number of them may do the same work at once. A clearer sees
//! to the posts that the shard's `expiring` lists as due (`lua/lib/clearing.lua`). That list also calls it to the
//! shard's [`Cleanup`].

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{BoxFuture, pending};

use crate::advance::{Activity, Participant};
use crate::backend::redis::connection::Effect;
use crate::backend::redis::feed::reply::Status;
use crate::backend::redis::feed::shards::{Shard, Shards};
use crate::backend::redis::lua::feed_writes as lua;
use crate::backend::redis::reply;
use crate::clock::Clock;
use crate::error::Result;

/// How often a clearer looks at a shard that this store uses, and at one that it does not. Some servers bill by
/// the command.
const SHORTEST_REST: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(30);
/// Between two scripts, so that a backlog leaves room for other work.
const BREATH: Duration = Duration::from_millis(2);

/// What viewers' writes leave to be done, some of it in other shards.
#[async_trait]
pub trait Cleanup: Send + Sync {
    /// Says whether there may be more.
    async fn do_some(&self, shard: &Shard) -> Result<bool>;
}

/// Clears until it is dropped.
pub struct Clearing {
    scope: Clock,
}

impl Clearing {
    pub fn start(shards: &Shards, tasks: &Weak<dyn Cleanup>, clock: &Clock) -> Self {
        let scope = clock.child();
        for shard in shards.all() {
            let clearer =
                Arc::new(Clearer { shard: shard.clone(), clock: scope.clone(), tasks: tasks.clone() });
            if let Some(engine) = shard.link().engine() {
                engine.participants.enrol(Arc::downgrade(&clearer) as Weak<dyn Participant>);
            }
            scope.spawn(clearer.run());
        }
        Self { scope }
    }
}

impl Drop for Clearing {
    fn drop(&mut self) {
        self.scope.stop();
    }
}

struct Clearer {
    shard: Shard,
    clock: Clock,
    tasks: Weak<dyn Cleanup>,
}

impl Clearer {
    async fn run(self: Arc<Self>) {
        let (mut next_look, mut failures) = (Duration::ZERO, 0);
        loop {
            self.clock.sleep(SHORTEST_REST).await;
            match self.turn(&mut next_look).await {
                Ok(()) => failures = 0,
                Err(error) => {
                    self.clock.log().failure("post_clearing", &error);
                    failures += 1;
                    self.clock.sleep(self.clock.backoff(failures)).await;
                }
            }
        }
    }

    /// Clears until nothing is due. `next_look` is an uptime.
    async fn turn(&self, next_look: &mut Duration) -> Result<()> {
        while self.shard.take_was_used() || self.clock.uptime() >= *next_look {
            *next_look = Duration::ZERO;
            if let Some(rest) = self.until_due().await? {
                *next_look = self.clock.uptime() + rest.min(LONGEST_REST);
                break;
            } else if !self.clear_batch().await? {
                break;
            }
            self.clock.sleep(BREATH).await;
        }
        Ok(())
    }

    /// `None` if a post is due now. It only reads, so it is quiet on a server that refuses writes.
    async fn until_due(&self) -> Result<Option<Duration>> {
        let ask = |command| async { reply::list(self.shard.link().run(Effect::Repeatable, command).await?) };
        let expiring = self.shard.own_key(&["expiring"]);
        let first = ask(redis::cmd("ZRANGE").arg(expiring).arg(0).arg(0).arg("WITHSCORES").take()).await?;
        let Some(due) = first.into_iter().nth(1) else { return Ok(Some(LONGEST_REST)) };
        let due: f64 = reply::text(due)?.parse().map_err(|_| reply::unexpected("a score"))?;
        let mut time = ask(redis::cmd("TIME")).await?.into_iter().map(reply::number);
        let mut part = || time.next().unwrap_or_else(|| Err(reply::unexpected("the time")));
        let now = Duration::from_secs(part()?) + Duration::from_micros(part()?);
        Ok(Duration::from_millis(due as u64).checked_sub(now))
    }

    /// Says whether there is more to do.
    async fn clear_batch(&self) -> Result<bool> {
        let mut reply = self.shard.run(&lua::CLEAR_EXPIRED, &[] as &[&str]).await?;
        let has_more = reply.status == Status::Again;
        match self.tasks.upgrade() {
            Some(tasks) if reply.flag()? => Ok(tasks.do_some(&self.shard).await? || has_more),
            _ => Ok(has_more),
        }
    }
}

/// Nobody can tell when in a jump of the clock a post was cleared, so the clearer names no due times.
#[async_trait]
impl Participant for Clearer {
    fn is_stopped(&self) -> bool {
        self.clock.is_stopped()
    }

    async fn activity(&self, _since: Duration) -> Activity {
        Activity::default()
    }

    async fn keep_up(&self, _skipped: Duration) {
        let clear = async {
            while self.until_due().await?.is_none() && self.clear_batch().await? {}
            Ok(())
        };
        if let Err(error) = clear.await {
            self.clock.log().failure("post_clearing", &error);
        }
    }

    fn progressed(&self) -> BoxFuture<'_, ()> {
        Box::pin(pending())
    }
}

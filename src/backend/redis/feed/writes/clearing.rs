//! Clears what expired posts leave, in the background, so that reads need not write and nothing waits to be read.
//!
//! Every open store runs a *clearer* for each shard, and any number of them may do the same work at once. It sees to the
//! posts that the shard's `expiries` lists as due (`lua/lib/records.lua`). That list also calls it to cleanup tasks.

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{BoxFuture, pending};

use super::Writes;
use crate::advance::{Activity, Participant};
use crate::backend::redis::connection::Effect;
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::reply;
use crate::clock::Clock;
use crate::error::Result;

/// How often a clearer polls a shard that this store uses, and at one that it does not. Some servers bill by
/// the command.
const SHORTEST_REST: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(30);
/// Between two scripts, so that a backlog leaves room for other work.
const PAUSE: Duration = Duration::from_millis(2);

/// Clears until it is dropped.
pub struct Clearing {
    scope: Clock,
}

impl Clearing {
    pub fn start(writes: &Arc<Writes>) -> Self {
        let scope = writes.calls.clock.child();
        for shard in writes.shards.all() {
            let clearer =
                Arc::new(Clearer { shard: shard.clone(), clock: scope.clone(), writes: writes.clone() });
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
    writes: Arc<Writes>,
}

impl Clearer {
    async fn run(self: Arc<Self>) {
        let (mut next_poll, mut failures) = (Duration::ZERO, 0);
        loop {
            self.clock.sleep(SHORTEST_REST).await;
            match self.turn(&mut next_poll).await {
                Ok(()) => failures = 0,
                Err(error) => {
                    self.clock.log().failure("post_clearing", &error);
                    failures += 1;
                    self.clock.sleep(self.clock.backoff(failures)).await;
                }
            }
        }
    }

    /// Clears until nothing is due. `next_poll` is an uptime.
    async fn turn(&self, next_poll: &mut Duration) -> Result<()> {
        while self.shard.take_was_used() || self.clock.uptime() >= *next_poll {
            *next_poll = Duration::ZERO;
            if let Some(rest) = self.until_due().await? {
                *next_poll = self.clock.uptime() + rest.min(LONGEST_REST);
                break;
            } else if !self.writes.clear(&self.shard).await? {
                break;
            }
            self.clock.sleep(PAUSE).await;
        }
        Ok(())
    }

    /// `None` if a post is due now, and `Duration::MAX` if none will be. It only reads, so it is quiet on a server that refuses writes.
    async fn until_due(&self) -> Result<Option<Duration>> {
        let ask = |command| async { reply::list(self.shard.link().run(Effect::Repeatable, command).await?) };
        let expiries = self.shard.own_key(&["expiries"]);
        let first = ask(redis::cmd("ZRANGE").arg(expiries).arg(0).arg(0).arg("WITHSCORES").take()).await?;
        let Some(due) = first.into_iter().nth(1) else { return Ok(Some(Duration::MAX)) };
        let due: f64 = reply::text(due)?.parse().map_err(|_| reply::unexpected("a score"))?;
        let mut time = ask(redis::cmd("TIME")).await?.into_iter().map(reply::number);
        let mut part = || time.next().unwrap_or_else(|| Err(reply::unexpected("the time")));
        let now = Duration::from_secs(part()?) + Duration::from_micros(part()?);
        Ok(Duration::from_millis(due as u64).checked_sub(now))
    }
}

/// A cleared post has an event, whose time says when it is trimmed. So the clock stops where a clearer would have run.
#[async_trait]
impl Participant for Clearer {
    fn is_stopped(&self) -> bool {
        self.clock.is_stopped()
    }

    async fn activity(&self, _since: Duration) -> Activity {
        let rest = self.until_due().await.ok().flatten();
        Activity { next_due: rest.and_then(|rest| rest.checked_add(SHORTEST_REST)), ..Activity::default() }
    }

    async fn keep_up(&self, _skipped: Duration) {
        let clear = async {
            while self.until_due().await?.is_none() && self.writes.clear(&self.shard).await? {}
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

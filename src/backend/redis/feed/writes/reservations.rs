//! Keeps handles and post ids unique, although a name and its owner may live in different shards.
//!
//! The name's shard then holds a reservation, `<owner> <token>`, which only points the way. It stands if the owner's
//! shard has the user or post with that token, so the write that follows it is the one commit.

use std::time::Duration;

use futures_util::future::try_join_all;
use redis::ToRedisArgs;

use super::Writes;
use crate::backend::redis::feed::reply::{MAX_ATTEMPTS, Reply, Status, contended, optional, owner_of};
use crate::backend::redis::lua::feed_writes as lua;
use crate::backend::redis::script::Script;
use crate::duration::millis;
use crate::error::{Code, Result};

/// How much longer than its post a reservation lasts. It covers slow steps, and clocks that differ between nodes.
const RESERVATION_MARGIN: Duration = Duration::from_secs(600);

/// Kinds of name, as the stored format spells them in keys.
pub const HANDLE: &str = "handle";
pub const POST_ID: &str = "claim";

pub struct Name<'a> {
    pub kind: &'static str,
    /// Empty for the handle of a user who has none.
    pub text: &'a str,
    pub owner: &'a str,
    pub ttl: Option<Duration>,
}

pub fn reservation_lifetime(ttl: Duration) -> u64 {
    millis(ttl + RESERVATION_MARGIN)
}

impl Writes {
    /// Runs a script that stores something under a unique name, in as many steps as that takes.
    /// `args` follow the script's step and token. The reply is `Taken` if another holds the name.
    pub async fn commit_named(
        &self,
        name: &Name<'_>,
        script: &Script,
        args: impl ToRedisArgs + Copy + Sync,
    ) -> Result<Reply> {
        let home = self.shards.of(name.owner);
        for _ in 0..MAX_ATTEMPTS {
            let token = self.calls.new_token();
            let step = |step: &'static str| self.calls.change(home, script, (step, token.as_str(), args));
            let reply = if name.text.is_empty() || self.shards.of(name.text) == home {
                self.past_dead_reservations(name, || step("whole")).await?
            } else {
                self.commit_across(name, &token, step).await?
            };
            if reply.status != Status::Again {
                return Ok(reply);
            }
        }
        Err(contended())
    }

    async fn commit_across<Run>(
        &self,
        name: &Name<'_>,
        token: &str,
        step: impl Fn(&'static str) -> Run,
    ) -> Result<Reply>
    where
        Run: Future<Output = Result<Reply>>,
    {
        let prepared = step("prepare").await?;
        if prepared.status != Status::Prepared {
            return Ok(prepared);
        }
        let reservation = format!("{} {token}", name.owner);
        let lifetime = optional(name.ttl.map(reservation_lifetime));
        let take =
            || self.shards.of(name.text).run(&lua::RESERVE, (name.kind, name.text, &reservation, &lifetime));
        if self.past_dead_reservations(name, take).await?.status == Status::Taken {
            return step("abort").await;
        }
        let outcome = step("commit").await;
        let was_refused = match &outcome {
            Ok(reply) => reply.status != Status::Ok,
            Err(error) => matches!(error.code, Code::UserNotFound | Code::TooLarge),
        };
        if was_refused {
            self.tidy_reservation(name.kind, name.text, &reservation).await;
        }
        outcome
    }

    /// Repeats `attempt` while it meets reservations that turn out not to stand.
    async fn past_dead_reservations<Run>(&self, name: &Name<'_>, attempt: impl Fn() -> Run) -> Result<Reply>
    where
        Run: Future<Output = Result<Reply>>,
    {
        for tries in 0..MAX_ATTEMPTS {
            let mut reply = attempt().await?;
            if reply.status != Status::Elsewhere {
                return Ok(reply);
            }
            let verdict = self.judge(name.kind, name.text, &reply.text()?).await?;
            match verdict.status {
                Status::Taken => return Ok(verdict),
                Status::Prepared => self.calls.clock.sleep(Duration::from_millis(1 << tries.min(7))).await,
                _ => {}
            }
        }
        Err(contended())
    }

    /// Asks the owner's shard whether a reservation stands, and releases it if it never will.
    async fn judge(&self, kind: &str, name: &str, reservation: &str) -> Result<Reply> {
        let verdict = self
            .shards
            .of(owner_of(reservation))
            .run(&lua::JUDGE_RESERVATION, (kind, name, reservation))
            .await?;
        if verdict.status == Status::Missing {
            self.release(kind, &[(name, reservation)]).await?;
        }
        Ok(verdict)
    }

    /// Releases a reservation unless it stands. If this fails, the next writer who wants the name does it.
    pub async fn tidy_reservation(&self, kind: &str, name: &str, reservation: &str) {
        let _ = self.judge(kind, name, reservation).await;
    }

    /// Takes names with their reservations, none of which may stand.
    pub async fn release(&self, kind: &str, reservations: &[(&str, &str)]) -> Result<()> {
        let rounds = self.shards.all().iter().filter_map(|shard| {
            let here: Vec<_> =
                reservations.iter().filter(|(name, _)| self.shards.of(name) == shard).copied().collect();
            (!here.is_empty()).then(|| shard.run(&lua::RELEASE_RESERVATIONS, (kind, here)))
        });
        try_join_all(rounds.collect::<Vec<_>>()).await.map(drop)
    }
}

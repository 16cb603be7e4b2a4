//! Keeps handles and post ids unique, although a name and its owner may live in different shards.
//!
//! The name's shard then holds a reservation, `<owner> <token>`, which only points the way. It stands if the owner's
//! shard has the user or post with that token, so the write that follows it is the one commit (`lua/lib/intents.lua`).

use std::time::Duration;

use serde_json::Value;

use super::Writes;
use crate::backend::redis::feed::calls::{Call, Readable};
use crate::backend::redis::feed::reply::{MAX_ATTEMPTS, Reply, Status, contended, owner_of};
use crate::backend::redis::lua::feed_writes as lua;
use crate::error::{Code, Result};

/// Kinds of name, as the stored format spells them in keys.
pub const HANDLE: &str = "handle";
pub const POST_ID: &str = "claim";

pub struct Name<'a> {
    pub kind: &'static str,
    /// Empty for the handle of a user who has none.
    pub text: &'a str,
    pub owner: &'a str,
    /// For a reply, which lives with this post. Its id is then reserved in the name of the thread's first author.
    pub parent: Option<&'a str>,
}

impl Writes {
    /// Runs a script that stores something under a unique name, in as many steps as that takes. The reply is `Taken`
    /// if another holds the name.
    pub async fn commit_named(&self, name: &Name<'_>, call: Call<'_>, mut options: Value) -> Result<Reply> {
        if !name.text.is_empty() && !self.shards.is_single() {
            options["nameRoot"] = self.shards.of(name.text).root().into();
        }
        for tries in 0..MAX_ATTEMPTS {
            let (token, mut readable) = (self.calls.new_token(), Readable::new());
            options["token"] = token.as_str().into();
            let mut reply = match name.parent {
                Some(parent) => {
                    self.calls.ask_post_knowing(parent, call.with(&options), &mut readable).await?.0
                }
                None => self.calls.ask(self.shards.of(name.owner), call.with(&options)).await?,
            };
            if reply.status == Status::Prepared {
                let reservation = format!("{} {token}", reply.text()?);
                reply =
                    Box::pin(self.reserve_and_commit(name, &reservation, call, options.clone(), readable))
                        .await?;
            }
            let status = reply.status;
            match status {
                Status::Reserved if self.is_held(name, &reply.text()?, tries).await? => {
                    reply.status = Status::Taken;
                    return Ok(reply);
                }
                Status::Reserved | Status::Again => {}
                _ => return Ok(reply),
            }
        }
        Err(contended())
    }

    async fn reserve_and_commit(
        &self,
        name: &Name<'_>,
        reservation: &str,
        call: Call<'_>,
        mut options: Value,
        mut readable: Readable,
    ) -> Result<Reply> {
        let (owner, is_reserved) = (owner_of(reservation), self.reserve(name, reservation).await?);
        (options["owner"], options["isTaken"]) = (owner.into(), (!is_reserved).into());
        let outcome = self.calls.ask_knowing(self.shards.of(owner), call.with(&options), &mut readable).await;
        let was_refused = match &outcome {
            Ok(reply) => reply.status != Status::Ok,
            Err(error) => !error.retryable && error.code != Code::OutcomeUnknown,
        };
        if is_reserved && was_refused {
            self.release_unless_it_stands(name.kind, name.text, reservation).await;
        }
        outcome
    }

    /// False if another holds the name.
    async fn reserve(&self, name: &Name<'_>, reservation: &str) -> Result<bool> {
        for tries in 0..MAX_ATTEMPTS {
            let mut reply =
                self.shards.of(name.text).run(&lua::RESERVE, (name.kind, name.text, reservation)).await?;
            if reply.status != Status::Reserved || self.is_held(name, &reply.text()?, tries).await? {
                return Ok(reply.status == Status::Ok);
            }
        }
        Err(contended())
    }

    /// Whether a reservation that is in the way stands. If not, the name is worth another try.
    async fn is_held(&self, name: &Name<'_>, reservation: &str, tries: u32) -> Result<bool> {
        let verdict = self.judge(name.kind, name.text, reservation).await?;
        if verdict == Status::Prepared {
            self.calls.clock.sleep(Duration::from_millis(1 << tries.min(7))).await;
        }
        Ok(verdict == Status::Taken)
    }

    /// Asks the owner's shard whether a reservation stands, and releases it if it never will.
    async fn judge(&self, kind: &str, name: &str, reservation: &str) -> Result<Status> {
        let home = self.shards.of(owner_of(reservation));
        let verdict = home.run(&lua::JUDGE_RESERVATION, (kind, name, reservation)).await?.status;
        if verdict == Status::Missing {
            self.release(kind, &[(name, reservation)]).await?;
        }
        Ok(verdict)
    }

    /// If this fails, the next writer who wants the name does it.
    pub(super) async fn release_unless_it_stands(&self, kind: &str, name: &str, reservation: &str) {
        let _ = self.judge(kind, name, reservation).await;
    }

    /// Takes names with their reservations, none of which may stand.
    pub async fn release(&self, kind: &str, reservations: &[(&str, &str)]) -> Result<()> {
        let by_name = reservations.iter().map(|&(name, reservation)| (name, (kind, name, reservation)));
        self.calls.run_by_shard(&lua::RELEASE_RESERVATIONS, by_name.collect()).await.map(drop)
    }
}

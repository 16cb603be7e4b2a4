//! Every write. `docs/internals/storage-feeds.md` has the keys and the order of steps.

mod cleanup;
mod clearing;
mod edits;
mod posts;
mod relationships;
pub mod reservations;
mod threads;
mod users;

use std::sync::{Arc, Weak};

use async_trait::async_trait;

pub use self::clearing::Clearing;
use super::calls::{Call, Calls};
use super::reads::Reads;
use super::reply::{Status, flag, optional};
use super::shards::Shards;
use crate::backend::redis::lua::feed_writes as lua;
use crate::duration::millis;
use crate::error::Result;
use crate::feed::viewer::{Actor, MuteEnd, Outcome, Write, WritePort};
use crate::feed::{kind_key, kind_spelling, refusal, topic_key};

pub struct Writes {
    shards: Shards,
    calls: Calls,
    reads: Arc<Reads>,
}

impl Writes {
    pub fn new(calls: &Calls, reads: &Arc<Reads>) -> Self {
        Self { shards: calls.shards.clone(), calls: calls.clone(), reads: reads.clone() }
    }

    pub fn start_clearing(self: &Arc<Self>) -> Clearing {
        let cleanup: Weak<dyn clearing::Cleanup> = Arc::<Self>::downgrade(self);
        Clearing::start(&self.shards, &cleanup, &self.calls.clock)
    }

    async fn on_post(&self, post: &str, call: Call<'_>, needs_post: bool) -> Result<Outcome> {
        let (reply, _) = self.calls.ask_post(post, call).await?;
        if needs_post && reply.status == Status::Missing {
            return Err(refusal::post_not_found(post));
        }
        Ok(Outcome {
            has_changed: reply.status == Status::Ok,
            is_requested: false,
            view: self.reads.view_in(reply).await?,
        })
    }

    async fn in_shard_of(&self, user: &str, call: Call<'_>) -> Result<Outcome> {
        let reply = self.calls.ask(self.shards.of(user), call).await?;
        Ok(Outcome {
            has_changed: reply.status == Status::Ok,
            is_requested: reply.texts()? == ["requested"],
            view: None,
        })
    }

    async fn everywhere(&self, call: Call<'_>) -> Result<Outcome> {
        Ok(Outcome { has_changed: self.take_relationship(call).await?, ..Outcome::default() })
    }
}

#[async_trait]
impl WritePort for Writes {
    async fn write(&self, me: &Actor, write: Write<'_>) -> Result<Outcome> {
        let shown = |view| Outcome { has_changed: true, is_requested: false, view: Some(view) };
        let end = |followee, user, verb| async move {
            self.in_shard_of(followee, Call::write(me, &lua::END_FOLLOW, &[user, verb])).await
        };
        let relate = |user, verb, span: String| async move {
            self.everywhere(Call::write(me, &lua::BLOCK_OR_MUTE, &[user, verb, &span])).await
        };
        let topic = |name, is_followed| async move {
            self.everywhere(Call::write(me, &lua::FOLLOW_TOPIC, &[&topic_key(name), name, flag(is_followed)]))
                .await
        };
        match write {
            Write::Publish { post, links, now } => {
                self.store_in_thread(me, post, links, [now, None, None]).await.map(shown)
            }
            Write::Edit { post, edit, links } => self.edit_own(me, post, edit, links).await.map(shown),
            Write::Delete { post } => self.delete_own(me, post).await.map(|()| Outcome::default()),
            Write::React { post, kind, now } => {
                let args = [&*kind_key(kind), &optional(now), &kind_spelling(kind)];
                self.on_post(post, Call::write(me, &lua::REACT, &args), true).await
            }
            Write::Unreact { post, kind } => {
                self.on_post(post, Call::write(me, &lua::UNREACT, &[&kind_key(kind)]), false).await
            }
            Write::Repost { post, now } => {
                if !self.shards.is_single() {
                    self.calls.open_to_viewers().await?;
                    self.shards.of(&me.id).run(&lua::ENROL_REPOSTER, me.id.as_str()).await?;
                }
                self.on_post(post, Call::write(me, &lua::REPOST, &[&optional(now)]), true).await
            }
            Write::Unrepost { post } => self.on_post(post, Call::write(me, &lua::UNREPOST, &[]), false).await,
            Write::Follow { user, now } | Write::Request { user, now } => {
                self.in_shard_of(user, Call::write(me, &lua::FOLLOW, &[user, &optional(now)])).await
            }
            Write::Unfollow { user } => end(user, user, "unfollow").await,
            Write::RemoveFollower { user } => end(&me.id, user, "removeFollower").await,
            Write::Accept { user } => end(&me.id, user, "accept").await,
            Write::Reject { user } => end(&me.id, user, "reject").await,
            Write::Block { user } => relate(user, "block", String::new()).await,
            Write::Unblock { user } => relate(user, "unblock", String::new()).await,
            Write::Mute { user, end: MuteEnd::Never } => relate(user, "mute", String::new()).await,
            Write::Mute { user, end: MuteEnd::After(span) } => {
                relate(user, "mute", millis(span).to_string()).await
            }
            Write::Mute { user, end: MuteEnd::At(time) } => relate(user, "mute", time.to_string()).await,
            Write::Unmute { user } => relate(user, "unmute", String::new()).await,
            Write::FollowTopic { name } => topic(name, true).await,
            Write::UnfollowTopic { name } => topic(name, false).await,
            Write::SetPrivate(is_private) => {
                self.in_shard_of(&me.id, Call::write(me, &lua::SET_PRIVATE, &[flag(is_private)])).await
            }
        }
    }
}

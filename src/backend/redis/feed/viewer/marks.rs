//! Reactions and reposts, which are stored alike (`lua/lib/marks.lua`).

use async_trait::async_trait;

use super::calls::Call;
use super::lua;
use crate::backend::redis::feed::RedisFeed;
use crate::backend::redis::feed::scripts::{Reply, Status, optional};
use crate::error::Result;
use crate::feed::viewer::{Actor, PostView, ReactionPort, RepostPort};
use crate::feed::{Millis, kind_key, kind_spelling, refusal};

impl RedisFeed {
    /// The view after a write, and whether that changed anything.
    async fn outcome(&self, id: &str, reply: Reply, is_held: bool) -> Result<(Option<PostView>, bool)> {
        let has_changed = reply.status == Status::Ok;
        match self.view_in(reply).await? {
            None if is_held => Err(refusal::post_not_found(id)),
            view => Ok((view, has_changed)),
        }
    }
}

#[async_trait]
impl ReactionPort for RedisFeed {
    async fn set_reaction(
        &self,
        me: &Actor,
        post: &str,
        kind: &str,
        is_held: bool,
        now: Option<Millis>,
    ) -> Result<(Option<PostView>, bool)> {
        let script = if is_held { &lua::REACT } else { &lua::UNREACT };
        let args = [&*kind_key(kind), &optional(now), &kind_spelling(kind)];
        let (reply, _) = self.ask_post(post, Call::write(me, script, &args)).await?;
        self.outcome(post, reply, is_held).await
    }
}

#[async_trait]
impl RepostPort for RedisFeed {
    async fn set_repost(
        &self,
        me: &Actor,
        post: &str,
        is_held: bool,
        now: Option<Millis>,
    ) -> Result<(Option<PostView>, bool)> {
        if is_held && !self.shards.is_single() {
            self.open_to_viewers().await?;
            self.shards.of(&me.id).run(&lua::ENROL_REPOSTER, me.id.as_str()).await?;
        }
        let script = if is_held { &lua::REPOST } else { &lua::UNREPOST };
        let (reply, _) = self.ask_post(post, Call::write(me, script, &[&optional(now)])).await?;
        self.outcome(post, reply, is_held).await
    }
}

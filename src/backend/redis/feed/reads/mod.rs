//! Every list and getter. `docs/internals/reading-feeds.md` has an account.

mod follows;
mod getters;
mod lists;
mod merge;
mod pages;
mod ranking;
mod views;

use async_trait::async_trait;
use futures_util::future::try_join;

use super::calls::{Call, Calls};
use super::reply::Status;
use super::shards::Shards;
use crate::backend::redis::lua::feed_reads as lua;
use crate::error::{Code, Result};
use crate::feed::viewer::{Actor, PostView, ReadPort, Relationship, UserView};

pub struct Reads {
    shards: Shards,
    calls: Calls,
    respite: pages::Respite,
}

impl Reads {
    pub fn new(calls: &Calls) -> Self {
        Self { shards: calls.shards.clone(), calls: calls.clone(), respite: pages::Respite::default() }
    }
}

#[async_trait]
impl ReadPort for Reads {
    async fn view(&self, me: &Actor, post: &str) -> Result<Option<PostView>> {
        self.view_in(self.calls.ask_post(post, Call::read(me, &lua::GET_VIEW, &[])).await?.0).await
    }

    async fn profile(&self, me: &Actor, id: &str) -> Result<Option<UserView>> {
        let mut reply = self.calls.ask(self.shards.of(id), Call::read(me, &lua::GET_PROFILE, &[id])).await?;
        if reply.status == Status::Missing {
            return Ok(None);
        }
        let follows_me = async { Ok(!me.is_visitor() && self.has_edge(id, &me.id).await?) };
        let (counts, followed_by) = match try_join(self.count_edges(id), follows_me).await {
            Err(error) if error.code == Code::UserNotFound => return Ok(None),
            found => found?,
        };
        let (user, is_private, following) = (reply.user()?, reply.flag()?, reply.flag()?);
        let viewer = Relationship {
            following,
            followed_by,
            requested: reply.flag()?,
            muted: reply.flag()?,
            blocked: reply.flag()?,
        };
        Ok(Some(UserView { user, is_private, counts, viewer }))
    }
}

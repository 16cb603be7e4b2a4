//! Every list and getter. `docs/internals/reading-feeds.md` has an account.

mod follows;
mod getters;
mod lists;
mod profiles;
mod ranking;
mod replicas;
mod rounds;
mod threads;
mod timelines;
mod views;
mod window;

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;

use self::replicas::Replicas;
pub use self::rounds::Round;
use self::rounds::Rounds;
pub use self::views::{drop_unfetched_of_view, is_fetched, people_in_view};
use self::window::Group;
pub use self::window::time_of;
use super::calls::Calls;
use super::shards::Shards;
use crate::backend::redis::lua::feed_reads as lua;
use crate::error::Result;
use crate::feed::viewer::{
    Actor, Entry, FlatThread, Lead, List, PostView, ReadPort, ThreadQuery, UserView, Views,
};
use crate::feed::{Cursor, Handle, Space};

pub struct Reads {
    shards: Shards,
    calls: Calls,
    pub rounds: Rounds,
    replicas: Replicas<Reads>,
}

impl Reads {
    pub fn new(calls: &Calls, uses_replicas: bool) -> Self {
        let replicas = if uses_replicas {
            Replicas::new(calls, |calls| Self::new(calls, false))
        } else {
            Replicas::none()
        };
        Self { shards: calls.shards.clone(), calls: calls.clone(), rounds: Rounds::new(calls), replicas }
    }

    /// Reads from the masters or from replicas, in turn. A replica may not yet know of a new user or space, so the masters
    /// have the last word on any failure.
    pub async fn on_any_copy<'a, T>(
        &'a self,
        read: impl Fn(&'a Self) -> BoxFuture<'a, Result<T>>,
    ) -> Result<T> {
        if let Some(replica) = self.replicas.next(self.shards.all()[0].link())
            && let Ok(found) = read(replica).await
        {
            return Ok(found);
        }
        read(self).await
    }

    pub fn all_shards(&self) -> Group<'_> {
        self.shards.all().iter().collect()
    }
}

#[async_trait]
impl ReadPort for Reads {
    async fn stored_space(&self, id: &str) -> Result<Option<Space>> {
        let mut reply = self.shards.of(id).run(&lua::GET_SPACE, id).await?;
        reply.has_more().then(|| reply.space()).transpose()
    }

    async fn list(&self, me: &Actor, list: &List, start: Option<Cursor>, count: usize) -> Result<Vec<Entry>> {
        if matches!(list, List::Home | List::Posts(_) | List::Topic(_) | List::Space(_)) {
            self.on_any_copy(|reads| Box::pin(reads.read_list(me, list, start.clone(), count))).await
        } else {
            self.read_list(me, list, start, count).await
        }
    }

    async fn count_newer(&self, me: &Actor, head: Cursor, max: usize) -> Result<usize> {
        self.on_any_copy(|reads| Box::pin(reads.count_in_home(me, head.clone(), max))).await
    }

    async fn views(&self, me: &Actor, posts: &[&str]) -> Result<Vec<PostView>> {
        self.find_views(me, posts).await
    }

    async fn profiles(&self, me: &Actor, users: &[&str]) -> Result<Vec<UserView>> {
        Ok(self.find_profiles(me, users).await?.into_iter().flatten().collect())
    }

    async fn profile_by_handle(&self, me: &Actor, handle: &Handle) -> Result<Option<UserView>> {
        self.find_profile_by_handle(me, handle).await
    }

    async fn thread(&self, me: &Actor, post: &str, query: &ThreadQuery) -> Result<Option<FlatThread>> {
        self.read_thread(me, post, query).await
    }

    async fn leads(&self, me: &Actor, list: &List, max_age: Duration, count: usize) -> Result<Vec<Lead>> {
        self.on_any_copy(|reads| Box::pin(reads.find_leads(me, list, max_age, count))).await
    }

    async fn follow_leads(&self, me: &Actor, trails: &[&str]) -> Result<Views> {
        self.load(me, trails, true).await
    }

    async fn keep_order(&self, me: &Actor, digest: &str, order: &str, lifetime: Duration) -> Result<()> {
        self.store_order(me, digest, order, lifetime).await
    }

    async fn kept_order(&self, me: &Actor, digest: &str) -> Result<Option<String>> {
        self.find_order(me, digest).await
    }
}

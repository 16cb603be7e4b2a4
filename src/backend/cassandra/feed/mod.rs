//! The feed port on tables.
//!
//! The rows of `users_by_id`, `users_by_handle` and `posts_by_id` are only ever written conditionally, and the
//! other tables never are: Cassandra does not order the two kinds of write against each other. `overrule.rs` says how the
//! unconditional ones are ordered among themselves.

mod accounts;
mod changes;
mod entries;
mod follows;
mod format;
mod handles;
mod migration;
mod overrule;
mod pages;
mod post_rows;
mod posts;
mod profiles;
mod schema;
#[cfg(test)]
mod tests;
mod transfer;
mod users;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::try_join;
use futures_util::{StreamExt, TryStreamExt, stream};

use self::accounts::Member;
use self::post_rows::StoredPost;
use super::engine::{Engine, Query, Read, Row, Value};
use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::feed::{
    Capabilities, FollowCounts, Handle, Id, IdPage, Millis, NewUser, Page, Port, Post, Side, User, UserEdit,
};

/// The most rows that one query asks for.
const ROWS_PER_READ: usize = 1000;
/// The most queries that one call has under way.
const CONCURRENCY: usize = 32;
/// How often a conditional write is tried on a row that others keep changing.
const ATTEMPTS: usize = 32;
/// How often a conditional delete is sent without an answer.
const UNANSWERED_WRITES: usize = 3;
/// How long another caller's reservation may go unused before it is removed. Removing that of a caller who is
/// merely slow is safe: that caller starts again.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct CassandraFeed {
    engine: Arc<dyn Engine>,
    prefix: String,
    clock: Clock,
}

/// What became of a conditional write.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Applied,
    Refused,
    /// Only a serial read can tell.
    Unknown,
}

impl Outcome {
    /// The read that shows what the row holds now.
    fn read(self) -> Read {
        if self == Self::Unknown { Read::Serial } else { Read::Plain }
    }
}

impl CassandraFeed {
    pub const CAPABILITIES: Capabilities = Capabilities { events: false, social: false };

    pub async fn open(engine: Arc<dyn Engine>, prefix: &str, clock: &Clock) -> Result<Self> {
        if prefix.len() > 256 {
            return Err(Error::invalid_option("On Cassandra, prefix must be at most 256 bytes."));
        }
        schema::create_tables(&*engine, clock).await?;
        let feed = Self { engine, prefix: prefix.to_owned(), clock: clock.clone() };
        Box::pin(feed.migrate()).await?;
        Ok(feed)
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    /// The partition key of a user's timeline, and of each of their lists of follows.
    fn partition(&self, user: &Member) -> Vec<Value> {
        vec![self.prefix().into(), user.id.as_str().into(), user.life.into()]
    }

    fn new_life(&self) -> i64 {
        // Never an extreme, since those mark the ends of ranges.
        self.clock.random() as i64 >> 1
    }

    async fn row(&self, query: Query, read: Read) -> Result<Option<Row>> {
        Ok(self.engine.select(query, read).await?.pop())
    }

    async fn attempt(&self, write: Query) -> Result<Outcome> {
        match self.engine.write(write).await {
            Ok(true) => Ok(Outcome::Applied),
            Ok(false) => Ok(Outcome::Refused),
            Err(error) if error.code == Code::OutcomeUnknown => {
                // The caller settles it, so nobody else would hear that the cluster is in trouble.
                self.clock.log().failure("cassandra_write", &error);
                Ok(Outcome::Unknown)
            }
            Err(error) => Err(error),
        }
    }

    /// Pauses at random after a lost race, so that a crowd on one row thins out.
    async fn give_racers_room(&self, earlier_tries: usize) {
        self.clock.sleep(self.clock.backoff(earlier_tries as u32) / 8).await;
    }

    /// Repeats a conditional delete until its outcome is known. False only if it certainly removed nothing.
    async fn settle(&self, delete: impl Fn() -> Query) -> Result<bool> {
        let mut may_have_applied = false;
        for _ in 0..UNANSWERED_WRITES {
            match self.attempt(delete()).await.map_err(unfinished)? {
                Outcome::Applied => return Ok(true),
                Outcome::Refused => return Ok(may_have_applied),
                Outcome::Unknown => may_have_applied = true,
            }
        }
        Err(contended())
    }
}

/// What the lookups find, in any order.
async fn found<T>(lookups: Vec<impl Future<Output = Result<Option<T>>>>) -> Result<Vec<T>> {
    let results: Vec<_> = stream::iter(lookups).buffer_unordered(CONCURRENCY).try_collect().await?;
    Ok(results.into_iter().flatten().collect())
}

/// For a failure after a call's first write, where the engine's code would say that nothing has changed.
fn unfinished(error: Error) -> Error {
    if !error.retryable {
        return error;
    }
    let message = format!("The change may be half made: repeat the call to complete it. {error}");
    Error::new(Code::OutcomeUnknown, message)
}

fn contended() -> Error {
    let message = "Cassandra could not settle a conditional write, because of other writers or slow replicas. \
                   Repeat the call to complete it.";
    Error::new(Code::OutcomeUnknown, message)
}

#[async_trait]
impl Port for CassandraFeed {
    async fn create_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        let created_at = now.unwrap_or_else(|| self.engine.now());
        self.register(user, created_at).await?;
        Ok(created_at)
    }

    async fn user(&self, id: &Id) -> Result<Option<User>> {
        Ok(self.account(id).await?.map(User::from))
    }

    async fn user_by_handle(&self, handle: &Handle) -> Result<Option<User>> {
        let handle = handle.resolve(|key| self.account_by_handle(key)).await?;
        Ok(self.account_by_handle(handle.key()).await?.map(User::from))
    }

    async fn users(&self, ids: &[Id]) -> Result<Vec<User>> {
        found(ids.iter().map(|id| self.user(id)).collect()).await
    }

    async fn update_user(&self, id: &Id, edit: &UserEdit) -> Result<User> {
        self.edit_account(id, edit).await.map(User::from)
    }

    async fn delete_user(&self, id: &Id) -> Result<bool> {
        self.unregister(id).await
    }

    async fn is_following(&self, follower: &Id, followee: &Id) -> Result<bool> {
        let (follower, followee) = self.members(follower, followee).await?;
        self.is_linked(&follower, &followee).await
    }

    async fn edges(&self, user: &Id, side: Side, page: &IdPage) -> Result<Vec<String>> {
        self.edge_ids(&self.member(user).await?, side, page).await
    }

    async fn follow_counts(&self, user: &Id) -> Result<FollowCounts> {
        let user = self.member(user).await?;
        let count = |side| self.count_edges(&user, side);
        let (following, followers) = try_join(count(Side::Following), count(Side::Followers)).await?;
        Ok(FollowCounts { following, followers })
    }

    async fn post(&self, id: &Id) -> Result<Option<Post>> {
        self.visible_post(id).await?.map(StoredPost::into_post).transpose()
    }

    async fn posts(&self, ids: &[Id]) -> Result<Vec<Post>> {
        found(ids.iter().map(|id| self.post(id)).collect()).await
    }

    async fn expire_post(&self, id: &Id, ttl: Duration) -> Result<bool> {
        self.set_expiry(id, ttl).await
    }

    async fn posts_by_author(&self, author: &Id, page: &Page) -> Result<Vec<Post>> {
        self.author_page(self.member(author).await?, page).await
    }

    async fn feed(&self, user: &Id, page: &Page, include_own: bool) -> Result<Vec<Post>> {
        self.home_page(self.member(user).await?, page, include_own).await
    }
}

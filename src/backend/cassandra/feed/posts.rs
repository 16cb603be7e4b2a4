//! Adds and removes posts. Steps are ordered so that, wherever a call stops, the copy never outlives the post.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::accounts::Member;
use super::entries::{Entry, Place};
use super::pages::Span;
use super::post_rows::StoredPost;
use super::{ATTEMPTS, CONCURRENCY, CassandraFeed, Outcome, ROWS_PER_READ, contended, unfinished};
use crate::backend::cassandra::engine::{ARRIVAL_MICROS, Cql, Read, query};
use crate::error::Result;
use crate::feed::refusal;

const DELETE_POST: Cql = "DELETE FROM @posts_by_id WHERE prefix = ? AND post_id = ? IF claim = ?";

const GET_COPY: Cql = "SELECT claim FROM @posts_by_author
    WHERE prefix = ? AND author_id = ? AND author_claim = ? AND created_at = ? AND post_id = ? AND claim = ?";
const DELETE_COPY: Cql = "DELETE FROM @posts_by_author USING TIMESTAMP ?
    WHERE prefix = ? AND author_id = ? AND author_claim = ? AND created_at = ? AND post_id = ? AND claim = ?";
const DELETE_TIMELINE: Cql =
    "DELETE FROM @posts_by_author USING TIMESTAMP ? WHERE prefix = ? AND author_id = ? AND author_claim = ?";

/// How far a tombstone's timestamp is ahead of its post's version, so that it also covers later versions.
const TOMBSTONE_LEAD_MICROS: i64 = 60_000_000;

impl CassandraFeed {
    pub(super) async fn add_post(&self, author: &str, entry: Entry) -> Result<()> {
        let author = self.member(author).await?;
        let post = StoredPost { author, version: self.engine.now() * 1000, entry };
        self.reserve_post(&post).await?;
        self.list_post(&post).await.map_err(unfinished)
    }

    async fn reserve_post(&self, post: &StoredPost) -> Result<()> {
        let Place { id, life, .. } = &post.entry.place;
        let mut dead = None;
        for _ in 0..ATTEMPTS {
            let outcome = self.attempt(self.put_post(post, dead.as_ref())).await?;
            if outcome == Outcome::Applied {
                return Ok(());
            }
            dead = self.stored_post(id, outcome.read()).await.map_err(unfinished)?;
            let Some(found) = &dead else { continue };
            if found.entry.place.life == *life {
                return Ok(());
            }
            if self.is_visible(found).await? {
                // This may be the repeat of a call that stopped before its copy.
                if found.author == post.author {
                    self.put_first_copy(found).await?;
                }
                return Err(refusal::post_exists(id));
            }
        }
        Err(contended())
    }

    async fn list_post(&self, post: &StoredPost) -> Result<()> {
        let post = &self.put_first_copy(post).await?;
        // A deletion hides its user and then reads the timeline. So either it sees the copy, or this sees it.
        if self.still_exists(&post.author).await? {
            return Ok(());
        }
        self.erase(post).await?;
        Err(refusal::user_not_found(&post.author.id))
    }

    /// Gives the post as it is then stored. A copy that comes very late can fall under the deletion of an empty
    /// stretch of the timeline. Its version cannot leap ahead, since a `deletePost` under way counts on that, so the
    /// post starts a new life.
    async fn put_first_copy(&self, post: &StoredPost) -> Result<StoredPost> {
        self.put_copy(post).await?;
        let StoredPost { author, version, entry: Entry { place, .. } } = post;
        let get = query!(
            GET_COPY,
            self.prefix(),
            &*author.id,
            author.life,
            place.created_at,
            &*place.id,
            place.life
        );
        let now = self.engine.now() * 1000;
        if now - version < ARRIVAL_MICROS / 2 || self.row(get, Read::Plain).await?.is_some() {
            return Ok(post.clone());
        }
        let mut renewed = StoredPost { version: now, ..post.clone() };
        renewed.entry.place.life = self.new_life();
        if !self.engine.write(self.put_post(&renewed, Some(post))).await? {
            return Ok(post.clone());
        }
        self.put_copy(&renewed).await?;
        Ok(renewed)
    }

    pub(super) async fn remove_post(&self, id: &str) -> Result<bool> {
        for _ in 0..ATTEMPTS {
            let Some(post) = self.visible_post(id).await? else { return Ok(false) };
            if self.erase(&post).await? {
                return Ok(true);
            }
        }
        Err(contended())
    }

    /// False if another caller did it first, or gave the post a new life.
    async fn erase(&self, StoredPost { author, version, entry }: &StoredPost) -> Result<bool> {
        let Place { created_at, id, life } = &entry.place;
        let stamp = version + TOMBSTONE_LEAD_MICROS;
        let copy =
            query!(DELETE_COPY, stamp, self.prefix(), &*author.id, author.life, *created_at, &**id, *life);
        self.engine.write(copy).await?;
        self.release_post_id(entry.place.clone()).await
    }

    async fn release_post_id(&self, place: Place) -> Result<bool> {
        self.settle(|| query!(DELETE_POST, self.prefix(), &*place.id, place.life)).await
    }

    pub(super) async fn sweep_posts(&self, author: &Member) -> Result<()> {
        let mut span = Some(Span::everything());
        while let Some(rest) = span {
            let entries = self.read_timeline(author, &rest, ROWS_PER_READ).await?;
            span = entries.get(ROWS_PER_READ - 1).map(|last| rest.beyond(&last.place));
            let releases = stream::iter(entries).map(|entry: Entry| self.release_post_id(entry.place));
            releases.buffer_unordered(CONCURRENCY).try_collect::<Vec<_>>().await?;
        }
        self.delete_partition(DELETE_TIMELINE, author).await
    }
}

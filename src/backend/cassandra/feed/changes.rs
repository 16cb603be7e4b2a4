//! Changes a post's expiry, body or data. Each change adds 2 to the version, and holds only if no other came between.

use std::time::Duration;

use super::entries::{Entry, data_text};
use super::post_rows::StoredPost;
use super::{ATTEMPTS, CassandraFeed, Outcome, contended, unfinished};
use crate::backend::cassandra::engine::Read;
use crate::duration;
use crate::error::Result;
use crate::feed::{Millis, PostEdit, refusal};

impl StoredPost {
    fn with_expiry(&self, expires_at: Millis, versions_later: i64) -> Self {
        let entry = Entry { expires_at, ..self.entry.clone() };
        Self { author: self.author.clone(), version: self.version + versions_later, entry }
    }
}

impl CassandraFeed {
    /// Both rows are overwritten where they stand, so no reader misses the post.
    pub(super) async fn edit_post(&self, id: &str, edit: &PostEdit) -> Result<Option<StoredPost>> {
        let mut found = self.visible_post(id).await?;
        for tries in 0..ATTEMPTS {
            let Some(post) = found else { return Ok(None) };
            if let Some(edited) = self.try_edit(post, edit).await.map_err(unfinished)? {
                return Ok(Some(edited));
            }
            self.give_racers_room(tries).await;
            found = self.visible_post(id).await.map_err(unfinished)?;
        }
        Err(contended())
    }

    /// `None` if the post must be read again.
    async fn try_edit(&self, post: StoredPost, edit: &PostEdit) -> Result<Option<StoredPost>> {
        let body = edit.body.as_ref().unwrap_or(&post.entry.body).clone();
        let data = edit.data.as_ref().map_or_else(|| post.entry.data.clone(), data_text);
        if body.is_empty() && matches!(&*data, "" | "null") {
            return Err(refusal::empty_post());
        }
        if body == post.entry.body && data == post.entry.data {
            // This may be the repeat of a call that stopped before its copy.
            self.put_copy(&post).await?;
            return Ok(Some(post));
        }
        let entry = Entry { body, data, edited_at: Some(self.engine.now()), ..post.entry.clone() };
        let edited = StoredPost { author: post.author.clone(), version: post.version + 2, entry };
        match self.attempt(self.put_post(&edited, Some(&post))).await? {
            Outcome::Applied => self.put_copy(&edited).await.map(|()| Some(edited)),
            Outcome::Refused => Ok(None),
            Outcome::Unknown => self.stored_post(&post.entry.place.id, Read::Serial).await.map(|_| None),
        }
    }

    pub(super) async fn set_expiry(&self, id: &str, ttl: Duration) -> Result<bool> {
        let Some(mut post) = self.visible_post(id).await? else { return Ok(false) };
        let expires_at = self.engine.now() + duration::millis(ttl) as Millis;
        let life = post.entry.place.life;
        for _ in 0..ATTEMPTS {
            let outcome = self.change_expiry(&post, expires_at).await.map_err(unfinished)?;
            if outcome == Outcome::Applied {
                return Ok(true);
            }
            let found = self.stored_post(id, outcome.read()).await.map_err(unfinished)?;
            let Some(found) = found.filter(|found| found.entry.place.life == life) else {
                return Ok(false);
            };
            let is_done = found.entry.expires_at == expires_at;
            if is_done || found.entry.expires_at <= self.engine.now() {
                self.put_copy(&found).await.map_err(unfinished)?;
                return Ok(is_done);
            }
            post = found;
        }
        Err(contended())
    }

    /// A life is shortened in the copy first, under a version that any change which wins will override.
    async fn change_expiry(&self, post: &StoredPost, expires_at: Millis) -> Result<Outcome> {
        if expires_at < post.entry.expires_at {
            self.put_copy(&post.with_expiry(expires_at, 1)).await?;
        }
        let changed = post.with_expiry(expires_at, 2);
        let outcome = self.attempt(self.put_post(&changed, Some(post))).await?;
        if outcome == Outcome::Applied {
            self.put_copy(&changed).await?;
        }
        Ok(outcome)
    }
}
